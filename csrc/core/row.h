/* One row in memory. A row never changes: an update makes a new one.
 *
 * Layout: one word for each sort key, the arrival number, the id as a length byte and bytes, then
 * each other column as a kind byte and its value. The words up to the arrival number are the row's
 * order key: a row with a smaller one is listed earlier, whatever the keys' types and directions.
 * A row's position is its number in that list, and its rank is what ties make of its position. */
#ifndef HS_ROW_H
#define HS_ROW_H

#include "core/schema.h"
#include "core/tree.h"

typedef struct hs_row hs_row;

enum {
    HS_MAX_ORDER_KEY_WORDS = HS_MAX_KEYS + 1,
    HS_MAX_SIBLING_WORDS = HS_MAX_ORDER_KEY_WORDS + 2 /* a hash, an order key and a row */
};

#define HS_SIGN_BIT (UINT64_C(1) << 63)

/* The word of a checked key. Words of better keys are smaller. */
static inline hs_word hs_key_word(const hs_column *column, hs_value key) {
    hs_word word = 0;
    if (key.kind == HS_INTEGER) {
        word = (hs_word)key.integer ^ HS_SIGN_BIT;
    } else {
        memcpy(&word, &key.real, sizeof word);
        word = word & HS_SIGN_BIT ? ~word : word ^ HS_SIGN_BIT;
    }
    return column->descending ? ~word : word;
}

static inline hs_value hs_key_value(const hs_column *column, hs_word word) {
    hs_value key;
    word = column->descending ? ~word : word;
    if (column->type == HS_TYPE_INTEGER) {
        word ^= HS_SIGN_BIT;
        key.kind = HS_INTEGER;
        memcpy(&key.integer, &word, sizeof word);
    } else {
        word = word & HS_SIGN_BIT ? word ^ HS_SIGN_BIT : ~word;
        key.kind = HS_REAL;
        memcpy(&key.real, &word, sizeof word);
    }
    return key;
}

/* Fills the key words of `order_key` from one checked value a column. */
static inline void hs_key_words(const hs_schema *schema, const hs_value *values,
                                hs_word *order_key) {
    for (int key = 0; key < schema->key_count; key++) {
        order_key[key] =
            hs_key_word(&schema->columns[schema->keys[key]], values[schema->keys[key]]);
    }
}

/* The same, followed by the arrival number. */
static inline void hs_fill_order_key(const hs_schema *schema, const hs_value *values,
                                     hs_word arrival, hs_word *order_key) {
    hs_key_words(schema, values, order_key);
    order_key[schema->key_count] = arrival;
}

/* The bytes by which rows know a checked id. They borrow from `id`. */
static inline hs_slice hs_id_bytes(const hs_value *id) {
    return id->kind == HS_STRING ? id->string
                                 : (hs_slice){(const char *)&id->integer, sizeof id->integer};
}

/* The reverse. A string borrows the bytes. */
static inline hs_value hs_value_of_bytes(const hs_column *column, hs_slice bytes) {
    if (column->type == HS_TYPE_STRING) {
        return hs_string_value(bytes);
    }
    int64_t integer = 0;
    memcpy(&integer, bytes.bytes, sizeof integer);
    return hs_integer_value(integer);
}

static inline const hs_word *hs_row_order_key(const hs_row *row) {
    return (const hs_word *)row;
}

/* A row of 48 bytes may end in the next cache line. */
static HS_ALWAYS_INLINE void hs_row_prefetch(const hs_row *row) {
    HS_PREFETCH(row);
    HS_PREFETCH((const void *)((uintptr_t)row + 32)); // NOLINT(*-int-to-ptr)
}

static inline hs_word hs_row_arrival(const hs_schema *schema, const hs_row *row) {
    return hs_row_order_key(row)[schema->key_count];
}

/* A row's first key in half the bits: near enough to tell which leaf to fetch before the row itself
 * has come from memory. No result depends on it. */
typedef union hs_hint {
    uint32_t top_half; /* of a real's word */
    float halved;      /* an integer, whose top half says little */
} hs_hint;

static inline bool hs_first_key_is_integer(const hs_schema *schema) {
    return schema->columns[schema->keys[0]].type == HS_TYPE_INTEGER;
}

static inline hs_hint hs_row_hint(const hs_schema *schema, const hs_row *row) {
    hs_word word = hs_row_order_key(row)[0];
    return hs_first_key_is_integer(schema)
               ? (hs_hint){.halved = (float)((int64_t)(word >> 1) - INT64_MAX / 2)}
               : (hs_hint){.top_half = (uint32_t)(word >> 32)};
}

static inline hs_word hs_hinted_word(const hs_schema *schema, hs_hint hint) {
    return hs_first_key_is_integer(schema) ? ((hs_word)(int64_t)hint.halved + INT64_MAX / 2) << 1
                                           : (hs_word)hint.top_half << 32 | UINT32_MAX / 2;
}

/* Empty for a nameless row. */
static inline hs_slice hs_row_id(const hs_schema *schema, const hs_row *row) {
    const char *id = (const char *)(hs_row_order_key(row) + schema->key_count + 1);
    return (hs_slice){id + 1, (unsigned char)id[0]};
}

static inline hs_value hs_row_id_value(const hs_schema *schema, const hs_row *row) {
    return hs_value_of_bytes(&schema->columns[schema->id], hs_row_id(schema, row));
}

static inline bool hs_same_keys(const hs_schema *schema, const hs_row *a, const hs_row *b) {
    return hs_compare_words(hs_row_order_key(a), hs_row_order_key(b), schema->key_count) == 0;
}

static inline int hs_compare_rows(const hs_schema *schema, const hs_row *a, const hs_row *b) {
    return hs_compare_words(hs_row_order_key(a), hs_row_order_key(b), schema->key_count + 1U);
}

/* Tree entries point to their row in their last word. */
static inline hs_word hs_row_to_word(const hs_row *row) {
    return (uintptr_t)row;
}

/* Writes the row's order key, which has `key_words` words, and then the row. */
static inline void hs_fill_entry(hs_word *entry, const hs_row *row, size_t key_words) {
    hs_copy_words(entry, hs_row_order_key(row), key_words);
    entry[key_words] = hs_row_to_word(row);
}

static inline const hs_row *hs_row_of_entry(const hs_tree *tree, const hs_word *entry) {
    return (const hs_row *)(uintptr_t)entry[tree->entry_words - 1]; // NOLINT(*-int-to-ptr)
}

/* `values` holds one checked value a column, here and below. */
HS_INTERNAL size_t hs_row_size_for(const hs_schema *schema, const hs_value *values);
HS_INTERNAL const hs_row *hs_row_build(const hs_schema *schema, const hs_value *values,
                                       const hs_word *order_key, void *memory);
HS_INTERNAL size_t hs_row_size(const hs_schema *schema, const hs_row *row);
/* Fills and returns `values`, whose strings borrow from the row. */
HS_INTERNAL hs_value *hs_row_values(const hs_schema *schema, const hs_row *row, hs_value *values);
/* One of those, for a column that is not the id. */
HS_INTERNAL hs_value hs_row_value(const hs_schema *schema, const hs_row *row, int column);

#endif
