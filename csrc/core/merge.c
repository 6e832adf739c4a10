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
    uint8_t *turns;         /* of each row */
} merging;

enum { LEFT_OUT, FIRST_TURN, SECOND_TURN };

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
        if (order < 0 || (order == 0 && merge->turns[merge->sorted[middle]] == LEFT_OUT)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low < merge->count &&
        hs_same_values(schema, incoming_row(merge, merge->sorted[low]), held)) {
        merge->turns[merge->sorted[low]] = LEFT_OUT;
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

/* Under HS_KEEP_LAST only a player's last row counts. On a board with a capacity, known players go
 * first: one whose score falls could otherwise make room that a second merge would fill. */
static void keep_last_rows(const merging *merge) {
    const hs_schema *schema = merge->board->schema;
    for (size_t i = 0; i < merge->count; i++) {
        uint32_t number = merge->sorted[i];
        hs_slice id = hs_id_bytes(&incoming_row(merge, number)[schema->id]);
        if (i + 1 < merge->count &&
            compare_incoming_ids(merge, number, merge->sorted[i + 1]) == 0) {
            merge->turns[number] = LEFT_OUT;
        } else if (schema->rules.capacity && !hs_board_best(merge->board, id)) {
            merge->turns[number] = SECOND_TURN;
        }
    }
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
    hs_buffer_repeat(&turns, FIRST_TURN, count);
    merging merge = {board, rows, count, NULL, (uint8_t *)turns.bytes};
    bool keeps_all = schema->rules.keep == HS_KEEP_ALL;
    if (schema->rules.keep != HS_KEEP_BEST) {
        hs_sort(count, keeps_all ? compare_incoming_rows : compare_incoming_ids, &merge, &sorted);
    }
    plan->failed |= sorted.failed || turns.failed;
    merge.sorted = (const uint32_t *)(const void *)sorted.bytes;
    if (merge.sorted && !plan->failed) {
        (keeps_all ? leave_out_held_rows : keep_last_rows)(&merge);
    }
    for (int turn = FIRST_TURN; turn <= SECOND_TURN && !plan->failed; turn++) {
        for (uint32_t number = 0; number < count; number++) {
            if (merge.turns[number] == turn) {
                hs_buffer_append(plan, &number, sizeof number);
            }
        }
    }
    hs_buffer_free(&sorted);
    hs_buffer_free(&turns);
    return plan->failed ? hs_fail_memory(error) : HS_OK;
}
