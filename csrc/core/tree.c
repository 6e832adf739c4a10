/* Searching an hs_tree, and changing entries within a leaf. */
#include "core/tree.h"

/* Among evenly spread keys, about 1 in 50 lies further than this from its guessed place. */
enum { GUESS_REACH = 8 };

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

/* How many of the sorted items are below `key`. */
static HS_ALWAYS_INLINE size_t bisect(const hs_word *items, size_t count, size_t stride,
                                      const hs_word *key, size_t words) {
    if (count == 0) {
        return 0;
    }
    size_t low = 0;
    while (count > 1) {
        size_t half = count / 2;
        low += half & (0 - (size_t)is_below(items + (low + half) * stride, key, words));
        count -= half;
    }
    return low + is_below(items + low * stride, key, words);
}

/* Which quarter of `4 * step` bounds holds `key`. The three loads do not wait for each other. */
static HS_ALWAYS_INLINE size_t quarter_for(const hs_word *bounds, size_t step, const hs_word *key,
                                           size_t words) {
    return 3 - (size_t)is_below(key, bounds + step * words, words) -
           is_below(key, bounds + 2 * step * words, words) -
           is_below(key, bounds + 3 * step * words, words);
}

/* The last of a node's bounds, or of its heads, that is not above `key`. */
static HS_ALWAYS_INLINE size_t last_bound_for(const hs_word *bounds, const hs_word *key,
                                              size_t words) {
    size_t slot = 0;
    HS_UNROLLED
    for (size_t step = HS_INNER_MAX / 4; step > 0; step /= 4) {
        slot += step * quarter_for(bounds + slot * words, step, key, words);
    }
    return slot;
}

static size_t child_among_ties(const hs_inner *inner, const hs_word *key, size_t words) {
    size_t slot = words == 2 ? last_bound_for(inner->bounds, key, 2)
                             : last_bound_for(inner->bounds, key, words);
    return slot < inner->node.count ? slot : inner->node.count - 1U; /* a key may be all ones */
}

static HS_ALWAYS_INLINE void prefetch_inner(const hs_tree *tree, const hs_inner *inner,
                                            bool with_bounds) {
    if (with_bounds) {
        hs_prefetch_bytes(inner->bounds, sizeof(hs_word) * HS_INNER_MAX * tree->key_words);
    }
    HS_UNROLLED
    for (size_t back = 1; back <= sizeof *inner; back += HS_CACHE_LINE) { /* the heads first */
        HS_PREFETCH((const char *)inner + sizeof *inner - back);
    }
}

/* Narrows the path's stretch of a leaf of `count` entries, as if they were spread evenly between
 * the words `low` and `high`. */
static HS_ALWAYS_INLINE void guess_stretch(hs_word low, hs_word high, size_t count, hs_word word,
                                           hs_tree_path *path) {
    int guess = (int)((double)(word - low) / (double)(high - low) * (int)count);
    path->first = (uint8_t)(guess > GUESS_REACH ? guess - GUESS_REACH : 0);
    path->end = (uint8_t)(path->first + 2 * GUESS_REACH);
}

/* Starts fetching what a search will read of a leaf, and what a change will move. */
static HS_ALWAYS_INLINE void aim_at_leaf(const hs_tree *tree, const hs_inner *parent, size_t slot,
                                         const hs_word *key, bool to_change, hs_tree_path *path) {
    const hs_leaf *leaf = (const hs_leaf *)parent->children[slot];
    size_t count = hs_entries_under(parent, slot);
    HS_PREFETCH(leaf);
    if (slot > 0 && slot + 1 < parent->node.count) {
        const hs_word *low = parent->heads + slot;
        const hs_word *high = low + 1;
        if (*low == *high) {
            low = parent->bounds + slot * tree->key_words;
            for (high = low + tree->key_words; *low == *high; high++) {
                low++;
                key++;
            }
        }
        guess_stretch(*low, *high, count, *key, path);
    }
    size_t entries = (to_change ? count : path->end) + 1U - path->first;
    hs_prefetch_bytes(leaf->entries + (size_t)path->first * tree->entry_words,
                      entries * tree->entry_words * sizeof(hs_word));
}

