/* Tries each separator and each order of columns on a file's first lines, and takes the one under
 * which the most lines look like rows. A header that names the columns outweighs any count. */
#include "text/tolerant/dialect.h"

#include "base/unicode.h"
#include "text/tolerant/diagnosis.h"
#include "text/tolerant/fit.h"
#include "text/tolerant/values.h"

enum { MOST_TITLE_LINES = 20, SAMPLE_RECORDS = 100, SAMPLE_BYTES = 1 << 16 };

/* What one line says for a dialect. A line that splits, but into no row, outweighs one that is a
 * row only if its name swallows a separator: `ann,10,12:30` is a faulty row, not "ann,10,12" 30. */
enum {
    NO_SIGN = 0,
    FAINT_SIGN = 1,
    SPLITS = 2,
    DOUBTFUL_ROW = 6,
    ROW = 8,
    HEADER = ROW * (SAMPLE_RECORDS + 1)
};

/* Of two that do equally well, the earlier wins. */
enum { TABS, SEMICOLONS, COMMAS, WIDE_GAPS, SPACES, COLONS, SPLITTER_COUNT };

static const hs_splitter splitters[SPLITTER_COUNT] = {
    {'\t', false, "tabs"},        {';', false, "semicolons"}, {',', false, "commas"},
    {'\t', true, "runs of tabs"}, {' ', true, "blanks"},      {':', false, "colons"}};

typedef struct trial {
    hs_dialect dialect;
    size_t points;
    size_t rows;
    size_t numbered_names; /* rows whose joined name starts or ends with a number */
    size_t first_line;
    bool opens_with_winner; /* the first row has a field for each column, and starts with rank 1 */
    bool has_rank_as_name;  /* some row would have a rank for its name */
} trial;

typedef struct chooser {
    const hs_schema *schema;
    const hs_text_options *options;
    hs_record *record;
    bool out_of_memory;
    bool has_ranks; /* under the splitter being tried, the first column of full rows holds ranks */
} chooser;

static hs_scan split_next(chooser *self, hs_cursor *cursor, const hs_splitter *splitter) {
    hs_error unused;
    hs_scan scan = hs_split_record(cursor, splitter, self->record, &unused);
    self->out_of_memory |= scan == HS_SCAN_MEMORY;
    return scan;
}

static size_t number_points(const chooser *self, hs_type type, const hs_field *field,
                            const hs_splitter *splitter) {
    char mark = hs_decimal_mark(self->options);
    if (field->text.length == 0 || hs_is_number_with(field->text, mark, type)) {
        return field->quoted ? DOUBTFUL_ROW : ROW;
    }
    /* The other decimal mark is refused later; here it only must not make `Player 1,10` a tie. */
    return !hs_resembles_number(field->text, type) ? NO_SIGN : splitter->runs ? DOUBTFUL_ROW : ROW;
}

static size_t string_points(const hs_field *field, const hs_splitter *splitter, bool is_unsplit) {
    hs_slice text = field->text;
    if (field->quoted || text.length == 0) {
        return ROW;
    }
    /* Tabs and semicolons are seldom there by chance. */
    bool is_sure = splitter == &splitters[TABS] || splitter == &splitters[SEMICOLONS];
    if ((is_unsplit || !is_sure || hs_contains_any(text, "\t")) &&
        hs_swallows_separator(text, splitter)) {
        return is_unsplit ? NO_SIGN : FAINT_SIGN;
    }
    bool is_odd = hs_contains_any(text, "\"") || hs_spells_number(text, HS_TYPE_NUMBER) ||
                  hs_is_one_of(text.bytes[text.length - 1], ",;:");
    return is_odd ? DOUBTFUL_ROW : ROW;
}

/* Such as "2", "2nd" or "#2", but not "50 Cent". */
static bool is_rank(const hs_field *field) {
    hs_slice text = field->text;
    return !field->quoted && text.length > 0 && !hs_contains_any(text, " ") &&
           (text.bytes[0] == '#' || hs_is_digit(text.bytes[0]));
}

/* Any other number may as well start a name, and between single blanks so may a bare 1. */
static bool is_first_rank(const hs_field *field, const hs_splitter *splitter) {
    hs_slice text = field->text;
    size_t at = text.length > 1 && text.bytes[0] == '#';
    return is_rank(field) && text.bytes[at] == '1' &&
           (text.length > 1 || splitter != &splitters[SPACES]) &&
           (at + 1 == text.length || !hs_is_digit(text.bytes[at + 1]));
}

