#include "core/writes.h"

/* The order key of a row that arrives now: behind all that it ties with. */
static void newcomer_order_key(const hs_board *board, const hs_value *values, hs_word *order_key) {
    hs_fill_order_key(board->schema, values, board->next_arrival, order_key);
}

static bool is_better(const hs_schema *schema, const hs_word *order_key, const hs_row *row) {
    return hs_compare_words(order_key, hs_row_order_key(row), schema->key_count) < 0;
}

/* The row that a newcomer must beat, or NULL while there is room. */
static const hs_row *last_of_full(const hs_board *board) {
    size_t count = hs_board_count(board);
    return board->schema->rules.capacity && count >= board->schema->rules.capacity
               ? hs_board_at(board, count)
               : NULL;
}

/* Replaces `row` with `values`. It keeps its position if its keys stay. `order_key` is a
 * newcomer's. Leaves `move` at 0 if there was nothing to change. */
static hs_status replace_row(hs_journal *journal, const hs_row *row, const hs_value *values,
                             hs_word *order_key, hs_route *route, hs_move *move, hs_error *error) {
    const hs_schema *schema = journal->board->schema;
    if (hs_compare_words(order_key, hs_row_order_key(row), schema->key_count) == 0) {
        hs_value held[HS_MAX_COLUMNS];
        order_key[schema->key_count] = hs_row_arrival(schema, row);
        if (hs_same_values(schema, hs_row_values(schema, row, held), values)) {
            return HS_OK;
        }
    }
    return hs_journal_change(journal, row, values, order_key, route, move, error);
}

/* `replaces` is false if the known row is to stand. */
static hs_status resubmit(hs_journal *journal, const hs_row *known, bool replaces,
                          const hs_value *values, hs_word *order_key, hs_route *route,
                          hs_outcome *outcome, hs_standing *standing, hs_error *error) {
    const hs_board *board = journal->board;
    const hs_schema *schema = board->schema;
    bool shares_ranks = standing && schema->rules.ties != HS_TIES_ORDINAL;
    size_t shared_rank = shares_ranks ? hs_rank_of(board, hs_row_order_key(known)) : 0;
    hs_move move = {0};
    if (replaces) {
        hs_status status = replace_row(journal, known, values, order_key, route, &move, error);
        if (status != HS_OK) {
            return status;
        }
    }
    *outcome = move.to ? HS_UPDATED : HS_UNCHANGED;
    if (!standing) {
        return HS_OK;
    }
    if (*outcome == HS_UNCHANGED) {
        move.from = move.to = hs_position_of(board, known);
    }
    *standing = (hs_standing){.rank = move.to, .previous_rank = move.from, .position = move.to};
    if (shares_ranks) {
        standing->previous_rank = shared_rank;
        standing->rank = *outcome == HS_UPDATED ? hs_rank_of(board, order_key) : shared_rank;
    }
    return HS_OK;
}

static hs_status add_newcomer(hs_journal *journal, const hs_value *values, const hs_word *order_key,
                              hs_route *route, hs_outcome *outcome, hs_standing *standing,
                              hs_error *error) {
    const hs_board *board = journal->board;
    const hs_row *last = last_of_full(board);
    if (last && !is_better(board->schema, order_key, last)) {
        *outcome = HS_MISSED;
        return HS_OK;
    }
    hs_move move;
    hs_status status = hs_journal_change(journal, last, values, order_key, route, &move, error);
    *outcome = HS_ADDED;
    if (status == HS_OK && last) {
        hs_journal_mark_eviction(journal);
    }
    if (status == HS_OK && standing) {
        size_t rank =
            board->schema->rules.ties == HS_TIES_ORDINAL ? move.to : hs_rank_of(board, order_key);
        *standing = (hs_standing){.rank = rank, .position = move.to};
    }
    return status;
}

