/* The nodes of the tree that tree.h describes, and how they are split, merged and freed. Only the
 * tree's own sources and its invariants look inside a node. */
#ifndef HS_TREE_NODE_H
#define HS_TREE_NODE_H

#include "base/heap.h"

typedef uint64_t hs_word;

enum { HS_TREE_MAX_HEIGHT = 10 };

typedef struct hs_tree {
    struct hs_node *root; /* NULL until the first insert */
    uint32_t shape;       /* changes whenever entries move between nodes */
    uint32_t count;
    uint8_t height; /* 1 for a single leaf */
    uint8_t key_words, entry_words;
    bool pinned; /* something was removed since the last settle */
} hs_tree;

/* The way down to the leaf where a key belongs. Finding it starts fetching that leaf from memory,
 * so that work done before the path is used hides the wait. A stale path is found again on use. */
typedef struct hs_tree_path {
    uint32_t shape;
    struct hs_leaf *leaf;
    struct hs_inner *parents[HS_TREE_MAX_HEIGHT]; /* from the root down */
    uint8_t slots[HS_TREE_MAX_HEIGHT];
    uint8_t first, end; /* the stretch of the leaf where the key probably is */
} hs_tree_path;

/* Once settled, every node but the root holds at least its minimum. The minimums are well under
 * half, so that a node does not split and merge by turns. */
enum { HS_LEAF_MAX = 64, HS_LEAF_MIN = 24, HS_INNER_MAX = 64, HS_INNER_MIN = 24 };

typedef struct hs_node {
    uint16_t count;    /* entries or children */
    uint16_t capacity; /* only a leaf that is the root has less than the maximum */
    bool unsettled;    /* some leaf below may be under its minimum */
} hs_node;

typedef struct hs_leaf {
    hs_node node;
    hs_word entries[];
} hs_leaf;

/* Children are counted in blocks, so that a change adds to two short runs of a fixed length. */
enum { HS_BLOCK = 8 };
typedef char hs_blocks_are_as_many_as_they_are_long[HS_INNER_MAX == HS_BLOCK * HS_BLOCK ? 1 : -1];

typedef struct hs_inner {
    hs_node node;
    /* Entries under earlier blocks, and under earlier children of the same block. The slots past
     * the last child count as empty children. */
    uint32_t before_block[HS_BLOCK + 1], within_block[HS_INNER_MAX + 1];
    hs_node *children[HS_INNER_MAX];
    hs_word heads[HS_INNER_MAX]; /* each bound's first word, which is all that most searches read */
    /* Key i is the least that child i may hold, and key 0 is unused. Those past the last child are
     * all ones, so that every search takes the same steps. */
    hs_word bounds[];
} hs_inner;

/* `slot` may be the count of children, which gives the total. */
static inline uint32_t hs_entries_before(const hs_inner *inner, size_t slot) {
    return inner->before_block[slot / HS_BLOCK] + inner->within_block[slot];
}

static inline uint32_t hs_entries_under(const hs_inner *inner, size_t slot) {
    return hs_entries_before(inner, slot + 1) - hs_entries_before(inner, slot);
}

/* Adds `change` to the counts of a block from `first` on: a few vector steps, without a branch. */
static HS_ALWAYS_INLINE void hs_add_from(uint32_t *counts, uint32_t first, uint32_t change) {
    for (int32_t i = 0; i < HS_BLOCK; i++) {
        counts[i] += change & (0 - (uint32_t)(i >= (int32_t)first));
    }
}

/* `change` is how many entries the child has gained. A loss wraps around. */
static HS_ALWAYS_INLINE void hs_recount_child(hs_inner *inner, uint32_t slot, uint32_t change) {
    hs_add_from(inner->before_block + 1, slot / HS_BLOCK, change);
    hs_add_from(inner->within_block + (slot - slot % HS_BLOCK), slot % HS_BLOCK + 1, change);
}

static inline int hs_compare_words(const hs_word *a, const hs_word *b, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (a[i] != b[i]) {
            return a[i] < b[i] ? -1 : 1;
        }
    }
    return 0;
}

static inline void hs_copy_words(hs_word *to, const hs_word *from, size_t count) {
    for (size_t i = 0; i < count; i++) {
        to[i] = from[i];
    }
}

static inline hs_tree hs_tree_make(int key_words, int entry_words) {
    return (hs_tree){.key_words = (uint8_t)key_words, .entry_words = (uint8_t)entry_words};
}

/* Leaves the tree empty and usable. */
HS_INTERNAL void hs_tree_free(hs_tree *tree, hs_heap *heap);

/* Merges the nodes that removals left too empty. Allocates nothing. */
HS_INTERNAL void hs_tree_settle(hs_tree *tree, hs_heap *heap);

/* Takes one step toward room in the full leaf at `path`. False when memory runs out. */
HS_INTERNAL bool hs_tree_make_room(hs_tree *tree, hs_heap *heap, const hs_tree_path *path);

#endif
