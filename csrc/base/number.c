#include "base/number.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/rounding.h"

/* MinGW's strtod can be off by one just below a power of two. */
#ifdef _WIN32
#define STRTOD_IS_EXACT false
#else
#define STRTOD_IS_EXACT true
#endif

/* Where intermediates are wider than a double (x87), a product or quotient is rounded twice. */
#if defined(FLT_EVAL_METHOD) && (FLT_EVAL_METHOD == 0 || FLT_EVAL_METHOD == 1)
#define DOUBLES_ROUND_ONCE true
#else
#define DOUBLES_ROUND_ONCE false
#endif

enum {
    MANTISSA_DIGITS = 19,     /* always fit in 64 bits */
    DECIDING_DIGITS = 768,    /* the most that a point halfway between two doubles has */
    EXPONENT_PAST_RANGE = 400 /* 1e400 overflows a double and 1e-400 is zero */
};

/* Every power of ten that a double holds exactly. */
static const double exact_tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
#define LAST_EXACT_TEN ((int)HS_COUNT_OF(exact_tens) - 1)

/* A number as it was spelled: `whole`.`fraction` times ten to the `exponent`. */
typedef struct spelled_number {
    hs_slice whole, fraction;
    int64_t exponent;
    bool negative;
    bool plain; /* no point and no exponent */
} spelled_number;

/* `mantissa` times ten to the `exponent`. */
typedef struct scaled_number {
    uint64_t mantissa;
    int exponent;
} scaled_number;

static void numeral_put(hs_numeral *numeral, const char *bytes, size_t count) {
    memcpy(numeral->text + numeral->length, bytes, count);
    numeral->length = (unsigned char)(numeral->length + count);
}

/* Pads with zeros to `width`, which is at most 20. */
static void numeral_put_digits(hs_numeral *numeral, uint64_t value, size_t width) {
    char digits[20];
    size_t count = 0;
    do {
        digits[sizeof digits - ++count] = (char)('0' + value % 10);
        value /= 10;
    } while (value != 0 || count < width);
    numeral_put(numeral, digits + sizeof digits - count, count);
}

/* All zeros, so that it stays terminated as it grows. */
static hs_numeral numeral_start(bool negative) {
    return (hs_numeral){.text = {negative ? '-' : '\0'}, .length = negative};
}

static void numeral_put_exponent(hs_numeral *numeral, int exponent) {
    numeral_put(numeral, "e-", exponent < 0 ? 2 : 1);
    numeral_put_digits(numeral, (uint64_t)abs(exponent), 1);
}

static bool number_take(hs_slice *rest, char byte) {
    if (rest->length == 0 || rest->bytes[0] != byte) {
        return false;
    }
    *rest = hs_slice_after(*rest, 1);
    return true;
}

/* Whether the sign was a minus. */
static bool number_take_sign(hs_slice *rest) {
    return !number_take(rest, '+') && number_take(rest, '-');
}

static hs_slice number_take_digits(hs_slice *rest) {
    hs_slice digits = {rest->bytes, 0};
    while (digits.length < rest->length && (unsigned)(digits.bytes[digits.length] - '0') < 10) {
        digits.length++;
    }
    if (digits.length > 0) {
        *rest = hs_slice_after(*rest, digits.length);
    }
    return digits;
}

/* Continues `value` with `digits`. The caller rules out overflow. */
static uint64_t number_accumulate(uint64_t value, hs_slice digits) {
    for (size_t i = 0; i < digits.length; i++) {
        value = value * 10 + (uint64_t)(digits.bytes[i] - '0');
    }
    return value;
}

static hs_slice without_leading_zeros(hs_slice digits) {
    while (number_take(&digits, '0')) {
    }
    return digits;
}

static hs_slice without_trailing_zeros(hs_slice digits) {
    while (digits.length > 0 && digits.bytes[digits.length - 1] == '0') {
        digits.length--;
    }
    return digits;
}

/* The value of any number of digits, or `ceiling` if that is less. */
static uint64_t number_saturate(hs_slice digits, uint64_t ceiling) {
    digits = without_leading_zeros(digits);
    uint64_t value = digits.length > MANTISSA_DIGITS ? ceiling : number_accumulate(0, digits);
    return value < ceiling ? value : ceiling;
}

