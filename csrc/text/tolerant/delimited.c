/* Reads a file's rows in its dialect, and works out how much of that a write can keep. */
#include "text/tolerant/diagnosis.h"
#include "text/tolerant/dialect.h"
#include "text/tolerant/fit.h"
#include "text/tolerant/tolerant.h"
#include "text/tolerant/values.h"

typedef struct row_reader {
    hs_sink *sink;
    hs_dialect dialect;
    hs_respeller respeller;
    int summed_column; /* the one in which a total is looked for, or HS_NONE */
    double sum;
    hs_cursor start;    /* of the text */
    bool doubts_header; /* the record may be a header with unknown labels */
    bool is_misfit;     /* the record has too few fields or too many */
    hs_record record;
} row_reader;

static int column_to_sum(const hs_schema *schema) {
    for (int column = 0; column < schema->column_count && schema->key_count == 0; column++) {
        if (schema->columns[column].type != HS_TYPE_STRING && column != schema->id) {
            return column;
        }
    }
    return schema->key_count ? schema->keys[0] : HS_NONE;
}

static const hs_field *summed_field(const row_reader *reader) {
    for (size_t i = 0; i < reader->record.count && reader->summed_column != HS_NONE; i++) {
        if (reader->dialect.map.columns[i] == reader->summed_column) {
            return &reader->record.fields[i];
        }
    }
    return NULL;
}

/* Quotes around the name say that it is a player's, unless the numbers have them too. */
static bool is_called_total(const hs_record *record, const hs_field *amount) {
    for (size_t i = 0; i < record->count; i++) {
        if ((!record->fields[i].quoted || amount->quoted) &&
            hs_is_total_word(record->fields[i].text)) {
            return true;
        }
    }
    return false;
}

static bool is_last_record(hs_cursor rest) {
    hs_skip_blanks_and_rules(&rest);
    return rest.at == rest.end;
}

static bool nearly_equal(double a, double b) {
    double margin = (a < 0 ? -a : a) * 1e-9;
    return a - b <= margin && b - a <= margin;
}

/* A first line without a number is more likely a header in other words than a broken row. */
static bool may_be_header(const row_reader *reader, hs_origin origin) {
    const hs_sink *sink = reader->sink;
    return !reader->dialect.has_header && sink->options->header != HS_HEADER_ABSENT &&
           !sink->options->hides_advice && sink->report->rows == 0 && reader->record.count > 1 &&
           !hs_has_numeral(origin.text);
}

static void explain_labels(const row_reader *reader) {
    hs_sink *sink = reader->sink;
    if (reader->is_misfit) {
        hs_fail(sink->error, HS_PARSE,
                "this line seems to be a header, but its labels are unknown");
        sink->way_out.for_programmer = "give each column the file's label";
    } else {
        hs_error_drop_advice(sink->error);
        hs_fail(sink->error, HS_PARSE, "%s, or this line is a header whose labels are unknown",
                sink->error->message);
        sink->way_out.for_programmer = "give each column the file's label, or set header = true";
    }
}

/* Called by the sink, just before it reports a fault. */
static void explain_fault(void *context, hs_origin origin) {
    row_reader *reader = context;
    hs_sink *sink = reader->sink;
    bool is_first = sink->report->skipped.length == 0;
    if (is_first && hs_diagnose_text(sink, reader->start, origin.line)) {
        return;
    }
    if (is_first && reader->doubts_header) {
        explain_labels(reader);
    } else if (reader->is_misfit || sink->board->schema->column_count == 2) {
        hs_diagnose_record(sink, origin.text);
    }
}

static hs_status take_loose_record(row_reader *reader, hs_origin origin, hs_cursor rest) {
    hs_sink *sink = reader->sink;
    const hs_schema *schema = sink->board->schema;
    hs_record *record = &reader->record;
    const int8_t *columns = reader->dialect.map.columns;
    if (hs_record_is_empty(record) &&
        (hs_filled_fields(record) == 0 || hs_has_essentials(schema))) {
        return HS_OK;
    }
    if (origin.line == reader->dialect.doubtful_line) {
        hs_fail(sink->error, HS_PARSE, "this line is set apart, so it may be a title");
        sink->way_out = (hs_way_out){
            "set on_error = \"skip\" to leave it out, or close the gap below to keep it",
            "delete the line, or close the gap below to keep it"};
        return hs_sink_reject(sink, origin);
    }
    if (reader->dialect.may_be_lined_up && hs_is_out_of_line(&reader->dialect.map, record)) {
        hs_fail(sink->error, HS_PARSE,
                "a value stands under no heading, so runs of tabs may line up the columns");
        const char *way_out = "put one tab between fields, and give each column a heading";
        sink->way_out = (hs_way_out){way_out, way_out};
        return hs_sink_reject(sink, origin);
    }
    reader->doubts_header = may_be_header(reader, origin);
    if (record->count == 1 && schema->column_count > 1 && sink->report->rows == 0) {
        sink->way_out.for_programmer =
            "if the file has another layout, give a template as the format, such as "
            "\"{name}={score}\"";
    }
    hs_remove_formula_guards(record, reader->dialect.splitter->separator);
    reader->is_misfit = hs_fit_record(schema, reader->dialect.splitter, &reader->dialect.map,
                                      record, sink->error) != HS_OK;
    if (reader->is_misfit || hs_respell_numbers(&reader->respeller, schema, record->fields, columns,
                                                record->count, sink->error) != HS_OK) {
        return hs_sink_reject(sink, origin);
    }
    const hs_field *field = summed_field(reader);
    double amount = 0;
    if (field && hs_parse_duration(field->text, &amount) == HS_NUMBER_OK &&
        sink->report->rows > 0 && nearly_equal(amount, reader->sum) &&
        is_called_total(record, field) && is_last_record(rest)) {
        hs_fail(sink->error, HS_PARSE, "this row adds up the others, so it may be no player");
        sink->way_out = (hs_way_out){
            "set on_error = \"skip\" to leave it out, or quote only its name to keep it",
            "delete the line, or quote only its name to keep it"};
        return hs_sink_reject(sink, origin);
    }
    reader->sum += amount;
    return hs_sink_submit(sink, record->fields, columns, record->count, origin);
}

