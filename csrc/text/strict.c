#include "text/strict.h"

#include "base/unicode.h"
#include "text/quoting.h"
#include "text/template.h"

typedef struct delimited_reader {
    hs_sink *sink;
    bool started;        /* The first record, which alone can be a header, has been read. */
    bool takes_nil_rows; /* whether a row of the board can be nil throughout */
    hs_column_map map;
    hs_record record;
} delimited_reader;

static bool schema_takes_nil_rows(const hs_schema *schema) {
    for (int column = 0; column < schema->column_count; column++) {
        if (hs_column_fallback(&schema->columns[column]).kind != HS_NIL) {
            return false;
        }
    }
    return !hs_has_essentials(schema);
}

static bool is_padded(const hs_field *field) {
    return !field->quoted && hs_trim(field->text).length != field->text.length;
}

/* With decimal = "," a board writes no number that reads as thousands. */
static bool is_own_number(const hs_sink *sink, hs_slice text) {
    return sink->options->decimal != HS_DECIMAL_COMMA || !hs_looks_grouped(text);
}

/* Whether the field is spelled so that it can mean nothing else. */
static bool is_own_field(const hs_sink *sink, int column, const hs_field *field) {
    const hs_schema *schema = sink->board->schema;
    const hs_layout *layout = &sink->report->layout;
    if (schema->columns[column].type != HS_TYPE_STRING) {
        return (!field->quoted || hs_names_a_column(schema, field->text)) &&
               is_own_number(sink, field->text);
    }
    if (field->quoted || field->text.length == 0) {
        return true;
    }
    /* A header settles the separator and the columns, which leaves only these two in doubt. */
    return layout->header ? !is_padded(field) && !hs_is_total_word(field->text)
                          : hs_string_quoting(schema, layout, field->text) == HS_QUOTE_NEVER;
}

static hs_status take_header(delimited_reader *reader) {
    hs_sink *sink = reader->sink;
    const hs_schema *schema = sink->board->schema;
    for (size_t i = 0; i < reader->record.count; i++) {
        if (is_padded(&reader->record.fields[i])) {
            return HS_PARSE;
        }
    }
    if (hs_map_by_header(schema, &reader->record, &reader->map, sink->error) != HS_OK ||
        (reader->map.most == 1 && reader->map.columns[0] == HS_NONE)) {
        return HS_PARSE;
    }
    hs_sink_note_header(sink, &reader->record, &reader->map);
    hs_keep_column_order(schema, &reader->map, &sink->report->layout);
    return HS_OK;
}

static hs_status take_record(delimited_reader *reader, hs_origin origin) {
    hs_sink *sink = reader->sink;
    hs_record *record = &reader->record;
    hs_layout *layout = &sink->report->layout;
    const hs_column_map *map = &reader->map;
    size_t filled = hs_filled_fields(record);
    bool awaits_header = !reader->started && sink->options->header == HS_HEADER_PRESENT;
    if (filled == 0 && (!reader->takes_nil_rows || record->count < map->most || awaits_header)) {
        return HS_OK;
    }
    hs_remove_formula_guards(record, layout->separator);
    if (!reader->started) {
        reader->started = true;
        if (sink->options->header == HS_HEADER_UNSET) {
            layout->header = hs_is_header(sink->board->schema, record);
        }
        if (layout->header) {
            return take_header(reader);
        }
    }
    if (record->count < map->least || filled > map->most || (record->count == 1 && map->most > 1) ||
        (layout->separator == '\t' && hs_is_out_of_line(map, record))) {
        return HS_PARSE;
    }
    for (size_t i = 0; i < filled; i++) {
        if (map->columns[i] != HS_NONE &&
            !is_own_field(sink, map->columns[i], &record->fields[i])) {
            return HS_PARSE;
        }
    }
    return hs_sink_submit(sink, record->fields, map->columns, filled, origin);
}

hs_status hs_read_delimited(hs_sink *sink, hs_cursor cursor) {
    const hs_schema *schema = sink->board->schema;
    delimited_reader reader = {.sink = sink, .takes_nil_rows = schema_takes_nil_rows(schema)};
    reader.record.unescaped.heap = sink->board->heap;
    hs_map_by_position(schema, &reader.map);
    char separator = sink->report->layout.separator;
    hs_status status = HS_OK;
    while (cursor.at < cursor.end && status == HS_OK) {
        hs_cursor start = cursor;
        hs_scan scan = hs_scan_record(&cursor, separator, &reader.record, sink->error);
        hs_origin origin = hs_origin_between(start, cursor);
        status = scan == HS_SCAN_OK ? take_record(&reader, origin)
                                    : hs_sink_scan_failed(sink, scan, origin);
    }
    hs_buffer_free(&reader.record.unescaped);
    return status;
}

typedef struct record_reader {
    hs_sink *sink;
    hs_template form;
    hs_buffer scratch;
    bool is_in_doubt; /* some empty field may be a separator too many */
    bool is_foreign;  /* a board cannot have written the text */
} record_reader;

static hs_status take_templated_record(record_reader *reader, hs_cursor *cursor) {
    hs_sink *sink = reader->sink;
    const hs_template *form = &reader->form;
    hs_field fields[HS_MAX_TEMPLATE_PARTS];
    int8_t columns[HS_MAX_TEMPLATE_PARTS];
    hs_cursor start = *cursor;
    size_t fault_line = 0;
    if (hs_template_match(form, cursor, fields, &fault_line, sink->error) != HS_SCAN_OK) {
        return HS_PARSE;
    }
    for (size_t i = 0; i < form->count; i++) {
        columns[i] = (int8_t)form->parts[i].column;
        if (form->parts[i].type != HS_TYPE_STRING && !is_own_number(sink, fields[i].text)) {
            return HS_PARSE;
        }
        reader->is_foreign |= columns[i] == HS_NONE && fields[i].text.length > 0;
    }
    reader->is_foreign |= !hs_is_line_end(cursor->at[-1]);
    hs_origin origin = hs_origin_between(start, *cursor);
    if (!reader->is_in_doubt) {
        hs_status status =
            hs_template_check_separators(form, origin.text, fields, &reader->scratch, sink->error);
        if (status == HS_MEMORY) {
            return status;
        }
        reader->is_in_doubt = status == HS_PARSE;
    }
    return hs_sink_submit(sink, fields, columns, form->count, origin);
}

/* A board writes records that are in doubt, too. So they are taken as they stand if it could have
 * written the whole text, and the text is worth a backup in case it did not. */
hs_status hs_read_templated(hs_sink *sink, hs_cursor cursor) {
    record_reader reader = {.sink = sink, .scratch.heap = sink->board->heap};
    hs_status status =
        hs_template_compile(&reader.form, sink->board->schema, sink->options->pattern, sink->error);
    while (status == HS_OK) {
        size_t line = cursor.line;
        hs_template_skip_gap(&reader.form, &cursor);
        reader.is_foreign |= cursor.line != line;
        if (cursor.at == cursor.end) {
            break;
        }
        status = take_templated_record(&reader, &cursor);
    }
    hs_buffer_free(&reader.scratch);
    if (status == HS_OK && reader.is_in_doubt) {
        sink->report->is_only_in_doubt = !sink->report->lossy;
        sink->report->lossy = true;
        status = reader.is_foreign || sink->is_unsorted ? HS_PARSE : HS_OK;
    }
    return status;
}
