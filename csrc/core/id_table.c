#include "core/id_table.h"

/* Sizes go 32, 48, 64, 96 and so on, which keeps segments at least half full. One of the last size
 * splits into two of the size before. */
enum { FIRST_SIZE = 32, SPLIT_SIZE = 2048, LAST_SIZE = 3072, MAX_DIRECTORY_DEPTH = 26 };

static size_t directory_size(uint32_t depth) {
    return sizeof(hs_segment) << depth;
}

static size_t entries_sharing(const hs_id_table *table, const hs_segment *segment) {
    return (size_t)1 << (table->depth - segment->depth);
}

/* The entry that counts the slots of a tag's segment. */
static hs_segment *first_entry(const hs_id_table *table, uint32_t tag) {
    size_t entry = hs_directory_entry(table, tag);
    return &table->directory[entry & ~(entries_sharing(table, &table->directory[entry]) - 1)];
}

/* Its slots are NULL when memory runs out. */
static hs_segment new_segment(hs_heap *heap, size_t size, int depth) {
    hs_slot *slots = hs_allocate(heap, size * sizeof *slots);
    if (slots) {
        memset(slots, 0, size * sizeof *slots);
    }
    return (hs_segment){.slots = slots, .size = (uint16_t)size, .depth = (uint8_t)depth};
}

static void free_segment(hs_heap *heap, hs_segment segment) {
    hs_release(heap, segment.slots, segment.size * sizeof(hs_slot));
}

static inline hs_slot *empty_slot_for(const hs_segment *segment, uint32_t tag) {
    hs_slot *slot = hs_home_slot(segment, tag);
    while (slot->tag) {
        slot = hs_next_slot(segment, slot);
    }
    return slot;
}

bool hs_id_table_init(hs_id_table *table, hs_heap *heap) {
    hs_segment segment = new_segment(heap, FIRST_SIZE, 0);
    *table = (hs_id_table){segment.slots ? hs_allocate(heap, directory_size(0)) : NULL, 0};
    if (!table->directory) {
        free_segment(heap, segment);
        return false;
    }
    table->directory[0] = segment;
    return true;
}

void hs_id_table_free(hs_id_table *table, hs_heap *heap) {
    for (size_t entry = 0; table->directory && entry < (size_t)1 << table->depth;) {
        free_segment(heap, table->directory[entry]);
        entry += entries_sharing(table, &table->directory[entry]);
    }
    hs_release(heap, table->directory, directory_size(table->depth));
    table->directory = NULL;
}

size_t hs_id_table_count(const hs_id_table *table) {
    size_t count = 0;
    for (size_t entry = 0; entry < (size_t)1 << table->depth;) {
        count += table->directory[entry].count;
        entry += entries_sharing(table, &table->directory[entry]);
    }
    return count;
}

static bool double_directory(hs_id_table *table, hs_heap *heap) {
    if (table->depth == MAX_DIRECTORY_DEPTH) {
        return false;
    }
    hs_segment *directory = hs_reallocate(heap, table->directory, directory_size(table->depth),
                                          directory_size(table->depth + 1));
    if (!directory) {
        return false;
    }
    table->directory = directory;
    table->depth++;
    for (size_t entry = (size_t)1 << table->depth; entry-- > 0;) {
        directory[entry] = directory[entry / 2];
    }
    return true;
}

/* Moves the slots of `full` to one part, or to two by the next bit of their tags. */
static void scatter_segment(hs_segment full, hs_segment *parts, bool splits) {
    size_t count = 0;
    /* Which slots are empty is random, so they are squeezed out without a branch. */
    for (size_t i = 0; i < full.size; i++) {
        full.slots[count] = full.slots[i];
        count += full.slots[i].tag != 0;
    }
    for (const hs_slot *slot = full.slots; slot < full.slots + count; slot++) {
        hs_segment *part = &parts[splits & (slot->tag >> (31 - full.depth))];
        *empty_slot_for(part, slot->tag) = *slot;
        part->count++;
    }
}

/* Replaces the segment of `tag` with a larger one, or with two. */
static bool enlarge_segment(hs_id_table *table, hs_heap *heap, uint32_t tag) {
    hs_segment full = *hs_segment_for(table, tag);
    bool splits = full.size == LAST_SIZE;
    if (splits && full.depth == table->depth && !double_directory(table, heap)) {
        return false;
    }
    size_t size = splits ? SPLIT_SIZE : full.size + full.size / (full.size % 3 ? 2U : 3U);
    hs_segment parts[2] = {new_segment(heap, size, full.depth + splits)};
    if (splits && parts[0].slots) {
        parts[1] = new_segment(heap, size, full.depth + 1);
    }
    if (!parts[splits].slots) {
        free_segment(heap, parts[0]);
        return false;
    }
    scatter_segment(full, parts, splits);
    hs_segment *first = first_entry(table, tag);
    size_t entries = entries_sharing(table, &full);
    for (size_t i = 0; i < entries; i++) {
        first[i] = parts[splits && i >= entries / 2];
    }
    free_segment(heap, full);
    return true;
}

bool hs_id_table_put(hs_id_table *table, hs_heap *heap, const hs_schema *schema, hs_probe probe,
                     const hs_row *row) {
    uint32_t tag = hs_tag_of(probe.hash);
    if (!probe.slot->row) {
        hs_segment *segment = first_entry(table, tag);
        while (segment->count >= segment->size / 4 * 3) {
            if (!enlarge_segment(table, heap, tag)) {
                return false;
            }
            segment = first_entry(table, tag);
            probe.slot = empty_slot_for(segment, tag);
        }
        segment->count++;
    }
    *probe.slot = (hs_slot){tag, hs_row_hint(schema, row), row};
    return true;
}

/* How many steps a probe takes from one slot to another. */
static ptrdiff_t probe_steps(const hs_segment *segment, const hs_slot *from, const hs_slot *to) {
    return to - from + (to < from ? segment->size : 0);
}

/* Pulls later slots back over the gap, so that no probe stops short of them. */
static void close_gap(hs_segment *segment, hs_slot *gap) {
    for (hs_slot *at = hs_next_slot(segment, gap); at->tag; at = hs_next_slot(segment, at)) {
        if (probe_steps(segment, hs_home_slot(segment, at->tag), at) >=
            probe_steps(segment, gap, at)) {
            *gap = *at;
            gap = at;
        }
    }
    *gap = (hs_slot){0};
    segment->count--;
}

void hs_id_table_replace(hs_id_table *table, const hs_schema *schema, uint64_t hash,
                         const hs_row *row, const hs_row *successor) {
    uint32_t tag = hs_tag_of(hash);
    const hs_segment *segment = hs_segment_for(table, tag);
    hs_slot *slot = hs_home_slot(segment, tag);
    while (slot->row != row) {
        slot = hs_next_slot(segment, slot);
    }
    if (successor) {
        *slot = (hs_slot){tag, hs_row_hint(schema, successor), successor};
    } else {
        close_gap(first_entry(table, tag), slot);
    }
}
