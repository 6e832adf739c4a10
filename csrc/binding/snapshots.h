/* The snapshots that the loops of `each` hold. Loops that begin between the same two writes share
 * one, and the collector frees it after the last of them. */
#ifndef HS_SNAPSHOTS_H
#define HS_SNAPSHOTS_H

#include "binding/handle.h"

/* Pushes the table in which hs_push_snapshot finds those that are still in use. */
HS_INTERNAL void hs_push_snapshot_cache(lua_State *L);
/* For an action. Pushes a snapshot of the whole board as it is when this returns. */
HS_INTERNAL hs_snapshot *hs_push_snapshot(lua_State *L, hs_handle *whole);
/* Whether the snapshot's usual place is `position` of that board, which is as it was taken. A draw
 * loop begins at the same row in every frame, and so need not look it up. */
static inline bool hs_is_usual_place(hs_snapshot *snapshot, const hs_handle *handle,
                                     size_t position) {
    if (!handle->is_view && snapshot->usual.position == 0) {
        snapshot->usual = hs_place_at(&handle->board, position);
    }
    return !handle->is_view && snapshot->usual.position == position;
}

/* hs_read_snapshot for a board or a view. Raises on failure. */
HS_INTERNAL void hs_seek_snapshot(lua_State *L, hs_snapshot *snapshot, const hs_handle *handle,
                                  hs_place *place, size_t position, hs_walk *walk);

#endif
