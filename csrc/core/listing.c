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

/* Rows to be sorted, in board order. */
typedef struct sort_table {
    const hs_board *board;
    const hs_term *terms;
    size_t term_count;
    hs_buffer positions; /* of uint32_t */
    hs_buffer cells;     /* row by row */
    hs_buffer folded;
    hs_buffer order; /* once sorted */
} sort_table;

static sort_table new_sort_table(const hs_board *board, const hs_term *terms, size_t term_count) {
    hs_buffer empty = {.heap = board->heap};
    return (sort_table){board, terms, term_count, empty, empty, empty, empty};
}

static void free_sort_table(sort_table *table) {
    hs_buffer_free(&table->positions);
    hs_buffer_free(&table->cells);
    hs_buffer_free(&table->folded);
    hs_buffer_free(&table->order);
}

static const sort_cell *cells_of(const sort_table *table, size_t index) {
    return (const sort_cell *)(const void *)table->cells.bytes + index * table->term_count;
}

/* Adds a string's folded text to the table's. */
static inline sort_cell make_cell(sort_table *table, const hs_row *row, int column) {
    static const hs_column ascending = {0};
    const hs_schema *schema = table->board->schema;
    hs_value value =
        column == schema->id ? hs_row_id_value(schema, row) : hs_row_value(schema, row, column);
    sort_cell cell = {.kind = value.kind};
    if (value.kind == HS_STRING) {
        cell.word = table->folded.length;
        hs_fold(value.string, &table->folded);
        cell.length = (uint32_t)(table->folded.length - cell.word);
    } else if (value.kind != HS_NIL) {
        cell.word = hs_key_word(&ascending, value);
    }
    return cell;
}

static void add_sort_row(sort_table *table, const hs_row *row, size_t position) {
    hs_buffer_append(&table->positions, &(uint32_t){(uint32_t)position}, sizeof(uint32_t));
    for (size_t i = 0; i < table->term_count; i++) {
        sort_cell cell = make_cell(table, row, table->terms[i].column);
        hs_buffer_append(&table->cells, &cell, sizeof cell);
    }
}

static int compare_folded(const sort_table *table, const sort_cell *a, const sort_cell *b) {
    const char *folded = hs_buffer_slice(&table->folded).bytes;
    return hs_slice_compare((hs_slice){folded + a->word, a->length},
                            (hs_slice){folded + b->word, b->length});
}

static inline int compare_cells(const sort_table *table, size_t term, const sort_cell *a,
                                const sort_cell *b) {
    if (a->kind != b->kind) {
        return a->kind == HS_NIL ? 1 : -1;
    }
    int order = a->kind == HS_STRING ? compare_folded(table, a, b)
                                     : hs_compare_words(&a->word, &b->word, 1);
    return table->terms[term].descending ? -order : order;
}

static int compare_by_terms(const void *context, uint32_t first, uint32_t second) {
    const sort_table *table = context;
    int order = 0;
    for (size_t i = 0; order == 0 && i < table->term_count; i++) {
        order = compare_cells(table, i, cells_of(table, first) + i, cells_of(table, second) + i);
    }
    return order;
}

/* False when memory runs out, or has. */
static bool sort_rows(sort_table *table) {
    table->order.failed = table->positions.failed || table->cells.failed || table->folded.failed;
    hs_sort(table->positions.length / sizeof(uint32_t), compare_by_terms, table, &table->order);
    return !table->order.failed;
}

/* Whether the walk's row sorts after the table's row at `index`. */
static bool sorts_after(sort_table *table, size_t index, const hs_walk *walk) {
    size_t folded_length = table->folded.length;
    int order = 0;
    for (size_t i = 0; order == 0 && i < table->term_count; i++) {
        sort_cell cell = make_cell(table, walk->row, table->terms[i].column);
        order = compare_cells(table, i, &cell, cells_of(table, index) + i);
        table->folded.length = folded_length;
    }
    return order ? order > 0 : walk->position > hs_number_at(&table->positions, index);
}

/* Fills `sample` with at least `wanted` rows, one from each stretch of the board, or with none if
 * that would save no work. A stretch of sqrt(rows / wanted) makes the sample about as long as the
 * list of rows that it lets through. */
static void take_sample(sort_table *sample, size_t wanted) {
    enum { LEAST_STRETCH = 4 };
    size_t count = hs_board_count(sample->board);
    size_t stretch = 1;
    while (4 * stretch <= count / wanted / stretch) {
        stretch *= 2;
    }
    for (size_t first = 1; stretch >= LEAST_STRETCH && first + stretch - 1 <= count;
         first += stretch) {
        /* Scattered, so that a pattern in the rows does not meet one in the sample. */
        size_t position = first + (size_t)(first * HS_GOLDEN_RATIO >> 40) % stretch;
        add_sort_row(sample, hs_board_at(sample->board, position), position);
    }
}

/* The positions that need a look. If the first term is the board's first key, the rows up to the
 * bar lie together at one end. */
static hs_range positions_up_to(const sort_table *sample, size_t bar) {
    const hs_board *board = sample->board;
    const hs_column *column =
        sample->term_count ? &board->schema->columns[sample->terms[0].column] : NULL;
    if (!column || column->key != 0) {
        return (hs_range){1, HS_MAX_ROWS};
    }
    hs_word key = hs_row_order_key(hs_board_at(board, hs_number_at(&sample->positions, bar)))[0];
    bool is_reversed = sample->terms[0].descending != column->descending;
    return hs_select(board, &(hs_selection){.by = HS_BY_KEY,
                                            .positions = {1, HS_MAX_ROWS},
                                            .best = is_reversed ? key : 0,
                                            .worst = is_reversed ? UINT64_MAX : key});
}

/* The bar is the row at range.last in a sorted sample. No row that sorts after it can be in the
 * range, so only the others are sorted. The worst sample lets them all through. */
void hs_list_sorted(const hs_board *board, const hs_term *terms, size_t term_count, hs_range range,
                    hs_buffer *listing) {
    if (hs_range_count(range) == 0) {
        return;
    }
    sort_table sample = new_sort_table(board, terms, term_count);
    sort_table table = sample;
    take_sample(&sample, range.last);
    bool has_bar = sort_rows(&sample) && sample.order.length > 0;
    size_t bar = has_bar ? hs_number_at(&sample.order, range.last - 1) : 0;
    hs_range seen = has_bar ? positions_up_to(&sample, bar) : (hs_range){1, HS_MAX_ROWS};
    hs_walk walk;
    bool more = hs_walk_start(&walk, board, seen.first);
    for (; more && walk.position <= seen.last; more = hs_walk_next(&walk, board)) {
        if (!has_bar || !sorts_after(&sample, bar, &walk)) {
            add_sort_row(&table, walk.row, walk.position);
        }
    }
    listing->failed |= sample.order.failed || sample.folded.failed || !sort_rows(&table);
    for (size_t at = range.first; !listing->failed && at <= range.last; at++) {
        size_t position = hs_number_at(&table.positions, hs_number_at(&table.order, at - 1));
        hs_list_range(board, (hs_range){position, position}, listing);
    }
    free_sort_table(&sample);
    free_sort_table(&table);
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
        size_t position = positions[hs_number_at(&order, i)];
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
