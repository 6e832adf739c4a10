/* What stands to be lost when a file changes: the two reasons for a backup that the reader of the
 * file cannot see. Both calls fail only with HS_MEMORY. */
#ifndef HS_CHANGES_H
#define HS_CHANGES_H

#include "core/board.h"
#include "text/layout.h"

/* Whether `before` has a row whose absence from `after` no series of submits could explain. */
HS_INTERNAL hs_status hs_loses_rows(const hs_board *before, const hs_board *after, bool *loses,
                                    hs_error *error);

/* Whether writing `board`, which was read from `found`, would spell any line of it otherwise.
 * Lines may change places, gain fields at their end, and gain a missing last line end. */
HS_INTERNAL hs_status hs_respells(const hs_board *board, const hs_layout *layout, hs_slice found,
                                  bool *respells, hs_error *error);

#endif
