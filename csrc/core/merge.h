/* Which of another board's rows a merge submits, such that merging twice changes nothing. */
#ifndef HS_MERGE_H
#define HS_MERGE_H

#include "core/board.h"

/* `rows` has `count` rows of one value a column, which are checked in place. Fills the empty `plan`
 * with the numbers of those to submit, as uint32_t from 0, in the order in which to submit them.
 * Fails with HS_INVALID or HS_MEMORY. Not for HS_KEEP_SUM. */
HS_INTERNAL hs_status hs_plan_merge(const hs_board *board, hs_value *rows, size_t count,
                                    hs_buffer *plan, hs_error *error);

#endif
