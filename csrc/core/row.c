#include "core/row.h"

static bool is_extra(const hs_schema *schema, int column) {
    return column != schema->id && schema->columns[column].key == HS_NONE;
}

static int extra_count(const hs_schema *schema) {
    return schema->column_count - schema->key_count - (schema->id != HS_NONE);
}

static size_t extra_size(hs_value value) {
    if (value.kind == HS_STRING) {
        return 1 + sizeof(uint16_t) + value.string.length;
    }
    return value.kind == HS_NIL ? 1 : 1 + sizeof value.integer;
}

static void write_extra(char *at, hs_value value) {
    *at++ = (char)value.kind;
    if (value.kind == HS_STRING) {
        uint16_t length = (uint16_t)value.string.length;
        memcpy(at, &length, sizeof length);
        memcpy(at + sizeof length, value.string.bytes, length);
    } else if (value.kind != HS_NIL) {
        memcpy(at, &value.integer, sizeof value.integer);
    }
}

static hs_value read_extra(const char *at) {
    hs_value value = {.kind = (hs_kind)*at++};
    if (value.kind == HS_STRING) {
        uint16_t length = 0;
        memcpy(&length, at, sizeof length);
        value.string = (hs_slice){at + sizeof length, length};
    } else if (value.kind != HS_NIL) {
        memcpy(&value.integer, at, sizeof value.integer);
    }
    return value;
}

static hs_slice id_among(const hs_schema *schema, const hs_value *values) {
    return schema->id == HS_NONE ? hs_slice_of("") : hs_id_bytes(&values[schema->id]);
}

size_t hs_row_size_for(const hs_schema *schema, const hs_value *values) {
    size_t size = (schema->key_count + 1U) * sizeof(hs_word) + 1 + id_among(schema, values).length;
    for (int column = 0; extra_count(schema) > 0 && column < schema->column_count; column++) {
        size += is_extra(schema, column) ? extra_size(values[column]) : 0;
    }
    return size;
}

const hs_row *hs_row_build(const hs_schema *schema, const hs_value *values,
                           const hs_word *order_key, void *memory) {
    hs_copy_words(memory, order_key, schema->key_count + 1U);
    char *at = (char *)((hs_word *)memory + schema->key_count + 1);
    hs_slice id = id_among(schema, values);
    *at++ = (char)id.length;
    memcpy(at, id.bytes, id.length);
    at += id.length;
    for (int column = 0; extra_count(schema) > 0 && column < schema->column_count; column++) {
        if (is_extra(schema, column)) {
            write_extra(at, values[column]);
            at += extra_size(values[column]);
        }
    }
    return memory;
}

size_t hs_row_size(const hs_schema *schema, const hs_row *row) {
    hs_slice id = hs_row_id(schema, row);
    const char *at = id.bytes + id.length;
    for (int extras = extra_count(schema); extras > 0; extras--) {
        at += extra_size(read_extra(at));
    }
    return (size_t)(at - (const char *)row);
}

hs_value *hs_row_values(const hs_schema *schema, const hs_row *row, hs_value *values) {
    hs_slice id = hs_row_id(schema, row);
    const char *at = id.bytes + id.length;
    for (int i = 0; i < schema->column_count; i++) {
        const hs_column *column = &schema->columns[i];
        if (column->key != HS_NONE) {
            values[i] = hs_key_value(column, hs_row_order_key(row)[column->key]);
        } else if (i == schema->id) {
            values[i] = hs_row_id_value(schema, row);
        } else {
            values[i] = read_extra(at);
            at += extra_size(values[i]);
        }
    }
    return values;
}

hs_value hs_row_value(const hs_schema *schema, const hs_row *row, int column) {
    const hs_column *described = &schema->columns[column];
    if (described->key != HS_NONE) {
        return hs_key_value(described, hs_row_order_key(row)[described->key]);
    }
    hs_slice id = hs_row_id(schema, row);
    const char *at = id.bytes + id.length;
    for (int i = 0; i < column; i++) {
        at += is_extra(schema, i) ? extra_size(read_extra(at)) : 0;
    }
    return read_extra(at);
}
