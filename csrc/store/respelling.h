/* Notices that a write would respell a file, which calls for a backup. */
#ifndef HS_RESPELLING_H
#define HS_RESPELLING_H

#include "core/board.h"
#include "text/layout.h"

/* Whether writing `board`, which was read from `found`, would spell any line of it otherwise.
 * Lines may change places, gain fields at their end, and gain a missing last line end.
 * Fails only with HS_MEMORY. */
HS_INTERNAL hs_status hs_respells(const hs_board *board, const hs_layout *layout, hs_slice found,
                                  bool *respells, hs_error *error);

#endif
