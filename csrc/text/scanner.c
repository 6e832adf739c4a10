#include "text/scanner.h"

#include "core/hash.h"

const char *hs_scan_horizon(const hs_cursor *cursor) {
    size_t left = (size_t)(cursor->end - cursor->at);
    return left > HS_MAX_RECORD_BYTES ? cursor->at + HS_MAX_RECORD_BYTES + 1 : cursor->end;
}

static void pass_line_end(hs_cursor *cursor) {
    if (cursor->at < cursor->end && hs_is_line_end(*cursor->at)) {
        bool pair = *cursor->at == '\r' && cursor->end - cursor->at > 1 && cursor->at[1] == '\n';
        cursor->at += pair ? 2 : 1;
        cursor->line++;
    }
}

hs_slice hs_scan_line(hs_cursor *cursor) {
    const char *start = cursor->at;
    const char *horizon = hs_scan_horizon(cursor);
    const char *at = start;
    while (at < horizon && !hs_is_line_end(*at)) {
        at++;
    }
    cursor->at = at;
    pass_line_end(cursor);
    return (hs_slice){start, (size_t)(at - start)};
}

void hs_skip_empty_lines(hs_cursor *cursor) {
    while (cursor->at < cursor->end && hs_is_line_end(*cursor->at)) {
        pass_line_end(cursor);
    }
}

hs_scan hs_fail_record_size(hs_error *error) {
    hs_fail(error, HS_PARSE, "record is longer than 1 MiB");
    return HS_SCAN_LIMIT;
}

const char *hs_closing_quote(const char *open, const char *horizon, bool *escaped) {
    for (const char *at = open + 1; at < horizon; at++) {
        if (*at == '"') {
            if (at + 1 == horizon || at[1] != '"') {
                return at;
            }
            *escaped = true;
            at++;
        }
    }
    return horizon;
}

/* A quote always follows `text`, so looking one byte past it is safe. */
size_t hs_line_ends_in_quotes(hs_slice text) {
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++) {
        count += text.bytes[i] == '\n' || (text.bytes[i] == '\r' && text.bytes[i + 1] != '\n');
    }
    return count;
}

static bool unescape_fields(hs_record *record, size_t record_bytes) {
    record->unescaped.length = 0;
    char *to = hs_buffer_extend(&record->unescaped, record_bytes);
    if (!to) {
        return false;
    }
    for (hs_field *field = record->fields; field < record->fields + record->count; field++) {
        if (field->quoted) {
            const char *start = to;
            for (size_t i = 0; i < field->text.length; i++) {
                *to++ = field->text.bytes[i];
                i += field->text.bytes[i] == '"';
            }
            field->text = (hs_slice){start, (size_t)(to - start)};
        }
    }
    return true;
}

hs_scan hs_fail_at_quote(hs_cursor *cursor, const char *quote, const char *reason,
                         hs_error *error) {
    const char *start = cursor->at;
    cursor->at = quote;
    size_t rest = hs_scan_line(cursor).length;
    if ((size_t)(quote - start) + rest > HS_MAX_RECORD_BYTES) {
        return hs_fail_record_size(error);
    }
    hs_fail(error, HS_PARSE, "%s", reason);
    return HS_SCAN_MALFORMED;
}

hs_scan hs_fail_field_count(hs_error *error) {
    hs_fail(error, HS_PARSE, "record has more than %d fields", HS_MAX_FIELDS);
    return HS_SCAN_LIMIT;
}

hs_scan hs_scan_quoted(hs_cursor *cursor, const char *open, hs_field *field, bool *escaped,
                       hs_error *error) {
    const char *horizon = hs_scan_horizon(cursor);
    const char *close = hs_closing_quote(open, horizon, escaped);
    if (close - cursor->at > HS_MAX_RECORD_BYTES) {
        hs_fail(error, HS_PARSE, "quote is not closed within a record's limit of 1 MiB");
        return HS_SCAN_LIMIT;
    }
    if (close == horizon) {
        return hs_fail_at_quote(cursor, open, "quote is never closed", error);
    }
    *field = (hs_field){{open + 1, (size_t)(close - open - 1)}, true};
    return HS_SCAN_OK;
}

hs_scan hs_end_record(hs_cursor *cursor, const char *end, hs_record *record, bool escaped,
                      hs_error *error) {
    size_t length = (size_t)(end - cursor->at);
    if (length > HS_MAX_RECORD_BYTES) {
        return hs_fail_record_size(error);
    }
    cursor->at = end;
    pass_line_end(cursor);
    return !escaped || unescape_fields(record, length) ? HS_SCAN_OK : HS_SCAN_MEMORY;
}

static const char *end_of_bare_field(const char *at, const char *horizon, char separator) {
    /* Eight bytes at once, while none is the separator or as low as a line end. */
    const uint64_t ones = UINT64_MAX / 255;
    for (; horizon - at >= 8; at += 8) {
        uint64_t bytes = hs_load_64(at);
        uint64_t others = bytes ^ ones * (unsigned char)separator;
        if ((((others - ones) & ~others) | ((bytes - ones * ('\r' + 1)) & ~bytes)) & ones * 0x80) {
            break;
        }
    }
    while (at < horizon && *at != separator && !hs_is_line_end(*at)) {
        at++;
    }
    return at;
}

hs_scan hs_scan_record(hs_cursor *cursor, char separator, hs_record *record, hs_error *error) {
    const char *horizon = hs_scan_horizon(cursor);
    const char *at = cursor->at;
    bool escaped = false;
    for (record->count = 0;; at++) {
        if (record->count == HS_MAX_FIELDS) {
            return hs_fail_field_count(error);
        }
        hs_field *field = &record->fields[record->count++];
        const char *first = at;
        if (at < horizon && *at == '"') {
            hs_scan scan = hs_scan_quoted(cursor, first, field, &escaped, error);
            if (scan != HS_SCAN_OK) {
                return scan;
            }
            at += field->text.length + 2;
            if (at < horizon && *at != separator && !hs_is_line_end(*at)) {
                return hs_fail_at_quote(cursor, first, "text follows a closing quote", error);
            }
            cursor->line += hs_line_ends_in_quotes(field->text);
        } else {
            at = end_of_bare_field(at, horizon, separator);
            *field = (hs_field){{first, (size_t)(at - first)}, false};
        }
        if (at == horizon || *at != separator) {
            return hs_end_record(cursor, at, record, escaped, error);
        }
    }
}

void hs_remove_formula_guards(hs_record *record, char separator) {
    for (size_t i = 0; hs_separator_guards_formulas(separator) && i < record->count; i++) {
        hs_slice *text = &record->fields[i].text;
        if (hs_starts_with(*text, "'") && hs_is_formula(*text)) {
            *text = hs_slice_after(*text, 1);
        }
    }
}
