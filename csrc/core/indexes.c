#include "core/indexes.h"

#include "core/distinct.h"

static size_t indexes_size(const hs_schema *schema) {
    return sizeof(hs_indexes) + schema->rules.group_count * sizeof(hs_groups);
}

hs_indexes *hs_indexes_new(const hs_schema *schema, hs_heap *heap, uint64_t seed) {
    hs_indexes *indexes = hs_allocate(heap, indexes_size(schema));
    if (!indexes) {
        return NULL;
    }
    int keys = schema->key_count;
    *indexes =
        (hs_indexes){.schema = schema,
                     .heap = heap,
                     .seed = seed,
                     /* The row is part of the key: it and its successor may share an order key. */
                     .siblings = hs_tree_make(keys + 3, keys + 3),
                     .distinct = hs_distinct_make(schema)};
    for (int i = 0; i < schema->rules.group_count; i++) {
        indexes->groups[i] = hs_groups_make(schema, heap, seed, i + 1);
    }
    if (!hs_id_table_init(&indexes->best, heap)) {
        hs_indexes_free(indexes);
        return NULL;
    }
    return indexes;
}

void hs_indexes_free(hs_indexes *indexes) {
    if (indexes) {
        hs_id_table_free(&indexes->best, indexes->heap);
        hs_tree_free(&indexes->siblings, indexes->heap);
        hs_tree_free(&indexes->distinct, indexes->heap);
        for (int i = 0; i < indexes->schema->rules.group_count; i++) {
            hs_groups_free(&indexes->groups[i]);
        }
        hs_release(indexes->heap, indexes, indexes_size(indexes->schema));
    }
}

void hs_indexes_settle(hs_indexes *indexes) {
    hs_tree_settle(&indexes->siblings, indexes->heap);
    if (hs_needs_distinct(indexes->schema)) {
        hs_tree_settle(&indexes->distinct, indexes->heap);
    }
    for (int i = 0; i < indexes->schema->rules.group_count; i++) {
        hs_groups_settle(&indexes->groups[i]);
    }
}

typedef struct sibling {
    hs_word entry[HS_MAX_SIBLING_WORDS];
    hs_tree_path path;
} sibling;

static void seek_sibling(const hs_indexes *indexes, uint64_t hash, const hs_row *row,
                         sibling *found) {
    found->entry[0] = hash;
    hs_fill_entry(found->entry + 1, row, indexes->schema->key_count + 1U);
    hs_tree_seek(&indexes->siblings, found->entry, &found->path);
}

static bool remove_sibling(hs_indexes *indexes, uint64_t hash, const hs_row *row) {
    sibling found;
    size_t index = 0;
    seek_sibling(indexes, hash, row, &found);
    if (!hs_tree_remove(&indexes->siblings, &found.path, found.entry, &index)) {
        return false;
    }
    for (int i = 0; i < indexes->schema->rules.group_count; i++) {
        hs_groups_drop_sibling(&indexes->groups[i], row);
    }
    return true;
}

static bool insert_sibling(hs_indexes *indexes, sibling *place) {
    size_t index = 0;
    if (!hs_tree_insert(&indexes->siblings, indexes->heap, &place->path, place->entry, &index)) {
        return false;
    }
    for (int i = 0; i < indexes->schema->rules.group_count; i++) {
        const hs_row *row = hs_row_of_entry(&indexes->siblings, place->entry);
        if (!hs_groups_add_sibling(&indexes->groups[i], row)) {
            remove_sibling(indexes, place->entry[0], row);
            return false;
        }
    }
    return true;
}

/* The player's next row from `*index` on, or NULL. Other players may share the hash. */
static const hs_row *next_sibling(const hs_indexes *indexes, uint64_t hash, hs_slice id,
                                  size_t *index) {
    const hs_tree *tree = &indexes->siblings;
    while (*index < tree->count) {
        const hs_word *entry = hs_tree_at(tree, (*index)++).entry;
        if (entry[0] != hash) {
            break;
        }
        if (hs_slice_equal(hs_row_id(indexes->schema, hs_row_of_entry(tree, entry)), id)) {
            return hs_row_of_entry(tree, entry);
        }
    }
    return NULL;
}

static bool enter_player_row(hs_indexes *indexes, const hs_row *row) {
    const hs_schema *schema = indexes->schema;
    hs_slice id = hs_row_id(schema, row);
    uint64_t hash = hs_hash(indexes->seed, id);
    hs_slot *slot = hs_id_table_find(&indexes->best, schema, hash, id, NULL);
    if (!slot->row) {
        return hs_id_table_put(&indexes->best, indexes->heap, schema, (hs_probe){hash, slot}, row);
    }
    const hs_row *best = slot->row;
    sibling first;
    sibling added;
    seek_sibling(indexes, hash, best, &first);
    seek_sibling(indexes, hash, row, &added);
    bool was_alone = !hs_tree_find(&indexes->siblings, &first.path, first.entry);
    if (was_alone && !insert_sibling(indexes, &first)) {
        return false;
    }
    if (!insert_sibling(indexes, &added)) {
        if (was_alone) {
            remove_sibling(indexes, hash, best);
        }
        return false;
    }
    if (hs_compare_rows(schema, row, best) < 0) {
        hs_id_table_replace(&indexes->best, indexes->schema, hash, best, row);
    }
    return true;
}

