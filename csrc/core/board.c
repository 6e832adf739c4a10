#include "core/board.h"

void hs_board_init(hs_board *board, const hs_schema *schema, hs_heap *heap, uint64_t seed) {
    *board = (hs_board){.schema = schema,
                        .heap = heap,
                        .seed = seed,
                        .next_arrival = 1,
                        .order = hs_tree_make(schema->key_count + 1, schema->key_count + 2)};
}

void hs_board_empty(hs_board *board) {
    hs_tree *order = &board->order;
    for (size_t index = 0; index < order->count;) {
        hs_run run = hs_tree_at(order, index);
        for (size_t i = 0; i < run.count; i++) {
            hs_board_free_row(board, hs_row_of_entry(order, run.entry + i * order->entry_words));
        }
        index += run.count;
    }
    hs_tree_free(order, board->heap);
    hs_indexes_free(board->indexes);
    board->indexes = NULL;
    hs_pool_free(&board->pool, board->heap);
    board->version++;
}

void hs_board_swap(hs_board *a, hs_board *b) {
    hs_board held = *a;
    *a = *b;
    *b = held;
    b->past = a->past;
    a->past = held.past;
    a->version = b->version = (a->version > b->version ? a->version : b->version) + 1;
}

void hs_board_view(const hs_board *board, int number, hs_value value, hs_board *view) {
    const hs_groups *groups = hs_board_groups(board, number);
    const hs_group *group = groups ? hs_groups_find(groups, value) : NULL;
    hs_board_init(view, board->schema, board->heap, board->seed);
    view->version = board->version;
    view->next_arrival = board->next_arrival;
    if (group) {
        view->order = group->order;
        view->view.indexes = board->indexes;
        view->view.groups = groups;
        view->view.group = group;
    }
}

const hs_row *hs_board_search(const hs_board *board, hs_slice id, hs_lead *lead) {
    if (hs_board_is_view(board)) {
        if (lead) {
            hs_tree_prefetch_root(lead->tree);
        }
        const hs_row *best = hs_indexes_best(board->view.indexes, id, lead);
        return best ? hs_group_best(board->view.groups, board->view.group, best) : NULL;
    }
    const hs_tree *order = &board->order;
    hs_run run = order->count ? hs_tree_at(order, 0) : (hs_run){0};
    for (size_t index = 0; index < order->count; index++) {
        run = run.count ? run : hs_tree_at(order, index);
        const hs_row *row = hs_row_of_entry(order, run.entry);
        if (hs_same_id(hs_row_id(board->schema, row), id)) {
            return row;
        }
        run = (hs_run){run.entry + order->entry_words, run.count - 1};
    }
    return NULL;
}

const hs_row *hs_board_new_row(hs_board *board, const hs_value *values, const hs_word *order_key) {
    void *memory = hs_pool_take(&board->pool, board->heap, hs_row_size_for(board->schema, values));
    return memory ? hs_row_build(board->schema, values, order_key, memory) : NULL;
}

void hs_board_free_row(hs_board *board, const hs_row *row) {
    if (row) {
        hs_pool_give(&board->pool, board->heap, (void *)row, hs_row_size(board->schema, row));
    }
}

bool hs_board_prepare(hs_board *board) {
    if (board->indexes || !hs_needs_indexes(board->schema, hs_board_count(board) + 1)) {
        return true;
    }
    hs_indexes *indexes = hs_indexes_new(board->schema, board->heap, board->seed);
    for (size_t position = 1; indexes && position <= hs_board_count(board); position++) {
        if (!hs_indexes_exchange(indexes, NULL, hs_board_at(board, position), NULL)) {
            hs_indexes_free(indexes);
            return false;
        }
    }
    board->indexes = indexes;
    return indexes != NULL;
}

static bool update_indexes(hs_board *board, const hs_row *removed, const hs_row *added,
                           const hs_probe *probe) {
    return !board->indexes || hs_indexes_exchange(board->indexes, removed, added, probe);
}

static bool replace_in_place(hs_board *board, hs_change change, hs_move *move) {
    if (!update_indexes(board, change.removed, change.added, NULL)) {
        return false;
    }
    hs_tree *order = &board->order;
    size_t index = hs_tree_count_before(order, hs_row_order_key(change.added));
    hs_tree_at(order, index).entry[order->key_words] = hs_row_to_word(change.added);
    move->from = move->to = index + 1;
    return true;
}

static bool insert_in_order(hs_board *board, const hs_row *row, hs_tree_path *path, size_t *index) {
    hs_tree *order = &board->order;
    hs_word entry[HS_MAX_ORDER_KEY_WORDS + 1];
    hs_fill_entry(entry, row, order->key_words);
    return hs_tree_insert(order, board->heap, path, entry, index);
}

bool hs_board_apply(hs_board *board, hs_change change, hs_route *route, hs_move *move) {
    hs_tree *order = &board->order;
    const hs_row *added = change.added;
    const hs_row *removed = change.removed;
    board->version++;
    if (added && removed && hs_compare_rows(board->schema, added, removed) == 0) {
        return replace_in_place(board, change, move);
    }
    hs_route unprepared;
    if (!route) {
        route = &unprepared;
        hs_route_init(route, board);
    }
    hs_tree_path *path = &route->added;
    hs_tree_path *old_path =
        removed ? hs_lead_path(&route->removed, hs_row_order_key(removed)) : NULL;
    if (added && route == &unprepared) {
        hs_tree_seek(order, hs_row_order_key(added), path);
    }
    /* The indexes go first, which gives the leaves more time to come. */
    if (!update_indexes(board, removed, added, route->player.slot ? &route->player : NULL)) {
        return false;
    }
    size_t to = 0;
    size_t from = 0;
    if (added && !insert_in_order(board, added, path, &to)) {
        update_indexes(board, added, removed, NULL);
        return false;
    }
    if (removed) {
        hs_tree_remove(order, old_path, hs_row_order_key(removed), &from);
    }
    /* Both indexes were taken while both rows were in the tree. */
    move->from = from + 1 - (added && to < from);
    move->to = to + 1 - (removed && from < to);
    return true;
}

void hs_board_settle(hs_board *board) {
    hs_tree_settle(&board->order, board->heap);
    if (board->indexes) {
        hs_indexes_settle(board->indexes);
    }
}