static void descend_levels(const hs_tree *tree, const hs_word *key, bool to_change,
                           hs_tree_path *path) {
    hs_node *node = tree->root;
    int levels = tree->height - 1;
    bool is_large = hs_tree_is_large(tree);
    bool ties = false; /* a key that ties with one head probably ties with those below it too */
    for (int level = 0; level < levels; level++) {
        hs_inner *inner = (hs_inner *)node;
        if (is_large && level + 1 == levels) { /* the lowest are too many to stay in the cache */
            prefetch_inner(tree, inner, ties);
        }
        size_t slot = ties ? 0 : last_bound_for(inner->heads, key, 1);
        if (ties || inner->heads[slot] == key[0]) {
            ties = true;
            slot = child_among_ties(inner, key, tree->key_words);
        }
        path->parents[level] = inner;
        path->slots[level] = (uint8_t)slot;
        node = inner->children[slot];
    }
    if (is_large) {
        aim_at_leaf(tree, path->parents[levels - 1], path->slots[levels - 1], key, to_change, path);
    }
    path->leaf = (hs_leaf *)node;
}

static HS_ALWAYS_INLINE size_t search_leaf(const hs_tree_path *path, size_t stride,
                                           const hs_word *key, size_t words) {
    const hs_leaf *leaf = path->leaf;
    size_t count = leaf->node.count;
    size_t end = path->end < count ? path->end : count;
    size_t first = path->first < end ? path->first : end;
    size_t slot = first + bisect(leaf->entries + first * stride, end - first, stride, key, words);
    if ((slot > first || first == 0) && (slot < end || end == count)) {
        return slot;
    }
    hs_prefetch_bytes(leaf->entries, count * stride * sizeof(hs_word));
    return bisect(leaf->entries, count, stride, key, words);
}

static inline void descend(const hs_tree *tree, const hs_word *key, bool to_change,
                           hs_tree_path *path) {
    path->leaf = (hs_leaf *)tree->root;
    path->shape = tree->shape;
    path->first = 0;
    path->end = HS_LEAF_MAX;
    if (tree->height > 1) {
        descend_levels(tree, key, to_change, path);
    }
}

/* Constant arguments give the commonest key sizes code of their own. */
static size_t slot_for(const hs_tree *tree, const hs_tree_path *path, const hs_word *key) {
    if (tree->key_words == 2 && tree->entry_words == 3) {
        return search_leaf(path, 3, key, 2);
    }
    if (tree->key_words == 1) {
        return search_leaf(path, tree->entry_words, key, 1);
    }
    return search_leaf(path, tree->entry_words, key, tree->key_words);
}

void hs_tree_seek(const hs_tree *tree, const hs_word *key, hs_tree_path *path) {
    descend(tree, key, true, path);
}

void hs_lead_follow(hs_lead *lead, const hs_word *rough_key) {
    descend(lead->tree, rough_key, lead->to_change, &lead->path);
}

/* Judges by first words and the lowest parent alone, so it may say no to the right leaf. */
static inline bool leads_to(const hs_lead *lead, const hs_word *key) {
    const hs_tree *tree = lead->tree;
    if (!lead->path.leaf) {
        return false;
    }
    const hs_inner *parent = lead->path.parents[tree->height - 2];
    size_t slot = lead->path.slots[tree->height - 2];
    return slot > 0 && slot + 1 < parent->node.count && parent->heads[slot] < key[0] &&
           key[0] < parent->heads[slot + 1];
}

hs_tree_path *hs_lead_path(hs_lead *lead, const hs_word *key) {
    if (!leads_to(lead, key)) {
        descend(lead->tree, key, lead->to_change, &lead->path);
    }
    return &lead->path;
}

static void refresh_path(const hs_tree *tree, const hs_word *key, hs_tree_path *path) {
    if (path->shape != tree->shape) {
        hs_tree_seek(tree, key, path);
    }
}

