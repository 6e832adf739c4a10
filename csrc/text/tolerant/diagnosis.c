#include "text/tolerant/diagnosis.h"

#include "base/unicode.h"
#include "text/tolerant/splitter.h"
#include "text/tolerant/values.h"

enum { OPENING_LINES = 4 };

/* The first lines that hold more than a comment, trimmed. Those past the end are empty. */
typedef struct opening {
    hs_slice lines[OPENING_LINES];
    size_t numbers[OPENING_LINES];
} opening;

static bool closes_with_any(hs_slice line, const char *bytes) {
    return line.length > 0 && hs_is_one_of(line.bytes[line.length - 1], bytes);
}

/* What follows the first of `bytes` in `line`, from that byte on; empty if there is none. */
static hs_slice from_first_of(hs_slice line, const char *bytes) {
    while (line.length > 0 && !hs_is_one_of(line.bytes[0], bytes)) {
        line = hs_slice_after(line, 1);
    }
    return line;
}

static opening opening_of(hs_cursor cursor) {
    opening found;
    for (size_t i = 0; i < OPENING_LINES;) {
        hs_skip_blanks_and_rules(&cursor);
        found.numbers[i] = cursor.line;
        hs_slice line = found.lines[i] = hs_trim(hs_scan_line(&cursor));
        i += !(hs_starts_with(line, ";") || hs_starts_with(line, "# ") ||
               hs_starts_with(line, "--") || hs_starts_with(line, "//"));
    }
    return found;
}

static bool is_assignment(hs_slice line) {
    return hs_starts_with(from_first_of(line, "=\t,;:\"{"), "=") && !hs_starts_with(line, "=");
}

/* The name of the language that the text is in, or NULL. */
static const char *language_of(const opening *text) {
    hs_slice first = text->lines[0];
    hs_slice second = text->lines[1];
    if (hs_starts_with(first, "<?") ||
        (hs_starts_with(first, "<") && !hs_contains_any(first, "\t") &&
         (closes_with_any(first, ">") || hs_contains_any(first, "=")))) {
        return "XML";
    }
    if (hs_starts_with(first, "[") && closes_with_any(first, "]") &&
        !hs_contains_any(first, "{,\"") && first.length > 2 &&
        !hs_is_one_of(first.bytes[1], "[ 0123456789")) {
        bool has_values =
            is_assignment(second) || (hs_starts_with(second, "[") && is_assignment(text->lines[2]));
        return has_values ? "INI" : NULL; /* or a title in brackets */
    }
    if ((hs_starts_with(first, "{") || hs_starts_with(first, "[")) &&
        (closes_with_any(first, "{}[]") || hs_contains_any(first, "\"="))) {
        hs_slice mark = {"", 0};
        for (size_t i = 0; i < OPENING_LINES && mark.length == 0; i++) {
            mark = from_first_of(text->lines[i], ":=");
        }
        return hs_starts_with(mark, "=") || hs_starts_with(first, "{{") ? "Lua" : "JSON";
    }
    bool opens_table = hs_contains_any(first, "{") || hs_starts_with(second, "{");
    if ((opens_table && (hs_starts_with(first, "return") || is_assignment(first))) ||
        (hs_starts_with(first, "local ") && is_assignment(first))) {
        return "Lua";
    }
    return is_assignment(first) && !hs_contains_any(first, "\t,;") ? "INI" : NULL;
}

const char *hs_language_of(hs_cursor start) {
    opening text = opening_of(start);
    return language_of(&text);
}

/* The next stretch of `rest` between `separators`; empty at its end. */
static hs_slice next_word(hs_slice *rest, const char *separators) {
    while (rest->length > 0 && hs_is_one_of(rest->bytes[0], separators)) {
        *rest = hs_slice_after(*rest, 1);
    }
    hs_slice word = *rest;
    *rest = from_first_of(word, separators);
    word.length -= rest->length;
    return word;
}

bool hs_has_numeral(hs_slice line) {
    while (line.length > 0) {
        hs_slice word = next_word(&line, HS_SEPARATOR_BYTES "\"+-");
        if (word.length > 0 && hs_is_digit(word.bytes[0])) {
            return true;
        }
    }
    return false;
}

