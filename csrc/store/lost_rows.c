#include "store/lost_rows.h"

#include "core/check.h"
#include "core/reads.h"
#include "core/sort.h"

static int compare_row_keys(const hs_schema *schema, const hs_row *a, const hs_row *b) {
    return hs_compare_words(hs_row_order_key(a), hs_row_order_key(b), schema->key_count);
}

/* An order that ignores when rows arrived, which a file does not record. */
static int compare_row_cells(const hs_schema *schema, const hs_row *a, const hs_row *b) {
    hs_value first[HS_MAX_COLUMNS];
    hs_value second[HS_MAX_COLUMNS];
    return hs_compare_cells(schema, hs_row_values(schema, a, first),
                            hs_row_values(schema, b, second));
}

static int compare_cells_at(const void *context, uint32_t a, uint32_t b) {
    const hs_board *board = context;
    return compare_row_cells(board->schema, hs_board_at(board, a + 1), hs_board_at(board, b + 1));
}

/* Whether submits could have taken `row` off a board that is now `after`. Under "last" and "sum" a
 * submit may also make a score worse, so the scores prove nothing. */
static bool is_superseded(const hs_board *after, const hs_row *row) {
    const hs_schema *schema = after->schema;
    size_t count = hs_board_count(after);
    bool is_full = schema->rules.capacity && count >= schema->rules.capacity;
    const hs_row *successor =
        schema->rules.keep == HS_KEEP_ALL ? NULL : hs_board_best(after, hs_row_id(schema, row));
    if (schema->rules.keep == HS_KEEP_LAST || schema->rules.keep == HS_KEEP_SUM) {
        return successor || is_full;
    }
    /* Under "first" a player gets another row only by being evicted. */
    return successor && schema->rules.keep == HS_KEEP_BEST
               ? compare_row_keys(schema, successor, row) < 0
               : is_full && compare_row_keys(schema, hs_board_at(after, count), row) <= 0;
}

/* Submits leave the other rows in their order, so one pass settles the usual case. */
static bool keeps_rows_in_order(const hs_board *before, const hs_board *after) {
    const hs_schema *schema = before->schema;
    hs_walk old;
    hs_walk now;
    bool has_now = hs_walk_start(&now, after, 1);
    for (bool more = hs_walk_start(&old, before, 1); more; more = hs_walk_next(&old, before)) {
        while (has_now && compare_row_keys(schema, now.row, old.row) < 0) {
            has_now = hs_walk_next(&now, after);
        }
        if (has_now && compare_row_cells(schema, now.row, old.row) == 0) {
            has_now = hs_walk_next(&now, after);
        } else if (!is_superseded(after, old.row)) {
            return false;
        }
    }
    return true;
}

hs_status hs_loses_rows(const hs_board *before, const hs_board *after, bool *loses,
                        hs_error *error) {
    *loses = false;
    if (keeps_rows_in_order(before, after)) {
        return HS_OK;
    }
    hs_buffer old = {.heap = before->heap};
    hs_buffer now = {.heap = before->heap};
    hs_sort(hs_board_count(before), compare_cells_at, before, &old);
    hs_sort(hs_board_count(after), compare_cells_at, after, &now);
    bool failed = old.failed || now.failed;
    for (size_t i = 0, next = 0; !failed && !*loses && i < hs_board_count(before); i++) {
        const hs_row *row = hs_board_at(before, hs_number_at(&old, i) + 1);
        int order = -1;
        while (order < 0 && next < hs_board_count(after)) {
            const hs_row *other = hs_board_at(after, hs_number_at(&now, next) + 1);
            order = compare_row_cells(before->schema, other, row);
            next += order <= 0;
        }
        *loses = order != 0 && !is_superseded(after, row);
    }
    hs_buffer_free(&old);
    hs_buffer_free(&now);
    return failed ? hs_fail_memory(error) : HS_OK;
}