static size_t entries_before_leaf(const hs_tree *tree, const hs_tree_path *path) {
    size_t before = 0;
    for (int level = 0; level + 1 < tree->height; level++) {
        before += hs_entries_before(path->parents[level], path->slots[level]);
    }
    return before;
}

/* `change` is how many entries were added, or UINT32_MAX for one fewer. */
static void recount(hs_tree *tree, const hs_tree_path *path, uint32_t change) {
    for (int level = 0; level + 1 < tree->height; level++) {
        hs_recount_child(path->parents[level], path->slots[level], change);
    }
    tree->count += change;
}

static hs_word *find_in_leaf(const hs_tree *tree, hs_tree_path *path, const hs_word *key,
                             size_t *slot) {
    if (!tree->root) {
        return NULL;
    }
    refresh_path(tree, key, path);
    *slot = slot_for(tree, path, key);
    hs_word *entry = path->leaf->entries + *slot * tree->entry_words;
    bool found =
        *slot < path->leaf->node.count && hs_compare_words(entry, key, tree->key_words) == 0;
    return found ? entry : NULL;
}

hs_word *hs_tree_find(const hs_tree *tree, hs_tree_path *path, const hs_word *key) {
    size_t slot = 0;
    return find_in_leaf(tree, path, key, &slot);
}

/* Asks the parent if there is one, since the leaf may still be on its way. */
static HS_ALWAYS_INLINE bool has_room(const hs_tree *tree, const hs_tree_path *path) {
    int lowest = tree->height - 2;
    return lowest >= 0 ? hs_entries_under(path->parents[lowest], path->slots[lowest]) < HS_LEAF_MAX
                       : path->leaf && path->leaf->node.count < path->leaf->node.capacity;
}

static HS_ALWAYS_INLINE bool ensure_room(hs_tree *tree, hs_heap *heap, hs_tree_path *path,
                                         const hs_word *key) {
    refresh_path(tree, key, path);
    while (!has_room(tree, path)) {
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
    recount(tree, path, 1);
    size_t before = entries_before_leaf(tree, path);
    size_t slot = slot_for(tree, path, entry);
    hs_word *gap = leaf->entries + slot * words;
    memmove(gap + words, gap, (leaf->node.count - slot) * words * sizeof(hs_word));
    hs_copy_words(gap, entry, words);
    leaf->node.count++;
    *index = before + slot;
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
    descend(tree, key, false, &path);
    return entries_before_leaf(tree, &path) + slot_for(tree, &path, key);
}

size_t hs_lead_count_before(hs_lead *lead, const hs_word *key) {
    const hs_tree *tree = lead->tree;
    return leads_to(lead, key)
               ? entries_before_leaf(tree, &lead->path) + slot_for(tree, &lead->path, key)
               : hs_tree_count_before(tree, key);
}

/* Among a block of rising counts that starts with 0. */
static HS_ALWAYS_INLINE size_t last_not_above(const uint32_t *counts, uint32_t index) {
    size_t last = 0;
    HS_UNROLLED
    for (int i = 1; i < HS_BLOCK; i++) {
        last += counts[i] <= index;
    }
    return last;
}

hs_run hs_tree_at(const hs_tree *tree, size_t index) {
    hs_node *node = tree->root;
    size_t count = tree->count; /* from the parents, so that the leaf need not have come */
    for (int level = 1; level < tree->height; level++) {
        const hs_inner *inner = (const hs_inner *)node;
        size_t slot = 0;
        if (index >= inner->within_block[1]) { /* the top of a board needs no search */
            size_t block = last_not_above(inner->before_block, (uint32_t)index);
            index -= inner->before_block[block];
            slot = block * HS_BLOCK;
            slot += last_not_above(inner->within_block + slot, (uint32_t)index);
            index -= inner->within_block[slot];
        }
        node = inner->children[slot];
        count = hs_entries_under(inner, slot);
    }
    return (hs_run){((hs_leaf *)node)->entries + index * tree->entry_words, count - index};
}
