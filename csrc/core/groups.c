#include "core/groups.h"

#include "core/distinct.h"
#include "core/hash.h"

enum { DIRECTORY_WORDS = 2 };

hs_groups hs_groups_make(const hs_schema *schema, hs_heap *heap, uint64_t seed, int number) {
    int column = 0;
    while (schema->columns[column].group != number) {
        column++;
    }
    return (hs_groups){.schema = schema,
                       .heap = heap,
                       .seed = seed,
                       .column = column,
                       .directory = hs_tree_make(DIRECTORY_WORDS, DIRECTORY_WORDS),
                       .siblings = hs_tree_make(schema->key_count + 3, schema->key_count + 3)};
}

static hs_slice group_bytes(const hs_group *group) {
    return (hs_slice){group->value, group->length};
}

static hs_group *group_of_entry(const hs_word *entry) {
    return (hs_group *)(uintptr_t)entry[1]; // NOLINT(*-int-to-ptr)
}

hs_group *hs_groups_at(const hs_groups *groups, size_t index) {
    return group_of_entry(hs_tree_at(&groups->directory, index).entry);
}

hs_value hs_group_value(const hs_groups *groups, const hs_group *group) {
    return hs_value_of_bytes(&groups->schema->columns[groups->column], group_bytes(group));
}

static void free_group(const hs_groups *groups, hs_group *group) {
    hs_tree_free(&group->order, groups->heap);
    hs_tree_free(&group->distinct, groups->heap);
    hs_release(groups->heap, group, sizeof *group + group->length);
}

void hs_groups_free(hs_groups *groups) {
    for (size_t index = 0; index < groups->directory.count; index++) {
        free_group(groups, hs_groups_at(groups, index));
    }
    hs_tree_free(&groups->directory, groups->heap);
    hs_tree_free(&groups->siblings, groups->heap);
}

static void unsettle(hs_groups *groups, hs_group *group) {
    if (!group->is_unsettled) {
        group->is_unsettled = true;
        group->next_unsettled = groups->unsettled;
        groups->unsettled = group;
    }
}

static void remove_key(hs_tree *tree, const hs_word *key) {
    hs_tree_path path;
    size_t index = 0;
    hs_tree_seek(tree, key, &path);
    hs_tree_remove(tree, &path, key, &index);
}

static bool insert_entry(hs_tree *tree, hs_heap *heap, const hs_word *entry) {
    hs_tree_path path;
    size_t index = 0;
    hs_tree_seek(tree, entry, &path);
    return hs_tree_insert(tree, heap, &path, entry, &index);
}

void hs_groups_settle(hs_groups *groups) {
    while (groups->unsettled) {
        hs_group *group = groups->unsettled;
        groups->unsettled = group->next_unsettled;
        group->is_unsettled = false;
        if (group->order.count > 0) {
            hs_tree_settle(&group->order, groups->heap);
            hs_tree_settle(&group->distinct, groups->heap);
        } else {
            hs_word entry[] = {hs_hash(groups->seed, group_bytes(group)), (uintptr_t)group};
            remove_key(&groups->directory, entry);
            free_group(groups, group);
        }
    }
    hs_tree_settle(&groups->directory, groups->heap);
    hs_tree_settle(&groups->siblings, groups->heap);
}

static bool is_value_of(const hs_group *group, const hs_value *value) {
    return value->kind != HS_NIL && hs_same_id(group_bytes(group), hs_id_bytes(value));
}

hs_group *hs_groups_find(const hs_groups *groups, hs_value value) {
    const hs_tree *directory = &groups->directory;
    if (value.kind == HS_NIL) {
        return NULL;
    }
    hs_word start[DIRECTORY_WORDS] = {hs_hash(groups->seed, hs_id_bytes(&value))};
    for (size_t index = hs_tree_count_before(directory, start); index < directory->count; index++) {
        const hs_word *entry = hs_tree_at(directory, index).entry;
        if (entry[0] != start[0]) {
            break;
        }
        if (is_value_of(group_of_entry(entry), &value)) {
            return group_of_entry(entry);
        }
    }
    return NULL;
}

static hs_group *new_group(hs_groups *groups, hs_slice value) {
    const hs_schema *schema = groups->schema;
    hs_group *group = hs_allocate(groups->heap, sizeof *group + value.length);
    if (!group) {
        return NULL;
    }
    *group = (hs_group){.order = hs_tree_make(schema->key_count + 1, schema->key_count + 2),
                        .distinct = hs_distinct_make(schema),
                        .length = (uint16_t)value.length};
    memcpy(group->value, value.bytes, value.length);
    hs_word entry[] = {hs_hash(groups->seed, value), (uintptr_t)group};
    if (!insert_entry(&groups->directory, groups->heap, entry)) {
        free_group(groups, group);
        return NULL;
    }
    unsettle(groups, group); /* so that it goes again if no row joins it */
    return group;
}

static hs_value grouped_value(const hs_groups *groups, const hs_row *row) {
    return row ? hs_row_value(groups->schema, row, groups->column) : (hs_value){.kind = HS_NIL};
}