static HS_ALWAYS_INLINE bool scan_number(hs_slice rest, spelled_number *number) {
    *number = (spelled_number){.negative = number_take_sign(&rest)};
    number->whole = number_take_digits(&rest);
    number->plain = rest.length == 0;
    if (number_take(&rest, '.')) {
        number->fraction = number_take_digits(&rest);
    }
    if (number_take(&rest, 'e') || number_take(&rest, 'E')) {
        bool negative = number_take_sign(&rest);
        hs_slice digits = number_take_digits(&rest);
        if (digits.length == 0) {
            return false;
        }
        /* No text is long enough for its digits to offset this ceiling. */
        int64_t exponent = (int64_t)number_saturate(digits, INT64_MAX / 4);
        number->exponent = negative ? -exponent : exponent;
    }
    return rest.length == 0 && number->whole.length + number->fraction.length > 0;
}

/* The digits from the first to the last that is not zero, on either side of the point. Read as one
 * integer, they are scaled by ten to the `exponent`. Zero has none. */
typedef struct significant_digits {
    hs_slice head, tail;
    size_t count;
    int64_t exponent;
} significant_digits;

static HS_ALWAYS_INLINE significant_digits find_significant(const spelled_number *number) {
    hs_slice head = without_leading_zeros(number->whole);
    hs_slice tail = without_trailing_zeros(number->fraction);
    int64_t exponent = number->exponent - (int64_t)tail.length;
    if (head.length == 0) {
        tail = without_leading_zeros(tail);
    } else if (tail.length == 0) {
        size_t length = head.length;
        head = without_trailing_zeros(head);
        exponent += (int64_t)(length - head.length);
    }
    size_t count = head.length + tail.length;
    return (significant_digits){head, tail, count, count ? exponent : 0};
}

static uint64_t significant_value(const significant_digits *digits) {
    return number_accumulate(number_accumulate(0, digits->head), digits->tail);
}

static hs_number_result spelled_to_integer(const spelled_number *number, int64_t *integer) {
    uint64_t magnitude = 0;
    if (number->plain && number->whole.length <= MANTISSA_DIGITS) {
        magnitude = number_accumulate(0, number->whole);
    } else {
        significant_digits digits = find_significant(number);
        if (digits.exponent < 0) {
            return HS_NUMBER_FRACTION;
        }
        if ((int64_t)digits.count + digits.exponent > MANTISSA_DIGITS) {
            return HS_NUMBER_RANGE;
        }
        magnitude = significant_value(&digits);
        for (int64_t i = 0; i < digits.exponent; i++) {
            magnitude *= 10;
        }
    }
    if (magnitude > (uint64_t)INT64_MAX + number->negative) {
        return HS_NUMBER_RANGE;
    }
    *integer = number->negative && magnitude ? -(int64_t)(magnitude - 1) - 1 : (int64_t)magnitude;
    return HS_NUMBER_OK;
}

/* When both operands are exact, one operation rounds correctly. */
static bool scale_exactly(uint64_t mantissa, int64_t exponent, double *real) {
    if (!DOUBLES_ROUND_ONCE || mantissa > UINT64_C(1) << DBL_MANT_DIG ||
        exponent < -LAST_EXACT_TEN || exponent > LAST_EXACT_TEN) {
        return false;
    }
    double exact = (double)(int64_t)mantissa;
    *real = exponent < 0 ? exact / exact_tens[-exponent] : exact * exact_tens[exponent];
    return true;
}

/* `text` holds `length` digits, with room for a numeral after them. strtod is given digits and an
 * exponent only, since the decimal mark depends on the locale. */
static double scale_with_strtod(char *text, size_t length, int exponent) {
    hs_numeral suffix = numeral_start(false);
    numeral_put_exponent(&suffix, exponent);
    memcpy(text + length, suffix.text, sizeof suffix.text);
    double real = strtod(text, NULL);
    return STRTOD_IS_EXACT ? real : nearest_double((hs_slice){text, length}, exponent, real);
}