static bool is_lone_number(hs_slice line) {
    return hs_is_number_with(line, '.', HS_TYPE_DURATION);
}

static bool is_lone_name(hs_slice line) {
    return line.length > 0 && !is_lone_number(line) && !hs_contains_any(line, "\t;");
}

/* Whether lines take turns as a name and a number; `name` is 0 if the name comes first, else 1. */
static bool alternates(const opening *text, size_t name) {
    const hs_slice *lines = text->lines;
    return is_lone_name(lines[name]) && is_lone_number(lines[1 - name]) &&
           (lines[2].length == 0
                ? !hs_contains_any(lines[name], ",:")
                : is_lone_name(lines[2 + name]) && is_lone_number(lines[3 - name]));
}

static bool explain(hs_sink *sink, const char *reason, const char *way_out) {
    hs_fail(sink->error, HS_PARSE, "%s", reason);
    sink->way_out = (hs_way_out){way_out, NULL};
    return true;
}

bool hs_diagnose_text(hs_sink *sink, hs_cursor start, size_t line) {
    const hs_schema *schema = sink->board->schema;
    opening text = opening_of(start);
    const char *language = language_of(&text);
    if (language && line <= text.numbers[0]) {
        hs_fail(sink->error, HS_PARSE, "the file looks like %s, not like rows of scores", language);
        return explain(sink, sink->error->message,
                       strcmp(language, "INI") == 0
                           ? "give a template as the format, such as \"{name}={score}\", and set "
                             "on_error = \"skip\" to pass over sections"
                           : "decode it with a library for that format, and submit its rows");
    }
    if (line == text.numbers[0] && hs_starts_with(text.lines[0], "[") &&
        closes_with_any(text.lines[0], "]") && !hs_has_numeral(text.lines[0])) {
        return explain(sink, "this line seems to be a title",
                       "delete it, or set on_error = \"skip\" to leave it out");
    }
    if (schema->column_count < 2 || line > text.numbers[1]) {
        return false;
    }
    if ((alternates(&text, 0) || alternates(&text, 1)) &&
        !hs_names_a_column(schema, text.lines[0])) {
        return explain(sink, "names and numbers seem to stand on lines of their own",
                       alternates(&text, 0)
                           ? "set format to the two-line template \"{name}\\n{score}\""
                           : "set format to the two-line template \"{score}\\n{name}\"");
    }
    if (line == text.numbers[0] && schema->id != HS_NONE && is_lone_number(text.lines[0]) &&
        !hs_contains_any(text.lines[0], ",") &&
        (text.lines[1].length == 0 || is_lone_number(text.lines[1]))) {
        return explain(sink, "the line has a number but no name",
                       "set id = false for scores without names");
    }
    return false;
}

bool hs_diagnose_record(hs_sink *sink, hs_slice record) {
    const hs_schema *schema = sink->board->schema;
    for (int column = 0; column < schema->column_count; column++) {
        if (schema->columns[column].type == HS_TYPE_DURATION || schema->columns[column].is_time) {
            return false;
        }
    }
    hs_slice time = {"", 0};
    size_t numbers = 0;
    while (record.length > 0) {
        hs_slice word = next_word(&record, "\t,; \"\r\n");
        if (word.length > 0 && !hs_is_digit(word.bytes[0]) && hs_contains_any(word, ":")) {
            word = hs_slice_after(from_first_of(word, ":"), 1);
        }
        numbers += is_lone_number(word);
        time = hs_is_clock_time(word) ? word : time;
    }
    /* With more numbers than the board has room for, the time may be an extra column. */
    if (time.length == 0 || numbers >= schema->column_count + (size_t)(schema->id == HS_NONE)) {
        return false;
    }
    hs_fail(sink->error, HS_PARSE, "%s is a time, not a number", hs_quote(time).text);
    hs_error_advise(sink->error, HS_PARSE, HS_DURATION_ADVICE);
    sink->way_out = (hs_way_out){0};
    return true;
}
