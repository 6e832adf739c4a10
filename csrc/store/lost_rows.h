/* Notices that a file has lost rows since it was last read, which calls for a backup. */
#ifndef HS_LOST_ROWS_H
#define HS_LOST_ROWS_H

#include "core/board.h"

/* Whether `before` has a row whose absence from `after` no series of submits could explain.
 * Fails only with HS_MEMORY. */
HS_INTERNAL hs_status hs_loses_rows(const hs_board *before, const hs_board *after, bool *loses,
                                    hs_error *error);

#endif
