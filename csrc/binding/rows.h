/* Rows as the tables that a script gets. */
#ifndef HS_BINDING_ROWS_H
#define HS_BINDING_ROWS_H

#include "binding/state.h"
#include "core/listing.h"

/* Both push the listing in `scratch->bytes`, and free the scratch. */
HS_INTERNAL void hs_push_rows(lua_State *L, const hs_schema *schema, hs_scratch *scratch);
/* Its one row, or nil. */
HS_INTERNAL void hs_push_only_row(lua_State *L, const hs_schema *schema, hs_scratch *scratch);

/* Copies a row's keys, since the next push may run a finalizer that frees the row. The first word
 * is copied without a test: a row with no key has its arrival number there. */
static HS_ALWAYS_INLINE void hs_copy_keys(const hs_schema *schema, const hs_row *row,
                                          hs_word *keys) {
    keys[0] = hs_row_order_key(row)[0];
    if (schema->key_count > 1) {
        hs_copy_words(keys, hs_row_order_key(row), schema->key_count);
    }
}

/* Pushes each key as a value of its own, and returns how many there are. */
static HS_ALWAYS_INLINE int hs_push_keys(lua_State *L, const hs_schema *schema,
                                         const hs_word *keys) {
    for (int key = 0; key < schema->key_count; key++) {
        hs_push_value(L, hs_key_value(&schema->columns[schema->keys[key]], keys[key]));
    }
    return schema->key_count;
}

/* Pushes the values that `each` gives for a row, and returns how many there are. */
static inline int hs_push_walked_row(lua_State *L, const hs_schema *schema, const hs_walk *walk) {
    hs_word keys[HS_MAX_KEYS];
    hs_copy_keys(schema, walk->row, keys);
    hs_push_count(L, walk->rank);
    if (schema->id != HS_NONE) {
        hs_value id = hs_row_id_value(schema, walk->row);
        if (id.kind == HS_STRING) {
            hs_push_fleeting_string(L, id.string);
        } else {
            hs_push_integer(L, id.integer);
        }
    }
    return 1 + (schema->id != HS_NONE) + hs_push_keys(L, schema, keys);
}

#endif
