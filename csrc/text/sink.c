#include "text/sink.h"

#include "base/unicode.h"
#include "core/writes.h"

void hs_sink_start(hs_sink *sink, hs_layout layout, bool lossy) {
    hs_report *report = sink->report;
    hs_board_empty(sink->board);
    hs_report_free(report);
    report->rows = 0;
    report->lossy = lossy;
    report->is_only_in_doubt = false;
    report->layout = layout;
    sink->thousands = (hs_thousands){0};
    sink->is_unsorted = false;
}

static hs_span keep_in_report(hs_report *report, hs_slice text) {
    hs_span span = {report->strings.length, text.length};
    hs_buffer_append(&report->strings, text.bytes, text.length);
    return span;
}

static hs_status report_status(const hs_sink *sink) {
    const hs_report *report = sink->report;
    bool failed = report->skipped.failed || report->ignored.failed || report->lines.failed ||
                  report->strings.failed;
    return failed ? hs_fail_memory(sink->error) : HS_OK;
}

void hs_fail_encoding(hs_error *error) {
    hs_fail(error, HS_PARSE, "the text is not valid UTF-8; save the file in that encoding");
    hs_error_advise(error, HS_PARSE, ", or name its own, such as encoding = \"windows-1252\"");
}

hs_status hs_sink_fail(hs_sink *sink, size_t line) {
    if (sink->options->hides_advice) {
        hs_error_drop_advice(sink->error);
    }
    hs_error_prefix(sink->error, "%s:%lu: ", sink->path ? sink->path : "text", (unsigned long)line);
    return HS_PARSE;
}

hs_status hs_sink_refuse(hs_sink *sink, hs_origin origin) {
    const char *way_out = sink->way_out.for_programmer;
    if (sink->options->hides_advice) {
        hs_error_drop_advice(sink->error);
        way_out = sink->way_out.for_user;
    } else if (!way_out) {
        way_out = "mend the line, or set on_error = \"skip\" to leave it out";
    }
    if (way_out) {
        hs_fail(sink->error, HS_PARSE, "%s (%s)", sink->error->message, way_out);
    }
    return hs_sink_fail(sink, origin.line);
}

hs_status hs_sink_reject(hs_sink *sink, hs_origin origin) {
    if (sink->strict || sink->probing) {
        return sink->strict ? HS_PARSE : HS_OK;
    }
    if (!hs_utf8_valid(origin.text)) {
        hs_fail_encoding(sink->error);
        /* Damage has control bytes, or cuts a line short before its score. */
        bool is_row = hs_contains_any(origin.text, "0123456789\r\n");
        for (size_t i = 0; is_row && i < origin.text.length; i++) {
            is_row = (unsigned char)origin.text.bytes[i] >= '\a';
        }
        sink->report->is_in_code_page |=
            is_row && !sink->options->encoding && !sink->report->layout.bom;
    } else if (sink->explain) {
        sink->explain(sink->explain_context, origin);
    }
    if (sink->options->on_error == HS_FAIL_ON_ERROR) {
        return hs_sink_refuse(sink, origin);
    }
    while (origin.text.length > 0 && hs_is_line_end(origin.text.bytes[origin.text.length - 1])) {
        origin.text.length--;
    }
    hs_report *report = sink->report;
    hs_skipped_line skipped = {.line = origin.line};
    skipped.reason = keep_in_report(report, hs_slice_of(sink->error->message));
    skipped.text = keep_in_report(report, origin.text);
    hs_buffer_append(&report->skipped, &skipped, sizeof skipped);
    report->lossy = true;
    return report_status(sink);
}

hs_status hs_sink_scan_failed(hs_sink *sink, hs_scan scan, hs_origin origin) {
    if (scan == HS_SCAN_MEMORY) {
        return hs_fail_memory(sink->error);
    }
    return scan == HS_SCAN_LIMIT ? hs_sink_fail(sink, origin.line) : hs_sink_reject(sink, origin);
}

void hs_sink_note_header(hs_sink *sink, const hs_record *header, const hs_column_map *map) {
    if (!hs_keep_headings(sink->board->schema, header, map, &sink->report->layout)) {
        sink->report->lossy = true;
    }
    for (size_t i = 0; i < map->most; i++) {
        if (map->columns[i] == HS_NONE) {
            hs_span span = keep_in_report(sink->report, header->fields[i].text);
            hs_buffer_append(&sink->report->ignored, &span, sizeof span);
            sink->report->lossy = true;
        }
    }
}

