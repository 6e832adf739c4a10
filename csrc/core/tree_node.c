/* Growing, splitting, evening out and merging the nodes of an hs_tree. */
#include "core/tree_node.h"

/* Sharing with a neighbour instead of splitting fills leaves to over 80% rather than 69%. */
enum { ROOM_WORTH_SHARING = 8 };

static size_t node_size(const hs_tree *tree, bool is_leaf, size_t capacity) {
    return is_leaf ? sizeof(hs_leaf) + capacity * tree->entry_words * sizeof(hs_word)
                   : sizeof(hs_inner) + capacity * tree->key_words * sizeof(hs_word);
}

/* How many entries each child has: the form in which counts move with their children. */
typedef struct child_sizes {
    uint32_t of[HS_INNER_MAX];
} child_sizes;

static child_sizes sizes_in(const hs_inner *inner) {
    child_sizes sizes;
    for (size_t slot = 0; slot < HS_INNER_MAX; slot++) {
        sizes.of[slot] = hs_entries_under(inner, slot);
    }
    return sizes;
}

/* Follows a move of the node's children, and brings the rest of the node up to date. */
static void set_children(const hs_tree *tree, hs_inner *inner, size_t count,
                         const child_sizes *sizes) {
    size_t words = tree->key_words;
    memset(inner->bounds + count * words, UINT8_MAX,
           (HS_INNER_MAX - count) * words * sizeof(hs_word));
    uint32_t before = 0;
    for (size_t slot = 0; slot < HS_INNER_MAX; slot++) {
        inner->heads[slot] = inner->bounds[slot * words];
        inner->within_block[slot] = before - inner->before_block[slot / HS_BLOCK];
        before += slot < count ? sizes->of[slot] : 0;
        inner->before_block[slot / HS_BLOCK + 1] = before;
    }
    inner->node.count = (uint16_t)count;
}

static hs_node *new_node(const hs_tree *tree, hs_heap *heap, bool is_leaf) {
    uint16_t capacity = is_leaf ? HS_LEAF_MAX : HS_INNER_MAX;
    hs_node *node = hs_allocate(heap, node_size(tree, is_leaf, capacity));
    if (node) {
        memset(node, 0, is_leaf ? sizeof *node : node_size(tree, false, capacity));
        node->capacity = capacity;
    }
    return node;
}

static void free_node(const hs_tree *tree, hs_heap *heap, hs_node *node, bool is_leaf) {
    hs_release(heap, node, node_size(tree, is_leaf, node->capacity));
}

static void free_subtree(const hs_tree *tree, hs_heap *heap, hs_node *node, int height) {
    for (size_t i = 0; height > 1 && i < node->count; i++) {
        free_subtree(tree, heap, ((hs_inner *)node)->children[i], height - 1);
    }
    free_node(tree, heap, node, height == 1);
}

void hs_tree_free(hs_tree *tree, hs_heap *heap) {
    if (tree->root) {
        free_subtree(tree, heap, tree->root, tree->height);
    }
    uint32_t shape = tree->shape + 1;
    *tree = hs_tree_make(tree->key_words, tree->entry_words);
    tree->shape = shape;
}

/* Moves the border between two neighbouring arrays, so that the left one has `wanted` items. */
static void move_border(void *left_items, size_t left_count, void *right_items, size_t right_count,
                        size_t wanted, size_t size) {
    char *left = left_items;
    char *right = right_items;
    if (wanted > left_count) {
        size_t moved = wanted - left_count;
        memcpy(left + left_count * size, right, moved * size);
        memmove(right, right + moved * size, (right_count - moved) * size);
    } else {
        size_t moved = left_count - wanted;
        memmove(right + moved * size, right, right_count * size);
        memcpy(right, left + wanted * size, moved * size);
    }
}