static void drop_player_row(hs_indexes *indexes, const hs_row *row) {
    hs_slice id = hs_row_id(indexes->schema, row);
    uint64_t hash = hs_hash(indexes->seed, id);
    if (!remove_sibling(indexes, hash, row)) {
        hs_id_table_replace(&indexes->best, indexes->schema, hash, row, NULL);
        return;
    }
    hs_word start[HS_MAX_SIBLING_WORDS] = {hash};
    size_t index = hs_tree_count_before(&indexes->siblings, start);
    const hs_row *best = next_sibling(indexes, hash, id, &index);
    if (!next_sibling(indexes, hash, id, &index)) {
        remove_sibling(indexes, hash, best);
    }
    hs_id_table_replace(&indexes->best, indexes->schema, hash, hs_indexes_best(indexes, id, NULL),
                        best);
}

static bool exchange_player_rows(hs_indexes *indexes, const hs_row *removed, const hs_row *added) {
    const hs_schema *schema = indexes->schema;
    if (removed && added && schema->rules.keep != HS_KEEP_ALL) {
        hs_slice id = hs_row_id(schema, added);
        if (hs_same_id(id, hs_row_id(schema, removed))) {
            hs_id_table_replace(&indexes->best, indexes->schema, hs_hash(indexes->seed, id),
                                removed, added);
            return true;
        }
    }
    if (added && !enter_player_row(indexes, added)) {
        return false;
    }
    if (removed) {
        drop_player_row(indexes, removed);
    }
    return true;
}

static inline bool exchange_by_id(hs_indexes *indexes, const hs_row *removed, const hs_row *added,
                                  const hs_probe *probe) {
    if (probe && probe->slot->row == removed) { /* so no other player's row leaves */
        return hs_id_table_put(&indexes->best, indexes->heap, indexes->schema, *probe, added);
    }
    return indexes->schema->id == HS_NONE || exchange_player_rows(indexes, removed, added);
}

static bool exchange_on_board(hs_indexes *indexes, const hs_row *removed, const hs_row *added,
                              const hs_probe *probe) {
    if (!hs_needs_distinct(indexes->schema)) {
        return exchange_by_id(indexes, removed, added, probe);
    }
    /* The leaves of these paths come from memory while the player's rows are dealt with. */
    hs_tree_path added_path;
    hs_tree_path removed_path;
    if (added) {
        hs_tree_seek(&indexes->distinct, hs_row_order_key(added), &added_path);
    }
    if (removed) {
        hs_tree_seek(&indexes->distinct, hs_row_order_key(removed), &removed_path);
    }
    if (!exchange_by_id(indexes, removed, added, probe)) {
        return false;
    }
    if (added && !hs_distinct_add(&indexes->distinct, indexes->heap, added, &added_path)) {
        exchange_by_id(indexes, added, removed, NULL);
        return false;
    }
    if (removed) {
        hs_distinct_drop(&indexes->distinct, removed, &removed_path);
    }
    return true;
}

static bool exchange_with_groups(hs_indexes *indexes, const hs_row *removed, const hs_row *added,
                                 const hs_probe *probe) {
    int count = indexes->schema->rules.group_count;
    hs_regrouping plans[HS_MAX_GROUPS];
    for (int i = 0; i < count; i++) {
        if (!hs_groups_plan(&indexes->groups[i], removed, added, &plans[i])) {
            return false;
        }
    }
    if (!exchange_on_board(indexes, removed, added, probe)) {
        return false;
    }
    int made = 0;
    while (made < count && hs_groups_exchange(&indexes->groups[made], &plans[made])) {
        made++;
    }
    if (made == count) {
        return true;
    }
    while (made-- > 0) {
        hs_regrouping opposite = {.removed = plans[made].added, .added = plans[made].removed};
        hs_groups_exchange(&indexes->groups[made], &opposite);
    }
    exchange_on_board(indexes, added, removed, NULL);
    return false;
}

bool hs_indexes_exchange(hs_indexes *indexes, const hs_row *removed, const hs_row *added,
                         const hs_probe *probe) {
    return indexes->schema->rules.group_count ? exchange_with_groups(indexes, removed, added, probe)
                                              : exchange_on_board(indexes, removed, added, probe);
}