/* Below "1. Ann 20", the line "2. 0" lacks a name. It is no row without a rank. */
static bool takes_rank_for_name(const chooser *self, const hs_dialect *dialect) {
    const hs_record *record = self->record;
    hs_slice last = record->fields[record->count - 1].text;
    return self->has_ranks && dialect->map.columns[0] > 0 && is_rank(&record->fields[0]) &&
           (hs_resembles_number(last, HS_TYPE_DURATION) || hs_ends_in_number_word(last));
}

/* Leaves the record fitted, if it can be. */
static size_t record_points(const chooser *self, const hs_dialect *dialect) {
    const hs_schema *schema = self->schema;
    hs_record *record = self->record;
    hs_error unused;
    size_t fallback = record->count < 2 ? NO_SIGN : dialect->splitter->runs ? FAINT_SIGN : SPLITS;
    if (hs_fit_record(schema, dialect->splitter, &dialect->map, record, &unused) != HS_OK) {
        return fallback;
    }
    bool is_unsplit =
        record->count == 1 && (schema->column_count > 1 || dialect->map.columns[0] == HS_NONE);
    size_t points = is_unsplit ? DOUBTFUL_ROW - 1 : ROW;
    if (dialect->splitter == &splitters[TABS] && hs_is_out_of_line(&dialect->map, record)) {
        points = DOUBTFUL_ROW - 1;
    }
    for (size_t i = 0; i < record->count; i++) {
        int8_t column = dialect->map.columns[i];
        if (column == HS_NONE) {
            continue;
        }
        hs_type type = hs_declared_type(&schema->columns[column]);
        size_t own = type == HS_TYPE_STRING
                         ? string_points(&record->fields[i], dialect->splitter, is_unsplit)
                         : number_points(self, type, &record->fields[i], dialect->splitter);
        if (own == NO_SIGN ||
            (record->fields[i].text.length == 0 && hs_column_is_required(schema, column))) {
            return fallback;
        }
        points = own < points ? own : points;
    }
    return points;
}

/* "1. Ann 100" and "Ann 3 100" may hold a column that the board lacks, and "Ann 12:30" a time. */
static bool has_numbered_name(const hs_record *record, const hs_splitter *splitter) {
    for (size_t i = 0; i < record->count; i++) {
        hs_slice text = record->fields[i].text;
        if (record->fields[i].quoted || !hs_contains_any(text, " ")) {
            continue;
        }
        bool touches_next = i + 1 < record->count &&
                            record->fields[i + 1].text.bytes == text.bytes + text.length + 1;
        if (splitter->runs
                ? hs_is_digit(text.bytes[text.bytes[0] == '#']) || hs_ends_in_number_word(text)
                : touches_next && hs_ends_in_number_word(text)) {
            return true;
        }
    }
    return false;
}

static void sample_rows(chooser *self, trial *attempt) {
    const hs_dialect *dialect = &attempt->dialect;
    hs_cursor cursor = dialect->rows;
    for (size_t i = 0; i < SAMPLE_RECORDS && cursor.at - dialect->rows.at < SAMPLE_BYTES; i++) {
        hs_skip_blanks_and_rules(&cursor);
        size_t line = cursor.line;
        hs_scan scan =
            cursor.at < cursor.end ? split_next(self, &cursor, dialect->splitter) : HS_SCAN_LIMIT;
        if (scan == HS_SCAN_LIMIT) {
            /* Too many fields are this separator's doing. */
            attempt->points +=
                self->record->count == HS_MAX_FIELDS && cursor.at < cursor.end ? SPLITS : 0;
            break;
        }
        size_t points = scan == HS_SCAN_OK && !hs_record_is_empty(self->record)
                            ? record_points(self, dialect)
                            : NO_SIGN;
        attempt->points += points;
        if (points > SPLITS) {
            attempt->has_rank_as_name |= takes_rank_for_name(self, dialect);
            if (attempt->rows++ == 0) {
                attempt->first_line = line;
                attempt->opens_with_winner =
                    self->record->count == self->schema->column_count &&
                    is_first_rank(&self->record->fields[0], dialect->splitter);
            }
            attempt->numbered_names += has_numbered_name(self->record, dialect->splitter);
        }
    }
}