static double round_with_strtod(const significant_digits *digits) {
    char text[DECIDING_DIGITS + 1 + sizeof(hs_numeral)];
    size_t length = 0;
    for (; length < digits->count && length < DECIDING_DIGITS; length++) {
        size_t split = digits->head.length;
        text[length] =
            *(length < split ? &digits->head.bytes[length] : &digits->tail.bytes[length - split]);
    }
    if (length < digits->count) {
        text[length++] = '1'; /* of the rest it only matters that they are not all zeros */
    }
    int64_t point = digits->exponent + (int64_t)digits->count;
    point = point > EXPONENT_PAST_RANGE ? EXPONENT_PAST_RANGE : point;
    point = point < -EXPONENT_PAST_RANGE ? -EXPONENT_PAST_RANGE : point;
    return scale_with_strtod(text, length, (int)point - (int)length);
}

static hs_number_result spelled_to_real(const spelled_number *number, double *real) {
    int64_t integer = 0;
    double value = 0;
    if (number->plain && spelled_to_integer(number, &integer) == HS_NUMBER_OK) {
        if (!hs_integer_is_real(integer, &value)) {
            return HS_NUMBER_INEXACT;
        }
        *real = number->negative && integer == 0 ? -0.0 : value;
        return HS_NUMBER_OK;
    }
    significant_digits digits = find_significant(number);
    if (digits.count > MANTISSA_DIGITS ||
        !scale_exactly(significant_value(&digits), digits.exponent, &value)) {
        value = digits.count ? round_with_strtod(&digits) : 0;
    }
    if (value > DBL_MAX) {
        return HS_NUMBER_RANGE;
    }
    *real = number->negative ? -value : value;
    return HS_NUMBER_OK;
}

hs_number_result hs_parse_real(hs_slice text, double *real) {
    spelled_number number;
    return scan_number(text, &number) ? spelled_to_real(&number, real) : HS_NUMBER_MALFORMED;
}

hs_number_result hs_parse_integer(hs_slice text, int64_t *integer) {
    spelled_number number;
    return scan_number(text, &number) ? spelled_to_integer(&number, integer) : HS_NUMBER_MALFORMED;
}

hs_number_result hs_parse_duration(hs_slice text, double *seconds) {
    spelled_number number;
    if (scan_number(text, &number)) {
        return spelled_to_real(&number, seconds);
    }
    number = (spelled_number){.negative = number_take_sign(&text)};
    hs_slice leading = number_take_digits(&text);
    uint64_t unit = 1; /* seconds in one of the leading field */
    uint64_t trailing = 0;
    while (unit < 3600 && number_take(&text, ':')) {
        hs_slice field = number_take_digits(&text);
        if (field.length != 2 || field.bytes[0] > '5') {
            return HS_NUMBER_MALFORMED;
        }
        trailing = trailing * 60 + number_accumulate(0, field);
        unit *= 60;
    }
    number.plain = !number_take(&text, '.');
    number.fraction = number_take_digits(&text);
    if (leading.length == 0 || text.length > 0) {
        return HS_NUMBER_MALFORMED;
    }
    uint64_t too_many = UINT64_MAX / unit;
    uint64_t count = number_saturate(leading, too_many);
    if (count == too_many) {
        return HS_NUMBER_RANGE;
    }
    /* Spelled again as plain seconds: adding the minutes to a parsed fraction would round twice. */
    hs_numeral whole = numeral_start(false);
    numeral_put_digits(&whole, count * unit + trailing, 1);
    number.whole = (hs_slice){whole.text, whole.length};
    return spelled_to_real(&number, seconds);
}

hs_numeral hs_format_integer(int64_t integer) {
    hs_numeral numeral = numeral_start(integer < 0);
    numeral_put_digits(&numeral, integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer, 1);
    return numeral;
}

