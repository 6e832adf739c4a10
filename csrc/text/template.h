/* Formats such as "{name} ({gender}) {score}", in both directions.
 *
 * `{column}` is a field, `{_}` a field that is dropped, and `{{` and `}}` are braces. A record has
 * as many lines as the pattern, whose own final line end is optional; no field spans lines. A
 * numeric field takes only a number. Any other takes the least text that lets the line match. An
 * empty field is nil. */
#ifndef HS_TEMPLATE_H
#define HS_TEMPLATE_H

#include "text/scanner.h"

enum { HS_MAX_PATTERN_BYTES = 1024, HS_MAX_TEMPLATE_PARTS = 128 };
enum { HS_PART_LINE_START = -2 };

/* A field or the start of a line, and the literal text that follows it. */
typedef struct hs_template_part {
    hs_slice literal;
    int column;    /* HS_NONE for {_}, or HS_PART_LINE_START */
    hs_type type;  /* HS_TYPE_STRING where there is no column */
    bool required; /* may not be empty */
} hs_template_part;

/* Points into itself, so it must not be copied. */
typedef struct hs_template {
    const char *pattern;
    size_t count, lines;
    hs_number_style numbers; /* for writing */
    /* If set, it judges numeric fields, which may then hold any bytes. */
    bool (*is_number)(hs_slice text, hs_type type);
    bool has_time;
    bool has_column[HS_MAX_COLUMNS];
    hs_template_part parts[HS_MAX_TEMPLATE_PARTS];
    char literals[HS_MAX_PATTERN_BYTES];
} hs_template;

/* Both fail with HS_MISUSE, naming option 'format'. */
HS_INTERNAL hs_status hs_template_check(const hs_schema *schema, const char *pattern,
                                        hs_error *error);
HS_INTERNAL hs_status hs_template_compile(hs_template *form, const hs_schema *schema,
                                          const char *pattern, hs_error *error);

/* Moves past empty lines, unless a record can start with one. */
HS_INTERNAL void hs_template_skip_gap(const hs_template *form, hs_cursor *cursor);
/* Reads one record, in linear time, into a field for each part. When it fails, the cursor is past
 * the record's lines and `fault_line` is the first that does not match. */
HS_INTERNAL hs_scan hs_template_match(const hs_template *form, hs_cursor *cursor, hs_field fields[],
                                      size_t *fault_line, hs_error *error);
/* The same for a record that is given whole, where the reason for a mismatch is of no use. */
HS_INTERNAL bool hs_template_matches(const hs_template *form, hs_slice record, hs_field fields[]);

/* `fields` are those that `record` matched. Fails with HS_PARSE if an empty one may instead be a
 * separator too many, because the record gives other values without it: "Ann 70 1 " is "Ann 70", 1
 * and nothing, or "Ann", 70 and 1. May fail with HS_MEMORY. */
HS_INTERNAL hs_status hs_template_check_separators(const hs_template *form, hs_slice record,
                                                   const hs_field fields[], hs_buffer *scratch,
                                                   hs_error *error);

/* Appends one record. Fails with HS_INVALID unless it reads back as `values`, or HS_MEMORY. */
HS_INTERNAL hs_status hs_template_write(const hs_template *form, const hs_schema *schema,
                                        const hs_value values[], hs_slice line_end, hs_buffer *out,
                                        hs_error *error);

#endif
