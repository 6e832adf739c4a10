#include "core/listing.h"

#include "base/unicode.h"
#include "core/sort.h"

hs_listed *hs_list_room(size_t rank, size_t position, size_t row_size, hs_buffer *listing) {
    size_t words = (row_size + sizeof(hs_word) - 1) / sizeof(hs_word);
    size_t size = sizeof(hs_listed) + words * sizeof(hs_word);
    hs_listed *listed = hs_buffer_extend(listing, size);
    if (listed) {
        *listed = (hs_listed){(uint32_t)size, (uint32_t)rank, (uint32_t)position, 0};
    }
    return listed;
}

static void list_row(const hs_schema *schema, const hs_row *row, size_t rank, size_t position,
                     size_t group_rank, hs_buffer *listing) {
    size_t size = hs_row_size(schema, row);
    hs_listed *listed = hs_list_room(rank, position, size, listing);
    if (listed) {
        listed->group_rank = (uint32_t)group_rank;
        memcpy(listed->row, row, size);
    }
}

void hs_list_range(const hs_board *board, hs_range range, hs_buffer *listing) {
    hs_walk walk;
    bool more = hs_walk_start(&walk, board, range.first);
    for (; more && walk.position <= range.last; more = hs_walk_next(&walk, board)) {
        list_row(board->schema, walk.row, walk.rank, walk.position, 0, listing);
    }
}

/* What one row is sorted by under one term. A string is a stretch of the folded text. */
typedef struct sort_cell {
    hs_kind kind;
    uint32_t length;
    hs_word word; /* a number's ascending word, or a string's offset */
} sort_cell;

typedef struct sort_table {
    const hs_term *terms;
    size_t term_count;
    hs_buffer cells; /* row by row */
    hs_buffer folded;
} sort_table;

static void add_cell(sort_table *table, hs_value value) {
    static const hs_column ascending = {0};
    sort_cell cell = {.kind = value.kind};
    if (value.kind == HS_STRING) {
        cell.word = table->folded.length;
        hs_fold(value.string, &table->folded);
        cell.length = (uint32_t)(table->folded.length - cell.word);
    } else if (value.kind != HS_NIL) {
        cell.word = hs_key_word(&ascending, value);
    }
    hs_buffer_append(&table->cells, &cell, sizeof cell);
}

static int compare_cells(const sort_table *table, const sort_cell *a, const sort_cell *b) {
    if (a->kind != HS_STRING) {
        return hs_compare_words(&a->word, &b->word, 1);
    }
    const char *folded = hs_buffer_slice(&table->folded).bytes;
    int order =
        memcmp(folded + a->word, folded + b->word, a->length < b->length ? a->length : b->length);
    return order ? (order > 0) - (order < 0) : (a->length > b->length) - (a->length < b->length);
}

static int compare_by_terms(const void *context, uint32_t first, uint32_t second) {
    const sort_table *table = context;
    const sort_cell *cells = (const sort_cell *)(const void *)table->cells.bytes;
    for (size_t i = 0; i < table->term_count; i++) {
        const sort_cell *a = &cells[first * table->term_count + i];
        const sort_cell *b = &cells[second * table->term_count + i];
        if (a->kind != b->kind) {
            return a->kind == HS_NIL ? 1 : -1;
        }
        int order = compare_cells(table, a, b);
        if (order != 0) {
            return table->terms[i].descending ? -order : order;
        }
    }
    return 0;
}

void hs_list_sorted(const hs_board *board, const hs_term *terms, size_t term_count, hs_range range,
                    hs_buffer *listing) {
    sort_table table = {terms, term_count, {.heap = board->heap}, {.heap = board->heap}};
    hs_walk walk;
    for (bool more = hs_walk_start(&walk, board, 1); more; more = hs_walk_next(&walk, board)) {
        hs_value values[HS_MAX_COLUMNS];
        hs_row_values(board->schema, walk.row, values);
        for (size_t i = 0; i < term_count; i++) {
            add_cell(&table, values[terms[i].column]);
        }
    }
    hs_buffer order = {.heap = board->heap, .failed = table.cells.failed || table.folded.failed};
    hs_sort(hs_board_count(board), compare_by_terms, &table, &order);
    listing->failed |= order.failed;
    for (size_t at = range.first; !order.failed && at <= range.last; at++) {
        size_t position = ((const uint32_t *)(const void *)order.bytes)[at - 1] + 1U;
        hs_list_range(board, (hs_range){position, position}, listing);
    }
    hs_buffer_free(&order);
    hs_buffer_free(&table.cells);
    hs_buffer_free(&table.folded);
}

static int compare_positions(const void *context, uint32_t a, uint32_t b) {
    const size_t *positions = context;
    return (positions[a] > positions[b]) - (positions[a] < positions[b]);
}

void hs_list_among(const hs_board *board, const hs_value *ids, size_t id_count,
                   hs_buffer *listing) {
    const hs_schema *schema = board->schema;
    hs_buffer found = {.heap = board->heap};
    for (size_t i = 0; i < id_count; i++) {
        const hs_row *row = hs_find_player(board, ids[i]);
        if (row) {
            size_t position = hs_position_of(board, row);
            hs_buffer_append(&found, &position, sizeof position);
        }
    }
    const size_t *positions = (const size_t *)(const void *)found.bytes;
    hs_buffer order = {.heap = board->heap, .failed = found.failed};
    hs_sort(found.length / sizeof *positions, compare_positions, positions, &order);
    listing->failed |= order.failed;

    const hs_row *previous = NULL;
    size_t listed = 0;
    size_t group_rank = 0;
    for (size_t i = 0; positions && i < order.length / sizeof(uint32_t); i++) {
        size_t position = positions[((const uint32_t *)(const void *)order.bytes)[i]];
        const hs_row *row = hs_board_at(board, position);
        if (row != previous) {
            bool tied = previous && hs_same_keys(schema, previous, row);
            group_rank = hs_next_rank(schema->rules.ties, group_rank, ++listed, tied);
            list_row(schema, row, hs_rank_of(board, hs_row_order_key(row)), position, group_rank,
                     listing);
        }
        previous = row;
    }
    hs_buffer_free(&order);
    hs_buffer_free(&found);
}
