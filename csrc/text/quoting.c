#include "text/quoting.h"

#include "base/unicode.h"
#include "text/header.h"

/* Other separators matter wherever no header shows a reader which one is in use. */
static const char *rival_separators(const hs_schema *schema, const hs_layout *layout) {
    if (schema->column_count == 1 || layout->separator == ' ') {
        return ",;: ";
    }
    if (!layout->header || layout->separator == ':') {
        return ",;:";
    }
    return layout->separator == '\t' ? "" : ",;";
}

static bool consists_of(hs_slice text, const char *bytes) {
    for (size_t i = 0; i < text.length; i++) {
        if (!strchr(bytes, text.bytes[i])) {
            return false;
        }
    }
    return true;
}

/* `ann 1,234` and `1,234 ann` are also a name and a number in thousands. Between tabs or commas, a
 * plain numeral is known for a string by its column, unless the columns are swapped. */
static bool may_join_a_number(const hs_schema *schema, const hs_layout *layout, hs_slice text) {
    bool has_own_column = schema->column_count > 1 && layout->order[0] == 0 &&
                          (layout->separator == '\t' || layout->separator == ',');
    bool starts_with_number = hs_is_digit(text.bytes[0]) && hs_contains_any(text, " ");
    return (!has_own_column && hs_spells_number(text, HS_TYPE_DURATION)) ||
           (layout->separator != '\t' && (starts_with_number || hs_ends_in_number_word(text)));
}

/* A spreadsheet splits CSV at commas or at semicolons, as its locale says. */
static bool hides_a_formula(const hs_layout *layout, hs_slice text) {
    for (size_t i = 1; layout->format == HS_FORMAT_CSV && i < text.length; i++) {
        if (hs_separator_guards_formulas(text.bytes[i - 1]) &&
            hs_is_formula((hs_slice){text.bytes + i, 1})) {
            return true;
        }
    }
    return false;
}

/* For a layout that leaves its reader nothing to guess. A quote counts only at the start of a
 * field, and not even there if text follows its partner. */
static hs_quoting bare_tab_quoting(hs_slice text) {
    if (text.length == 0 || hs_contains_any(text, "\r\n\t") ||
        hs_trim(text).length != text.length) {
        return HS_QUOTE_ALWAYS;
    }
    if (text.bytes[0] == '"') {
        bool has_partner = memchr(text.bytes + 1, '"', text.length - 1) != NULL;
        return has_partner && text.bytes[text.length - 1] != '"' ? HS_QUOTE_IN_DOUBT
                                                                 : HS_QUOTE_ALWAYS;
    }
    return hs_starts_with(text, HS_BOM) || hs_is_total_word(text) ? HS_QUOTE_IN_DOUBT
                                                                  : HS_QUOTE_NEVER;
}

hs_quoting hs_string_quoting(const hs_schema *schema, const hs_layout *layout, hs_slice text) {
    if (hs_has_fixed_tabs(layout)) {
        return bare_tab_quoting(text);
    }
    const char splitting[] = {'"', '\r', '\n', '\t', layout->separator, '\0'};
    if (text.length == 0 || hs_contains_any(text, splitting) ||
        hs_trim(text).length != text.length || hs_starts_with(text, HS_BOM) ||
        hs_is_total_word(text) ||
        (text.length >= 4 && hs_same_word((hs_slice){text.bytes, 4}, hs_slice_of("sep="))) ||
        hs_names_a_column(schema, text)) {
        return HS_QUOTE_ALWAYS;
    }
    if (hs_contains_any(text, rival_separators(schema, layout))) {
        return hides_a_formula(layout, text) ? HS_QUOTE_ALWAYS : HS_QUOTE_IN_DOUBT;
    }
    bool is_in_doubt = consists_of(text, HS_RULE_BYTES HS_SEPARATOR_BYTES) ||
                       (!layout->header && may_join_a_number(schema, layout, text));
    return is_in_doubt ? HS_QUOTE_IN_DOUBT : HS_QUOTE_NEVER;
}
