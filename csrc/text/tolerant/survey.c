/* Finds a text's columns without a schema. Its first lines settle the separator and the header, and
 * one pass over the rows then counts what each column holds. Faults are left to the reader. */
#include "base/unicode.h"
#include "text/template.h"
#include "text/tolerant/diagnosis.h"
#include "text/tolerant/fit.h"
#include "text/tolerant/tolerant.h"
#include "text/tolerant/values.h"

enum { SURVEYED_RECORDS = 100, SURVEYED_TITLES = 20, EXACT_DIGITS = 15, FIRST_YEAR = 1900 };

typedef struct surveyor {
    hs_sink *sink;
    hs_findings *found;
    hs_splitter splitter;
    hs_status status;
    hs_record record;
} surveyor;

/* How the first lines split at one separator. */
typedef struct shape {
    hs_splitter splitter;
    size_t lines, split;    /* how many there are, and how many have several fields */
    size_t width, agreeing; /* the commonest number of fields, and how many lines have it */
    bool last_splits;
} shape;

/* What one of the first lines holds. */
typedef struct outline {
    hs_cursor start;
    size_t fields, values, numbers, known_labels, no_scores;
    size_t in_sequence;   /* numbers that count up by one, as years or rounds do */
    bool starts_a_number; /* some field does, as "1x" and "1st_half" do */
} outline;

static bool is_quantity(hs_slice text) {
    return hs_resembles_number(text, HS_TYPE_DURATION) || hs_spells_number(text, HS_TYPE_TIME);
}

/* Between blanks, words in a row are one name. */
static void join_leading_words(hs_record *record) {
    size_t count = 0;
    bool follows_word = false;
    for (size_t i = 0; i < record->count; i++) {
        bool is_word = !record->fields[i].quoted && !is_quantity(record->fields[i].text);
        if (!is_word || !follows_word) {
            record->fields[count++] = record->fields[i];
        }
        follows_word = is_word;
    }
    record->count = count;
}

/* Reads the next record that holds anything, and sets where it starts. */
static bool next_filled(surveyor *self, hs_cursor *cursor, hs_cursor *start) {
    for (hs_skip_blanks_and_rules(cursor); cursor->at < cursor->end;
         hs_skip_blanks_and_rules(cursor)) {
        hs_error unused;
        *start = *cursor;
        hs_scan scan = hs_split_record(cursor, &self->splitter, &self->record, &unused);
        if (scan == HS_SCAN_MEMORY) {
            self->status = hs_fail_memory(self->sink->error);
        }
        if (scan == HS_SCAN_MEMORY || scan == HS_SCAN_LIMIT) {
            break;
        }
        if (scan == HS_SCAN_OK && !hs_record_is_empty(&self->record)) {
            return true;
        }
    }
    return false;
}

static shape shape_under(surveyor *self, hs_cursor cursor, char separator, bool runs) {
    shape seen = {.splitter = {separator, runs, ""}, .width = 1};
    unsigned char lines_of_width[HS_MAX_FIELDS + 1] = {0};
    self->splitter = seen.splitter;
    for (hs_cursor start; seen.lines < SURVEYED_RECORDS && next_filled(self, &cursor, &start);
         seen.lines++) {
        if (separator == ' ') {
            join_leading_words(&self->record);
        }
        size_t width = self->record.count;
        seen.last_splits = width > 1;
        seen.split += width > 1;
        if (width > 1 && ++lines_of_width[width] > seen.agreeing) {
            seen.agreeing = lines_of_width[width];
            seen.width = width;
        }
    }
    return seen;
}

static shape better_shape(shape first, shape second) {
    return second.split + second.agreeing > first.split + first.agreeing ? second : first;
}

/* Names hold blanks, and times colons, so those separate only where nothing else does. */
static shape choose_shape(surveyor *self, hs_cursor cursor) {
    shape best = shape_under(self, cursor, '\t', false);
    best = better_shape(best, shape_under(self, cursor, ';', false));
    best = better_shape(best, shape_under(self, cursor, ',', false));
    best = better_shape(best, shape_under(self, cursor, '\t', true));
    if (2 * best.split >= best.lines || (best.split > 1 && best.last_splits)) {
        return best;
    }
    best = better_shape(best, shape_under(self, cursor, ' ', true));
    return better_shape(best, shape_under(self, cursor, ':', false));
}

