/* One field of a file, and how it stands for a value. */
#ifndef HS_FIELD_H
#define HS_FIELD_H

#include "base/number.h"
#include "core/schema.h"

#define HS_BOM "\xEF\xBB\xBF"
#define HS_RULE_BYTES "-=_*#~+|`"
#define HS_SEPARATOR_BYTES "\t,;: "
#define HS_DURATION_ADVICE "; a time needs a column with type = \"duration\""

/* `text` has lost its quotes and escapes. */
typedef struct hs_field {
    hs_slice text;
    bool quoted;
} hs_field;

static inline bool hs_field_is_nil(const hs_field *field) {
    return field->text.length == 0 && !field->quoted;
}

static inline bool hs_starts_with(hs_slice text, const char *start) {
    size_t length = strlen(start);
    return text.length >= length && memcmp(text.bytes, start, length) == 0;
}

/* Takes `start` off the front of `text`, if it is there. */
static inline bool hs_take_prefix(hs_slice *text, const char *start) {
    bool found = hs_starts_with(*text, start);
    *text = found ? hs_slice_after(*text, strlen(start)) : *text;
    return found;
}

/* NUL is never among `bytes`. */
static inline bool hs_is_one_of(char byte, const char *bytes) {
    return byte && strchr(bytes, byte);
}

static inline bool hs_has_essentials(const hs_schema *schema) {
    return schema->id != HS_NONE || schema->key_count > 0;
}

static inline bool hs_is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

/* Whether a spreadsheet would call its last row so. */
HS_INTERNAL bool hs_is_total_word(hs_slice text);
/* Whether `text` has several words, and the last is a number. */
HS_INTERNAL bool hs_ends_in_number_word(hs_slice text);
/* Whether a number such as 1.500 is thousands to a reader of decimal commas. */
HS_INTERNAL bool hs_looks_grouped(hs_slice number);

/* Equal but for ASCII case. */
HS_INTERNAL bool hs_same_word(hs_slice a, hs_slice b);
HS_INTERNAL bool hs_contains_any(hs_slice text, const char *bytes);

/* Whether a spreadsheet would run `text`, once any leading apostrophes are gone. CSV guards such a
 * string with one more apostrophe. */
HS_INTERNAL bool hs_is_formula(hs_slice text);

/* Whether `text` is spelled as a number of that type, in range or not. */
HS_INTERNAL bool hs_spells_number(hs_slice text, hs_type type);
/* Whether `text` is a duration that no other type reads, such as 1:06. */
HS_INTERNAL bool hs_is_clock_time(hs_slice text);
/* The unchecked value of a field, whose text a string borrows. Fails with HS_INVALID. */
HS_INTERNAL hs_status hs_field_to_value(const hs_column *column, const hs_field *field,
                                        hs_value *value, hs_error *error);

typedef enum hs_number_style {
    HS_NUMBERS_PLAIN,
    HS_NUMBERS_UNGROUPED, /* 1.2340 for 1.234, which could be read as thousands */
    HS_NUMBERS_COMMA
} hs_number_style;

/* A value's text, before quoting: empty for nil, and plain seconds for a time. A number is kept in
 * `numeral`. */
HS_INTERNAL hs_slice hs_value_text(hs_value value, hs_number_style style, hs_numeral *numeral);
/* The same as a file has it, where a time is a date. `type` is the declared one. */
HS_INTERNAL hs_slice hs_file_text(hs_type type, hs_value value, hs_number_style style,
                                  hs_numeral *numeral);

#endif
