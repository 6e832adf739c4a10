/* Decodes a text, and reads it strictly or, if that fails, tolerantly. */
#include "text/reader.h"

#include "text/compat/tolerant.h"
#include "text/strict.h"

static hs_layout layout_of_text(const hs_loader *loader, const hs_decoded *decoded) {
    hs_cursor cursor = hs_cursor_over(decoded->text);
    hs_text_options options = *loader->options;
    if (options.format == HS_FORMAT_UNSET) {
        options.format = (uint8_t)hs_detect_format(cursor);
    }
    hs_layout layout = hs_layout_for(loader->board->schema, &options, loader->path);
    layout.options = *loader->options;
    layout.bom |= decoded->has_utf8_bom;
    /* The last line end, unlike the first, cannot lie inside quotes in a file that we wrote. */
    const char *end = cursor.end;
    while (end > cursor.at && cursor.end - end <= HS_MAX_RECORD_BYTES && end[-1] != '\n') {
        end--;
    }
    if (end > cursor.at) {
        layout.crlf = end - cursor.at > 1 && end[-2] == '\r';
    }
    return layout;
}

static hs_status read_strictly(hs_loader *loader, hs_cursor cursor) {
    loader->strict = true;
    return loader->report->layout.format == HS_FORMAT_TEMPLATE ? hs_read_templated(loader, cursor)
                                                               : hs_read_delimited(loader, cursor);
}

static hs_status read_in_bulk(hs_loader *loader, hs_cursor cursor) {
    hs_bulk bulk = hs_bulk_start(loader->board);
    loader->bulk = &bulk;
    hs_status status = read_strictly(loader, cursor);
    if (status == HS_OK) {
        status = hs_bulk_finish(&bulk, loader->error);
        loader->needs_rules = status == HS_CORRUPT;
    }
    hs_bulk_free(&bulk);
    loader->bulk = NULL;
    return status == HS_CORRUPT ? HS_PARSE : status;
}

static hs_status read_tolerantly(hs_loader *loader, hs_cursor cursor) {
    loader->strict = false;
    return loader->report->layout.format == HS_FORMAT_TEMPLATE
               ? hs_tolerate_templated(loader, cursor)
               : hs_tolerate_delimited(loader, cursor);
}

/* Each way of reading is slower than the one before, and takes more. What a board saved itself
 * needs only the first. */
static hs_status read_decoded(hs_loader *loader, const hs_decoded *decoded) {
    hs_cursor cursor = hs_cursor_over(decoded->text);
    hs_layout layout = layout_of_text(loader, decoded);
    hs_loader_start(loader, layout, decoded->transcoded);
    hs_status status =
        loader->original ? read_strictly(loader, cursor) : read_in_bulk(loader, cursor);
    if (status == HS_PARSE && loader->needs_rules) {
        hs_loader_start(loader, layout, decoded->transcoded);
        status = read_strictly(loader, cursor);
    }
    if (status == HS_PARSE) {
        hs_loader_start(loader, layout, decoded->transcoded);
        status = read_tolerantly(loader, cursor);
    }
    return status;
}

static hs_status read_bytes(hs_loader *loader, hs_slice bytes) {
    hs_buffer storage = {.heap = loader->board->heap};
    hs_decoded decoded = {0};
    hs_status status =
        hs_decode(loader, bytes.length ? bytes : hs_slice_of(""), &storage, &decoded);
    if (status == HS_OK) {
        status = read_decoded(loader, &decoded);
    }
    hs_buffer_free(&storage);
    return status;
}

hs_status hs_read_board(hs_board *board, hs_slice text, const char *path,
                        const hs_text_options *options, hs_report *report, hs_error *error) {
    hs_loader loader = {
        .board = board, .path = path, .options = options, .report = report, .error = error};
    hs_status status = read_bytes(&loader, text);
    if (status == HS_OK) {
        status = hs_loader_finish(&loader);
    }
    if (status != HS_OK) {
        hs_board_empty(board);
    }
    return status;
}

/* Without a last line that was cut short, which would send a sound text to the tolerant reader. */
static hs_slice whole_lines(hs_slice start) {
    enum { ORDINARY_LINE_BYTES = 4096 };
    for (size_t cut = 0; cut < ORDINARY_LINE_BYTES && cut < start.length; cut++) {
        if (start.bytes[start.length - 1 - cut] == '\n') {
            return (hs_slice){start.bytes, start.length - cut};
        }
    }
    return start;
}

hs_status hs_probe_text(const hs_board *board, hs_slice start, const char *path,
                        const hs_text_options *options, hs_error *error) {
    hs_board untouched;
    hs_report report;
    hs_board_init(&untouched, board->schema, board->heap, board->seed);
    hs_report_init(&report, board->heap);
    hs_loader loader = {.board = &untouched,
                        .path = path,
                        .options = options,
                        .report = &report,
                        .error = error,
                        .probing = true};
    hs_status status = read_bytes(&loader, whole_lines(start));
    hs_report_free(&report);
    return status;
}

static hs_status compare_with_text(const hs_board *board, hs_slice text, const hs_layout *layout,
                                   const char *path, const hs_text_options *options,
                                   hs_error *error) {
    hs_board untouched;
    hs_report report;
    hs_board_init(&untouched, board->schema, board->heap, board->seed);
    hs_report_init(&report, board->heap);
    hs_loader loader = {.board = &untouched,
                        .path = path,
                        .options = options,
                        .report = &report,
                        .error = error,
                        .original = board};
    hs_status status = read_bytes(&loader, text);
    const hs_layout *found = &report.layout;
    bool is_same = report.rows == hs_board_count(board) && !report.lossy &&
                   found->header == layout->header &&
                   (found->separator == layout->separator || board->schema->column_count == 1);
    if (status == HS_OK) {
        status = is_same ? hs_loader_finish(&loader) : HS_PARSE;
    }
    hs_report_free(&report);
    return status;
}

hs_status hs_check_reads_back(const hs_board *board, hs_slice text, const hs_layout *layout,
                              hs_error *error) {
    hs_text_options given = layout->options;
    given.on_error = HS_FAIL_ON_ERROR;
    if (hs_has_fixed_tabs(layout)) {
        return compare_with_text(board, text, layout, NULL, &given, error);
    }
    hs_text_options detected = given;
    detected.format = HS_FORMAT_UNSET;
    /* Labels in other words are known for a header only by the option. */
    detected.header = layout->header && layout->headings.respelled ? given.header : HS_HEADER_UNSET;
    hs_status status = compare_with_text(board, text, layout, NULL, &detected, error);
    if (status == HS_OK && (layout->has_csv_name || given.format != detected.format ||
                            given.header != detected.header)) {
        const char *path = layout->has_csv_name ? ".csv" : NULL;
        status = compare_with_text(board, text, layout, path, &given, error);
    }
    return status;
}
