/* One cell of a row, on its way in or out. */
#ifndef HS_VALUE_H
#define HS_VALUE_H

#include "base/number.h"

typedef enum hs_kind { HS_NIL, HS_INTEGER, HS_REAL, HS_STRING } hs_kind;

/* A string is borrowed. A checked value is nil or of its column's own kind: HS_REAL for numbers and
 * durations, HS_INTEGER for integers, HS_STRING for strings. */
typedef struct hs_value {
    hs_kind kind;
    union {
        int64_t integer;
        double real;
        hs_slice string;
    };
} hs_value;

static inline hs_value hs_integer_value(int64_t integer) {
    return (hs_value){.kind = HS_INTEGER, .integer = integer};
}

static inline hs_value hs_real_value(double real) {
    return (hs_value){.kind = HS_REAL, .real = real};
}

static inline hs_value hs_string_value(hs_slice string) {
    return (hs_value){.kind = HS_STRING, .string = string};
}

/* `number` is an integer, or a finite real. */
static inline hs_numeral hs_spell_number(hs_value number) {
    return number.kind == HS_INTEGER ? hs_format_integer(number.integer)
                                     : hs_format_real(number.real);
}

#endif
