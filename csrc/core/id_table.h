/* A hash table from a player's id to one row.
 *
 * The top bits of a hash choose a segment, and the low bits a slot in it, with linear probing. A
 * full segment splits alone, so no insert ever rehashes the whole table. Segments never merge: a
 * removed row always fits back in, and undoing changes in reverse order needs no memory. */
#ifndef HS_ID_TABLE_H
#define HS_ID_TABLE_H

#include "core/hash.h"
#include "core/row.h"

/* The row is kept as bytes so that a slot is 12 bytes, not 16. */
typedef struct hs_slot {
    uint32_t tag; /* the top half of the hash, never 0; 0 in an empty slot */
    char row[sizeof(hs_row *)];
} hs_slot;

typedef struct hs_segment {
    uint32_t count;
    uint32_t depth; /* how many top bits its tags have in common */
    hs_slot slots[];
} hs_segment;

typedef struct hs_id_table {
    hs_segment **directory; /* 2^depth entries; neighbours may share a segment */
    uint32_t depth;
    uint32_t mask; /* slots in a segment, less one */
} hs_id_table;

/* False when memory runs out; the table may be freed either way. */
HS_INTERNAL bool hs_id_table_init(hs_id_table *table, hs_heap *heap);
HS_INTERNAL void hs_id_table_free(hs_id_table *table, hs_heap *heap);

/* No row with that id may be present. False when memory runs out. */
HS_INTERNAL bool hs_id_table_add(hs_id_table *table, hs_heap *heap, uint64_t hash,
                                 const hs_row *row);
/* `row` must be present. A `successor` with the same id takes its slot; NULL frees the slot. */
HS_INTERNAL void hs_id_table_replace(hs_id_table *table, uint64_t hash, const hs_row *row,
                                     const hs_row *successor);
HS_INTERNAL size_t hs_id_table_count(const hs_id_table *table);

static inline uint32_t hs_tag_of(uint64_t hash) {
    uint32_t tag = (uint32_t)(hash >> 32);
    return tag + (tag == 0);
}

static inline size_t hs_directory_entry(const hs_id_table *table, uint32_t tag) {
    return (size_t)((uint64_t)tag >> (32 - table->depth));
}

static inline hs_segment *hs_segment_for(const hs_id_table *table, uint32_t tag) {
    return table->directory[hs_directory_entry(table, tag)];
}

static inline const hs_row *hs_slot_row(const hs_slot *slot) {
    const hs_row *row = NULL;
    memcpy((void *)&row, slot->row, sizeof slot->row);
    return row;
}

static HS_ALWAYS_INLINE void hs_id_table_prefetch(const hs_id_table *table, uint64_t hash) {
    uint32_t tag = hs_tag_of(hash);
    const hs_slot *slots = hs_segment_for(table, tag)->slots;
    HS_PREFETCH(&slots[tag & table->mask]);
    HS_PREFETCH(&slots[(tag + 4) & table->mask]); /* a probe often runs into the next line */
}

static HS_ALWAYS_INLINE const hs_row *
hs_id_table_find(const hs_id_table *table, const hs_schema *schema, uint64_t hash, hs_slice id) {
    uint32_t tag = hs_tag_of(hash);
    const hs_slot *slots = hs_segment_for(table, tag)->slots;
    for (uint32_t at = tag & table->mask; slots[at].tag; at = (at + 1) & table->mask) {
        if (slots[at].tag == tag && hs_same_id(hs_row_id(schema, hs_slot_row(&slots[at])), id)) {
            return hs_slot_row(&slots[at]);
        }
    }
    return NULL;
}

#endif
