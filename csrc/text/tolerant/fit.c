#include "text/tolerant/fit.h"

#include "base/timestamp.h"
#include "text/tolerant/values.h"

bool hs_record_is_empty(const hs_record *record) {
    for (size_t i = 0; i < record->count; i++) {
        if (record->fields[i].text.length > 0) {
            return false;
        }
    }
    return true;
}

bool hs_swallows_separator(hs_slice text, const hs_splitter *splitter) {
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.bytes[i];
        size_t next = i + 1;
        if (byte == '\t' || (splitter->runs && next == text.length && i > 0 &&
                             text.bytes[i - 1] == ' ' && (byte == '-' || byte == '='))) {
            return true;
        }
        if (byte != ',' && byte != ';' && byte != ':') {
            continue;
        }
        while (next < text.length && text.bytes[next] == ' ') {
            next++;
        }
        bool is_clock = byte == ':' && next == i + 1 && i > 0 && hs_is_digit(text.bytes[i - 1]);
        if (next == text.length ? splitter->runs : hs_is_digit(text.bytes[next]) && !is_clock) {
            return true;
        }
    }
    return false;
}

/* Blanks are the weakest separator, so a name between them may not hold a better one. */
static hs_status check_words(const hs_record *record, const hs_splitter *splitter,
                             const hs_column_map *map, const hs_schema *schema, hs_error *error) {
    for (size_t i = 0; splitter->separator == ' ' && i < record->count; i++) {
        const hs_field *field = &record->fields[i];
        int8_t column = map->columns[i];
        if (column != HS_NONE && schema->columns[column].type == HS_TYPE_STRING && !field->quoted &&
            hs_swallows_separator(field->text, splitter)) {
            hs_fail(error, HS_PARSE, "%s %s seems to hold a separator, and needs quotes",
                    schema->columns[column].name, hs_quote(field->text).text);
            return hs_error_advise(error, HS_PARSE, " or a template");
        }
    }
    return HS_OK;
}

/* Whether a word after the first begins with three numbers, as 2026-03-31 and 31/03/2026 do. */
static bool swallows_date(hs_slice text) {
    int numbers = -1; /* begun in this word; -1 if it can be no date */
    for (size_t i = 1; i < text.length && numbers < 3; i++) {
        char before = text.bytes[i - 1];
        if (before == ' ') {
            numbers = hs_is_digit(text.bytes[i]) ? 1 : -1;
        } else if (numbers > 0 && !hs_is_digit(before)) {
            numbers = hs_is_one_of(before, "-/.") && hs_is_digit(text.bytes[i]) ? numbers + 1 : -1;
        }
    }
    return numbers == 3;
}

/* A time that is spelled with a blank, or cut at its colons, must not be taken for the end of a
 * name and a score. */
static hs_status check_dates(const hs_record *record, const hs_splitter *splitter,
                             const hs_column_map *map, const hs_schema *schema, hs_error *error) {
    bool is_weak = splitter->separator == ' ' || splitter->separator == ':';
    for (size_t i = 0; is_weak && i < record->count; i++) {
        const hs_field *field = &record->fields[i];
        int8_t column = map->columns[i];
        if (column != HS_NONE && schema->columns[column].type == HS_TYPE_STRING && !field->quoted &&
            swallows_date(field->text) && hs_schema_has_time(schema)) {
            return hs_fail(error, HS_PARSE,
                           "%s %s holds a date; quote it, or write a time as " HS_TIME_SPELLINGS,
                           schema->columns[column].name, hs_quote(field->text).text);
        }
    }
    return HS_OK;
}

/* The only field that can have been split at its own blanks or colons, or HS_NONE. Between blanks,
 * an ignored field is no rival if it holds a number. */
static int only_split_field(const hs_schema *schema, const hs_column_map *map,
                            const hs_record *record, char separator) {
    hs_type splittable = separator == ' ' ? HS_TYPE_STRING : HS_TYPE_DURATION;
    size_t surplus = record->count - map->most;
    int found = HS_NONE;
    for (size_t i = 0; i < map->most; i++) {
        if (map->columns[i] == HS_NONE) {
            hs_slice text = record->fields[found == HS_NONE ? i : i + surplus].text;
            if (separator != ' ' || !hs_resembles_number(text, HS_TYPE_DURATION)) {
                return HS_NONE;
            }
        } else if (schema->columns[map->columns[i]].type == splittable) {
            if (found != HS_NONE) {
                return HS_NONE;
            }
            found = (int)i;
        }
    }
    return found;
}

static void join_words(hs_record *record, size_t first, size_t surplus) {
    hs_field *words = record->fields + first;
    for (size_t i = 0; i <= surplus; i++) {
        if (words[i].quoted) {
            return;
        }
    }
    const char *end = words[surplus].text.bytes + words[surplus].text.length;
    words[0].text.length = (size_t)(end - words[0].text.bytes);
    record->count -= surplus;
    memmove(words + 1, words + 1 + surplus, (record->count - first - 1) * sizeof *words);
}

hs_status hs_fit_record(const hs_schema *schema, const hs_splitter *splitter,
                        const hs_column_map *map, hs_record *record, hs_error *error) {
    while (record->count > map->most && record->fields[record->count - 1].text.length == 0) {
        record->count--;
    }
    if (record->count > map->most && (splitter->separator == ' ' || splitter->separator == ':')) {
        int split = only_split_field(schema, map, record, splitter->separator);
        if (split != HS_NONE) {
            join_words(record, (size_t)split, record->count - map->most);
        }
    }
    if (record->count >= map->least && record->count <= map->most) {
        hs_status status = check_dates(record, splitter, map, schema, error);
        return status == HS_OK ? check_words(record, splitter, map, schema, error) : status;
    }
    bool has_extra = record->count > map->most;
    hs_fail(error, HS_PARSE, "expected %lu field%s separated by %s, found %lu%s",
            (unsigned long)map->most, map->most == 1 ? "" : "s", splitter->name,
            (unsigned long)record->count,
            has_extra ? "; a value that holds a separator needs quotes" : "");
    return hs_error_advise(error, HS_PARSE,
                           has_extra ? ", and an extra column needs a header or a template with {_}"
                                     : "");
}
