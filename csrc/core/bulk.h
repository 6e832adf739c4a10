/* Fills an empty board with many rows at once, without applying `keep` or `capacity`. The rows are
 * sorted once at the end, which costs far less than finding each one's leaf. Until then the board
 * must not be used. */
#ifndef HS_BULK_H
#define HS_BULK_H

#include "core/board.h"

typedef struct hs_bulk {
    hs_board *board;
    hs_buffer entries; /* of the board's tree, in order of arrival; they own their rows */
    size_t count;
    size_t indexed; /* how many of them are in the board's indexes */
} hs_bulk;

static inline hs_bulk hs_bulk_start(hs_board *board) {
    return (hs_bulk){.board = board, .entries = {.heap = board->heap}};
}

/* Takes one checked value a column as a row. Fails with HS_CORRUPT if arrivals do not ascend, or if
 * this or an earlier row is a player's second where `keep` allows one. After a failure, only free
 * the bulk. */
HS_INTERNAL hs_status hs_bulk_add(hs_bulk *bulk, const hs_value *values, hs_word arrival,
                                  hs_error *error);

/* Hands the rows to the board. Fails with HS_CORRUPT or HS_MEMORY, as hs_bulk_add does. */
HS_INTERNAL hs_status hs_bulk_finish(hs_bulk *bulk, hs_error *error);
/* Always the last call. Unless the bulk was finished, it leaves the board empty. */
HS_INTERNAL void hs_bulk_free(hs_bulk *bulk);

#endif
