/* One call of a board's method, between its reader and its action. See methods.c. */
#ifndef HS_CALL_H
#define HS_CALL_H

#include "binding/handle.h"
#include "core/reads.h"
#include "text/table.h"

enum { HS_MAX_SHOWN_COLUMNS = 2 * HS_MAX_COLUMNS };

/* A reader sets only the fields that its method's action needs. Strings borrow from the stack. */
typedef struct hs_call {
    hs_handle *handle;
    hs_selection selection;
    hs_value *rows; /* one unchecked value a column, row by row */
    hs_value *ids;
    size_t count;       /* of the rows or the ids */
    hs_scratch *staged; /* owns them, if they came in a list */
    size_t page_size;
    hs_slice token;
    bool is_sealed;
    bool is_source_gone; /* the board that `merge` was given */
    struct {
        int number; /* which group column, from 1 */
        int column;
        hs_value value; /* checked; nil for `groups`, and for a value that no row can hold */
    } group;
    union {
        hs_value only_row[HS_MAX_COLUMNS];
        struct {
            size_t count;
            hs_term terms[HS_MAX_COLUMNS];
        } order;
        struct {
            const char *path; /* NULL for text that is no file */
            hs_settings settings;
        } text;
        struct {
            size_t count;
            hs_table_column columns[HS_MAX_SHOWN_COLUMNS];
        } table;
    };
} hs_call;

/* Takes the arguments after the board off the stack into the call, and raises for a wrong one. It
 * looks at the schema and the settings, but never at a row. */
typedef void hs_reader(lua_State *L, hs_call *call);
/* Makes the call on a board whose rows are in memory, and returns as a lua_CFunction does. */
typedef int hs_action(lua_State *L, hs_call *call);

static inline const hs_schema *hs_schema_of(const hs_call *call) {
    return call->handle->board.schema;
}

/* What every action finds in its upvalues, after the two of errors.h. The outcomes' names are there
 * so that reporting a write that was made cannot run out of memory. */
enum {
    HS_NAMES_UPVALUE = 3,
    HS_NAME_CACHE_UPVALUE,
    HS_SNAPSHOTS_UPVALUE,
    HS_FIRST_OUTCOME_UPVALUE
};

#endif
