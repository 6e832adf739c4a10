/* A tree from sort keys to how many rows have them, which gives dense ranks. */
#ifndef HS_DISTINCT_H
#define HS_DISTINCT_H

#include "core/row.h"

static inline hs_tree hs_distinct_make(const hs_schema *schema) {
    return hs_tree_make(schema->key_count, schema->key_count + 1);
}

static inline bool hs_needs_distinct(const hs_schema *schema) {
    return schema->rules.ties == HS_TIES_DENSE && schema->key_count > 0;
}

/* These take a path that was sought for the row. False when memory runs out. */

static inline bool hs_distinct_add(hs_tree *tree, hs_heap *heap, const hs_row *row,
                                   hs_tree_path *path) {
    hs_word *known = hs_tree_find(tree, path, hs_row_order_key(row));
    if (known) {
        known[tree->key_words]++;
        return true;
    }
    hs_word entry[HS_MAX_ORDER_KEY_WORDS];
    size_t index = 0;
    hs_copy_words(entry, hs_row_order_key(row), tree->key_words);
    entry[tree->key_words] = 1;
    return hs_tree_insert(tree, heap, path, entry, &index);
}

static inline void hs_distinct_drop(hs_tree *tree, const hs_row *row, hs_tree_path *path) {
    size_t index = 0;
    if (--hs_tree_find(tree, path, hs_row_order_key(row))[tree->key_words] == 0) {
        hs_tree_remove(tree, path, hs_row_order_key(row), &index);
    }
}

#endif
