#include "text/loader.h"

#include "base/unicode.h"
#include "core/check.h"
#include "core/writes.h"

void hs_report_init(hs_report *report, hs_heap *heap) {
    hs_buffer empty = {.heap = heap};
    *report = (hs_report){.skipped = empty, .ignored = empty, .lines = empty, .strings = empty};
}

void hs_report_free(hs_report *report) {
    hs_buffer_free(&report->skipped);
    hs_buffer_free(&report->ignored);
    hs_buffer_free(&report->lines);
    hs_buffer_free(&report->strings);
}

void hs_loader_start(hs_loader *loader, hs_layout layout, bool lossy) {
    hs_report *report = loader->report;
    hs_board_empty(loader->board);
    hs_report_free(report);
    report->rows = 0;
    report->lossy = lossy;
    report->is_only_in_doubt = false;
    report->layout = layout;
    loader->thousands = (hs_thousands){0};
    loader->is_unsorted = false;
}

static hs_span keep_in_report(hs_report *report, hs_slice text) {
    hs_span span = {report->strings.length, text.length};
    hs_buffer_append(&report->strings, text.bytes, text.length);
    return span;
}

static hs_status report_status(const hs_loader *loader) {
    const hs_report *report = loader->report;
    bool failed = report->skipped.failed || report->ignored.failed || report->lines.failed ||
                  report->strings.failed;
    return failed ? hs_fail_memory(loader->error) : HS_OK;
}

hs_status hs_loader_fail(hs_loader *loader, size_t line) {
    if (loader->options->hides_advice) {
        hs_error_drop_advice(loader->error);
    }
    hs_error_prefix(loader->error, "%s:%lu: ", loader->path ? loader->path : "text",
                    (unsigned long)line);
    return HS_PARSE;
}

static void add_way_out(const hs_loader *loader, hs_slice text) {
    const char *way_out = loader->way_out.for_programmer;
    if (loader->options->hides_advice) {
        hs_error_drop_advice(loader->error);
        way_out = loader->way_out.for_user;
    } else if (!way_out) {
        way_out = hs_utf8_valid(text)
                      ? "mend the line, or set on_error = \"skip\" to leave it out"
                      : "mend the line, or name the file's encoding in option 'encoding'";
    }
    if (way_out) {
        hs_fail(loader->error, HS_PARSE, "%s (%s)", loader->error->message, way_out);
    }
}

hs_status hs_loader_refuse(hs_loader *loader, hs_origin origin) {
    add_way_out(loader, origin.text);
    return hs_loader_fail(loader, origin.line);
}

hs_status hs_loader_reject(hs_loader *loader, hs_origin origin) {
    if (loader->strict || loader->probing) {
        return loader->strict ? HS_PARSE : HS_OK;
    }
    if (loader->explain) {
        loader->explain(loader->explain_context, origin);
    }
    if (loader->options->on_error == HS_FAIL_ON_ERROR) {
        return hs_loader_refuse(loader, origin);
    }
    while (origin.text.length > 0 && hs_is_line_end(origin.text.bytes[origin.text.length - 1])) {
        origin.text.length--;
    }
    hs_report *report = loader->report;
    hs_skipped_line skipped = {.line = origin.line};
    skipped.reason = keep_in_report(report, hs_slice_of(loader->error->message));
    skipped.text = keep_in_report(report, origin.text);
    hs_buffer_append(&report->skipped, &skipped, sizeof skipped);
    report->lossy = true;
    return report_status(loader);
}

hs_status hs_loader_scan_failed(hs_loader *loader, hs_scan scan, hs_origin origin) {
    if (scan == HS_SCAN_MEMORY) {
        return hs_fail_memory(loader->error);
    }
    return scan == HS_SCAN_LIMIT ? hs_loader_fail(loader, origin.line)
                                 : hs_loader_reject(loader, origin);
}

void hs_loader_note_header(hs_loader *loader, const hs_record *header, const hs_column_map *map) {
    if (!hs_keep_headings(loader->board->schema, header, map, &loader->report->layout)) {
        loader->report->lossy = true;
    }
    for (size_t i = 0; i < map->most; i++) {
        if (map->columns[i] == HS_NONE) {
            hs_span span = keep_in_report(loader->report, header->fields[i].text);
            hs_buffer_append(&loader->report->ignored, &span, sizeof span);
            loader->report->lossy = true;
        }
    }
}

static hs_slice id_among_values(const hs_schema *schema, const hs_value values[]) {
    bool is_string = schema->id != HS_NONE && values[schema->id].kind == HS_STRING;
    return is_string ? values[schema->id].string : hs_slice_of("");
}

