/* Searching an hs_tree, and changing entries within a leaf. */
#include "core/tree.h"

enum { CACHE_LINE = 64, CACHED_ENTRIES = 1 << 14 /* a smaller tree stays in the cache */ };

static HS_ALWAYS_INLINE bool pair_is_below(const hs_word *a, const hs_word *b) {
#ifdef __SIZEOF_INT128__
    __extension__ typedef unsigned __int128 pair; /* compiles to a subtraction with borrow */
    return ((pair)a[0] << 64 | a[1]) < ((pair)b[0] << 64 | b[1]);
#else
    return (a[0] < b[0]) | ((a[0] == b[0]) & (a[1] < b[1]));
#endif
}

/* The outcomes within a search are random, so short keys are compared without a branch. */
static HS_ALWAYS_INLINE bool is_below(const hs_word *a, const hs_word *b, size_t words) {
    if (words == 1) {
        return a[0] < b[0];
    }
    if (words > 2 && ((a[0] ^ b[0]) | (a[1] ^ b[1])) == 0) {
        return hs_compare_words(a + 2, b + 2, words - 2) < 0;
    }
    return pair_is_below(a, b);
}

static HS_ALWAYS_INLINE bool precedes(const hs_word *a, const hs_word *b, size_t words,
                                      bool or_equal) {
    return or_equal ? !is_below(b, a, words) : is_below(a, b, words);
}

static HS_ALWAYS_INLINE size_t bisect(const hs_word *items, size_t count, size_t stride,
                                      const hs_word *key, size_t words, bool or_equal) {
    if (count == 0) {
        return 0;
    }
    size_t low = 0;
    while (count > 1) {
        size_t half = count / 2;
        low += half & (0 - (size_t)precedes(items + (low + half) * stride, key, words, or_equal));
        count -= half;
    }
    return low + precedes(items + low * stride, key, words, or_equal);
}

/* The constant arguments below give the commonest key sizes loops of their own. */

static HS_ALWAYS_INLINE size_t child_for(const hs_tree *tree, const hs_inner *inner,
                                         const hs_word *key) {
    size_t words = tree->key_words;
    size_t count = inner->node.count - 1U;
    if (words == 2) {
        return bisect(inner->bounds + 2, count, 2, key, 2, true);
    }
    if (words == 1) {
        return bisect(inner->bounds + 1, count, 1, key, 1, true);
    }
    return bisect(inner->bounds + words, count, words, key, words, true);
}

static size_t slot_for(const hs_tree *tree, const hs_leaf *leaf, const hs_word *key) {
    size_t count = leaf->node.count;
    if (tree->key_words == 2 && tree->entry_words == 3) {
        return bisect(leaf->entries, count, 3, key, 2, false);
    }
    if (tree->key_words == 1) {
        return bisect(leaf->entries, count, tree->entry_words, key, 1, false);
    }
    return bisect(leaf->entries, count, tree->entry_words, key, tree->key_words, false);
}

/* A binary search would wait for each line in turn. */
static HS_ALWAYS_INLINE void prefetch_node(const void *node, size_t bytes) {
    for (size_t offset = 0; offset < bytes; offset += CACHE_LINE) {
        HS_PREFETCH((const char *)node + offset);
    }
}

void hs_tree_seek(const hs_tree *tree, const hs_word *key, hs_tree_path *path) {
    hs_node *node = tree->root;
    for (int level = 0; level + 1 < tree->height; level++) {
        hs_inner *inner = (hs_inner *)node;
        size_t slot = child_for(tree, inner, key);
        path->parents[level] = inner;
        path->slots[level] = (uint8_t)slot;
        node = inner->children[slot];
        if (tree->count < CACHED_ENTRIES) {
            continue;
        }
        if (level + 2 == tree->height) {
            prefetch_node(node,
                          hs_entries_under(inner, slot) * sizeof(hs_word) * tree->entry_words);
        } else if (level + 3 == tree->height) {
            prefetch_node(node,
                          sizeof(hs_inner) + HS_INNER_MAX * sizeof(hs_word) * tree->key_words);
        }
    }
    path->leaf = (hs_leaf *)node;
    path->shape = tree->shape;
}

static void refresh_path(const hs_tree *tree, const hs_word *key, hs_tree_path *path) {
    if (path->shape != tree->shape) {
        hs_tree_seek(tree, key, path);
    }
}

static size_t entries_before_leaf(const hs_tree *tree, const hs_tree_path *path) {
    size_t before = 0;
    for (int level = 0; level + 1 < tree->height; level++) {
        before += path->parents[level]->before[path->slots[level]];
    }
    return before;
}