static double scaled_to_real(scaled_number scaled) {
    double real = 0;
    if (scale_exactly(scaled.mantissa, scaled.exponent, &real)) {
        return real;
    }
    hs_numeral numeral = numeral_start(false);
    numeral_put_digits(&numeral, scaled.mantissa, 1);
    char text[2 * sizeof numeral.text];
    memcpy(text, numeral.text, numeral.length);
    return scale_with_strtod(text, numeral.length, scaled.exponent);
}

static bool scaled_reads_back(scaled_number scaled, double real) {
    return scaled_to_real(scaled) == real;
}

/* Asks printf for far more digits than are needed, because C libraries break ties differently. */
static scaled_number shortest_with_printf(double real) {
    enum { PRINTED = 32, ALWAYS_ENOUGH = 17 };
    char text[PRINTED + 32];
    (void)snprintf(text, sizeof text, "%.*e", PRINTED - 1, real);
    char *mark = strrchr(text, 'e');
    char *digits = mark - PRINTED;
    digits[0] = text[0]; /* over the end of the locale's decimal mark, however long that is */
    int point = (int)strtol(mark + 1, NULL, 10) + 1;
    size_t significant = without_trailing_zeros((hs_slice){digits, PRINTED}).length;

    uint64_t bits = 0;
    memcpy(&bits, &real, sizeof bits);
    bool power_of_two = bits << 12 == 0;
    /* A normal double that fewer than DBL_DIG digits identify shows them, followed by zeros. */
    for (size_t count = real < DBL_MIN ? 1 : DBL_DIG;; count++) {
        scaled_number scaled = {number_accumulate(0, (hs_slice){digits, count}),
                                point - (int)count};
        bool tie = digits[count] == '5' && significant == count + 1;
        bool up = tie ? scaled.mantissa % 2 == 1 : digits[count] >= '5';
        scaled.mantissa += up;
        if (count == ALWAYS_ENOUGH || scaled_reads_back(scaled, real)) {
            return scaled;
        }
        /* The gap above a power of two is twice the gap below, so the farther number may do. */
        scaled.mantissa++;
        if (power_of_two && !up && scaled_reads_back(scaled, real)) {
            return scaled;
        }
    }
}

/* The fewest digits that read back as `real`, which is above zero. */
static scaled_number shortest_digits(double real) {
    scaled_number scaled = {0, 0};
    /* At most one number of DBL_DIG digits reads back, and scaling errs too little to miss it. */
    if (real < exact_tens[DBL_DIG]) {
        int places = real < 1 ? LAST_EXACT_TEN : DBL_DIG - 1;
        while (real * exact_tens[places] >= exact_tens[DBL_DIG]) {
            places--;
        }
        double halfway_up = real * exact_tens[places] + 0.5;
        scaled = (scaled_number){(uint64_t)(int64_t)halfway_up, -places};
    }
    if (scaled.mantissa == 0 || !scaled_reads_back(scaled, real)) {
        scaled = shortest_with_printf(real);
    }
    while (scaled.mantissa % 10000 == 0) {
        scaled = (scaled_number){scaled.mantissa / 10000, scaled.exponent + 4};
    }
    while (scaled.mantissa % 10 == 0) {
        scaled = (scaled_number){scaled.mantissa / 10, scaled.exponent + 1};
    }
    return scaled;
}

hs_numeral hs_format_real(double real) {
    enum { MOST_WHOLE_DIGITS = 21, MOST_LEADING_ZEROS = 6 }; /* without an exponent */
    int64_t integer = 0;
    if (hs_real_is_integer(real, &integer)) {
        return hs_format_integer(integer);
    }
    scaled_number scaled = shortest_digits(real < 0 ? -real : real);
    hs_numeral digits = hs_format_integer((int64_t)scaled.mantissa);
    int point = digits.length + scaled.exponent;
    hs_numeral numeral = numeral_start(real < 0);
    if (point > MOST_WHOLE_DIGITS || point < -MOST_LEADING_ZEROS) {
        numeral_put(&numeral, digits.text, 1);
        numeral_put(&numeral, ".", digits.length > 1);
        numeral_put(&numeral, digits.text + 1, digits.length - 1U);
        numeral_put_exponent(&numeral, point - 1);
    } else if (point <= 0) {
        numeral_put(&numeral, "0.000000", (size_t)(2 - point));
        numeral_put(&numeral, digits.text, digits.length);
    } else if (scaled.exponent < 0) {
        numeral_put(&numeral, digits.text, (size_t)point);
        numeral_put(&numeral, ".", 1);
        numeral_put(&numeral, digits.text + point, (size_t)-scaled.exponent);
    } else {
        numeral_put(&numeral, digits.text, digits.length);
        numeral_put_digits(&numeral, 0, (size_t)scaled.exponent);
    }
    return numeral;
}

