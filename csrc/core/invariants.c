/* The invariants of a tree and of a board, checked the slow way for tests. */
#include "core/distinct.h"
#include "core/reads.h"

/* `low` and `high` bound the node's keys, and are NULL at the tree's edges. */
static const char *leaf_fault(const hs_tree *tree, const hs_leaf *leaf, const hs_word *low,
                              const hs_word *high) {
    for (size_t i = 0; i < leaf->node.count; i++) {
        const hs_word *key = leaf->entries + i * tree->entry_words;
        if (i > 0 && hs_compare_words(key - tree->entry_words, key, tree->key_words) >= 0) {
            return "a leaf is out of order";
        }
        if ((low && hs_compare_words(key, low, tree->key_words) < 0) ||
            (high && hs_compare_words(key, high, tree->key_words) >= 0)) {
            return "an entry is outside its leaf's bounds";
        }
    }
    return NULL;
}

static const char *node_fault(const hs_tree *tree, const hs_node *node, int height, size_t entries,
                              const hs_word *low, const hs_word *high) {
    size_t least = node == tree->root ? (height > 1 ? 2 : 0)
                   : height > 1       ? HS_INNER_MIN
                                      : HS_LEAF_MIN;
    if (node->count < least || node->count > node->capacity || node->unsettled) {
        return "a node is too empty, too full or unsettled";
    }
    if (height == 1) {
        return node->count == entries ? leaf_fault(tree, (const hs_leaf *)node, low, high)
                                      : "a leaf is miscounted";
    }
    const hs_inner *inner = (const hs_inner *)node;
    if (hs_entries_before(inner, 0) != 0 || hs_entries_before(inner, node->count) != entries ||
        hs_entries_before(inner, HS_INNER_MAX) != entries) {
        return "an inner node is miscounted";
    }
    for (size_t i = (size_t)node->count * tree->key_words;
         i < (size_t)HS_INNER_MAX * tree->key_words; i++) {
        if (inner->bounds[i] != UINT64_MAX) {
            return "an inner node has a bound past its last child";
        }
    }
    for (size_t i = 1; i < HS_INNER_MAX; i++) {
        if (inner->heads[i] != inner->bounds[i * tree->key_words]) {
            return "an inner node's heads differ from its bounds";
        }
    }
    const char *fault = NULL;
    for (size_t i = 0; !fault && i < node->count; i++) {
        const hs_word *bound = inner->bounds + i * tree->key_words;
        fault =
            node_fault(tree, inner->children[i], height - 1, hs_entries_under(inner, i),
                       i > 0 ? bound : low, i + 1 < node->count ? bound + tree->key_words : high);
    }
    return fault;
}

const char *hs_tree_fault(const hs_tree *tree) {
    if (tree->pinned) {
        return "a tree is unsettled";
    }
    if (!tree->root) {
        return tree->count ? "an empty tree is miscounted" : NULL;
    }
    return node_fault(tree, tree->root, tree->height, tree->count, NULL, NULL);
}

static bool has_own_hint(const hs_board *board, const hs_row *best) {
    const hs_schema *schema = board->schema;
    hs_slice id = hs_row_id(schema, best);
    const hs_slot *slot =
        hs_id_table_find(&board->indexes->best, schema, hs_hash(board->seed, id), id, NULL);
    return slot->hint.top_half == hs_row_hint(schema, best).top_half;
}

static const char *players_fault(const hs_board *board) {
    const hs_schema *schema = board->schema;
    size_t players = 0;
    hs_walk walk;
    for (bool more = hs_walk_start(&walk, board, 1); more; more = hs_walk_next(&walk, board)) {
        const hs_row *best = hs_board_best(board, hs_row_id(schema, walk.row));
        if (!best || hs_compare_rows(schema, best, walk.row) > 0 ||
            (best != walk.row && schema->rules.keep != HS_KEEP_ALL)) {
            return "a player's best row is not the one found";
        }
        if (board->indexes && !has_own_hint(board, best)) {
            return "a player's slot has the hint of another row";
        }
        players += best == walk.row;
    }
    if (!board->indexes) {
        return NULL;
    }
    const hs_tree *siblings = &board->indexes->siblings;
    size_t others = 0;
    for (size_t i = 0; i < siblings->count; i++) {
        const hs_row *row = hs_row_of_entry(siblings, hs_tree_at(siblings, i).entry);
        if (hs_board_at(board, hs_position_of(board, row)) != row) {
            return "a sibling is not on the board";
        }
        others += hs_board_best(board, hs_row_id(schema, row)) != row;
    }
    if (hs_id_table_count(&board->indexes->best) != players ||
        players + others != hs_board_count(board) || siblings->count > 2 * others) {
        return "players are miscounted";
    }
    return hs_tree_fault(siblings);
}

