/* Matches and writes the records of a template.
 *
 * A line matches as a glob does. Its string fields are the wildcards, and between them lie runs of
 * literals and numbers. Each run is taken at the first place where it fits and is never revisited,
 * and a number has a bounded length, so the time is linear in the line. */
#include "text/template.h"

#include "base/timestamp.h"
#include "base/unicode.h"
#include "core/check.h"

enum { TEMPLATE_NUMBER_BYTES = 64 };

typedef struct line_match {
    const hs_template *form;
    const hs_template_part *parts; /* of this line */
    hs_field *fields;
    size_t count;
    hs_slice line;
    bool longest_numbers;
} line_match;

/* Whether the literal of `part` stands at `at`, and ends the line if it is the last. */
static bool literal_fits(const line_match *match, size_t part, size_t at) {
    hs_slice literal = match->parts[part].literal;
    hs_slice rest = hs_slice_after(match->line, at);
    if (part + 1 < match->count && rest.length > literal.length) {
        rest.length = literal.length;
    }
    return hs_slice_equal(rest, literal);
}

static bool is_numeral_byte(char byte) {
    return (byte >= '0' && byte <= ':') || byte == '.' || byte == '-' || byte == '+' ||
           byte == 'e' || byte == 'E' || byte == 'T' || byte == 'Z';
}

static bool match_number(const line_match *match, size_t part, size_t at) {
    const char *start = match->line.bytes + at;
    bool (*is_number)(hs_slice, hs_type) =
        match->form->is_number ? match->form->is_number : hs_spells_number;
    size_t most = 0;
    while (most < TEMPLATE_NUMBER_BYTES && at + most < match->line.length &&
           (match->form->is_number || is_numeral_byte(start[most]))) {
        most++;
    }
    for (size_t i = 0; i <= most; i++) {
        hs_slice text = {start, match->longest_numbers ? most - i : i};
        if (literal_fits(match, part, at + text.length) &&
            (text.length == 0 ? !match->parts[part].required
                              : is_number(text, match->parts[part].type))) {
            match->fields[part] = (hs_field){text, false};
            return true;
        }
    }
    return false;
}

/* Matches the literal of `*part` at `*at` and the numeric parts after it, then moves both on. */
static bool match_run(const line_match *match, size_t *part, size_t *at) {
    if (!literal_fits(match, *part, *at)) {
        return false;
    }
    size_t end = *at + match->parts[*part].literal.length;
    size_t next = *part + 1;
    for (; next < match->count && match->parts[next].type != HS_TYPE_STRING; next++) {
        if (!match_number(match, next, end)) {
            return false;
        }
        end += match->fields[next].text.length + match->parts[next].literal.length;
    }
    *part = next;
    *at = end;
    return true;
}

static bool match_line(const line_match *match) {
    size_t part = 0;
    size_t at = 0;
    match->fields[0] = (hs_field){{match->line.bytes, 0}, false};
    if (!match_run(match, &part, &at)) {
        return false;
    }
    while (part < match->count) {
        hs_field *wildcard = &match->fields[part];
        size_t start = at;
        for (at += match->parts[part].required;; at++) {
            if (at > match->line.length) {
                return false;
            }
            *wildcard = (hs_field){{match->line.bytes + start, at - start}, false};
            if (match_run(match, &part, &at)) {
                break;
            }
        }
    }
    return true;
}

static bool match_template_line(const hs_template *form, size_t *part, hs_slice line,
                                hs_field fields[]) {
    line_match match = {form, form->parts + *part, fields + *part, 1, line, true};
    while (++*part < form->count && form->parts[*part].column != HS_PART_LINE_START) {
        match.count++;
    }
    if (match_line(&match)) {
        return true;
    }
    /* A literal may look like part of a number: "{time}:{level}:{score}" on "10:20:30". */
    match.longest_numbers = false;
    return match_line(&match);
}

void hs_template_skip_gap(const hs_template *form, hs_cursor *cursor) {
    if (cursor->at < cursor->end && hs_is_line_end(*cursor->at)) {
        hs_field fields[HS_MAX_TEMPLATE_PARTS];
        size_t part = 0;
        if (!match_template_line(form, &part, hs_slice_of(""), fields)) {
            hs_skip_empty_lines(cursor);
        }
    }
}

hs_scan hs_template_match(const hs_template *form, hs_cursor *cursor, hs_field fields[],
                          size_t *fault_line, hs_error *error) {
    const char *start = cursor->at;
    hs_scan result = HS_SCAN_OK;
    size_t part = 0;
    for (size_t i = 0; i < form->lines; i++) {
        size_t number = cursor->line;
        bool ended = cursor->at == cursor->end;
        hs_slice line = hs_scan_line(cursor);
        if (line.bytes + line.length - start > HS_MAX_RECORD_BYTES) {
            *fault_line = number;
            return hs_fail_record_size(error);
        }
        if (result == HS_SCAN_OK && !match_template_line(form, &part, line, fields)) {
            hs_quoted shown = hs_quote(line);
            hs_quoted pattern = hs_quote(hs_slice_of(form->pattern));
            hs_fail(error, HS_PARSE, "%s does not match the format %s%s",
                    ended ? "an unfinished last record" : shown.text, pattern.text,
                    form->has_time ? "; write a time as " HS_TIME_SPELLINGS : "");
            *fault_line = ended ? *fault_line : number;
            result = HS_SCAN_MALFORMED;
        } else if (result == HS_SCAN_OK && !ended) {
            *fault_line = number;
        }
    }
    return result;
}

