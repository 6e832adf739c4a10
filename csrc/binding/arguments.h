/* The readers of the methods' arguments, named for what they take. Most choose rows, and so set the
 * call's `selection`. */
#ifndef HS_ARGUMENTS_H
#define HS_ARGUMENTS_H

#include "binding/call.h"

/* (id). Inline, since `rank` and `score` take only a few dozen nanoseconds. */
static HS_ALWAYS_INLINE void hs_read_player(lua_State *L, hs_call *call) {
    call->selection.by = HS_BY_PLAYER;
    call->selection.id = hs_check_id(L, 2, 2, hs_schema_of(call));
    call->selection.above = call->selection.below = 0;
}

HS_INTERNAL hs_reader hs_read_nothing;
HS_INTERNAL hs_reader hs_read_position;     /* (position) */
HS_INTERNAL hs_reader hs_read_top;          /* (n) */
HS_INTERNAL hs_reader hs_read_range;        /* (first, last) */
HS_INTERNAL hs_reader hs_read_removal;      /* (first, last), of which `first` is required */
HS_INTERNAL hs_reader hs_read_page;         /* (number, size) */
HS_INTERNAL hs_reader hs_read_around;       /* (id, above, below) */
HS_INTERNAL hs_reader hs_read_between;      /* (low, high, first, last) */
HS_INTERNAL hs_reader hs_read_count;        /* (low, high), or nothing */
HS_INTERNAL hs_reader hs_read_sorted;       /* (order, first, last) */
HS_INTERNAL hs_reader hs_read_ids;          /* (ids) */
HS_INTERNAL hs_reader hs_read_seal;         /* (is_sealed) */
HS_INTERNAL hs_reader hs_read_group;        /* (column, value) */
HS_INTERNAL hs_reader hs_read_group_column; /* (column) */
HS_INTERNAL hs_reader hs_read_keys;         /* (key1, ...), or (row) */
HS_INTERNAL hs_reader hs_read_submit;       /* (id, key1, ...), or (row) */
HS_INTERNAL hs_reader hs_read_submit_once;  /* (token, ...) */
HS_INTERNAL hs_reader hs_read_rows;         /* (rows) */
HS_INTERNAL hs_reader hs_read_merge;        /* (other) */
HS_INTERNAL hs_reader hs_read_modify;       /* (id, change) */
HS_INTERNAL hs_reader hs_read_update;       /* (id, fields) */
HS_INTERNAL hs_reader hs_read_update_at;    /* (position, fields) */
HS_INTERNAL hs_reader hs_read_serialize;    /* (options) */
HS_INTERNAL hs_reader hs_read_save;         /* (path, options) */
HS_INTERNAL hs_reader hs_read_format;       /* (options) */

typedef enum hs_verdict { HS_LEAVE_ROW, HS_REMOVE_ROW, HS_PUT_ROW } hs_verdict;

/* Reads what the `change` of `modify` returned, which is at `index`, into the call's `rows`. */
HS_INTERNAL hs_verdict hs_read_verdict(lua_State *L, int index, hs_call *call);

#endif