static void split_heading(chooser *self, hs_cursor *cursor, const hs_splitter *splitter) {
    if (split_next(self, cursor, splitter) != HS_SCAN_OK) {
        self->record->count = 0;
    }
    hs_remove_formula_guards(self->record, splitter->separator);
}

/* Looks for a header among the lines above the first that is plainly a row. */
static bool find_header(chooser *self, hs_dialect *dialect) {
    const hs_schema *schema = self->schema;
    hs_cursor cursor = dialect->rows;
    bool has_titles = false;
    for (size_t i = 0; i < MOST_TITLE_LINES; i++, has_titles = true) {
        has_titles |= hs_skip_blanks_and_rules(&cursor);
        hs_cursor start = cursor;
        hs_column_map map;
        hs_error unused;
        split_heading(self, &cursor, dialect->splitter);
        if (cursor.at == start.at) {
            break;
        }
        /* A board that needs no column takes any header. */
        bool is_promised = self->options->header == HS_HEADER_PRESENT && !hs_has_essentials(schema);
        bool is_header = (is_promised || hs_is_header(schema, self->record)) &&
                         self->record->count > 0 &&
                         hs_map_by_header(schema, self->record, &map, &unused) == HS_OK;
        size_t points = record_points(self, dialect);
        bool is_row = points >= DOUBTFUL_ROW && self->record->count == schema->column_count;
        if (is_header && !(is_row && self->options->header == HS_HEADER_ABSENT)) {
            *dialect = (hs_dialect){.splitter = dialect->splitter,
                                    .map = map,
                                    .has_header = true,
                                    .has_titles = has_titles,
                                    .header = start,
                                    .rows = cursor};
            return true;
        }
        hs_cursor ahead = cursor;
        bool is_underlined = hs_skip_blanks_and_rules(&ahead);
        bool stands_apart = ahead.at > cursor.at; /* as "Season,2026" may, above a header */
        if (is_row && !(is_underlined && dialect->splitter->runs) && !(stands_apart && i == 0) &&
            self->options->header != HS_HEADER_PRESENT &&
            (schema->column_count > 1 || schema->columns[0].type != HS_TYPE_STRING)) {
            break;
        }
    }
    return false;
}

/* The caller says that the first line is a header, but it does not name the columns. */
static bool take_header_by_position(chooser *self, hs_dialect *dialect) {
    const hs_schema *schema = self->schema;
    const hs_record *header = self->record;
    dialect->has_titles = hs_skip_blanks_and_rules(&dialect->rows);
    dialect->header = dialect->rows;
    split_heading(self, &dialect->rows, dialect->splitter);
    dialect->has_header = dialect->has_own_labels = true;
    if (hs_filled_fields(header) != schema->column_count) {
        return false;
    }
    for (int i = 0; i < schema->column_count; i++) {
        hs_slice heading = header->fields[i].text;
        const hs_column *column = &schema->columns[i];
        bool is_its_own = hs_same_word(heading, hs_slice_of(column->label)) ||
                          hs_same_word(heading, hs_slice_of(column->name));
        if (!is_its_own && (hs_names_a_column(schema, heading) ||
                            hs_resembles_number(heading, HS_TYPE_DURATION))) {
            return false;
        }
    }
    return true;
}

/* Without a header, only a line that is set apart may be a title. "Top 10" may also be a row. */
static void find_underlined_title(chooser *self, hs_dialect *dialect) {
    hs_cursor cursor = dialect->rows;
    hs_skip_blanks_and_rules(&cursor);
    size_t line = cursor.line;
    if (split_next(self, &cursor, dialect->splitter) != HS_SCAN_OK ||
        (self->record->count > 1 && !dialect->splitter->runs)) {
        return;
    }
    const char *below = cursor.at;
    bool is_underlined = hs_skip_blanks_and_rules(&cursor);
    bool stands_apart = cursor.at > below && dialect->splitter->separator == ' ';
    if (!(is_underlined || stands_apart) || cursor.at == cursor.end) {
        return;
    }
    if (record_points(self, dialect) <= SPLITS) {
        if (!is_underlined) {
            return; /* it may be a faulty row */
        }
        dialect->rows = cursor;
        dialect->has_titles = true;
        return;
    }
    hs_scan_line(&cursor);
    below = cursor.at;
    bool rules_part_rows = hs_skip_blanks_and_rules(&cursor) && cursor.at < cursor.end;
    bool blanks_part_rows = !is_underlined && (cursor.at > below || cursor.at == cursor.end);
    dialect->doubtful_line = rules_part_rows || blanks_part_rows ? 0 : line;
}

