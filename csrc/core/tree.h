/* A counted B+tree: a sorted set of fixed-size entries that also knows each entry's position.
 *
 * An entry is `entry_words` words. Its first `key_words` are its key, which is unique and is
 * compared word by word; the rest is the caller's. Leaves are sorted arrays, so a small tree is one
 * small array.
 *
 * Removing never reshapes the tree, and until the next hs_tree_settle an insert reshapes it only by
 * splitting. So between two settles every leaf's range only narrows, and a removed entry always
 * fits back in: undoing changes in reverse order needs no memory and cannot fail. */
#ifndef HS_TREE_H
#define HS_TREE_H

#include "core/tree_node.h"

/* Neighbouring entries in one leaf. Valid until the tree changes. */
typedef struct hs_run {
    hs_word *entry;
    size_t count;
} hs_run;

/* A smaller tree stays in the cache, unless it is one of many. */
static inline bool hs_tree_is_large(const hs_tree *tree) {
    return tree->count >= 1 << 14;
}

/* A head start on a key that is only roughly known yet. Its path is a guess, and is checked when
 * the key itself comes. Valid until the tree changes. */
typedef struct hs_lead {
    const hs_tree *tree;
    bool to_change;    /* the key is to be removed, not just counted */
    hs_tree_path path; /* without a leaf, until the lead is followed */
} hs_lead;

static inline void hs_lead_init(hs_lead *lead, const hs_tree *tree, bool to_change) {
    lead->tree = tree;
    lead->to_change = to_change;
    lead->path.leaf = NULL;
}

/* Starts fetching the place of `rough_key`. Only in a large tree. */
HS_INTERNAL void hs_lead_follow(hs_lead *lead, const hs_word *rough_key);
/* What hs_tree_seek would find for `key`, whether or not the lead was followed, or right. */
HS_INTERNAL hs_tree_path *hs_lead_path(hs_lead *lead, const hs_word *key);
/* Likewise for hs_tree_count_before. */
HS_INTERNAL size_t hs_lead_count_before(hs_lead *lead, const hs_word *key);

/* Starts fetching the whole of a tree that is one leaf. */
static HS_ALWAYS_INLINE void hs_tree_prefetch_root(const hs_tree *tree) {
    if (tree->height == 1) {
        hs_prefetch_bytes(tree->root, sizeof(hs_word) * (tree->count + 1) * tree->entry_words);
    }
}

HS_INTERNAL void hs_tree_seek(const hs_tree *tree, const hs_word *key, hs_tree_path *path);

/* The next three take a path that was sought with the same key. Indexes count from 0. */

/* The entry with that key, or NULL. */
HS_INTERNAL hs_word *hs_tree_find(const hs_tree *tree, hs_tree_path *path, const hs_word *key);
/* The key must be absent. False when memory runs out, and then the entries are unchanged. */
HS_INTERNAL bool hs_tree_insert(hs_tree *tree, hs_heap *heap, hs_tree_path *path,
                                const hs_word *entry, size_t *index);
/* False if the key is absent. */
HS_INTERNAL bool hs_tree_remove(hs_tree *tree, hs_tree_path *path, const hs_word *key,
                                size_t *index);

/* Adds sorted entries that all come after the tree's last. False when memory runs out, and then
 * some of them may be in. */
HS_INTERNAL bool hs_tree_append(hs_tree *tree, hs_heap *heap, const hs_word *entries, size_t count);

/* How many entries sort before `key`. */
HS_INTERNAL size_t hs_tree_count_before(const hs_tree *tree, const hs_word *key);
/* The entry at `index`, which is below the count, and those after it in its leaf. */
HS_INTERNAL hs_run hs_tree_at(const hs_tree *tree, size_t index);

/* The first invariant that a settled tree breaks, or NULL. */
HS_INTERNAL const char *hs_tree_fault(const hs_tree *tree);

#endif
