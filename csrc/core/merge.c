#include "core/merge.h"

#include "core/check.h"
#include "core/reads.h"
#include "core/rules.h"
#include "core/sort.h"

typedef struct merging {
    const hs_board *board;
    const hs_value *rows;
    size_t count;
    const uint32_t *sorted; /* the rows' numbers */
    uint8_t *is_left_out;   /* of each row */
} merging;

static const hs_value *incoming_row(const merging *merge, size_t number) {
    return merge->rows + number * merge->board->schema->column_count;
}

/* Some total order, in which rows with the same first key are neighbours. */
static int compare_row_values(const hs_schema *schema, const hs_value *a, const hs_value *b) {
    int order = schema->key_count ? hs_compare_values(a[schema->keys[0]], b[schema->keys[0]]) : 0;
    return order ? order : hs_compare_cells(schema, a, b);
}

static int compare_incoming_rows(const void *context, uint32_t a, uint32_t b) {
    const merging *merge = context;
    return compare_row_values(merge->board->schema, incoming_row(merge, a), incoming_row(merge, b));
}

static int compare_incoming_ids(const void *context, uint32_t a, uint32_t b) {
    const merging *merge = context;
    int8_t id = merge->board->schema->id;
    return hs_compare_values(incoming_row(merge, a)[id], incoming_row(merge, b)[id]);
}

/* Leaves out one incoming row with those values, if any is still in. */
static void leave_out_one(const merging *merge, const hs_value *held) {
    const hs_schema *schema = merge->board->schema;
    size_t low = 0;
    for (size_t high = merge->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = compare_row_values(schema, incoming_row(merge, merge->sorted[middle]), held);
        if (order < 0 || (order == 0 && merge->is_left_out[merge->sorted[middle]])) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low < merge->count &&
        hs_same_values(schema, incoming_row(merge, merge->sorted[low]), held)) {
        merge->is_left_out[merge->sorted[low]] = true;
    }
}

/* Under HS_KEEP_ALL each row that the board has stands for one incoming row like it. Only the rows
 * that share a first key with an incoming one are looked at, each once. */
static void leave_out_held_rows(const merging *merge) {
    const hs_board *board = merge->board;
    const hs_schema *schema = board->schema;
    hs_selection ties = {.by = HS_BY_POSITION, .positions = {1, HS_MAX_ROWS}};
    for (size_t i = 0; i < merge->count; i++) {
        hs_word keys[HS_MAX_KEYS] = {0};
        hs_key_words(schema, incoming_row(merge, merge->sorted[i]), keys);
        if (i > 0 && keys[0] == ties.best) {
            continue;
        }
        ties.by = schema->key_count ? HS_BY_KEY : HS_BY_POSITION;
        ties.best = ties.worst = keys[0];
        hs_range range = hs_select(board, &ties);
        for (size_t position = range.first; position <= range.last; position++) {
            hs_value held[HS_MAX_COLUMNS];
            leave_out_one(merge, hs_row_values(schema, hs_board_at(board, position), held));
        }
    }
}

/* Only a player's first row counts under HS_KEEP_FIRST, and their last under HS_KEEP_LAST. */
static void keep_one_row_each(const merging *merge) {
    bool keeps_first = merge->board->schema->rules.keep == HS_KEEP_FIRST;
    for (size_t i = 1; i < merge->count; i++) {
        if (compare_incoming_ids(merge, merge->sorted[i - 1], merge->sorted[i]) == 0) {
            merge->is_left_out[merge->sorted[keeps_first ? i : i - 1]] = true;
        }
    }
}

/* The order that leaves nothing for a second merge to do on a board with a capacity. Under
 * HS_KEEP_LAST known players go first, since one whose score falls makes room. Under HS_KEEP_FIRST
 * they go last, from the bottom up, since one who is evicted starts anew. */
static int compare_turns(const void *context, uint32_t a, uint32_t b) {
    const merging *merge = context;
    const hs_schema *schema = merge->board->schema;
    const hs_row *of_a =
        hs_board_best(merge->board, hs_id_bytes(&incoming_row(merge, a)[schema->id]));
    const hs_row *of_b =
        hs_board_best(merge->board, hs_id_bytes(&incoming_row(merge, b)[schema->id]));
    if (schema->rules.keep == HS_KEEP_LAST) {
        return !of_a - !of_b;
    }
    return of_a && of_b ? hs_compare_words(hs_row_order_key(of_b), hs_row_order_key(of_a),
                                           schema->key_count + 1)
                        : !of_b - !of_a;
}

hs_status hs_plan_merge(const hs_board *board, hs_value *rows, size_t count, hs_buffer *plan,
                        hs_error *error) {
    const hs_schema *schema = board->schema;
    for (size_t row = 0; row < count; row++) {
        if (hs_check_submit(schema, rows + row * schema->column_count, error) != HS_OK) {
            hs_error_prefix(error, "row %lu: ", (unsigned long)row + 1);
            return HS_INVALID;
        }
    }
    hs_buffer sorted = {.heap = plan->heap};
    hs_buffer turns = {.heap = plan->heap};
    hs_buffer left_out = {.heap = plan->heap};
    hs_buffer_repeat(&left_out, 0, count);
    merging merge = {board, rows, count, NULL, (uint8_t *)left_out.bytes};
    bool keeps_all = schema->rules.keep == HS_KEEP_ALL;
    if (schema->rules.keep != HS_KEEP_BEST) {
        hs_sort(count, keeps_all ? compare_incoming_rows : compare_incoming_ids, &merge, &sorted);
        if (!keeps_all && schema->rules.capacity) {
            hs_sort(count, compare_turns, &merge, &turns);
        }
    }
    plan->failed |= sorted.failed || turns.failed || left_out.failed;
    merge.sorted = (const uint32_t *)(const void *)sorted.bytes;
    if (merge.sorted && !plan->failed) {
        (keeps_all ? leave_out_held_rows : keep_one_row_each)(&merge);
    }
    for (uint32_t turn = 0; turn < count && !plan->failed; turn++) {
        uint32_t number = turns.bytes ? hs_number_at(&turns, turn) : turn;
        if (!merge.is_left_out[number]) {
            hs_buffer_append(plan, &number, sizeof number);
        }
    }
    hs_buffer_free(&sorted);
    hs_buffer_free(&turns);
    hs_buffer_free(&left_out);
    return plan->failed ? hs_fail_memory(error) : HS_OK;
}