hs_status hs_submit(hs_journal *journal, hs_value *values, hs_outcome *outcome,
                    hs_standing *standing, hs_error *error) {
    const hs_board *board = journal->board;
    const hs_schema *schema = board->schema;
    hs_status status = hs_check_submit(schema, values, error);
    if (status != HS_OK) {
        return status;
    }
    const hs_row *known = NULL;
    hs_route route;
    hs_route_init(&route, board);
    if (schema->id != HS_NONE) {
        hs_route_seek_player(&route, board, hs_id_bytes(&values[schema->id]));
    }
    if (schema->rules.keep == HS_KEEP_SUM) {
        known = hs_route_find_player(&route, board, hs_id_bytes(&values[schema->id]));
        hs_value totals[HS_MAX_COLUMNS];
        status =
            hs_total_up(schema, known ? hs_row_values(schema, known, totals) : NULL, values, error);
        if (status != HS_OK) {
            return status;
        }
    }
    /* The descent runs while the player's slot is on its way from memory. */
    hs_word order_key[HS_MAX_ORDER_KEY_WORDS];
    newcomer_order_key(board, values, order_key);
    hs_tree_seek(&board->order, order_key, &route.added);
    if (schema->rules.keep != HS_KEEP_ALL && schema->rules.keep != HS_KEEP_SUM) {
        known = hs_route_find_player(&route, board, hs_id_bytes(&values[schema->id]));
    }
    return known ? resubmit(journal, known,
                            hs_submit_replaces(schema, order_key, hs_row_order_key(known)), values,
                            order_key, &route, outcome, standing, error)
                 : add_newcomer(journal, values, order_key, &route, outcome, standing, error);
}

hs_status hs_put_row(hs_journal *journal, const hs_row *known, const hs_value *values,
                     hs_outcome *outcome, hs_standing *standing, hs_error *error) {
    hs_word order_key[HS_MAX_ORDER_KEY_WORDS];
    newcomer_order_key(journal->board, values, order_key);
    return known ? resubmit(journal, known, true, values, order_key, NULL, outcome, standing, error)
                 : add_newcomer(journal, values, order_key, NULL, outcome, standing, error);
}

hs_status hs_board_load_row(hs_board *board, hs_value *values, hs_error *error) {
    hs_journal journal;
    hs_outcome outcome = HS_MISSED;
    hs_journal_begin(&journal, board);
    /* A submit is one change, so one that fails leaves nothing to undo. */
    hs_status status = hs_submit(&journal, values, &outcome, NULL, error);
    hs_journal_keep(&journal);
    return status;
}

hs_status hs_qualify(const hs_board *board, hs_value *values, size_t *rank, hs_error *error) {
    const hs_schema *schema = board->schema;
    if (hs_check_keys(schema, values, error) != HS_OK) {
        return HS_INVALID;
    }
    hs_word order_key[HS_MAX_ORDER_KEY_WORDS];
    newcomer_order_key(board, values, order_key);
    const hs_row *last = last_of_full(board);
    *rank = last && !is_better(schema, order_key, last) ? 0 : hs_rank_of(board, order_key);
    return HS_OK;
}

static hs_status rename_rows(hs_journal *journal, hs_slice old_id, hs_value new_id,
                             hs_error *error) {
    const hs_board *board = journal->board;
    hs_status status = HS_OK;
    for (const hs_row *row = hs_board_best(board, old_id); row && status == HS_OK;
         row = hs_board_best(board, old_id)) {
        hs_value values[HS_MAX_COLUMNS];
        hs_move move;
        hs_row_values(board->schema, row, values);
        values[board->schema->id] = new_id;
        status = hs_journal_change(journal, row, values, hs_row_order_key(row), NULL, &move, error);
    }
    return status;
}