static void share_children(const hs_tree *tree, hs_inner *left, hs_inner *right, size_t wanted) {
    size_t left_count = left->node.count;
    size_t right_count = right->node.count;
    child_sizes left_sizes = sizes_in(left);
    child_sizes right_sizes = sizes_in(right);
    move_border(left_sizes.of, left_count, right_sizes.of, right_count, wanted, sizeof(uint32_t));
    move_border(left->children, left_count, right->children, right_count, wanted,
                sizeof(hs_node *));
    move_border(left->bounds, left_count, right->bounds, right_count, wanted,
                tree->key_words * sizeof(hs_word));
    set_children(tree, left, wanted, &left_sizes);
    set_children(tree, right, left_count + right_count - wanted, &right_sizes);
    left->node.unsettled = right->node.unsettled = left->node.unsettled || right->node.unsettled;
}

/* Redistributes children `slot` and `slot + 1` of `parent`, so that the first has `wanted` items.
 */
static void share(const hs_tree *tree, hs_inner *parent, size_t slot, bool are_leaves,
                  size_t wanted) {
    hs_node *left = parent->children[slot];
    hs_node *right = parent->children[slot + 1];
    hs_word *bound = parent->bounds + (slot + 1) * tree->key_words;
    hs_word *first_key = are_leaves ? ((hs_leaf *)right)->entries : ((hs_inner *)right)->bounds;
    size_t entries_left = wanted;
    if (are_leaves) {
        move_border(((hs_leaf *)left)->entries, left->count, first_key, right->count, wanted,
                    tree->entry_words * sizeof(hs_word));
        right->count = (uint16_t)(left->count + right->count - wanted);
        left->count = (uint16_t)wanted;
    } else {
        hs_copy_words(first_key, bound, tree->key_words);
        share_children(tree, (hs_inner *)left, (hs_inner *)right, wanted);
        entries_left = hs_entries_before((hs_inner *)left, wanted);
    }
    uint32_t gained = (uint32_t)entries_left - hs_entries_under(parent, slot);
    hs_recount_child(parent, (uint32_t)slot, gained);
    hs_recount_child(parent, (uint32_t)slot + 1, 0 - gained);
    if (right->count > 0) {
        hs_copy_words(bound, first_key, tree->key_words);
        parent->heads[slot + 1] = bound[0];
    }
}

static void even_out(const hs_tree *tree, hs_inner *parent, size_t slot, bool are_leaves) {
    size_t total = (size_t)parent->children[slot]->count + parent->children[slot + 1]->count;
    share(tree, parent, slot, are_leaves, total / 2);
}

/* Slides the children from slot `from` on to start at slot `to`, opening or closing a gap of one
 * empty child. */
static void slide_children(const hs_tree *tree, hs_inner *inner, size_t from, size_t to) {
    size_t count = inner->node.count - from;
    size_t words = tree->key_words;
    child_sizes sizes = sizes_in(inner);
    memmove(sizes.of + to, sizes.of + from, count * sizeof(uint32_t));
    if (from < to) {
        sizes.of[from] = 0;
    }
    memmove(inner->children + to, inner->children + from, count * sizeof(hs_node *));
    memmove(inner->bounds + to * words, inner->bounds + from * words,
            count * words * sizeof(hs_word));
    set_children(tree, inner, to + count, &sizes);
}

static bool split_child(const hs_tree *tree, hs_heap *heap, hs_inner *parent, size_t slot,
                        bool is_leaf) {
    hs_node *right = new_node(tree, heap, is_leaf);
    if (!right) {
        return false;
    }
    slide_children(tree, parent, slot + 1, slot + 2);
    parent->children[slot + 1] = right;
    even_out(tree, parent, slot, is_leaf);
    return true;
}

static bool split_root(hs_tree *tree, hs_heap *heap) {
    hs_inner *root = (hs_inner *)new_node(tree, heap, false);
    if (!root) {
        return false;
    }
    root->node.count = 1;
    root->node.unsettled = tree->root->unsettled;
    root->children[0] = tree->root;
    hs_recount_child(root, 0, tree->count);
    if (!split_child(tree, heap, root, 0, tree->height == 1)) {
        free_node(tree, heap, &root->node, false);
        return false;
    }
    tree->root = &root->node;
    tree->height++;
    return true;
}

