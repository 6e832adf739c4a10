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

HS_INTERNAL hs_reader hs_read_nothing, hs_read_position, /* (position) */
    hs_read_top,                                         /* (n) */
    hs_read_range,                                       /* (first, last) */
    hs_read_page,                                        /* (number, size) */
    hs_read_around,                                      /* (id, above, below) */
    hs_read_between,                                     /* (low, high) */
    hs_read_count,                                       /* (low, high), or nothing */
    hs_read_sorted,                                      /* (order, first, last) */
    hs_read_ids,                                         /* (ids) */
    hs_read_keys,                                        /* (key1, ...), or (row) */
    hs_read_submit,                                      /* (id, key1, ...), or (row) */
    hs_read_rows,                                        /* (rows) */
    hs_read_update,                                      /* (id, fields) */
    hs_read_update_at,                                   /* (position, fields) */
    hs_read_serialize,                                   /* (options) */
    hs_read_save,                                        /* (path, options) */
    hs_read_format;                                      /* (options) */

#endif
