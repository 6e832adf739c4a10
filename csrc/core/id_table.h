/* A hash table from a player's id to one row.
 *
 * The top bits of a hash choose a segment, and the next ones a slot in it, with linear probing. A
 * full segment grows or splits alone, so no insert ever rehashes the whole table. Segments never
 * shrink or merge: a removed row always fits back in, and undoing changes in reverse order needs no
 * memory. */
#ifndef HS_ID_TABLE_H
#define HS_ID_TABLE_H

#include "core/hash.h"
#include "core/row.h"

typedef struct hs_slot {
    uint32_t tag;      /* the top half of the hash, never 0; 0 in an empty slot */
    hs_hint hint;      /* of the row's first key */
    const hs_row *row; /* NULL in an empty slot */
} hs_slot;

/* It lies in the directory, so that only the slot itself has to come from memory. */
typedef struct hs_segment {
    hs_slot *slots;
    uint16_t size;
    uint16_t count; /* kept only in the first of the entries that share the slots */
    uint8_t depth;  /* how many top bits its tags have in common */
} hs_segment;

typedef struct hs_id_table {
    hs_segment *directory; /* 2^depth entries; neighbours may share their slots */
    uint32_t depth;
} hs_id_table;

/* What a search for an id has found: its slot, or the empty one where it would go. Valid until the
 * table changes. */
typedef struct hs_probe {
    uint64_t hash;
    hs_slot *slot;
} hs_probe;

/* False when memory runs out; the table may be freed either way. */
HS_INTERNAL bool hs_id_table_init(hs_id_table *table, hs_heap *heap);
HS_INTERNAL void hs_id_table_free(hs_id_table *table, hs_heap *heap);

/* Makes `row` the one of the probe's id. False when memory runs out, which only a new id needs. */
HS_INTERNAL bool hs_id_table_put(hs_id_table *table, hs_heap *heap, const hs_schema *schema,
                                 hs_probe probe, const hs_row *row);
/* `row` must be present. A `successor` with the same id takes its slot; NULL frees the slot. */
HS_INTERNAL void hs_id_table_replace(hs_id_table *table, const hs_schema *schema, uint64_t hash,
                                     const hs_row *row, const hs_row *successor);
HS_INTERNAL size_t hs_id_table_count(const hs_id_table *table);

static inline uint32_t hs_tag_of(uint64_t hash) {
    uint32_t tag = (uint32_t)(hash >> 32);
    return tag + (tag == 0);
}

static inline size_t hs_directory_entry(const hs_id_table *table, uint32_t tag) {
    return (size_t)((uint64_t)tag >> (32 - table->depth));
}

static inline hs_segment *hs_segment_for(const hs_id_table *table, uint32_t tag) {
    return &table->directory[hs_directory_entry(table, tag)];
}

/* Where the probe for a tag starts. */
static inline hs_slot *hs_home_slot(const hs_segment *segment, uint32_t tag) {
    return segment->slots + ((uint64_t)(uint32_t)(tag << segment->depth) * segment->size >> 32);
}

static inline hs_slot *hs_next_slot(const hs_segment *segment, hs_slot *slot) {
    return slot + 1 == segment->slots + segment->size ? segment->slots : slot + 1;
}

static HS_ALWAYS_INLINE void hs_id_table_prefetch(const hs_id_table *table, uint64_t hash) {
    uint32_t tag = hs_tag_of(hash);
    /* A probe often runs into the next line. */
    hs_prefetch_bytes(hs_home_slot(hs_segment_for(table, tag), tag), 2 * (size_t)HS_CACHE_LINE);
}

/* The slot of that id, or the empty one where it would go. A `lead` is followed by the slot's hint,
 * so that the row's leaf comes from memory together with the row, rather than after it. */
static HS_ALWAYS_INLINE hs_slot *hs_id_table_find(const hs_id_table *table, const hs_schema *schema,
                                                  uint64_t hash, hs_slice id, hs_lead *lead) {
    uint32_t tag = hs_tag_of(hash);
    const hs_segment *segment = hs_segment_for(table, tag);
    hs_id_table_prefetch(table, hash);
    hs_slot *slot = hs_home_slot(segment, tag);
    for (; slot->tag; slot = hs_next_slot(segment, slot)) {
        if (slot->tag != tag) {
            continue;
        }
        if (lead && hs_tree_is_large(lead->tree)) {
            HS_PREFETCH(slot->row);
            hs_word order_key[HS_MAX_ORDER_KEY_WORDS] = {hs_hinted_word(schema, slot->hint)};
            hs_lead_follow(lead, order_key);
        }
        if (hs_same_id(hs_row_id(schema, slot->row), id)) {
            break;
        }
    }
    return slot;
}

#endif