static bool is_among(hs_slice text, const char *words) {
    for (size_t length = 0; *words; words += length + 1) {
        length = strcspn(words, " ");
        if (hs_same_word(text, (hs_slice){words, length})) {
            return true;
        }
    }
    return false;
}

static outline outline_of(const hs_record *record, hs_cursor start) {
    outline line = {.start = start, .fields = hs_filled_fields(record)};
    int64_t before = 0;
    for (size_t i = 0; i < line.fields; i++) {
        hs_slice text = hs_trim(record->fields[i].text);
        int64_t number = 0;
        if (hs_parse_integer(text, &number) == HS_NUMBER_OK && number > 0) {
            line.in_sequence += number - 1 == before || (before == 0 && number > FIRST_YEAR);
            before = number;
        }
        size_t sign = text.length > 1 && hs_is_one_of(text.bytes[0], "+-");
        line.values += text.length > 0;
        line.numbers += text.length > 0 && is_quantity(text);
        line.starts_a_number |= text.length > 0 && hs_is_digit(text.bytes[sign]);
        line.known_labels += is_among(text, "name player score points rank ");
        line.no_scores +=
            is_among(text, "dnf dns dnq dnp dsq dq wd ret retired absent tbd n/a na "
                           "#n/a nan none null nil - -- \xE2\x80\x93 \xE2\x80\x94 ? ");
    }
    return line;
}

/* The header, or else the first row. Titles may stand above either. */
static outline find_top(surveyor *self, hs_cursor cursor, size_t width) {
    outline top = {.start = cursor};
    hs_cursor start;
    size_t numbers_below = 0;
    for (size_t i = 0; i < SURVEYED_TITLES && next_filled(self, &cursor, &start); i++) {
        outline line = outline_of(&self->record, start);
        /* With a number beside it, one known label may be what a player is called. */
        bool may_be_row = line.numbers > 0 && (line.numbers < 2 || line.in_sequence < line.numbers);
        bool is_labelled =
            line.known_labels > (size_t)may_be_row && line.values >= (width > 1 ? 2 : 1);
        if (is_labelled) {
            self->found->has_header = true;
            return line;
        }
        bool is_row = line.numbers > 0 && (line.values > 1 || width == 1);
        if (top.values == 0 || (top.values == 1 && line.values > 1) ||
            (!is_row && line.fields > top.fields && line.fields <= width)) {
            top = line;
        }
        numbers_below = is_row ? line.numbers : numbers_below;
        hs_cursor ahead = cursor;
        hs_skip_blanks_and_rules(&ahead);
        if (is_row && (line.fields >= width || i > 1) && (i > 0 || ahead.at == cursor.at)) {
            break;
        }
    }
    /* "bob,1x" and "bob,DNF" are faulty rows, but "team,1st,2nd" above numbers is a header. */
    self->found->has_header = top.values > 1 && top.numbers == 0 &&
                              (top.no_scores == 0 || top.no_scores < numbers_below) &&
                              (!top.starts_a_number || (top.fields > 2 && numbers_below > 0));
    return top;
}

static size_t count_digits(hs_slice text, size_t at) {
    size_t end = at;
    while (end < text.length && hs_is_digit(text.bytes[end])) {
        end++;
    }
    return end - at;
}

/* The number in "2", "#2", "=2", "2." or "2nd", or 0. */
static size_t place_in(hs_slice text) {
    text = hs_slice_after(text, hs_is_one_of(text.bytes[0], "#=T"));
    size_t digits = count_digits(text, 0);
    size_t place = 0;
    bool has_ending = text.length - digits <= 2 &&
                      (digits == text.length || !hs_is_digit(text.bytes[text.length - 1]));
    for (size_t i = 0; has_ending && digits < 10 && i < digits; i++) {
        place = place * 10 + (size_t)(text.bytes[i] - '0');
    }
    return place;
}