/* The id and the keys alone, as in a file from before the other columns were added. */
static bool map_essentials(const hs_schema *schema, hs_column_map *map) {
    map->most = 0;
    for (int8_t column = 0; column < (int8_t)schema->column_count; column++) {
        if (hs_column_is_essential(schema, column)) {
            map->columns[map->most++] = column;
        }
    }
    map->least = map->most;
    return map->most > 0 && map->most < schema->column_count;
}

/* `score, name` for `name, score`. With more fields than those two, their order would be a guess.
 */
static bool map_swapped(const hs_schema *schema, hs_column_map *map) {
    hs_map_by_position(schema, map);
    if (schema->column_count != 2) {
        map_essentials(schema, map);
    }
    if (map->most != 2) {
        return false;
    }
    int8_t first = map->columns[0];
    int8_t second = map->columns[1];
    map->least = 2;
    map->columns[0] = second;
    map->columns[1] = first;
    return (schema->columns[first].type == HS_TYPE_STRING) !=
           (schema->columns[second].type == HS_TYPE_STRING);
}

static void try_dialect(chooser *self, hs_dialect dialect, trial *best) {
    trial attempt = {.dialect = dialect};
    find_underlined_title(self, &attempt.dialect);
    sample_rows(self, &attempt);
    if (!best->dialect.splitter || (attempt.points > best->points && !attempt.has_rank_as_name)) {
        *best = attempt;
    }
}

static void try_splitter(chooser *self, const hs_splitter *splitter, hs_cursor cursor,
                         trial *best) {
    hs_dialect dialect = {.splitter = splitter, .rows = cursor};
    hs_map_by_position(self->schema, &dialect.map);
    *best = (trial){.points = NO_SIGN};
    self->has_ranks = false;
    bool found = find_header(self, &dialect);
    if (found || self->options->header == HS_HEADER_PRESENT) {
        found = found || take_header_by_position(self, &dialect);
        *best = (trial){.dialect = dialect};
        sample_rows(self, best);
        best->points += found ? (dialect.has_own_labels ? HEADER : 2 * HEADER) : 0;
        return;
    }
    if (splitter == &splitters[SPACES]) {
        dialect.map.least = dialect.map.most; /* or a word of a name could pass for a column */
    }
    try_dialect(self, dialect, best);
    self->has_ranks = self->schema->column_count > 2 && best->opens_with_winner &&
                      !hs_column_is_essential(self->schema, 0);
    if (map_essentials(self->schema, &dialect.map)) {
        try_dialect(self, dialect, best);
    }
    if (map_swapped(self->schema, &dialect.map)) {
        try_dialect(self, dialect, best);
    }
}

/* Passes a first line such as "sep=;", and returns its splitter, or NULL. */
static const hs_splitter *take_separator_line(hs_cursor *cursor) {
    hs_cursor after = *cursor;
    hs_slice line = hs_scan_line(&after);
    if (line.length < 5 || !hs_same_word((hs_slice){line.bytes, 4}, hs_slice_of("sep=")) ||
        hs_trim(hs_slice_after(line, 5)).length > 0) {
        return NULL;
    }
    for (int i = 0; i < SPLITTER_COUNT; i++) {
        if (splitters[i].separator == line.bytes[4]) {
            *cursor = after;
            return &splitters[i];
        }
    }
    return NULL;
}

