/* The changes of one write. A store reads them to save the write; then they are kept or undone.
 * Rows that left the board stay readable until then. Neither ending can fail. */
#ifndef HS_JOURNAL_H
#define HS_JOURNAL_H

#include "core/board.h"

enum { HS_INLINE_CHANGES = 2 }; /* so that a write to one row allocates no list */

typedef struct hs_journal {
    hs_board *board;
    size_t count;
    hs_change first[HS_INLINE_CHANGES];
    hs_buffer rest; /* hs_change */
    bool had_indexes;
    bool cleared;          /* before any of the changes */
    hs_board before_clear; /* only if `cleared` */
} hs_journal;

static inline void hs_journal_begin(hs_journal *journal, hs_board *board) {
    journal->board = board;
    journal->count = 0;
    journal->rest = (hs_buffer){.heap = board->heap};
    journal->had_indexes = board->indexes != NULL;
    journal->cleared = false;
}

/* Takes `removed` (or NULL) off the board, and adds a row of checked `values` (or NULL) at
 * `order_key`. `route` is as for hs_board_apply. Runs no rules. On failure this change is not made.
 */
HS_INTERNAL hs_status hs_journal_change(hs_journal *journal, const hs_row *removed,
                                        const hs_value *values, const hs_word *order_key,
                                        hs_route *route, hs_move *move, hs_error *error);
/* Only as a journal's first change. */
HS_INTERNAL void hs_journal_clear(hs_journal *journal);

HS_INTERNAL void hs_journal_keep(hs_journal *journal);
HS_INTERNAL void hs_journal_undo(hs_journal *journal);

static inline hs_change hs_journal_at(const hs_journal *journal, size_t index) {
    return index < HS_INLINE_CHANGES
               ? journal->first[index]
               : ((const hs_change *)(const void *)journal->rest.bytes)[index - HS_INLINE_CHANGES];
}

/* Says of the latest change that it is an eviction. */
static inline void hs_journal_mark_eviction(hs_journal *journal) {
    size_t index = journal->count - 1;
    hs_change *rest = (hs_change *)(void *)journal->rest.bytes;
    (index < HS_INLINE_CHANGES ? &journal->first[index] : &rest[index - HS_INLINE_CHANGES])
        ->evicts = true;
}

static inline bool hs_journal_is_empty(const hs_journal *journal) {
    return journal->count == 0 && !journal->cleared;
}

#endif
