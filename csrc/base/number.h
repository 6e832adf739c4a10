/* Numbers to and from text: exact, and the same in every locale and on every machine. */
#ifndef HS_NUMBER_H
#define HS_NUMBER_H

#include "base/base.h"

typedef enum hs_number_result {
    HS_NUMBER_OK,
    HS_NUMBER_MALFORMED,
    HS_NUMBER_FRACTION, /* not whole, where an integer is wanted */
    HS_NUMBER_RANGE,    /* past the type's range */
    HS_NUMBER_INEXACT   /* a 64-bit integer in plain digits that no double equals */
} hs_number_result;

/* All three take the whole of `text` and no blanks: a sign, digits, a point, an exponent ("+1",
 * "007", "12.0", ".5", "1.5e3"). Reals are correctly rounded; "nan", "inf" and hex are malformed.
 */
HS_INTERNAL hs_number_result hs_parse_real(hs_slice text, double *real);
HS_INTERNAL hs_number_result hs_parse_integer(hs_slice text, int64_t *integer);
/* Plain seconds, M:SS or H:MM:SS, with a fraction. Gives the double that plain seconds would. */
HS_INTERNAL hs_number_result hs_parse_duration(hs_slice text, double *seconds);

typedef struct hs_numeral {
    char text[47]; /* NUL-terminated */
    unsigned char length;
} hs_numeral;

HS_INTERNAL hs_numeral hs_format_integer(int64_t integer);
/* The fewest digits that hs_parse_real reads back as `real`, which is finite. A whole value in the
 * 64-bit range is written as that integer, digit for digit. */
HS_INTERNAL hs_numeral hs_format_real(double real);

/* These three round the digits of hs_format_real to 0 to 9 `places`, half away from zero, so 2.675
 * gives 2.68 although its double lies below it. They take a finite number, and never give -0. */

HS_INTERNAL double hs_round_real(double real, int places);
/* With exactly that many places, unless the number is so large that it has an exponent. */
HS_INTERNAL hs_numeral hs_format_fixed(double real, int places);
/* With three places: "0:06.030", "1:06.030", "1:01:06.030", "-0:01.500". */
HS_INTERNAL hs_numeral hs_format_duration(double seconds, int places);

enum { HS_DURATION_PLACES = 3 }; /* unless others are asked for */

/* Whether `real` equals a 64-bit integer, and which. */
static inline bool hs_real_is_integer(double real, int64_t *integer) {
    if (!(real >= -0x1p63 && real < 0x1p63)) {
        return false;
    }
    *integer = (int64_t)real;
    return (double)*integer == real;
}

/* Whether a double equals `integer`, and which. */
static inline bool hs_integer_is_real(int64_t integer, double *real) {
    volatile double rounded = (double)integer; /* x87 would otherwise keep all 64 bits */
    int64_t back = 0;
    *real = rounded;
    return hs_real_is_integer(*real, &back) && back == integer;
}

#endif
