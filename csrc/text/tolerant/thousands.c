#include "text/tolerant/thousands.h"

static bool is_under_a_thousand(hs_slice text) {
    size_t first = text.bytes[0] == '-' || text.bytes[0] == '+';
    bool is_short = text.length - first <= 3;
    for (size_t i = first; is_short && i < text.length; i++) {
        is_short = hs_is_digit(text.bytes[i]);
    }
    return is_short;
}

void hs_thousands_note(hs_thousands *seen, int column, hs_slice text, size_t line) {
    uint32_t bit = UINT32_C(1) << column;
    if (seen->cleared & bit || text.length == 0 || hs_slice_equal(text, hs_slice_of("0"))) {
        return; /* a zero is often left bare among padded fractions */
    }
    if (is_under_a_thousand(text)) {
        seen->has_bare |= bit;
    } else if (!hs_looks_grouped(text)) {
        seen->cleared |= bit;
    } else if (text.bytes[text.length - 1] == '0' && !(seen->has_padded & bit)) {
        seen->has_padded |= bit;
        seen->first_padded[column].line = line;
        memcpy(seen->first_padded[column].text, text.bytes, text.length);
    }
}

hs_status hs_thousands_check(const hs_thousands *seen, const hs_schema *schema, size_t *line,
                             hs_error *error) {
    uint32_t in_doubt = seen->has_bare & seen->has_padded & ~seen->cleared;
    for (int column = 0; column < schema->column_count; column++) {
        if (in_doubt >> column & 1) {
            *line = seen->first_padded[column].line;
            return hs_fail_thousands(&schema->columns[column],
                                     hs_slice_of(seen->first_padded[column].text), error);
        }
    }
    return HS_OK;
}

hs_status hs_fail_thousands(const hs_column *column, hs_slice text, hs_error *error) {
    hs_fail(error, HS_PARSE, "%s %s could be thousands or a fraction", column->name,
            hs_quote(text).text);
    return hs_error_advise(error, HS_PARSE, "; set decimal = \".\" or \",\"");
}