/* Rounds the digits that a file would show, half up: the double nearest 1.0005 lies below it.
 * `magnitude` is above zero. */
static scaled_number round_shortest(double magnitude, int places) {
    scaled_number scaled = shortest_digits(magnitude);
    if (scaled.exponent >= -places) {
        return scaled;
    }
    for (; scaled.exponent < -places - 1 && scaled.mantissa > 0; scaled.exponent++) {
        scaled.mantissa /= 10;
    }
    return (scaled_number){(scaled.mantissa + 5) / 10, -places};
}

double hs_round_real(double real, int places) {
    double magnitude = real < 0 ? -real : real;
    if (magnitude >= 0x1p52 || (double)(int64_t)magnitude == magnitude) {
        return magnitude == 0 ? 0 : real;
    }
    scaled_number rounded = round_shortest(magnitude, places);
    if (rounded.mantissa == 0) {
        return 0;
    }
    return real < 0 ? -scaled_to_real(rounded) : scaled_to_real(rounded);
}

/* A number rounded to some places, of which `fraction` holds the digits. */
typedef struct fixed_number {
    uint64_t whole, fraction;
    bool negative; /* never of zero */
} fixed_number;

static bool fits_fixed(double real) {
    return real > -0x1p63 && real < 0x1p63;
}

static fixed_number round_to_fixed(double real, int places) {
    double magnitude = real < 0 ? -real : real;
    fixed_number fixed = {.whole = (uint64_t)magnitude};
    if ((double)fixed.whole != magnitude) {
        scaled_number rounded = round_shortest(magnitude, places);
        uint64_t unit = (uint64_t)exact_tens[-rounded.exponent];
        fixed.whole = rounded.mantissa / unit;
        fixed.fraction = rounded.mantissa % unit * (uint64_t)exact_tens[places + rounded.exponent];
    }
    fixed.negative = real < 0 && (fixed.whole > 0 || fixed.fraction > 0);
    return fixed;
}

static void numeral_put_fraction(hs_numeral *numeral, uint64_t fraction, int places) {
    if (places > 0) {
        numeral_put(numeral, ".", 1);
        numeral_put_digits(numeral, fraction, (size_t)places);
    }
}

hs_numeral hs_format_fixed(double real, int places) {
    if (!fits_fixed(real)) {
        hs_numeral numeral = hs_format_real(real);
        numeral_put_fraction(&numeral, 0, strchr(numeral.text, 'e') ? 0 : places);
        return numeral;
    }
    fixed_number fixed = round_to_fixed(real, places);
    hs_numeral numeral = numeral_start(fixed.negative);
    numeral_put_digits(&numeral, fixed.whole, 1);
    numeral_put_fraction(&numeral, fixed.fraction, places);
    return numeral;
}

hs_numeral hs_format_duration(double seconds, int places) {
    if (!fits_fixed(seconds)) {
        return hs_format_real(seconds); /* too many hours to count; plain seconds read back too */
    }
    fixed_number fixed = round_to_fixed(seconds, places);
    hs_numeral numeral = numeral_start(fixed.negative);
    if (fixed.whole >= 3600) {
        numeral_put_digits(&numeral, fixed.whole / 3600, 1);
        numeral_put(&numeral, ":", 1);
    }
    numeral_put_digits(&numeral, fixed.whole / 60 % 60, fixed.whole >= 3600 ? 2 : 1);
    numeral_put(&numeral, ":", 1);
    numeral_put_digits(&numeral, fixed.whole % 60, 2);
    numeral_put_fraction(&numeral, fixed.fraction, places);
    return numeral;
}
