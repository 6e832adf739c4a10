#include "core/id_table.h"

/* A lone segment doubles up to the full size; from then on segments split. */
enum { FIRST_SEGMENT_SLOTS = 32, FULL_SEGMENT_SLOTS = 2048, MAX_DIRECTORY_DEPTH = 26 };

static size_t segment_size(uint32_t mask) {
    return sizeof(hs_segment) + (mask + (size_t)1) * sizeof(hs_slot);
}

static size_t directory_size(uint32_t depth) {
    return sizeof(hs_segment *) << depth;
}

static size_t entries_sharing(const hs_id_table *table, const hs_segment *segment) {
    return (size_t)1 << (table->depth - segment->depth);
}

static hs_segment *new_segment(hs_heap *heap, uint32_t mask, uint32_t depth) {
    hs_segment *segment = hs_allocate(heap, segment_size(mask));
    if (segment) {
        memset(segment, 0, segment_size(mask));
        segment->depth = depth;
    }
    return segment;
}

static void put_slot(hs_segment *segment, uint32_t mask, hs_slot slot) {
    uint32_t at = slot.tag & mask;
    while (segment->slots[at].tag) {
        at = (at + 1) & mask;
    }
    segment->slots[at] = slot;
    segment->count++;
}

bool hs_id_table_init(hs_id_table *table, hs_heap *heap) {
    *table = (hs_id_table){.mask = FIRST_SEGMENT_SLOTS - 1};
    hs_segment *segment = new_segment(heap, table->mask, 0);
    table->directory = segment ? hs_allocate(heap, directory_size(0)) : NULL;
    if (!table->directory) {
        hs_release(heap, segment, segment_size(table->mask));
        return false;
    }
    table->directory[0] = segment;
    return true;
}

void hs_id_table_free(hs_id_table *table, hs_heap *heap) {
    for (size_t entry = 0; table->directory && entry < (size_t)1 << table->depth;) {
        hs_segment *segment = table->directory[entry];
        entry += entries_sharing(table, segment);
        hs_release(heap, segment, segment_size(table->mask));
    }
    hs_release(heap, table->directory, directory_size(table->depth));
    table->directory = NULL;
}

size_t hs_id_table_count(const hs_id_table *table) {
    size_t count = 0;
    for (size_t entry = 0; entry < (size_t)1 << table->depth;) {
        count += table->directory[entry]->count;
        entry += entries_sharing(table, table->directory[entry]);
    }
    return count;
}

static bool double_directory(hs_id_table *table, hs_heap *heap) {
    if (table->depth == MAX_DIRECTORY_DEPTH) {
        return false;
    }
    hs_segment **directory = hs_reallocate(heap, table->directory, directory_size(table->depth),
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

/* Moves the slots of `full` to wherever the directory now sends them, and frees it. */
static void scatter_segment(hs_id_table *table, hs_heap *heap, hs_segment *full,
                            uint32_t full_mask) {
    for (uint32_t at = 0; at <= full_mask; at++) {
        if (full->slots[at].tag) {
            put_slot(hs_segment_for(table, full->slots[at].tag), table->mask, full->slots[at]);
        }
    }
    hs_release(heap, full, segment_size(full_mask));
}

static bool double_lone_segment(hs_id_table *table, hs_heap *heap) {
    hs_segment *full = table->directory[0];
    hs_segment *larger = new_segment(heap, table->mask * 2 + 1, 0);
    if (!larger) {
        return false;
    }
    table->directory[0] = larger;
    table->mask = table->mask * 2 + 1;
    scatter_segment(table, heap, full, table->mask / 2);
    return true;
}

static bool split_segment(hs_id_table *table, hs_heap *heap, uint32_t tag) {
    hs_segment *full = hs_segment_for(table, tag);
    if (full->depth == table->depth && !double_directory(table, heap)) {
        return false;
    }
    hs_segment *low = new_segment(heap, table->mask, full->depth + 1);
    hs_segment *high = low ? new_segment(heap, table->mask, full->depth + 1) : NULL;
    if (!high) {
        hs_release(heap, low, segment_size(table->mask));
        return false;
    }
    size_t entries = entries_sharing(table, full);
    size_t first = hs_directory_entry(table, tag) & ~(entries - 1);
    for (size_t i = 0; i < entries; i++) {
        table->directory[first + i] = i < entries / 2 ? low : high;
    }
    scatter_segment(table, heap, full, table->mask);
    return true;
}

bool hs_id_table_add(hs_id_table *table, hs_heap *heap, uint64_t hash, const hs_row *row) {
    hs_slot slot = {.tag = hs_tag_of(hash)};
    memcpy(slot.row, (const void *)&row, sizeof slot.row);
    while (hs_segment_for(table, slot.tag)->count > table->mask - table->mask / 4) {
        if (table->mask + 1 < FULL_SEGMENT_SLOTS ? !double_lone_segment(table, heap)
                                                 : !split_segment(table, heap, slot.tag)) {
            return false;
        }
    }
    put_slot(hs_segment_for(table, slot.tag), table->mask, slot);
    return true;
}

/* Pulls later slots back over the gap, so that no probe stops short of them. */
static void close_gap(hs_segment *segment, uint32_t mask, uint32_t gap) {
    hs_slot *slots = segment->slots;
    for (uint32_t at = (gap + 1) & mask; slots[at].tag; at = (at + 1) & mask) {
        if (((at - slots[at].tag) & mask) >= ((at - gap) & mask)) {
            slots[gap] = slots[at];
            gap = at;
        }
    }
    slots[gap] = (hs_slot){0};
    segment->count--;
}

void hs_id_table_replace(hs_id_table *table, uint64_t hash, const hs_row *row,
                         const hs_row *successor) {
    uint32_t tag = hs_tag_of(hash);
    hs_segment *segment = hs_segment_for(table, tag);
    uint32_t at = tag & table->mask;
    while (hs_slot_row(&segment->slots[at]) != row) {
        at = (at + 1) & table->mask;
    }
    if (successor) {
        memcpy(segment->slots[at].row, (const void *)&successor, sizeof segment->slots[at].row);
    } else {
        close_gap(segment, table->mask, at);
    }
}