static void seek_member(const hs_schema *schema, const hs_row *row, hs_group *group,
                        hs_member *member) {
    member->row = row;
    member->group = group;
    if (group) {
        hs_tree_prefetch_root(&group->order);
        hs_tree_seek(&group->order, hs_row_order_key(row), &member->path);
    }
    if (group && hs_needs_distinct(schema)) {
        hs_tree_seek(&group->distinct, hs_row_order_key(row), &member->distinct_path);
    }
}

bool hs_groups_plan(hs_groups *groups, const hs_row *removed, const hs_row *added,
                    hs_regrouping *plan) {
    hs_value value = grouped_value(groups, added);
    hs_group *group = hs_groups_find(groups, value);
    if (!group && value.kind != HS_NIL) {
        group = new_group(groups, hs_id_bytes(&value));
        if (!group) {
            return false;
        }
    }
    seek_member(groups->schema, added, group, &plan->added);
    value = grouped_value(groups, removed);
    if (!group || !is_value_of(group, &value)) {
        group = hs_groups_find(groups, value);
    }
    seek_member(groups->schema, removed, group, &plan->removed);
    return true;
}

static bool join_group(hs_groups *groups, hs_member *member) {
    hs_group *group = member->group;
    hs_word entry[HS_MAX_ORDER_KEY_WORDS + 1];
    size_t index = 0;
    hs_fill_entry(entry, member->row, group->order.key_words);
    if (!hs_tree_insert(&group->order, groups->heap, &member->path, entry, &index)) {
        return false;
    }
    if (hs_needs_distinct(groups->schema) &&
        !hs_distinct_add(&group->distinct, groups->heap, member->row, &member->distinct_path)) {
        hs_tree_remove(&group->order, &member->path, entry, &index);
        unsettle(groups, group);
        return false;
    }
    return true;
}

static void leave_group(hs_groups *groups, hs_member *member) {
    hs_group *group = member->group;
    size_t index = 0;
    hs_tree_remove(&group->order, &member->path, hs_row_order_key(member->row), &index);
    if (hs_needs_distinct(groups->schema)) {
        hs_distinct_drop(&group->distinct, member->row, &member->distinct_path);
    }
    unsettle(groups, group);
}

bool hs_groups_exchange(hs_groups *groups, hs_regrouping *plan) {
    hs_member *added = &plan->added;
    hs_member *removed = &plan->removed;
    if (added->group && added->group == removed->group &&
        hs_compare_rows(groups->schema, added->row, removed->row) == 0) {
        hs_tree *order = &added->group->order;
        hs_tree_find(order, &added->path, hs_row_order_key(added->row))[order->key_words] =
            hs_row_to_word(added->row);
        return true;
    }
    if (added->group && !join_group(groups, added)) {
        return false;
    }
    if (removed->group) {
        leave_group(groups, removed);
    }
    return true;
}

static hs_word hash_of_player_in(const hs_groups *groups, hs_slice id, hs_slice value) {
    return hs_hash(hs_hash(groups->seed, value), id);
}

/* False if the row is in no group. */
static bool fill_sibling_entry(const hs_groups *groups, const hs_row *row, hs_word *entry) {
    const hs_schema *schema = groups->schema;
    hs_value value = grouped_value(groups, row);
    if (value.kind == HS_NIL) {
        return false;
    }
    entry[0] = hash_of_player_in(groups, hs_row_id(schema, row), hs_id_bytes(&value));
    hs_fill_entry(entry + 1, row, schema->key_count + 1U);
    return true;
}

bool hs_groups_add_sibling(hs_groups *groups, const hs_row *row) {
    hs_word entry[HS_MAX_SIBLING_WORDS];
    return !fill_sibling_entry(groups, row, entry) ||
           insert_entry(&groups->siblings, groups->heap, entry);
}

void hs_groups_drop_sibling(hs_groups *groups, const hs_row *row) {
    hs_word entry[HS_MAX_SIBLING_WORDS];
    if (fill_sibling_entry(groups, row, entry)) {
        remove_key(&groups->siblings, entry);
    }
}

static bool is_in_group(const hs_groups *groups, const hs_group *group, const hs_row *row) {
    hs_value value = grouped_value(groups, row);
    return is_value_of(group, &value);
}

const hs_row *hs_group_best(const hs_groups *groups, const hs_group *group, const hs_row *best) {
    if (is_in_group(groups, group, best)) {
        return best;
    }
    const hs_tree *tree = &groups->siblings;
    hs_slice id = hs_row_id(groups->schema, best);
    hs_word start[HS_MAX_SIBLING_WORDS] = {hash_of_player_in(groups, id, group_bytes(group))};
    for (size_t index = hs_tree_count_before(tree, start); index < tree->count; index++) {
        const hs_word *entry = hs_tree_at(tree, index).entry;
        const hs_row *row = hs_row_of_entry(tree, entry);
        if (entry[0] != start[0]) {
            break;
        }
        if (hs_same_id(hs_row_id(groups->schema, row), id) && is_in_group(groups, group, row)) {
            return row;
        }
    }
    return NULL;
}