static void note_spelling(hs_loader *loader, int column, const hs_field *field, size_t line) {
    hs_type type = loader->board->schema->columns[column].type;
    if (!loader->options->decimal && (type == HS_TYPE_NUMBER || type == HS_TYPE_INTEGER)) {
        hs_thousands_note(&loader->thousands, column, field->text, line);
    }
}

static bool is_same_value(hs_value a, hs_value b) {
    if (a.kind != b.kind || a.kind == HS_NIL) {
        return a.kind == b.kind;
    }
    return a.kind == HS_STRING ? hs_slice_equal(a.string, b.string) : hs_compare_numbers(a, b) == 0;
}

static bool is_next_original_row(hs_loader *loader, const hs_value values[]) {
    const hs_board *original = loader->original;
    bool same = loader->report->rows == 0 ? hs_walk_start(&loader->walk, original, 1)
                                          : hs_walk_next(&loader->walk, original);
    hs_value expected[HS_MAX_COLUMNS];
    if (same) {
        hs_row_values(original->schema, loader->walk.row, expected);
    }
    for (int column = 0; same && column < original->schema->column_count; column++) {
        same = is_same_value(values[column], expected[column]);
    }
    return same;
}

static hs_status load_values(hs_loader *loader, hs_value values[]) {
    hs_board *board = loader->board;
    if (loader->original) {
        return is_next_original_row(loader, values)
                   ? HS_OK
                   : hs_fail(loader->error, HS_PARSE, "the row does not read back");
    }
    if (!loader->bulk) {
        return hs_board_load_row(board, values, loader->error);
    }
    bool is_full =
        board->schema->rules.capacity && loader->bulk->count == board->schema->rules.capacity;
    hs_status status =
        is_full ? HS_PARSE : hs_bulk_add(loader->bulk, values, board->next_arrival, loader->error);
    loader->needs_rules = status != HS_OK;
    return status;
}

/* Only templates have a use for the order. `values` are checked. */
static void note_order(hs_loader *loader, const hs_value values[]) {
    const hs_schema *schema = loader->board->schema;
    if (loader->report->layout.format == HS_FORMAT_TEMPLATE) {
        hs_word keys[HS_MAX_KEYS] = {0};
        hs_key_words(schema, values, keys);
        loader->is_unsorted |=
            loader->report->rows > 0 && hs_compare_words(keys, loader->last_keys, HS_MAX_KEYS) < 0;
        memcpy(loader->last_keys, keys, sizeof keys);
    }
}

hs_status hs_loader_submit(hs_loader *loader, const hs_field fields[], const int8_t columns[],
                           size_t count, hs_origin origin) {
    const hs_schema *schema = loader->board->schema;
    hs_report *report = loader->report;
    hs_value values[HS_MAX_COLUMNS];
    for (int column = 0; column < schema->column_count; column++) {
        values[column].kind = HS_NIL;
    }
    for (size_t i = 0; i < count; i++) {
        if (columns[i] < 0) {
            report->lossy = report->lossy || fields[i].text.length > 0;
        } else if (hs_field_to_value(&schema->columns[columns[i]], &fields[i], &values[columns[i]],
                                     loader->error) != HS_OK) {
            return hs_loader_reject(loader, origin);
        } else {
            note_spelling(loader, columns[i], &fields[i], origin.line);
        }
    }
    if (loader->probing) {
        return HS_OK;
    }
    hs_slice id = id_among_values(schema, values);
    hs_status status = load_values(loader, values);
    if (status != HS_OK) {
        return status == HS_MEMORY ? status : hs_loader_reject(loader, origin);
    }
    size_t kept = id_among_values(schema, values).length;
    if (kept < id.length && kept < hs_trim(id).length) {
        report->lossy = true; /* the id was cut */
    }
    note_order(loader, values);
    report->rows++;
    if (report->wants_lines) {
        hs_buffer_append(&report->lines, &origin.line, sizeof origin.line);
    }
    return HS_OK;
}

hs_status hs_loader_finish(hs_loader *loader) {
    size_t line = 0;
    if (hs_thousands_check(&loader->thousands, loader->board->schema, &line, loader->error) !=
        HS_OK) {
        return hs_loader_fail(loader, line);
    }
    hs_report *report = loader->report;
    size_t not_held = report->rows - hs_board_count(loader->board);
    report->dropped = loader->board->schema->rules.keep == HS_KEEP_SUM ? 0 : not_held;
    report->lossy = report->lossy || not_held > 0;
    return report_status(loader);
}
