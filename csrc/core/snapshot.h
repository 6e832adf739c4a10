/* A board's rows as they were at one moment, for a loop that writes as it goes.
 *
 * Taking a snapshot copies nothing. While one exists, the board adds each older row that it changes
 * to a list, its past, which all of its snapshots share. A reader lays that list over the board. */
#ifndef HS_SNAPSHOT_H
#define HS_SNAPSHOT_H

#include "core/reads.h"

/* A place in a snapshot: the last row that was read, or all zero. */
typedef struct hs_place {
    size_t position, rank;
    hs_word order_key[HS_MAX_ORDER_KEY_WORDS];
} hs_place;

typedef struct hs_snapshot {
    const hs_board *board; /* must outlive the snapshot; NULL once that is freed */
    uint64_t version;
    hs_word horizon;        /* rows with this arrival number or a higher one came later */
    hs_past *start, *known; /* `changed` holds the past from after `start` up to `known` */
    hs_tree changed;        /* (order key, the row that was there or NULL) */
    hs_place usual;         /* where loops have begun; set once, since they rely on it */
} hs_snapshot;

/* False when memory runs out. `board` is no view. */
HS_INTERNAL bool hs_take_snapshot(hs_snapshot *snapshot, hs_board *board);
HS_INTERNAL void hs_free_snapshot(hs_snapshot *snapshot);

/* The place of the row at `position` of a board or view, for a snapshot of the same version. */
HS_INTERNAL hs_place hs_place_at(const hs_board *board, size_t position);

/* Moves the place on to `position`, which the snapshot must have, and sets the row, rank and
 * position of `walk`. Unless `column` is HS_NONE, only rows with that `group` in it count. False
 * when memory has run out. */
HS_INTERNAL bool hs_read_snapshot(hs_snapshot *snapshot, int column, hs_value group,
                                  hs_place *place, size_t position, hs_walk *walk);

/* These tell the snapshots of a change that is final. If memory runs out, only their reads fail. */

/* Only for a board that has a `past`. */
HS_INTERNAL void hs_record_change(hs_board *board, hs_change change);
/* Empties `former`, which holds the rows that `board` had until the two were swapped. */
HS_INTERNAL void hs_retire_rows(hs_board *board, hs_board *former);

#endif