static hs_slice id_among_values(const hs_schema *schema, const hs_value values[]) {
    bool is_string = schema->id != HS_NONE && values[schema->id].kind == HS_STRING;
    return is_string ? values[schema->id].string : hs_slice_of("");
}

static void note_spelling(hs_sink *sink, int column, const hs_field *field, size_t line) {
    hs_type type = sink->board->schema->columns[column].type;
    if (!sink->options->decimal && (type == HS_TYPE_NUMBER || type == HS_TYPE_INTEGER)) {
        hs_thousands_note(&sink->thousands, column, field->text, line);
    }
}

static bool loses_decimals(const hs_column *column, hs_value value) {
    return column->decimals && value.kind == HS_REAL &&
           hs_round_real(value.real, column->decimals - 1) != value.real;
}

static bool is_next_original_row(hs_sink *sink, const hs_value values[]) {
    const hs_board *original = sink->original;
    bool has_row = sink->report->rows == 0 ? hs_walk_start(&sink->walk, original, 1)
                                           : hs_walk_next(&sink->walk, original);
    hs_value expected[HS_MAX_COLUMNS];
    return has_row &&
           hs_same_values(original->schema,
                          hs_row_values(original->schema, sink->walk.row, expected), values);
}

static hs_status load_values(hs_sink *sink, hs_value values[]) {
    hs_board *board = sink->board;
    if (sink->original) {
        return is_next_original_row(sink, values)
                   ? HS_OK
                   : hs_fail(sink->error, HS_PARSE, "the row does not read back");
    }
    if (!sink->bulk) {
        return hs_board_load_row(board, values, sink->error);
    }
    bool is_full =
        board->schema->rules.capacity && sink->bulk->count == board->schema->rules.capacity;
    hs_status status = is_full ? HS_PARSE : hs_check_whole_row(board->schema, values, sink->error);
    if (status == HS_OK) {
        status = hs_bulk_add(sink->bulk, values, board->next_arrival, sink->error);
    }
    sink->may_need_submits = status != HS_OK;
    return status;
}

/* Only templates have a use for the order. `values` are checked. */
static void note_order(hs_sink *sink, const hs_value values[]) {
    const hs_schema *schema = sink->board->schema;
    if (sink->report->layout.format == HS_FORMAT_TEMPLATE) {
        hs_word keys[HS_MAX_KEYS] = {0};
        hs_key_words(schema, values, keys);
        sink->is_unsorted |=
            sink->report->rows > 0 && hs_compare_words(keys, sink->last_keys, HS_MAX_KEYS) < 0;
        memcpy(sink->last_keys, keys, sizeof keys);
    }
}

hs_status hs_sink_submit(hs_sink *sink, const hs_field fields[], const int8_t columns[],
                         size_t count, hs_origin origin) {
    const hs_schema *schema = sink->board->schema;
    hs_report *report = sink->report;
    hs_value values[HS_MAX_COLUMNS];
    hs_clear_values(schema, values);
    for (size_t i = 0; i < count; i++) {
        if (columns[i] < 0) {
            report->lossy = report->lossy || fields[i].text.length > 0;
        } else if (hs_field_to_value(&schema->columns[columns[i]], &fields[i], &values[columns[i]],
                                     sink->error) != HS_OK) {
            return hs_sink_reject(sink, origin);
        } else {
            note_spelling(sink, columns[i], &fields[i], origin.line);
            report->lossy |= loses_decimals(&schema->columns[columns[i]], values[columns[i]]);
        }
    }
    if (sink->probing) {
        return HS_OK;
    }
    hs_slice id = id_among_values(schema, values);
    hs_status status = load_values(sink, values);
    if (status != HS_OK) {
        return status == HS_MEMORY ? status : hs_sink_reject(sink, origin);
    }
    size_t kept = id_among_values(schema, values).length;
    if (kept < id.length && kept < hs_trim(id).length) {
        report->lossy = true; /* the id was cut */
    }
    note_order(sink, values);
    report->rows++;
    if (report->wants_lines) {
        hs_buffer_append(&report->lines, &origin.line, sizeof origin.line);
    }
    return HS_OK;
}

hs_status hs_sink_finish(hs_sink *sink) {
    size_t line = 0;
    if (hs_thousands_check(&sink->thousands, sink->board->schema, &line, sink->error) != HS_OK) {
        return hs_sink_fail(sink, line);
    }
    hs_report *report = sink->report;
    size_t not_held = report->rows - hs_board_count(sink->board);
    report->dropped = sink->board->schema->rules.keep == HS_KEEP_SUM ? 0 : not_held;
    report->lossy = report->lossy || not_held > 0;
    return report_status(sink);
}
