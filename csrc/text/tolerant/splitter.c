#include "text/tolerant/splitter.h"

#include "base/unicode.h"

enum { SHORTEST_RULE = 3 };

bool hs_skip_blanks_and_rules(hs_cursor *cursor) {
    bool saw_rule = false;
    while (cursor->at < cursor->end) {
        size_t strokes = 0;
        const char *at = cursor->at;
        for (; at < cursor->end && !hs_is_line_end(*at); at++) {
            /* A longer line may break a limit, which is for the scanner to say. */
            if (!hs_is_one_of(*at, HS_RULE_BYTES HS_SEPARATOR_BYTES) ||
                at - cursor->at + 1 >= HS_MAX_FIELDS) {
                return saw_rule;
            }
            strokes += !strchr(HS_SEPARATOR_BYTES, *at);
        }
        if (strokes > 0 && strokes < SHORTEST_RULE) {
            break;
        }
        saw_rule |= strokes > 0;
        hs_scan_line(cursor);
    }
    return saw_rule;
}

static const char *past_padding(const hs_splitter *splitter, const char *at, const char *horizon) {
    bool tab_pads = splitter->runs || splitter->separator != '\t';
    while (at < horizon && (*at == ' ' || (tab_pads && *at == '\t'))) {
        at++;
    }
    return at;
}

static bool ends_field(const hs_splitter *splitter, const char *at, const char *horizon) {
    return at == horizon || *at == splitter->separator || hs_is_line_end(*at) ||
           (splitter->runs && *at == ' ' && at + 1 < horizon && (at[1] == ' ' || at[1] == '\t'));
}

/* Where a quoted field ends, or NULL if more text follows its closing quote at `close`. */
static const char *end_of_quoted(const hs_splitter *splitter, const char *close,
                                 const char *horizon) {
    const char *after = past_padding(splitter, close + 1, horizon);
    return ends_field(splitter, close + 1, horizon) ? close + 1
           : ends_field(splitter, after, horizon)   ? after
                                                    : NULL;
}

hs_scan hs_split_record(hs_cursor *cursor, const hs_splitter *splitter, hs_record *record,
                        hs_error *error) {
    const char *horizon = hs_scan_horizon(cursor);
    const char *at = cursor->at;
    bool escaped = false;
    for (record->count = 0;; at++) {
        const char *first = past_padding(splitter, at, horizon);
        at = first;
        if (splitter->runs && record->count > 0 && (at == horizon || hs_is_line_end(*at))) {
            break;
        }
        if (record->count == HS_MAX_FIELDS) {
            return hs_fail_field_count(error);
        }
        hs_field *field = &record->fields[record->count++];
        const char *end = NULL;
        if (at < horizon && *at == '"') {
            hs_scan scan = hs_scan_quoted(cursor, first, field, &escaped, error);
            if (scan != HS_SCAN_OK) {
                return scan;
            }
            end = end_of_quoted(splitter, field->text.bytes + field->text.length, horizon);
            size_t lines = hs_line_ends_in_quotes(field->text);
            if (!end && lines > 0) {
                return hs_fail_at_quote(cursor, first, "quote is not closed on its line", error);
            }
            cursor->line += lines;
        }
        if (end) {
            at = end;
        } else {
            while (!ends_field(splitter, at, horizon)) {
                at++;
            }
            *field = (hs_field){hs_trim((hs_slice){first, (size_t)(at - first)}), false};
        }
        if (at == horizon || hs_is_line_end(*at)) {
            break;
        }
    }
    return hs_end_record(cursor, at, record, escaped, error);
}