/* `change` is how many entries were added, or UINT32_MAX for one fewer. */
static void recount(hs_tree *tree, const hs_tree_path *path, uint32_t change) {
    for (int level = 0; level + 1 < tree->height; level++) {
        uint32_t *ends = path->parents[level]->before + 1;
        int slot = path->slots[level];
        /* A fixed length, past the children in use, lets the compiler use vectors. */
        for (int i = 0; i < HS_INNER_MAX; i++) {
            ends[i] += i >= slot ? change : 0;
        }
    }
    tree->count += change;
}

static hs_word *find_in_leaf(const hs_tree *tree, hs_tree_path *path, const hs_word *key,
                             size_t *slot) {
    if (!tree->root) {
        return NULL;
    }
    refresh_path(tree, key, path);
    *slot = slot_for(tree, path->leaf, key);
    hs_word *entry = path->leaf->entries + *slot * tree->entry_words;
    bool found =
        *slot < path->leaf->node.count && hs_compare_words(entry, key, tree->key_words) == 0;
    return found ? entry : NULL;
}

hs_word *hs_tree_find(const hs_tree *tree, hs_tree_path *path, const hs_word *key) {
    size_t slot = 0;
    return find_in_leaf(tree, path, key, &slot);
}

static HS_ALWAYS_INLINE bool ensure_room(hs_tree *tree, hs_heap *heap, hs_tree_path *path,
                                         const hs_word *key) {
    refresh_path(tree, key, path);
    while (!path->leaf || path->leaf->node.count == path->leaf->node.capacity) {
        if (!hs_tree_make_room(tree, heap, path)) {
            return false;
        }
        hs_tree_seek(tree, key, path);
    }
    return true;
}

bool hs_tree_append(hs_tree *tree, hs_heap *heap, const hs_word *entries, size_t count) {
    size_t words = tree->entry_words;
    while (count > 0) {
        hs_tree_path path;
        hs_tree_seek(tree, entries, &path);
        if (!ensure_room(tree, heap, &path, entries)) {
            return false;
        }
        hs_node *node = &path.leaf->node;
        size_t room = (size_t)node->capacity - node->count;
        size_t taken = room < count ? room : count;
        memcpy(path.leaf->entries + node->count * words, entries, taken * words * sizeof *entries);
        node->count = (uint16_t)(node->count + taken);
        recount(tree, &path, (uint32_t)taken);
        entries += taken * words;
        count -= taken;
    }
    return true;
}

bool hs_tree_insert(hs_tree *tree, hs_heap *heap, hs_tree_path *path, const hs_word *entry,
                    size_t *index) {
    if (!ensure_room(tree, heap, path, entry)) {
        return false;
    }
    hs_leaf *leaf = path->leaf;
    size_t words = tree->entry_words;
    size_t slot = slot_for(tree, leaf, entry);
    hs_word *gap = leaf->entries + slot * words;
    memmove(gap + words, gap, (leaf->node.count - slot) * words * sizeof(hs_word));
    hs_copy_words(gap, entry, words);
    leaf->node.count++;
    recount(tree, path, 1);
    *index = entries_before_leaf(tree, path) + slot;
    return true;
}

bool hs_tree_remove(hs_tree *tree, hs_tree_path *path, const hs_word *key, size_t *index) {
    size_t slot = 0;
    hs_word *entry = find_in_leaf(tree, path, key, &slot);
    if (!entry) {
        return false;
    }
    hs_leaf *leaf = path->leaf;
    size_t words = tree->entry_words;
    leaf->node.count--;
    memmove(entry, entry + words, (leaf->node.count - slot) * words * sizeof(hs_word));
    recount(tree, path, UINT32_MAX);
    if (leaf->node.count < HS_LEAF_MIN) {
        for (int level = 0; level + 1 < tree->height; level++) {
            path->parents[level]->node.unsettled = true;
        }
    }
    tree->pinned = true;
    *index = entries_before_leaf(tree, path) + slot;
    return true;
}

size_t hs_tree_count_before(const hs_tree *tree, const hs_word *key) {
    if (!tree->root) {
        return 0;
    }
    hs_tree_path path;
    hs_tree_seek(tree, key, &path);
    return entries_before_leaf(tree, &path) + slot_for(tree, path.leaf, key);
}

hs_run hs_tree_at(const hs_tree *tree, size_t index) {
    hs_node *node = tree->root;
    for (int level = 1; level < tree->height; level++) {
        const hs_inner *inner = (const hs_inner *)node;
        size_t slot = 0;
        bool is_first = index < inner->before[1]; /* as for the top of a board */
        for (size_t count = is_first ? 1 : inner->node.count; count > 1; count -= count / 2) {
            slot += inner->before[slot + count / 2] <= index ? count / 2 : 0;
        }
        index -= inner->before[slot];
        node = inner->children[slot];
    }
    return (hs_run){((hs_leaf *)node)->entries + index * tree->entry_words, node->count - index};
}