static hs_status note_loose_header(row_reader *reader) {
    hs_cursor cursor = reader->dialect.header;
    hs_sink *sink = reader->sink;
    if (hs_split_record(&cursor, reader->dialect.splitter, &reader->record, sink->error) ==
        HS_SCAN_MEMORY) {
        return hs_fail_memory(sink->error);
    }
    hs_remove_formula_guards(&reader->record, reader->dialect.splitter->separator);
    hs_sink_note_header(sink, &reader->record, &reader->dialect.map);
    return HS_OK;
}

/* Whether rows written with that separator are sure to be read with it again. */
static bool can_keep_separator(const hs_schema *schema, char separator) {
    for (int i = 0; i < schema->column_count; i++) {
        if (strchr(schema->columns[i].label, separator) ||
            (separator == ':' && schema->columns[i].is_time) ||
            (separator != ';' && !hs_column_is_essential(schema, i))) {
            return false;
        }
    }
    return schema->column_count > 1 && schema->key_count > 0;
}

/* The options `format` and `header` outrank what the file does. */
static void keep_layout(const row_reader *reader, hs_layout *layout) {
    const hs_schema *schema = reader->sink->board->schema;
    const hs_text_options *options = reader->sink->options;
    const hs_dialect *dialect = &reader->dialect;
    char separator = dialect->splitter->separator;
    hs_format format = hs_separator_guards_formulas(separator) ? HS_FORMAT_CSV : HS_FORMAT_TSV;
    bool is_standard = separator == '\t' || separator == ',';
    bool is_allowed = options->format == HS_FORMAT_UNSET ||
                      (options->format == HS_FORMAT_CSV && format == HS_FORMAT_CSV);
    bool is_empty = !dialect->has_header && reader->sink->report->rows == 0;
    if (is_allowed && !is_empty && (is_standard || can_keep_separator(schema, separator))) {
        layout->format = (uint8_t)format;
        layout->separator = separator;
        layout->names_separator = dialect->names_separator && can_keep_separator(schema, separator);
    }
    if (options->header == HS_HEADER_UNSET && !is_empty) {
        layout->header = dialect->has_header;
    }
    bool is_swapped = !dialect->has_header && schema->column_count == 2 && dialect->map.most == 2 &&
                      dialect->map.least == 2;
    if (layout->header ||
        (is_swapped && hs_column_is_essential(schema, 0) && hs_column_is_essential(schema, 1))) {
        hs_keep_column_order(schema, &dialect->map, layout);
    }
    if (layout->separator == ';') {
        layout->numbers = HS_NUMBERS_UNGROUPED;
    }
    if (options->decimal == HS_DECIMAL_COMMA && schema->key_count > 0 && schema->column_count > 1 &&
        (layout->separator == ';' || (layout->separator == '\t' && reader->respeller.saw_comma))) {
        layout->numbers = HS_NUMBERS_COMMA;
    }
}

static hs_status read_loose_rows(row_reader *reader, hs_cursor cursor) {
    hs_sink *sink = reader->sink;
    const hs_dialect *dialect = &reader->dialect;
    hs_status status = hs_choose_dialect(sink, cursor, &reader->record, &reader->dialect);
    if (status != HS_OK) {
        return status;
    }
    if (dialect->has_header) {
        status = note_loose_header(reader);
    }
    /* Semicolons are the mark of the countries that write decimal commas. */
    if (sink->options->decimal || dialect->splitter->separator != ';') {
        reader->respeller.decimal = hs_decimal_mark(sink->options);
    }
    bool *lossy = &sink->report->lossy;
    *lossy |= dialect->has_titles;
    cursor = dialect->rows;
    for (*lossy |= hs_skip_blanks_and_rules(&cursor); status == HS_OK && cursor.at < cursor.end;
         *lossy |= hs_skip_blanks_and_rules(&cursor)) {
        hs_cursor start = cursor;
        reader->doubts_header = reader->is_misfit = false;
        sink->way_out = (hs_way_out){0};
        hs_scan scan = hs_split_record(&cursor, dialect->splitter, &reader->record, sink->error);
        hs_origin origin = hs_origin_between(start, cursor);
        status = scan == HS_SCAN_OK ? take_loose_record(reader, origin, cursor)
                                    : hs_sink_scan_failed(sink, scan, origin);
    }
    keep_layout(reader, &sink->report->layout);
    return status;
}

hs_status hs_tolerate_delimited(hs_sink *sink, hs_cursor cursor) {
    row_reader reader = {.sink = sink,
                         .start = cursor,
                         .summed_column = column_to_sum(sink->board->schema),
                         .record.unescaped.heap = sink->board->heap};
    sink->explain = explain_fault;
    sink->explain_context = &reader;
    hs_status status = read_loose_rows(&reader, cursor);
    sink->explain = NULL;
    sink->explain_context = NULL;
    hs_buffer_free(&reader.record.unescaped);
    return status;
}
