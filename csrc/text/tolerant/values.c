#include "text/tolerant/values.h"

#include "base/unicode.h"
#include "text/tolerant/thousands.h"

static bool take_any(hs_slice *text, const char *const *choices) {
    while (*choices && !hs_take_prefix(text, *choices)) {
        choices++;
    }
    return *choices != NULL;
}

/* `out` is at least as long as the text. */
static size_t copy_digits(hs_slice *text, hs_numeral *out) {
    size_t count = 0;
    for (; count < text->length && hs_is_digit(text->bytes[count]); count++) {
        out->text[out->length++] = text->bytes[count];
    }
    *text = hs_slice_after(*text, count);
    return count;
}

/* Spells `text` plainly, if it is a number whose decimal mark is `mark`. A plain space never groups
 * digits: "Player 1 234" has to stay a name and a score. */
static bool respell(hs_slice text, char mark, hs_type type, hs_numeral *out) {
    static const char *const minuses[] = {"-", "\xE2\x88\x92", NULL};
    const char *const group_marks[] = {
        mark == '.' ? "," : ".", "'", "\xE2\x80\x99", "\xC2\xA0", "\xE2\x80\xAF",
        "\xE2\x80\x89",          NULL};
    if (text.length >= sizeof out->text) {
        return false;
    }
    out->length = 0;
    if (take_any(&text, minuses)) {
        out->text[out->length++] = '-';
    } else if (hs_take_prefix(&text, "+")) {
        out->text[out->length++] = '+';
    }
    bool starts_with_zero = text.length > 0 && text.bytes[0] == '0';
    size_t leading = copy_digits(&text, out);
    while (take_any(&text, group_marks)) {
        if (leading < 1 || leading > 3 || starts_with_zero || copy_digits(&text, out) != 3) {
            return false;
        }
    }
    for (size_t i = 0; i < text.length; i++) {
        if (mark == ',' && (leading == 0 || text.bytes[i] == '.' ||
                            (text.bytes[i] == ',' && i + 1 == text.length))) {
            return false;
        }
        out->text[out->length++] = text.bytes[i] == mark ? '.' : text.bytes[i];
    }
    return hs_spells_number((hs_slice){out->text, out->length}, type);
}

bool hs_is_number_with(hs_slice text, char mark, hs_type type) {
    hs_numeral unused;
    return hs_spells_number(text, type) || respell(text, mark, type, &unused);
}

bool hs_resembles_number(hs_slice text, hs_type type) {
    text = hs_trim(text);
    return hs_is_number_with(text, '.', type) || hs_is_number_with(text, ',', type);
}

hs_number_result hs_parse_loosely(hs_slice text, char mark, double *real) {
    hs_numeral plain;
    hs_number_result result = mark == '.' ? hs_parse_real(text, real) : HS_NUMBER_MALFORMED;
    if (result == HS_NUMBER_MALFORMED &&
        (respell(text, mark, HS_TYPE_NUMBER, &plain) ||
         respell(text, mark == '.' ? ',' : '.', HS_TYPE_NUMBER, &plain))) {
        result = hs_parse_real((hs_slice){plain.text, plain.length}, real);
    }
    return result;
}

static hs_status respell_field(hs_respeller *respeller, const hs_column *column, hs_slice *text,
                               hs_numeral *numeral, hs_error *error) {
    hs_numeral other;
    char mark = respeller->decimal ? respeller->decimal : '.';
    *text = hs_trim(*text);
    hs_type type = hs_declared_type(column);
    bool fits = respell(*text, mark, type, numeral);
    bool fits_other =
        (!fits || !respeller->decimal) && respell(*text, mark == '.' ? ',' : '.', type, &other);
    hs_slice plain = {numeral->text, numeral->length};
    if (fits && fits_other && !hs_slice_equal(plain, (hs_slice){other.text, other.length})) {
        return hs_fail_thousands(column, *text, error);
    }
    if (fits) {
        respeller->saw_comma |= mark == ',' && hs_contains_any(*text, ",");
        *text = plain;
    } else if (fits_other && type != HS_TYPE_TIME && !hs_spells_number(*text, type)) {
        hs_fail(error, HS_PARSE, "%s %s is not a number", column->name, hs_quote(*text).text);
        return hs_error_advise(error, HS_PARSE,
                               mark == '.' ? "; if its decimal mark is \",\", set decimal = \",\""
                                           : "; if its decimal mark is \".\", set decimal = \".\"");
    }
    return HS_OK;
}

hs_status hs_respell_numbers(hs_respeller *respeller, const hs_schema *schema, hs_field fields[],
                             const int8_t columns[], size_t count, hs_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (columns[i] >= 0 && schema->columns[columns[i]].type != HS_TYPE_STRING &&
            respell_field(respeller, &schema->columns[columns[i]], &fields[i].text,
                          &respeller->numerals[columns[i]], error) != HS_OK) {
            return HS_PARSE;
        }
    }
    return HS_OK;
}

hs_status hs_tolerate_value(const hs_column *column, hs_slice text, hs_value *value,
                            hs_error *error) {
    hs_respeller respeller = {.decimal = '.'};
    hs_field field = {text, false};
    hs_status status = respell_field(&respeller, column, &field.text, respeller.numerals, error);
    return status == HS_OK ? hs_field_to_value(column, &field, value, error) : status;
}
