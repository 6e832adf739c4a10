#include "core/reads.h"

#include "base/number.h"
#include "core/check.h"

const hs_row *hs_find_uncleaned(const hs_board *board, hs_value id, hs_lead *lead) {
    hs_error ignored;
    hs_value clean = id;
    if (hs_check_type(board->schema, board->schema->id, &clean, &ignored) != HS_OK ||
        (clean.kind == HS_STRING && clean.string.length == id.string.length)) {
        return NULL;
    }
    return hs_board_locate(board, hs_id_bytes(&clean), lead);
}

size_t hs_position_of(const hs_board *board, const hs_row *row) {
    return hs_tree_count_before(&board->order, hs_row_order_key(row)) + 1;
}

/* Counts the rows before the order key that starts with `count` given words and goes on with
 * `filler`. */
static size_t count_before_prefix(const hs_board *board, const hs_word *words, size_t count,
                                  hs_word filler) {
    hs_word order_key[HS_MAX_ORDER_KEY_WORDS] = {0};
    for (size_t i = 0; i < board->order.key_words; i++) {
        order_key[i] = i < count ? words[i] : filler;
    }
    return hs_tree_count_before(&board->order, order_key);
}

static size_t count_distinct_better(const hs_board *board, const hs_word *order_key) {
    const hs_schema *schema = board->schema;
    const hs_tree *tree = hs_ranking_tree(board);
    if (tree != &board->order) {
        return hs_tree_count_before(tree, order_key);
    }
    size_t better = count_before_prefix(board, order_key, schema->key_count, 0);
    size_t distinct = better;
    for (size_t position = 1; position < better; position++) {
        distinct -=
            hs_same_keys(schema, hs_board_at(board, position), hs_board_at(board, position + 1));
    }
    return distinct;
}

size_t hs_rank_of(const hs_board *board, const hs_word *order_key) {
    switch (board->schema->rules.ties) {
    case HS_TIES_ORDINAL:
        return hs_tree_count_before(&board->order, order_key) + 1;
    case HS_TIES_COMPETITION:
        return count_before_prefix(board, order_key, board->schema->key_count, 0) + 1;
    default:
        return count_distinct_better(board, order_key) + 1;
    }
}

size_t hs_count_worse(const hs_board *board, const hs_row *row) {
    return hs_board_count(board) -
           count_before_prefix(board, hs_row_order_key(row), board->schema->key_count, UINT64_MAX);
}

/* The word of the column's nearest value to `bound`, looking up if `direction` is 1 and down if it
 * is -1. False if there is no value on that side. */
static bool word_of_bound(const hs_column *column, hs_value bound, int direction, hs_word *word) {
    int side = 0; /* of `nearest`, seen from `bound` */
    hs_value nearest = bound;
    if (column->type == HS_TYPE_INTEGER && bound.kind == HS_REAL) {
        if (bound.real >= 0x1p63 || bound.real < -0x1p63) {
            *word = hs_key_word(column, hs_integer_value(bound.real > 0 ? INT64_MAX : INT64_MIN));
            return (bound.real > 0) == (direction < 0);
        }
        nearest = hs_integer_value((int64_t)bound.real);
        side = hs_compare_numbers(hs_real_value((double)nearest.integer), bound);
    } else if (column->type != HS_TYPE_INTEGER && bound.kind == HS_INTEGER) {
        nearest.kind = HS_REAL;
        if (!hs_integer_is_real(bound.integer, &nearest.real)) {
            side = nearest.real >= 0x1p63 || (int64_t)nearest.real > bound.integer ? 1 : -1;
        }
    } else if (bound.kind == HS_REAL && bound.real == 0) {
        nearest.real = 0; /* rows never hold -0 */
    }
    *word = hs_key_word(column, nearest);
    if (side == -direction) {
        *word += (hs_word)(int64_t)(column->descending ? -direction : direction);
    }
    return true;
}

hs_selection hs_selection_between(const hs_schema *schema, hs_value low, hs_value high) {
    const hs_column *column = &schema->columns[schema->keys[0]];
    hs_selection keys = {.by = HS_BY_KEY, .positions = {1, HS_MAX_ROWS}};
    bool can_hold_keys =
        word_of_bound(column, low, 1, column->descending ? &keys.worst : &keys.best) &&
        word_of_bound(column, high, -1, column->descending ? &keys.best : &keys.worst) &&
        keys.best <= keys.worst;
    return can_hold_keys ? keys : (hs_selection){.by = HS_BY_POSITION, .positions = {1, 0}};
}

static hs_range range_around(size_t count, size_t position, size_t above, size_t below) {
    if (above >= count || below >= count || above + below >= count) {
        return (hs_range){1, count};
    }
    size_t first = position > above ? position - above : 1;
    if (first > count - above - below) {
        first = count - above - below;
    }
    return (hs_range){first, first + above + below};
}

hs_range hs_select(const hs_board *board, const hs_selection *selection) {
    size_t count = hs_board_count(board);
    if (selection->by != HS_BY_PLAYER) {
        size_t before = 0;
        if (selection->by == HS_BY_KEY) {
            before = count_before_prefix(board, &selection->best, 1, 0);
            count = count_before_prefix(board, &selection->worst, 1, UINT64_MAX) - before;
        }
        hs_range asked = selection->positions;
        return (hs_range){before + (asked.first < 1 ? 1 : asked.first),
                          before + (asked.last > count ? count : asked.last)};
    }
    hs_lead lead;
    hs_lead_init(&lead, &board->order, false);
    const hs_row *row = hs_locate_player(board, selection->id, &lead);
    return row ? range_around(count, hs_lead_count_before(&lead, hs_row_order_key(row)) + 1,
                              selection->above, selection->below)
               : (hs_range){1, 0};
}

bool hs_walk_start(hs_walk *walk, const hs_board *board, size_t position) {
    if (position < 1 || position > hs_board_count(board)) {
        return false;
    }
    walk->position = position;
    walk->is_long = false;
    walk->run = hs_tree_at(&board->order, position - 1);
    walk->row = hs_row_of_entry(&board->order, walk->run.entry);
    bool is_position = position == 1 || board->schema->rules.ties == HS_TIES_ORDINAL;
    walk->rank = is_position ? position : hs_rank_of(board, walk->run.entry);
    return true;
}

bool hs_walk_to_next_leaf(hs_walk *walk, const hs_board *board) {
    const hs_tree *order = &board->order;
    if (walk->position >= order->count) {
        return false;
    }
    walk->run = hs_tree_at(order, walk->position);
    walk->is_long = true;
    size_t next = walk->position + walk->run.count;
    if (next < order->count && hs_tree_is_large(order)) {
        hs_run ahead = hs_tree_at(order, next);
        hs_prefetch_bytes(ahead.entry, ahead.count * order->entry_words * sizeof(hs_word));
    }
    for (size_t i = 0; i <= HS_WALK_LOOKAHEAD; i++) {
        hs_walk_prefetch(walk, board, i);
    }
    return true;
}