static const char *distinct_fault(const hs_board *board, const hs_tree *distinct) {
    size_t rows = 0;
    for (size_t i = 0; i < distinct->count; i++) {
        const hs_word *entry = hs_tree_at(distinct, i).entry;
        const hs_row *first = rows < hs_board_count(board) ? hs_board_at(board, rows + 1) : NULL;
        rows += (size_t)entry[distinct->key_words];
        if (!first || hs_compare_words(entry, hs_row_order_key(first), distinct->key_words) != 0 ||
            rows + hs_count_worse(board, first) != hs_board_count(board)) {
            return "distinct keys are miscounted";
        }
    }
    return rows == hs_board_count(board) ? hs_tree_fault(distinct) : "distinct keys are missing";
}

static const char *group_fault(const hs_board *board, int number, const hs_group *group) {
    const hs_schema *schema = board->schema;
    const hs_groups *groups = hs_board_groups(board, number);
    hs_board view;
    hs_board_view(board, number, hs_group_value(groups, group), &view);
    if (view.view.group != group || group->order.count == 0 || group->is_unsettled) {
        return "a group is not found, empty or unsettled";
    }
    const char *fault = hs_tree_fault(&group->order);
    hs_walk walk;
    for (bool more = !fault && hs_walk_start(&walk, &view, 1); more;
         more = hs_walk_next(&walk, &view)) {
        size_t before = hs_tree_count_before(&board->order, walk.run.entry);
        if (before == hs_board_count(board) || hs_board_at(board, before + 1) != walk.row ||
            hs_groups_find(groups, hs_row_value(schema, walk.row, groups->column)) != group) {
            return "a group has a row that is not its own";
        }
        const hs_row *best =
            schema->id == HS_NONE ? walk.row : hs_board_best(&view, hs_row_id(schema, walk.row));
        if (!best || hs_compare_rows(schema, best, walk.row) > 0) {
            return "a player's best row in a group is not the one found";
        }
    }
    return !fault && hs_needs_distinct(schema) ? distinct_fault(&view, &group->distinct) : fault;
}

/* How many rows of a tree have a value in `column`. */
static size_t count_grouped(const hs_schema *schema, const hs_tree *tree, int column) {
    size_t count = 0;
    for (size_t i = 0; i < tree->count; i++) {
        const hs_row *row = hs_row_of_entry(tree, hs_tree_at(tree, i).entry);
        count += hs_row_value(schema, row, column).kind != HS_NIL;
    }
    return count;
}

static const char *groups_fault(const hs_board *board, int number) {
    const hs_groups *groups = hs_board_groups(board, number);
    const char *fault = hs_tree_fault(&groups->directory);
    size_t rows = 0;
    for (size_t i = 0; !fault && i < groups->directory.count; i++) {
        fault = group_fault(board, number, hs_groups_at(groups, i));
        rows += hs_groups_at(groups, i)->order.count;
    }
    if (!fault && (rows != count_grouped(board->schema, &board->order, groups->column) ||
                   groups->siblings.count !=
                       count_grouped(board->schema, &board->indexes->siblings, groups->column))) {
        return "the rows of the groups are miscounted";
    }
    return fault ? fault : hs_tree_fault(&groups->siblings);
}

const char *hs_board_fault(const hs_board *board) {
    if (!board->indexes && hs_needs_indexes(board->schema, hs_board_count(board))) {
        return "a board lacks its indexes";
    }
    const hs_schema *schema = board->schema;
    const char *fault = hs_tree_fault(&board->order);
    hs_walk walk;
    for (bool more = !fault && hs_walk_start(&walk, board, 1); more;
         more = hs_walk_next(&walk, board)) {
        if (hs_compare_words(walk.run.entry, hs_row_order_key(walk.row), board->order.key_words) !=
            0) {
            return "a row differs from its entry in the tree";
        }
        if (hs_row_arrival(schema, walk.row) >= board->next_arrival) {
            return "an arrival number would be given twice";
        }
    }
    if (!fault && schema->id != HS_NONE) {
        fault = players_fault(board);
    }
    if (!fault && board->indexes && hs_needs_distinct(schema)) {
        fault = distinct_fault(board, &board->indexes->distinct);
    }
    for (int number = 1; !fault && board->indexes && number <= schema->rules.group_count;
         number++) {
        fault = groups_fault(board, number);
    }
    return fault;
}
