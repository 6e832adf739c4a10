/* Cuts text into lines, and into the records of TSV and CSV (RFC 4180). Lines end in LF, CR LF or
 * CR, and the last may have no end. */
#ifndef HS_SCANNER_H
#define HS_SCANNER_H

#include "base/heap.h"
#include "text/field.h"

enum { HS_MAX_RECORD_BYTES = 1 << 20, HS_MAX_FIELDS = 1024 };

/* A point in a text. Copy it to look ahead. */
typedef struct hs_cursor {
    const char *at, *end;
    size_t line; /* of `at`, from 1 */
} hs_cursor;

typedef enum hs_scan {
    HS_SCAN_OK,
    HS_SCAN_MALFORMED, /* the error is set; the cursor has moved to where reading can go on */
    HS_SCAN_LIMIT,     /* the error is set; reading cannot go on */
    HS_SCAN_MEMORY
} hs_scan;

/* Fields borrow from the text, or from `unescaped`, until the next scan. */
typedef struct hs_record {
    size_t count;
    hs_buffer unescaped;
    hs_field fields[HS_MAX_FIELDS];
} hs_record;

/* How many fields there are, not counting nil ones at the end. */
static inline size_t hs_filled_fields(const hs_record *record) {
    size_t count = record->count;
    while (count > 0 && hs_field_is_nil(&record->fields[count - 1])) {
        count--;
    }
    return count;
}

static inline hs_cursor hs_cursor_over(hs_slice text) {
    return (hs_cursor){text.bytes, text.bytes + text.length, 1};
}

static inline bool hs_is_line_end(char byte) {
    return byte == '\n' || byte == '\r';
}

/* The next line, without its end; empty at the end of the text. A line past the record limit is cut
 * one byte over it, so that the caller can refuse it without reading on. */
HS_INTERNAL hs_slice hs_scan_line(hs_cursor *cursor);
HS_INTERNAL void hs_skip_empty_lines(hs_cursor *cursor);
HS_INTERNAL hs_scan hs_fail_record_size(hs_error *error);

/* An empty line is a record of one nil field. */
HS_INTERNAL hs_scan hs_scan_record(hs_cursor *cursor, char separator, hs_record *record,
                                   hs_error *error);

/* CSV, with commas or semicolons, guards formulas with an apostrophe. */
static inline bool hs_separator_guards_formulas(char separator) {
    return separator == ',' || separator == ';';
}

HS_INTERNAL void hs_remove_formula_guards(hs_record *record, char separator);

/* The steps of hs_scan_record, for other scanners. `cursor` stands at the record's start. */

/* No scan looks further than this, which bounds its time. */
HS_INTERNAL const char *hs_scan_horizon(const hs_cursor *cursor);
HS_INTERNAL hs_scan hs_fail_field_count(hs_error *error);
/* The quote that closes the one at `open`, or `horizon`. */
HS_INTERNAL const char *hs_closing_quote(const char *open, const char *horizon, bool *escaped);
/* A stray quote costs only the line that it stands on, not those that it seemed to enclose. */
HS_INTERNAL hs_scan hs_fail_at_quote(hs_cursor *cursor, const char *quote, const char *reason,
                                     hs_error *error);
/* Sets `field` to what the quote at `open` encloses, and `escaped` if that holds a doubled quote.
 */
HS_INTERNAL hs_scan hs_scan_quoted(hs_cursor *cursor, const char *open, hs_field *field,
                                   bool *escaped, hs_error *error);
HS_INTERNAL size_t hs_line_ends_in_quotes(hs_slice text);
/* Moves the cursor past the record, which ends at `end`, and undoubles its quotes. */
HS_INTERNAL hs_scan hs_end_record(hs_cursor *cursor, const char *end, hs_record *record,
                                  bool escaped, hs_error *error);

#endif
