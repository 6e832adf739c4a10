/* What a column accepts. Every value passes through here before it reaches a row. */
#ifndef HS_CHECK_H
#define HS_CHECK_H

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

#endif