hs_status hs_update(hs_journal *journal, const hs_row *row, hs_value *values, bool rename_all,
                    size_t *rank, hs_error *error) {
    const hs_board *board = journal->board;
    const hs_schema *schema = board->schema;
    hs_value held[HS_MAX_COLUMNS];
    if (hs_check_update(schema, hs_row_values(schema, row, held), values, error) != HS_OK) {
        return HS_INVALID;
    }
    hs_slice old_id = hs_row_id(schema, row);
    bool renames =
        schema->id != HS_NONE && !hs_slice_equal(old_id, hs_id_bytes(&values[schema->id]));
    if (renames && schema->rules.keep != HS_KEEP_ALL &&
        hs_board_best(board, hs_id_bytes(&values[schema->id]))) {
        return hs_fail_taken(schema, values[schema->id], error);
    }
    hs_word order_key[HS_MAX_ORDER_KEY_WORDS];
    hs_move move = {0};
    newcomer_order_key(board, values, order_key);
    hs_status status = replace_row(journal, row, values, order_key, NULL, &move, error);
    if (status == HS_OK && renames && rename_all) {
        status = rename_rows(journal, old_id, values[schema->id], error);
    }
    *rank = hs_rank_of(board, order_key);
    return status;
}

hs_status hs_remove_row(hs_journal *journal, const hs_row *row, hs_error *error) {
    hs_move move;
    return hs_journal_change(journal, row, NULL, NULL, NULL, &move, error);
}

hs_status hs_remove_player(hs_journal *journal, const hs_row *row, hs_error *error) {
    hs_slice id = hs_row_id(journal->board->schema, row);
    hs_status status = HS_OK;
    for (; row && status == HS_OK; row = hs_board_best(journal->board, id)) {
        status = hs_remove_row(journal, row, error);
    }
    return status;
}

hs_status hs_remove_range(hs_journal *journal, hs_range range, hs_error *error) {
    hs_status status = HS_OK;
    for (size_t position = range.last; status == HS_OK && position >= range.first; position--) {
        status = hs_remove_row(journal, hs_board_at(journal->board, position), error);
    }
    return status;
}

/* Checks the values of a whole row, and finds the row that has its order key. */
static hs_status locate_stored(const hs_board *board, hs_value *values, hs_word arrival,
                               hs_word *order_key, hs_route *route, const hs_row **held,
                               hs_error *error) {
    const hs_schema *schema = board->schema;
    hs_status status = hs_check_stored_row(schema, values, error);
    if (status != HS_OK) {
        return status;
    }
    if (schema->id != HS_NONE) {
        hs_board_prefetch(board, hs_id_bytes(&values[schema->id]));
    }
    hs_fill_order_key(schema, values, arrival, order_key);
    hs_route_init(route, board);
    hs_tree_seek(&board->order, order_key, &route->added);
    const hs_word *entry = hs_tree_find(&board->order, &route->added, order_key);
    *held = entry ? hs_row_of_entry(&board->order, entry) : NULL;
    return HS_OK;
}

hs_status hs_restore_row(hs_journal *journal, hs_value *values, hs_word arrival, hs_error *error) {
    const hs_board *board = journal->board;
    hs_word order_key[HS_MAX_ORDER_KEY_WORDS];
    hs_route route;
    hs_move move;
    const hs_row *held = NULL;
    hs_status status = locate_stored(board, values, arrival, order_key, &route, &held, error);
    if (status != HS_OK) {
        return status;
    }
    if (held || (board->schema->rules.keep != HS_KEEP_ALL &&
                 hs_board_best(board, hs_id_bytes(&values[board->schema->id])))) {
        return hs_fail(error, HS_INVALID, "it is there twice");
    }
    return hs_journal_change(journal, NULL, values, order_key, &route, &move, error);
}

hs_status hs_forget_row(hs_journal *journal, hs_value *values, hs_word arrival, hs_error *error) {
    hs_word order_key[HS_MAX_ORDER_KEY_WORDS];
    hs_route route;
    const hs_row *held = NULL;
    hs_status status =
        locate_stored(journal->board, values, arrival, order_key, &route, &held, error);
    if (status != HS_OK) {
        return status;
    }
    return held ? hs_remove_row(journal, held, error) : hs_fail(error, HS_INVALID, "it is missing");
}
