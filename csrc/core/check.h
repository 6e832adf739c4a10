/* What a column accepts. Every value passes through here before it reaches a row. */
#ifndef HS_CHECK_H
#define HS_CHECK_H

#include "core/hash.h"
#include "core/schema.h"

/* Turns a non-nil value into a checked one, or fails with HS_INVALID: converts a number to the
 * column's kind, rounds it, cleans an id, and applies `min` and `max`. A string column must be
 * given a string, and only an integer column may be given one besides. */
HS_INTERNAL hs_status hs_check_value(const hs_schema *schema, int column, hs_value *value,
                                     hs_error *error);
/* The same without `min` and `max`, for an amount that is yet to be added to a total. */
HS_INTERNAL hs_status hs_check_type(const hs_schema *schema, int column, hs_value *value,
                                    hs_error *error);
/* hs_check_type for a time, which a string may spell as a file does. */
HS_INTERNAL hs_status hs_check_time(const hs_column *column, hs_value *value, hs_error *error);
/* `min` and `max` alone. */
HS_INTERNAL hs_status hs_check_limits(const hs_column *column, hs_value value, hs_error *error);

/* Orders two checked numbers of one kind: below, at or above 0. */
static inline int hs_compare_numbers(hs_value a, hs_value b) {
    if (a.kind == HS_INTEGER) {
        return (a.integer > b.integer) - (a.integer < b.integer);
    }
    return (a.real > b.real) - (a.real < b.real);
}

/* Among eight bytes, a top bit is set by one under ' ' or over '~'. */
static inline uint64_t hs_unprintable_bits(uint64_t bytes) {
    const uint64_t ones = UINT64_MAX / 255;
    return ((bytes - ones * ' ') | (bytes + ones) | bytes) & ones * 0x80;
}

/* Most ids are printable ASCII that needs no trimming or cutting. */
static HS_ALWAYS_INLINE bool hs_is_plain_id(const hs_schema *schema, hs_slice id) {
    if (id.length == 0 || id.length > HS_MAX_ID_BYTES ||
        (schema->rules.name_length && id.length > schema->rules.name_length)) {
        return false;
    }
    uint64_t faults = 0;
    if (id.length >= 8) {
        faults = hs_unprintable_bits(hs_load_64(id.bytes + id.length - 8));
        for (size_t at = 0; at + 8 < id.length; at += 8) {
            faults |= hs_unprintable_bits(hs_load_64(id.bytes + at));
        }
    } else {
        for (size_t at = 0; at < id.length; at++) {
            faults |= (unsigned char)(id.bytes[at] - ' ') > '~' - ' ';
        }
    }
    return !faults && id.bytes[0] != ' ' && id.bytes[id.length - 1] != ' ';
}

/* Does what hs_check_value would for the commonest values, without a call. False for any other, and
 * for nil. */
static HS_ALWAYS_INLINE bool hs_accept_plain(const hs_schema *schema, int column, hs_value *value) {
    const hs_column *described = &schema->columns[column];
    if (described->limits || value->kind == HS_NIL) {
        return false;
    }
    if (described->type == HS_TYPE_STRING) {
        return column == schema->id && hs_is_plain_id(schema, value->string);
    }
    if (described->type == HS_TYPE_INTEGER) {
        return value->kind == HS_INTEGER && !described->is_time;
    }
    double real = value->kind == HS_REAL ? value->real : (double)value->integer;
    if (described->decimals || !(real > 0 && real < 0x1p53)) {
        return false;
    }
    value->kind = HS_REAL;
    value->real = real;
    return true;
}

/* Some total order of checked values, in which only equal ones tie. */
static inline int hs_compare_values(hs_value a, hs_value b) {
    if (a.kind != b.kind) {
        return a.kind < b.kind ? -1 : 1;
    }
    if (a.kind != HS_STRING) {
        return a.kind == HS_NIL ? 0 : hs_compare_numbers(a, b);
    }
    if (a.string.length != b.string.length) {
        return a.string.length < b.string.length ? -1 : 1;
    }
    return a.string.length ? memcmp(a.string.bytes, b.string.bytes, a.string.length) : 0;
}

/* Likewise for rows of one checked value a column. */
static inline int hs_compare_cells(const hs_schema *schema, const hs_value *a, const hs_value *b) {
    int order = 0;
    for (int i = 0; order == 0 && i < schema->column_count; i++) {
        order = hs_compare_values(a[i], b[i]);
    }
    return order;
}

#endif
