#include "core/bulk.h"

#include "base/number.h"
#include "core/sort.h"

/* A row is indexed this many rows after it is added, which gives its prefetch time to finish. */
enum { INDEXING_LAG = 16 };

static hs_word *bulk_entry(const hs_bulk *bulk, size_t index) {
    return (hs_word *)(void *)bulk->entries.bytes + index * bulk->board->order.entry_words;
}

static const hs_row *bulk_row(const hs_bulk *bulk, size_t index) {
    return hs_row_of_entry(&bulk->board->order, bulk_entry(bulk, index));
}

static hs_status index_rows(hs_bulk *bulk, size_t lag, hs_error *error) {
    hs_board *board = bulk->board;
    const hs_schema *schema = board->schema;
    for (; bulk->indexed + lag < bulk->count; bulk->indexed++) {
        const hs_row *row = bulk_row(bulk, bulk->indexed);
        if (!board->indexes) {
            board->indexes = hs_indexes_new(schema, board->heap, board->seed);
        }
        if (!board->indexes || !hs_indexes_exchange(board->indexes, NULL, row, NULL)) {
            return hs_fail_memory(error);
        }
        if (schema->rules.keep != HS_KEEP_ALL && board->indexes->siblings.count > 0) {
            return hs_fail(error, HS_CORRUPT, "row %s: its player is there twice",
                           hs_format_integer((int64_t)hs_row_arrival(schema, row)).text);
        }
    }
    return HS_OK;
}

hs_status hs_bulk_add(hs_bulk *bulk, const hs_value *values, hs_word arrival, hs_error *error) {
    hs_board *board = bulk->board;
    const hs_schema *schema = board->schema;
    if (arrival < board->next_arrival) {
        return hs_fail(error, HS_CORRUPT, "row %s is out of order",
                       hs_format_integer((int64_t)arrival).text);
    }
    hs_word *entry = hs_buffer_extend(&bulk->entries, board->order.entry_words * sizeof *entry);
    if (!entry || bulk->count == HS_MAX_ROWS) {
        return hs_fail_memory(error);
    }
    hs_fill_order_key(schema, values, arrival, entry);
    const hs_row *row = hs_board_new_row(board, values, entry);
    if (!row) {
        return hs_fail_memory(error);
    }
    entry[schema->key_count + 1] = hs_row_to_word(row);
    bulk->count++;
    board->next_arrival = arrival + 1;
    if (schema->id != HS_NONE) {
        hs_board_prefetch(board, hs_id_bytes(&values[schema->id]));
    }
    return index_rows(bulk, INDEXING_LAG, error);
}

hs_status hs_bulk_finish(hs_bulk *bulk, hs_error *error) {
    hs_board *board = bulk->board;
    hs_tree *order = &board->order;
    hs_status status = index_rows(bulk, 0, error);
    if (status != HS_OK || bulk->count == 0) {
        return status;
    }
    /* The sort is stable, so the keys alone put the entries in board order. */
    if (!hs_sort_entries(&bulk->entries, order->entry_words, board->schema->key_count) ||
        !hs_tree_append(order, board->heap, bulk_entry(bulk, 0), bulk->count)) {
        return hs_fail_memory(error);
    }
    hs_board_settle(board);
    if (!hs_needs_indexes(board->schema, bulk->count)) {
        hs_indexes_free(board->indexes);
        board->indexes = NULL;
    }
    bulk->count = 0;
    board->version++;
    return HS_OK;
}

void hs_bulk_free(hs_bulk *bulk) {
    hs_board *board = bulk->board;
    if (bulk->count > 0) {
        hs_tree_free(&board->order, board->heap);
        for (size_t i = 0; i < bulk->count; i++) {
            hs_board_free_row(board, bulk_row(bulk, i));
        }
        hs_board_empty(board);
    }
    hs_buffer_free(&bulk->entries);
}
