#include "core/journal.h"

#include "core/snapshot.h"

hs_status hs_journal_change(hs_journal *journal, const hs_row *removed, const hs_value *values,
                            const hs_word *order_key, hs_route *route, hs_move *move,
                            hs_error *error) {
    hs_board *board = journal->board;
    if (!removed && (hs_board_count(board) >= HS_MAX_ROWS || !hs_board_prepare(board))) {
        return hs_fail_memory(error);
    }
    hs_change *entry = journal->count < HS_INLINE_CHANGES
                           ? &journal->first[journal->count]
                           : hs_buffer_extend(&journal->rest, sizeof *entry);
    if (!entry) {
        return hs_fail_memory(error);
    }
    hs_change change = {removed, values ? hs_board_new_row(board, values, order_key) : NULL, false};
    if ((values && !change.added) || !hs_board_apply(board, change, route, move)) {
        hs_board_free_row(board, change.added);
        journal->rest.length -= journal->count < HS_INLINE_CHANGES ? 0 : sizeof *entry;
        return hs_fail_memory(error);
    }
    *entry = change;
    journal->count++;
    if (values && order_key[board->schema->key_count] >= board->next_arrival) {
        board->next_arrival = order_key[board->schema->key_count] + 1;
    }
    return HS_OK;
}

void hs_journal_clear(hs_journal *journal) {
    hs_board *board = journal->board;
    hs_board_init(&journal->before_clear, board->schema, board->heap, board->seed);
    hs_board_swap(board, &journal->before_clear);
    journal->cleared = true;
}

static void end_journal(hs_journal *journal) {
    if (journal->rest.bytes) {
        hs_buffer_free(&journal->rest);
    }
    hs_board_settle(journal->board);
}

void hs_journal_keep(hs_journal *journal) {
    hs_board *board = journal->board;
    if (journal->cleared) {
        hs_retire_rows(board, &journal->before_clear);
    }
    for (size_t i = 0; i < journal->count; i++) {
        hs_change change = hs_journal_at(journal, i);
        if (board->past) {
            hs_record_change(board, change);
        }
        hs_board_free_row(board, change.removed);
    }
    end_journal(journal);
}

void hs_journal_undo(hs_journal *journal) {
    hs_board *board = journal->board;
    if (!journal->had_indexes) {
        /* Rows removed before the indexes were built would need new room in them. */
        hs_indexes_free(board->indexes);
        board->indexes = NULL;
    }
    for (size_t i = journal->count; i-- > 0;) {
        hs_change change = hs_journal_at(journal, i);
        hs_move move;
        hs_board_apply(board, (hs_change){change.added, change.removed, false}, NULL, &move);
        hs_board_free_row(board, change.added);
    }
    if (journal->cleared) {
        hs_board_swap(board, &journal->before_clear);
        hs_board_empty(&journal->before_clear);
    }
    end_journal(journal);
}
