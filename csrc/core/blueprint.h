/* Board options as a caller wrote them, and the checks and defaults that make them a schema. */
#ifndef HS_BLUEPRINT_H
#define HS_BLUEPRINT_H

#include "core/schema.h"

typedef enum hs_answer { HS_UNANSWERED, HS_YES, HS_NO } hs_answer;

/* In both structs a zero field means that nothing was asked for. Strings are borrowed. */
typedef struct hs_column_plan {
    hs_slice name, label;
    hs_limits limits; /* not yet checked */
    uint8_t type;     /* an hs_type plus one */
    uint8_t decimals; /* plus one */
    uint8_t sum;      /* hs_answer */
} hs_column_plan;

typedef struct hs_blueprint {
    hs_slice order[HS_MAX_KEYS]; /* terms such as "time asc" */
    hs_column_plan columns[HS_MAX_COLUMNS];
    hs_slice groups[HS_MAX_GROUPS];
    hs_slice id;
    int key_count, column_count;
    hs_rules rules;
    bool has_order, has_columns, nameless;
} hs_blueprint;

/* Fills in the defaults, and returns the bytes that the schema will take. */
HS_INTERNAL size_t hs_blueprint_complete(hs_blueprint *blueprint);
/* Builds a completed blueprint's schema in that many bytes at `schema`. Fails with HS_MISUSE. */
HS_INTERNAL hs_status hs_schema_build(const hs_blueprint *blueprint, hs_schema *schema,
                                      hs_error *error);

/* The plan from which the column would be built again, with its defaults filled in. */
HS_INTERNAL hs_column_plan hs_plan_of(const hs_schema *schema, int column);

typedef struct hs_term {
    int column;
    bool descending;
} hs_term;

/* Reads "score", "score desc" or "time asc" as a column and a direction. Fails with HS_MISUSE. */
HS_INTERNAL hs_status hs_parse_term(const hs_schema *schema, hs_slice text, hs_term *term,
                                    hs_error *error);

#endif
