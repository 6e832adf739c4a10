#include "text/field.h"

#include "base/timestamp.h"
#include "core/check.h"

static int ascii_lower(char byte) {
    return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

bool hs_same_word(hs_slice a, hs_slice b) {
    if (a.length != b.length) {
        return false;
    }
    for (size_t i = 0; i < a.length; i++) {
        if (ascii_lower(a.bytes[i]) != ascii_lower(b.bytes[i])) {
            return false;
        }
    }
    return true;
}

bool hs_contains_any(hs_slice text, const char *bytes) {
    for (; *bytes && text.length > 0; bytes++) {
        if (memchr(text.bytes, *bytes, text.length)) {
            return true;
        }
    }
    return false;
}

bool hs_is_total_word(hs_slice text) {
    static const hs_slice words[] = {{"total", 5}, {"totals", 6}, {"grand total", 11}, {"sum", 3}};
    text.length -= text.length > 0 && text.bytes[text.length - 1] == ':';
    for (size_t i = 0; i < HS_COUNT_OF(words); i++) {
        if (hs_same_word(text, words[i])) {
            return true;
        }
    }
    return false;
}

bool hs_ends_in_number_word(hs_slice text) {
    size_t start = text.length;
    while (start > 0 && text.bytes[start - 1] != ' ') {
        start--;
    }
    return start > 0 && hs_spells_number(hs_slice_after(text, start), HS_TYPE_DURATION);
}

bool hs_looks_grouped(hs_slice number) {
    size_t first = number.length > 0 && (number.bytes[0] == '-' || number.bytes[0] == '+');
    size_t length = number.length - first;
    if (length < sizeof "1.500" - 1 || length > sizeof "100.500" - 1 ||
        number.bytes[first] == '0') {
        return false;
    }
    for (size_t i = first; i < number.length; i++) {
        if (i + 4 == number.length ? number.bytes[i] != '.' : !hs_is_digit(number.bytes[i])) {
            return false;
        }
    }
    return true;
}

bool hs_is_formula(hs_slice text) {
    size_t at = 0;
    while (at < text.length && text.bytes[at] == '\'') {
        at++;
    }
    return at < text.length && hs_is_one_of(text.bytes[at], "=+-@\t\r");
}

static hs_number_result parse_typed_number(hs_slice text, hs_type type, hs_value *value) {
    if (type == HS_TYPE_INTEGER || type == HS_TYPE_TIME) {
        value->kind = HS_INTEGER;
        return (type == HS_TYPE_TIME ? hs_parse_time : hs_parse_integer)(text, &value->integer);
    }
    value->kind = HS_REAL;
    return type == HS_TYPE_DURATION ? hs_parse_duration(text, &value->real)
                                    : hs_parse_real(text, &value->real);
}

bool hs_spells_number(hs_slice text, hs_type type) {
    hs_value unused;
    return parse_typed_number(text, type, &unused) != HS_NUMBER_MALFORMED;
}

bool hs_is_clock_time(hs_slice text) {
    return hs_contains_any(text, ":") && hs_spells_number(text, HS_TYPE_DURATION);
}

static const char *number_complaint(hs_number_result result, hs_type type) {
    switch (result) {
    case HS_NUMBER_FRACTION:
        return "is not a whole number";
    case HS_NUMBER_RANGE:
        return "is out of range";
    case HS_NUMBER_INEXACT:
        return "would lose digits; give the column type = \"integer\"";
    default:
        return type == HS_TYPE_DURATION ? "is not a duration" : "is not a number";
    }
}

/* A spreadsheet saves a 64-bit id as 7.65612E+16, which is another player's. */
static bool is_rounded_integer(hs_slice text, hs_value value) {
    int64_t exact = INT64_C(1) << 53;
    return value.kind == HS_INTEGER && (value.integer >= exact || value.integer <= -exact) &&
           hs_contains_any(text, "eE");
}

hs_status hs_field_to_value(const hs_column *column, const hs_field *field, hs_value *value,
                            hs_error *error) {
    if (column->type == HS_TYPE_STRING && !hs_field_is_nil(field)) {
        *value = hs_string_value(field->text);
        return HS_OK;
    }
    /* Some programs quote every field, so "" in a numeric column is nil too. */
    if (field->text.length == 0) {
        value->kind = HS_NIL;
        return HS_OK;
    }
    if (column->is_time) {
        *value = hs_string_value(field->text);
        return hs_check_time(column, value, error);
    }
    hs_number_result result = parse_typed_number(field->text, column->type, value);
    bool is_rounded = result == HS_NUMBER_OK && is_rounded_integer(field->text, *value);
    if (result == HS_NUMBER_OK && !is_rounded) {
        return HS_OK;
    }
    hs_fail(error, HS_INVALID, "%s %s %s", column->name, hs_quote(field->text).text,
            is_rounded ? "has lost digits" : number_complaint(result, column->type));
    return hs_is_clock_time(field->text) && column->type != HS_TYPE_DURATION
               ? hs_error_advise(error, HS_INVALID, HS_DURATION_ADVICE)
               : HS_INVALID;
}

hs_slice hs_value_text(hs_value value, hs_number_style style, hs_numeral *numeral) {
    if (value.kind == HS_NIL) {
        return hs_slice_of("");
    }
    if (value.kind == HS_STRING) {
        return value.string;
    }
    *numeral = hs_spell_number(value);
    char *point = style == HS_NUMBERS_COMMA ? strchr(numeral->text, '.') : NULL;
    if (point) {
        *point = ',';
    } else if (style == HS_NUMBERS_UNGROUPED && hs_looks_grouped(hs_slice_of(numeral->text))) {
        memcpy(numeral->text + numeral->length++, "0", 2);
    }
    return (hs_slice){numeral->text, numeral->length};
}

hs_slice hs_file_text(hs_type type, hs_value value, hs_number_style style, hs_numeral *numeral) {
    if (type != HS_TYPE_TIME || value.kind == HS_NIL) {
        return hs_value_text(value, style, numeral);
    }
    *numeral = hs_format_time(value.integer);
    return (hs_slice){numeral->text, numeral->length};
}