static bool grow_root_leaf(hs_tree *tree, hs_heap *heap) {
    /* The second step holds a top 10 and the row that is about to enter it. */
    static const uint16_t steps[] = {4, 11, HS_LEAF_MAX / 2, HS_LEAF_MAX};
    size_t old = tree->root ? tree->root->capacity : 0;
    uint16_t capacity = 0;
    for (size_t i = 0; i < HS_COUNT_OF(steps) && capacity <= old; i++) {
        capacity = steps[i];
    }
    hs_node *leaf = hs_reallocate(heap, tree->root, old ? node_size(tree, true, old) : 0,
                                  node_size(tree, true, capacity));
    if (!leaf) {
        return false;
    }
    *leaf = (hs_node){.count = (uint16_t)tree->count, .capacity = capacity};
    tree->root = leaf;
    tree->height = 1;
    return true;
}

static bool share_with_neighbour(const hs_tree *tree, hs_inner *parent, size_t slot) {
    size_t left = slot > 0 ? hs_entries_under(parent, slot - 1) : HS_LEAF_MAX;
    size_t right = slot + 1 < parent->node.count ? hs_entries_under(parent, slot + 1) : HS_LEAF_MAX;
    if ((left < right ? left : right) + ROOM_WORTH_SHARING > HS_LEAF_MAX) {
        return false;
    }
    hs_prefetch_bytes(parent->children[left < right ? slot - 1 : slot + 1],
                      node_size(tree, true, HS_LEAF_MAX));
    even_out(tree, parent, left < right ? slot - 1 : slot, true);
    return true;
}

bool hs_tree_make_room(hs_tree *tree, hs_heap *heap, const hs_tree_path *path) {
    tree->shape++;
    if (!tree->root || (tree->height == 1 && tree->root->capacity < HS_LEAF_MAX)) {
        return grow_root_leaf(tree, heap);
    }
    int lowest = tree->height - 2;
    if (lowest >= 0 && !tree->pinned &&
        share_with_neighbour(tree, path->parents[lowest], path->slots[lowest])) {
        return true;
    }
    /* One split at a time, highest first, so that every step leaves a sound tree. */
    for (int level = lowest; level >= 0; level--) {
        if (path->parents[level]->node.count < HS_INNER_MAX) {
            return split_child(tree, heap, path->parents[level], path->slots[level],
                               level == lowest);
        }
    }
    return split_root(tree, heap);
}

/* Merges child `slot`, which is under its minimum, with a neighbour, or takes some of its items. */
static void refill_child(const hs_tree *tree, hs_heap *heap, hs_inner *parent, size_t slot,
                         bool is_leaf) {
    size_t left = slot > 0 ? slot - 1 : 0;
    hs_node *right = parent->children[left + 1];
    size_t total = (size_t)parent->children[left]->count + right->count;
    if (total > right->capacity) {
        even_out(tree, parent, left, is_leaf);
        return;
    }
    share(tree, parent, left, is_leaf, total);
    slide_children(tree, parent, left + 2, left + 1);
    free_node(tree, heap, right, is_leaf);
}

/* Refills one leaf below `inner`, or clears a mark where there is none to refill. */
static void settle_one(const hs_tree *tree, hs_heap *heap, hs_inner *inner, int height) {
    for (size_t slot = 0; slot < inner->node.count; slot++) {
        if (height == 2 && hs_entries_under(inner, slot) < HS_LEAF_MIN) {
            refill_child(tree, heap, inner, slot, true);
            return;
        }
        if (height > 2 && inner->children[slot]->unsettled) {
            settle_one(tree, heap, (hs_inner *)inner->children[slot], height - 1);
            if (inner->children[slot]->count < HS_INNER_MIN) {
                refill_child(tree, heap, inner, slot, false);
            }
            return;
        }
    }
    inner->node.unsettled = false;
}

void hs_tree_settle(hs_tree *tree, hs_heap *heap) {
    tree->pinned = false;
    while (tree->height > 1 && tree->root->unsettled) {
        hs_inner *root = (hs_inner *)tree->root;
        tree->shape++;
        settle_one(tree, heap, root, tree->height);
        if (root->node.count == 1) {
            tree->root = root->children[0];
            tree->height--;
            free_node(tree, heap, &root->node, false);
        }
    }
}
