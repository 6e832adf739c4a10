#include "core/lookups.h"

enum { MAX_SIBLING_WORDS = HS_MAX_PLACE_WORDS + 2 };

hs_lookups *hs_lookups_new(const hs_schema *schema, hs_heap *heap, uint64_t seed) {
    hs_lookups *lookups = hs_allocate(heap, sizeof *lookups);
    if (!lookups) {
        return NULL;
    }
    int keys = schema->key_count;
    *lookups =
        (hs_lookups){.schema = schema,
                     .heap = heap,
                     .seed = seed,
                     /* The row is part of the key: it and its successor may share a place. */
                     .siblings = hs_tree_make(keys + 3, keys + 3),
                     .distinct = hs_tree_make(keys, keys + 1)};
    if (!hs_index_init(&lookups->best, heap)) {
        hs_lookups_free(lookups);
        return NULL;
    }
    return lookups;
}

void hs_lookups_free(hs_lookups *lookups) {
    if (lookups) {
        hs_index_free(&lookups->best, lookups->heap);
        hs_tree_free(&lookups->siblings, lookups->heap);
        hs_tree_free(&lookups->distinct, lookups->heap);
        hs_release(lookups->heap, lookups, sizeof *lookups);
    }
}

void hs_lookups_settle(hs_lookups *lookups) {
    hs_tree_settle(&lookups->siblings, lookups->heap);
    hs_tree_settle(&lookups->distinct, lookups->heap);
}

static bool count_keys(hs_lookups *lookups, const hs_row *row, hs_spot *spot) {
    hs_tree *tree = &lookups->distinct;
    hs_word *known = hs_tree_find(tree, spot, hs_row_place(row));
    if (known) {
        known[tree->key_words]++;
        return true;
    }
    hs_word entry[HS_MAX_PLACE_WORDS];
    size_t index = 0;
    hs_copy_words(entry, hs_row_place(row), tree->key_words);
    entry[tree->key_words] = 1;
    return hs_tree_insert(tree, lookups->heap, spot, entry, &index);
}

static void uncount_keys(hs_lookups *lookups, const hs_row *row, hs_spot *spot) {
    hs_tree *tree = &lookups->distinct;
    size_t index = 0;
    if (--hs_tree_find(tree, spot, hs_row_place(row))[tree->key_words] == 0) {
        hs_tree_remove(tree, spot, hs_row_place(row), &index);
    }
}

typedef struct sibling {
    hs_word entry[MAX_SIBLING_WORDS];
    hs_spot spot;
} sibling;

static void seek_sibling(const hs_lookups *lookups, uint64_t hash, const hs_row *row,
                         sibling *found) {
    size_t place_words = lookups->schema->key_count + 1U;
    found->entry[0] = hash;
    hs_copy_words(found->entry + 1, hs_row_place(row), place_words);
    found->entry[place_words + 1] = hs_row_to_word(row);
    hs_tree_seek(&lookups->siblings, found->entry, &found->spot);
}

static bool insert_sibling(hs_lookups *lookups, sibling *row) {
    size_t index = 0;
    return hs_tree_insert(&lookups->siblings, lookups->heap, &row->spot, row->entry, &index);
}

static bool remove_sibling(hs_lookups *lookups, uint64_t hash, const hs_row *row) {
    sibling found;
    size_t index = 0;
    seek_sibling(lookups, hash, row, &found);
    return hs_tree_remove(&lookups->siblings, &found.spot, found.entry, &index);
}

/* The player's next row from `*index` on, or NULL. Other players may share the hash. */
static const hs_row *next_sibling(const hs_lookups *lookups, uint64_t hash, hs_slice id,
                                  size_t *index) {
    const hs_tree *tree = &lookups->siblings;
    while (*index < tree->count) {
        const hs_word *entry = hs_tree_at(tree, (*index)++).entry;
        if (entry[0] != hash) {
            break;
        }
        if (hs_slice_equal(hs_row_id(lookups->schema, hs_row_of_entry(tree, entry)), id)) {
            return hs_row_of_entry(tree, entry);
        }
    }
    return NULL;
}

static bool enter_player_row(hs_lookups *lookups, const hs_row *row) {
    const hs_schema *schema = lookups->schema;
    hs_slice id = hs_row_id(schema, row);
    uint64_t hash = hs_hash(lookups->seed, id);
    const hs_row *best = hs_index_find(&lookups->best, schema, hash, id);
    if (!best) {
        return hs_index_add(&lookups->best, lookups->heap, hash, row);
    }
    sibling first;
    sibling added;
    seek_sibling(lookups, hash, best, &first);
    seek_sibling(lookups, hash, row, &added);
    bool was_alone = !hs_tree_find(&lookups->siblings, &first.spot, first.entry);
    if (was_alone && !insert_sibling(lookups, &first)) {
        return false;
    }
    if (!insert_sibling(lookups, &added)) {
        if (was_alone) {
            remove_sibling(lookups, hash, best);
        }
        return false;
    }
    if (hs_compare_places(schema, row, best) < 0) {
        hs_index_replace(&lookups->best, hash, best, row);
    }
    return true;
}

static void drop_player_row(hs_lookups *lookups, const hs_row *row) {
    hs_slice id = hs_row_id(lookups->schema, row);
    uint64_t hash = hs_hash(lookups->seed, id);
    if (!remove_sibling(lookups, hash, row)) {
        hs_index_replace(&lookups->best, hash, row, NULL);
        return;
    }
    hs_word start[MAX_SIBLING_WORDS] = {hash};
    size_t index = hs_tree_count_before(&lookups->siblings, start);
    const hs_row *best = next_sibling(lookups, hash, id, &index);
    if (!next_sibling(lookups, hash, id, &index)) {
        remove_sibling(lookups, hash, best);
    }
    hs_index_replace(&lookups->best, hash, hs_lookups_best(lookups, id), best);
}

static bool exchange_player_rows(hs_lookups *lookups, const hs_row *removed, const hs_row *added) {
    const hs_schema *schema = lookups->schema;
    if (removed && added && schema->rules.keep != HS_KEEP_ALL) {
        hs_slice id = hs_row_id(schema, added);
        if (hs_same_id(id, hs_row_id(schema, removed))) {
            hs_index_replace(&lookups->best, hs_hash(lookups->seed, id), removed, added);
            return true;
        }
    }
    if (added && !enter_player_row(lookups, added)) {
        return false;
    }
    if (removed) {
        drop_player_row(lookups, removed);
    }
    return true;
}

bool hs_lookups_exchange(hs_lookups *lookups, const hs_row *removed, const hs_row *added) {
    const hs_schema *schema = lookups->schema;
    bool is_named = schema->id != HS_NONE;
    if (schema->rules.ties != HS_TIES_DENSE || schema->key_count == 0) {
        return !is_named || exchange_player_rows(lookups, removed, added);
    }
    /* The leaves of these spots come from memory while the player's rows are dealt with. */
    hs_spot added_spot;
    hs_spot removed_spot;
    if (added) {
        hs_tree_seek(&lookups->distinct, hs_row_place(added), &added_spot);
    }
    if (removed) {
        hs_tree_seek(&lookups->distinct, hs_row_place(removed), &removed_spot);
    }
    if (is_named && !exchange_player_rows(lookups, removed, added)) {
        return false;
    }
    if (added && !count_keys(lookups, added, &added_spot)) {
        if (is_named) {
            exchange_player_rows(lookups, added, removed);
        }
        return false;
    }
    if (removed) {
        uncount_keys(lookups, removed, &removed_spot);
    }
    return true;
}
