#include "core/check.h"

#include <float.h>

#include "base/timestamp.h"
#include "base/unicode.h"

static hs_status check_finite(const hs_column *column, double real, hs_error *error) {
    if (real >= -DBL_MAX && real <= DBL_MAX) {
        return HS_OK;
    }
    return hs_fail(error, HS_INVALID, "%s must be a finite number, got %s", column->name,
                   real > 0   ? "infinity"
                   : real < 0 ? "-infinity"
                              : "NaN");
}

static hs_status check_real(const hs_column *column, hs_value *value, hs_error *error) {
    double real = 0;
    if (value->kind == HS_REAL) {
        real = value->real == 0 ? 0 : value->real; /* -0 would sort apart from 0 */
    } else if (!hs_integer_is_real(value->integer, &real)) {
        return hs_fail(error, HS_INVALID,
                       "%s %s is too large to hold exactly; give the column type = \"integer\"",
                       column->name, hs_spell_number(*value).text);
    }
    value->kind = HS_REAL; /* field by field: a copy of a fresh struct stalls on its own stores */
    value->real = real;
    hs_status status = check_finite(column, real, error);
    if (column->decimals && status == HS_OK) {
        value->real = hs_round_real(real, column->decimals - 1);
    }
    return status;
}

static hs_status check_integer(const hs_column *column, hs_value *value, hs_error *error) {
    int64_t integer = 0;
    if (value->kind == HS_INTEGER) {
        return HS_OK;
    }
    if (value->kind == HS_STRING) {
        if (hs_parse_integer(value->string, &integer) != HS_NUMBER_OK) {
            return hs_fail(error, HS_INVALID, "%s must be a whole number within 64 bits, got %s",
                           column->name, hs_quote(value->string).text);
        }
    } else if (check_finite(column, value->real, error) != HS_OK) {
        return HS_INVALID;
    } else if (value->real >= 0x1p53 || value->real <= -0x1p53) {
        return hs_fail(error, HS_INVALID,
                       "%s %s is a float that may have lost digits; pass an integer or a string",
                       column->name, hs_spell_number(*value).text);
    } else if (!hs_real_is_integer(value->real, &integer)) {
        return hs_fail(error, HS_INVALID, "%s must be a whole number, got %s", column->name,
                       hs_spell_number(*value).text);
    }
    *value = hs_integer_value(integer);
    return HS_OK;
}

hs_status hs_check_time(const hs_column *column, hs_value *value, hs_error *error) {
    if (value->kind == HS_STRING) {
        int64_t seconds = 0;
        if (hs_parse_time(value->string, &seconds) != HS_NUMBER_OK) {
            return hs_fail(error, HS_INVALID, "%s %s is not a time; write it as " HS_TIME_SPELLINGS,
                           column->name, hs_quote(value->string).text);
        }
        *value = hs_integer_value(seconds);
    }
    bool is_outside =
        value->kind == HS_REAL
            ? value->real < (double)HS_FIRST_TIME || value->real > (double)HS_LAST_TIME
            : value->integer < HS_FIRST_TIME || value->integer > HS_LAST_TIME;
    if (value->kind == HS_REAL && check_finite(column, value->real, error) != HS_OK) {
        return HS_INVALID;
    }
    if (is_outside) {
        return hs_fail(error, HS_INVALID,
                       "%s %s is outside the years 1 to 9999; a time counts seconds, not "
                       "milliseconds",
                       column->name, hs_spell_number(*value).text);
    }
    return check_integer(column, value, error);
}

static hs_status check_utf8(const hs_column *column, hs_slice text, hs_error *error) {
    return hs_utf8_valid(text) ? HS_OK
                               : hs_fail(error, HS_INVALID, "%s is not valid UTF-8: %s",
                                         column->name, hs_quote(text).text);
}

static hs_status check_length(const hs_column *column, hs_slice text, size_t most,
                              hs_error *error) {
    return text.length <= most
               ? HS_OK
               : hs_fail(error, HS_INVALID, "%s is too long: %lu bytes, and the limit is %lu",
                         column->name, (unsigned long)text.length, (unsigned long)most);
}

static hs_status check_string(const hs_column *column, hs_slice text, hs_error *error) {
    if (check_length(column, text, HS_MAX_STRING_BYTES, error) != HS_OK) {
        return HS_INVALID;
    }
    if (memchr(text.bytes, 0, text.length)) {
        return hs_fail(error, HS_INVALID, "%s contains a NUL byte: %s", column->name,
                       hs_quote(text).text);
    }
    return check_utf8(column, text, error);
}

static hs_status clean_id(const hs_schema *schema, hs_slice *id, hs_error *error) {
    const hs_column *column = &schema->columns[schema->id];
    if (check_utf8(column, *id, error) != HS_OK) {
        return HS_INVALID;
    }
    *id = hs_trim(*id);
    if (schema->rules.name_length) {
        *id = hs_trim(hs_first_characters(*id, schema->rules.name_length));
    }
    if (id->length == 0) {
        return hs_fail(error, HS_INVALID, "%s is empty", column->name);
    }
    if (hs_has_control(*id)) {
        return hs_fail(error, HS_INVALID, "%s contains a control character: %s", column->name,
                       hs_quote(*id).text);
    }
    return check_length(column, *id, HS_MAX_ID_BYTES, error);
}

hs_status hs_check_type(const hs_schema *schema, int column, hs_value *value, hs_error *error) {
    const hs_column *described = &schema->columns[column];
    switch (described->type) {
    case HS_TYPE_STRING:
        if (column != schema->id) {
            return check_string(described, value->string, error);
        }
        return hs_is_plain_id(schema, value->string) ? HS_OK
                                                     : clean_id(schema, &value->string, error);
    case HS_TYPE_INTEGER:
        return described->is_time ? hs_check_time(described, value, error)
                                  : check_integer(described, value, error);
    default:
        return check_real(described, value, error);
    }
}

hs_status hs_check_limits(const hs_column *column, hs_value value, hs_error *error) {
    const hs_limits *limits = column->limits;
    if (!limits) {
        return HS_OK;
    }
    bool too_low = limits->min.kind != HS_NIL && hs_compare_numbers(value, limits->min) < 0;
    bool too_high = limits->max.kind != HS_NIL && hs_compare_numbers(value, limits->max) > 0;
    if (!too_low && !too_high) {
        return HS_OK;
    }
    return hs_fail(
        error, HS_INVALID, "%s must be at %s %s, got %s", column->name, too_low ? "least" : "most",
        hs_spell_number(too_low ? limits->min : limits->max).text, hs_spell_number(value).text);
}

hs_status hs_check_value(const hs_schema *schema, int column, hs_value *value, hs_error *error) {
    if (hs_accept_plain(schema, column, value)) {
        return HS_OK;
    }
    hs_status status = hs_check_type(schema, column, value, error);
    return status == HS_OK ? hs_check_limits(&schema->columns[column], *value, error) : status;
}