/* The literal that would not be in the record if the template lacked the empty field `part`. */
static hs_slice separator_of(const hs_template *form, const hs_field fields[], size_t part) {
    const char *at = fields[part].text.bytes;
    if (form->parts[part - 1].column == HS_PART_LINE_START) {
        return (hs_slice){at, form->parts[part].literal.length};
    }
    size_t length = form->parts[part - 1].literal.length;
    return (hs_slice){at - length, length};
}

bool hs_template_matches(const hs_template *form, hs_slice record, hs_field fields[]) {
    memset(fields, 0, form->count * sizeof *fields);
    hs_cursor cursor = hs_cursor_over(record);
    hs_error unused;
    size_t line = 0;
    return hs_template_match(form, &cursor, fields, &line, &unused) == HS_SCAN_OK;
}

static bool gives_other_values(const hs_template *form, hs_slice record, const hs_field fields[]) {
    hs_field others[HS_MAX_TEMPLATE_PARTS];
    bool matched = hs_template_matches(form, record, others);
    for (size_t i = 0; matched && i < form->count; i++) {
        if (form->parts[i].column >= 0 &&
            !hs_slice_equal(hs_trim(fields[i].text), hs_trim(others[i].text))) {
            return true;
        }
    }
    return false;
}

hs_status hs_template_check_separators(const hs_template *form, hs_slice record,
                                       const hs_field fields[], hs_buffer *scratch,
                                       hs_error *error) {
    for (size_t i = 1; i < form->count; i++) {
        if (form->parts[i].column == HS_PART_LINE_START || fields[i].text.length > 0) {
            continue;
        }
        hs_slice separator = separator_of(form, fields, i);
        size_t before = (size_t)(separator.bytes - record.bytes);
        scratch->length = 0;
        hs_buffer_append(scratch, record.bytes, before);
        hs_buffer_append(scratch, separator.bytes + separator.length,
                         record.length - before - separator.length);
        if (scratch->failed) {
            return hs_fail_memory(error);
        }
        if (gives_other_values(form, hs_buffer_slice(scratch), fields)) {
            hs_cursor cursor = hs_cursor_over(record);
            hs_slice line = hs_scan_line(&cursor);
            while (cursor.at <= separator.bytes && cursor.at < cursor.end) {
                line = hs_scan_line(&cursor);
            }
            return hs_fail(error, HS_PARSE, "%s has either %s%s too many or an empty field",
                           hs_quote(line).text, hs_trim(separator).length ? "one " : "a blank",
                           hs_trim(separator).length ? hs_quote(separator).text : "");
        }
    }
    return HS_OK;
}

static hs_status fail_to_carry(const hs_template *form, const hs_column *column, hs_value value,
                               hs_error *error) {
    hs_numeral numeral;
    hs_quoted shown =
        hs_quote(hs_file_text(hs_declared_type(column), value, form->numbers, &numeral));
    hs_quoted pattern = hs_quote(hs_slice_of(form->pattern));
    return hs_fail(error, HS_INVALID, "the format %s cannot carry %s %s", pattern.text,
                   column->name, value.kind == HS_NIL ? "nil" : shown.text);
}

static bool text_gives_value(const hs_template *form, hs_type type, hs_slice text, hs_value value) {
    hs_numeral numeral;
    return (value.kind == HS_NIL) == (text.length == 0) &&
           hs_slice_equal(text, hs_file_text(type, value, form->numbers, &numeral));
}

/* The first column that does not read back from a written record, or HS_NONE. */
static int mangled_column(const hs_template *form, hs_slice record, const hs_value values[]) {
    hs_field fields[HS_MAX_TEMPLATE_PARTS];
    bool matched = hs_template_matches(form, record, fields);
    for (size_t i = 0; i < form->count; i++) {
        int column = form->parts[i].column;
        if (column >= 0 && !(matched && text_gives_value(form, form->parts[i].type, fields[i].text,
                                                         values[column]))) {
            return column;
        }
    }
    return HS_NONE;
}

hs_status hs_template_write(const hs_template *form, const hs_schema *schema,
                            const hs_value values[], hs_slice line_end, hs_buffer *out,
                            hs_error *error) {
    for (int i = 0; i < schema->column_count; i++) {
        hs_value fallback = hs_column_fallback(&schema->columns[i]);
        bool spans_lines = values[i].kind == HS_STRING && hs_contains_any(values[i].string, "\r\n");
        if (form->has_column[i] ? spans_lines : hs_compare_values(values[i], fallback) != 0) {
            return fail_to_carry(form, &schema->columns[i], values[i], error);
        }
    }
    size_t start = out->length;
    for (size_t i = 0; i < form->count; i++) {
        const hs_template_part *part = &form->parts[i];
        if (part->column >= 0) {
            hs_numeral numeral;
            hs_slice text = hs_file_text(part->type, values[part->column], form->numbers, &numeral);
            hs_buffer_append(out, text.bytes, text.length);
        } else if (part->column == HS_PART_LINE_START && i > 0) {
            hs_buffer_append(out, line_end.bytes, line_end.length);
        }
        hs_buffer_append(out, part->literal.bytes, part->literal.length);
    }
    hs_buffer_append(out, line_end.bytes, line_end.length);
    if (out->failed) {
        return hs_fail_memory(error);
    }
    int column = mangled_column(form, hs_slice_after(hs_buffer_slice(out), start), values);
    return column == HS_NONE ? HS_OK
                             : fail_to_carry(form, &schema->columns[column], values[column], error);
}