/* Counts the spellings that would be written back as they are. As a number, 007 would lose its
 * zeros; as a string, -5 would gain an apostrophe in CSV. */
static void tally_spelling(hs_found_column *column, hs_slice text, double value,
                           const hs_text_options *options) {
    char mark = hs_decimal_mark(options);
    size_t sign = text.bytes[0] == '-';
    size_t digits = count_digits(text, sign);
    size_t end = sign + digits;
    int64_t integer = 0;
    if (digits == 0 || (digits > 1 && text.bytes[sign] == '0')) {
        return;
    }
    if (end == text.length && hs_parse_integer(text, &integer) == HS_NUMBER_OK) {
        column->integers++;
        column->long_integers += text.length > EXACT_DIGITS;
    } else if (end + 1 < text.length && text.bytes[end] == mark &&
               end + 1 + count_digits(text, end + 1) == text.length &&
               text.length - sign <= EXACT_DIGITS + 1) {
        column->decimals++;
    } else if (mark == '.') {
        hs_numeral own = hs_format_real(value);
        double size = value < 0 ? -value : value;
        /* Other programs turn to an exponent sooner than a board does. */
        bool has_exponent = digits == 1 && hs_contains_any(text, "e") &&
                            ((size > 0 && size < 1e-4) || size >= 1e15);
        column->doubles += has_exponent || hs_slice_equal(text, (hs_slice){own.text, own.length});
    }
}

static void tally_field(hs_sink *sink, hs_findings *found, int index, const hs_field *field) {
    hs_found_column *column = &found->columns[index];
    const hs_text_options *options = sink->options;
    column->values += !hs_field_is_nil(field);
    hs_slice text = hs_trim(field->text);
    if (text.length == 0) {
        return;
    }
    size_t place = place_in(text);
    column->places += place > 0;
    column->last_place = place > column->last_place ? place : column->last_place;
    double value = (double)place;
    hs_number_result result = hs_parse_loosely(text, hs_decimal_mark(options), &value);
    if (result != HS_NUMBER_MALFORMED) {
        column->numbers++;
        if (!options->decimal) {
            const hs_thousands *seen = &sink->thousands;
            hs_thousands_note(&sink->thousands, index, text, 0);
            column->may_be_thousands =
                found->separator[0] == ';'
                    ? column->may_be_thousands || hs_looks_grouped(text)
                    : (seen->has_bare & seen->has_padded & ~seen->cleared) >> index & 1;
        }
        column->inexact += result == HS_NUMBER_INEXACT;
        tally_spelling(column, text, result == HS_NUMBER_OK ? value : 0, options);
        value = result == HS_NUMBER_OK ? value : column->last;
    } else if (hs_parse_duration(text, &value) == HS_NUMBER_OK) {
        column->clocks++;
    } else if (place == 0) {
        column->times += hs_spells_number(text, HS_TYPE_TIME);
        return;
    }
    column->rises += column->values > 1 && value > column->last;
    column->falls += column->values > 1 && value < column->last;
    column->last = value;
}

static void keep_untitled(surveyor *self, hs_cursor beginning, hs_cursor header) {
    hs_buffer *strings = &self->sink->report->strings;
    hs_skip_blanks_and_rules(&beginning);
    if (beginning.at < header.at) {
        hs_buffer_repeat(strings, '\n', header.line - 1);
        hs_buffer_append(strings, header.at, (size_t)(header.end - header.at));
        self->found->untitled = strings->length;
    }
}

static void take_labels(surveyor *self) {
    hs_findings *found = self->found;
    hs_buffer *strings = &self->sink->report->strings;
    hs_remove_formula_guards(&self->record, self->splitter.separator);
    found->has_quoted_header = true;
    for (size_t i = 0; i < found->count; i++) {
        const hs_field *label = &self->record.fields[i];
        found->columns[i].label = (hs_span){strings->length, label->text.length};
        found->has_quoted_header &= label->quoted || label->text.length == 0;
        hs_buffer_append(strings, label->text.bytes, label->text.length);
    }
    self->status = strings->failed ? hs_fail_memory(self->sink->error) : self->status;
}