/* Fails if the file's first line is a header that lacks a column or repeats one. */
static hs_status check_first_line(hs_sink *sink, chooser *self, const trial *best) {
    const hs_dialect *dialect = &best->dialect;
    hs_cursor cursor = dialect->has_header ? dialect->header : dialect->rows;
    hs_skip_blanks_and_rules(&cursor);
    size_t line = cursor.line;
    if (best->points >= HEADER || cursor.at == cursor.end ||
        self->options->header == HS_HEADER_ABSENT || (best->rows && best->first_line == line)) {
        return HS_OK;
    }
    hs_column_map map;
    hs_scan scan = hs_split_record(&cursor, dialect->splitter, self->record, sink->error);
    if (scan == HS_SCAN_MEMORY) {
        return hs_fail_memory(sink->error);
    }
    bool is_faulty =
        scan != HS_SCAN_OK
            ? dialect->has_header
            : (dialect->has_header || hs_is_header(self->schema, self->record)) &&
                  hs_map_by_header(self->schema, self->record, &map, sink->error) != HS_OK;
    return is_faulty ? hs_sink_fail(sink, line) : HS_OK;
}

static hs_status check_unambiguous(hs_sink *sink, const trial *trials, int chosen) {
    const trial *best = &trials[chosen];
    if (best->dialect.has_header || best->rows == 0 || sink->board->schema->column_count == 1) {
        return HS_OK;
    }
    if ((chosen == SPACES || chosen == COLONS) && 2 * best->numbered_names > best->rows) {
        hs_fail(sink->error, HS_PARSE, "the numbers in the names may belong to another column");
        hs_error_advise(sink->error, HS_PARSE,
                        "; give a template as the format, such as \"{name} {score}\" or "
                        "\"{name} {_} {score}\"");
        return hs_sink_fail(sink, best->first_line);
    }
    hs_layout own = hs_layout_for(sink->board->schema, sink->options, sink->path);
    if (chosen == COMMAS && trials[SPACES].points == best->points && own.format != HS_FORMAT_CSV) {
        hs_fail(sink->error, HS_PARSE, "the comma may separate fields or be part of a number");
        hs_error_advise(sink->error, HS_PARSE,
                        "; set format = \"csv\", or give a template such as \"{name} {score}\"");
        return hs_sink_fail(sink, best->first_line);
    }
    return HS_OK;
}

/* A text that fits no dialect may not be rows at all, which its first line shows. */
static hs_status explain_refusal(hs_sink *sink, hs_cursor cursor) {
    hs_skip_blanks_and_rules(&cursor);
    hs_cursor rest = cursor;
    hs_origin origin = {cursor.line, hs_scan_line(&rest)};
    if (hs_diagnose_text(sink, cursor, origin.line)) {
        return hs_sink_refuse(sink, origin);
    }
    return hs_diagnose_record(sink, origin.text) ? hs_sink_fail(sink, origin.line) : HS_PARSE;
}

hs_status hs_choose_dialect(hs_sink *sink, hs_cursor cursor, hs_record *record,
                            hs_dialect *dialect) {
    chooser self = {sink->board->schema, sink->options, record, false, false};
    const hs_splitter *named = take_separator_line(&cursor);
    trial trials[SPLITTER_COUNT] = {{.points = NO_SIGN}};
    int chosen = named                                          ? (int)(named - splitters)
                 : sink->report->layout.format == HS_FORMAT_CSV ? COMMAS
                                                                : TABS;
    for (int i = 0; i < SPLITTER_COUNT; i++) {
        if (!named || named == &splitters[i]) {
            try_splitter(&self, &splitters[i], cursor, &trials[i]);
        }
    }
    for (int i = SPLITTER_COUNT - 1; i >= 0; i--) {
        if (trials[i].points > NO_SIGN && trials[i].points >= trials[chosen].points) {
            chosen = trials[i].points > trials[chosen].points || i < chosen ? i : chosen;
        }
    }
    /* However many faulty lines split at single tabs, they do not outvote the rows. */
    if (chosen == TABS && trials[WIDE_GAPS].rows > trials[TABS].rows &&
        trials[WIDE_GAPS].dialect.has_header == trials[TABS].dialect.has_header) {
        chosen = WIDE_GAPS;
    }
    if (self.out_of_memory) {
        return hs_fail_memory(sink->error);
    }
    *dialect = trials[chosen].dialect;
    dialect->names_separator = named != NULL;
    dialect->may_be_lined_up = chosen == TABS && trials[WIDE_GAPS].rows > 0;
    hs_status status = check_first_line(sink, &self, &trials[chosen]);
    status = status == HS_OK ? check_unambiguous(sink, trials, chosen) : status;
    return status == HS_PARSE ? explain_refusal(sink, cursor) : status;
}