static hs_status survey_delimited(surveyor *self, hs_cursor cursor) {
    hs_findings *found = self->found;
    hs_record *record = &self->record;
    const hs_text_options *options = self->sink->options;
    hs_cursor start = cursor;
    hs_slice first_line = hs_scan_line(&start);
    if (first_line.length > 4 &&
        hs_same_word((hs_slice){first_line.bytes, 4}, hs_slice_of("sep="))) {
        cursor = start;
    }
    hs_cursor beginning = cursor;
    found->language = hs_language_of(cursor);
    shape chosen = choose_shape(self, cursor);
    self->splitter = chosen.splitter;
    outline top = find_top(self, cursor, chosen.width);
    found->has_header = options->header ? options->header == HS_HEADER_PRESENT : found->has_header;
    /* Gaps in a header are runs of tabs that line it up, if the rows then fit it. */
    if (found->has_header && self->splitter.separator == '\t' && top.values < top.fields) {
        shape runs = shape_under(self, cursor, '\t', true);
        self->splitter = runs.agreeing >= chosen.agreeing ? runs.splitter : chosen.splitter;
    }
    found->separator[0] = self->splitter.separator;
    bool has_words = self->splitter.separator == ' ';
    cursor = top.start;
    if (!next_filled(self, &cursor, &start)) {
        found->has_header = false;
        return self->status;
    }
    size_t width = found->has_header ? hs_filled_fields(record)
                   : has_words       ? chosen.width
                                     : record->count;
    found->width = has_words ? width : hs_filled_fields(record);
    found->count = width < HS_MAX_COLUMNS ? width : HS_MAX_COLUMNS;
    if (found->has_header) {
        keep_untitled(self, beginning, top.start);
        take_labels(self);
    } else {
        cursor = top.start;
    }
    for (; next_filled(self, &cursor, &start); found->rows++) {
        if (has_words && record->count > found->count) {
            join_leading_words(record);
        }
        bool fits = hs_filled_fields(record) <= width; /* the reader refuses any other */
        for (size_t i = 0; fits && i < record->count && i < found->count; i++) {
            tally_field(self->sink, found, (int)i, &record->fields[i]);
        }
    }
    while (!found->has_header && found->count > 0 && found->columns[found->count - 1].values == 0) {
        found->count--;
    }
    return self->status;
}

static hs_status survey_templated(hs_sink *sink, hs_cursor cursor, hs_findings *found) {
    hs_template form;
    hs_field fields[HS_MAX_TEMPLATE_PARTS];
    hs_status status =
        hs_template_compile(&form, sink->board->schema, sink->options->pattern, sink->error);
    form.is_number = hs_resembles_number;
    found->count = sink->board->schema->column_count;
    for (hs_scan scan = HS_SCAN_OK; status == HS_OK && scan != HS_SCAN_LIMIT;) {
        hs_template_skip_gap(&form, &cursor);
        if (cursor.at == cursor.end) {
            break;
        }
        size_t fault_line = 0;
        scan = hs_template_match(&form, &cursor, fields, &fault_line, sink->error);
        found->rows += scan == HS_SCAN_OK;
        for (size_t i = 0; scan == HS_SCAN_OK && i < form.count; i++) {
            if (form.parts[i].column >= 0) {
                tally_field(sink, found, form.parts[i].column, &fields[i]);
            }
        }
    }
    return status;
}

hs_status hs_survey_rows(hs_sink *sink, hs_cursor cursor, hs_findings *found) {
    if (sink->options->format == HS_FORMAT_TEMPLATE) {
        return survey_templated(sink, cursor, found);
    }
    surveyor self = {.sink = sink, .found = found, .record.unescaped.heap = sink->board->heap};
    hs_status status = survey_delimited(&self, cursor);
    hs_buffer_free(&self.record.unescaped);
    return status;
}
