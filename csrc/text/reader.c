/* Decodes a text, and reads it strictly or, if that fails, tolerantly. */
#include "text/reader.h"

#include "base/unicode.h"
#include "text/encoding.h"
#include "text/strict.h"
#include "text/tolerant/tolerant.h"
#include "text/tolerant/values.h"

enum { NUL_SAMPLE_BYTES = 64 };

static hs_layout layout_of_text(const hs_sink *sink, hs_cursor cursor) {
    hs_text_options options = *sink->options;
    if (options.format == HS_FORMAT_UNSET) {
        options.format = (uint8_t)hs_guess_format(cursor);
    }
    hs_layout layout = hs_layout_for(sink->board->schema, &options, sink->path);
    layout.options = *sink->options;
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

static hs_status read_strictly(hs_sink *sink, hs_cursor cursor) {
    sink->strict = true;
    return sink->report->layout.format == HS_FORMAT_TEMPLATE ? hs_read_templated(sink, cursor)
                                                             : hs_read_delimited(sink, cursor);
}

static hs_status read_in_bulk(hs_sink *sink, hs_cursor cursor) {
    hs_bulk bulk = hs_bulk_start(sink->board);
    sink->bulk = &bulk;
    hs_status status = read_strictly(sink, cursor);
    if (status == HS_OK) {
        status = hs_bulk_finish(&bulk, sink->error);
        sink->may_need_submits = status == HS_CORRUPT;
    }
    hs_bulk_free(&bulk);
    sink->bulk = NULL;
    return status == HS_CORRUPT ? HS_PARSE : status;
}

/* Each way of reading is slower than the one before, and accepts more. What a board saved itself
 * needs only the first. */
static hs_status read_decoded(hs_sink *sink, hs_slice text, bool has_bom, bool is_transcoded) {
    hs_cursor cursor = hs_cursor_over(text);
    hs_layout layout = layout_of_text(sink, cursor);
    layout.bom |= has_bom;
    hs_sink_start(sink, layout, is_transcoded);
    hs_status status = sink->original ? read_strictly(sink, cursor) : read_in_bulk(sink, cursor);
    if (status == HS_PARSE && sink->may_need_submits) {
        hs_sink_start(sink, layout, is_transcoded);
        status = read_strictly(sink, cursor);
    }
    if (status == HS_PARSE) {
        hs_sink_start(sink, layout, is_transcoded);
        sink->strict = false;
        status = layout.format == HS_FORMAT_TEMPLATE ? hs_tolerate_templated(sink, cursor)
                                                     : hs_tolerate_delimited(sink, cursor);
    }
    return status;
}

/* Skipping every line of a text that is largely NULs would make it look like an empty board. */
static hs_status refuse_nuls(hs_sink *sink, hs_slice text) {
    size_t sample = text.length < NUL_SAMPLE_BYTES ? text.length : NUL_SAMPLE_BYTES;
    size_t nuls = 0;
    for (size_t i = 0; i < sample; i++) {
        nuls += text.bytes[i] == '\0';
    }
    if (nuls == 0 || nuls * 3 < sample) {
        return HS_OK;
    }
    /* "recover" would set such a text aside, and with it the whole lines before its first NUL. */
    size_t sound = (size_t)((const char *)memchr(text.bytes, '\0', sample) - text.bytes);
    if (sink->options->on_error == HS_RECOVER_ON_ERROR && sound > 1 &&
        memchr(text.bytes + 1, '\n', sound - 1)) {
        return HS_OK;
    }
    hs_fail(sink->error, HS_PARSE,
            "the text is full of NUL bytes: it is damaged, or it is UTF-16 without a BOM");
    hs_error_advise(sink->error, HS_PARSE, " and needs encoding = \"utf-16le\" or \"utf-16be\"");
    return hs_sink_fail(sink, 1);
}

/* Takes a BOM off `bytes`. It outranks the option `encoding`. */
static hs_encoding take_encoding(hs_slice *bytes, const hs_text_options *options) {
    return hs_take_prefix(bytes, HS_BOM)       ? HS_ENCODING_UTF8
           : hs_take_prefix(bytes, "\xFF\xFE") ? HS_ENCODING_UTF16LE
           : hs_take_prefix(bytes, "\xFE\xFF") ? HS_ENCODING_UTF16BE
           : options->encoding                 ? options->encoding
                                               : HS_ENCODING_UTF8;
}

hs_status hs_is_binary(const hs_buffer *content, const hs_text_options *options, bool *is_binary,
                       hs_error *error) {
    hs_slice bytes = content->length ? hs_buffer_slice(content) : hs_slice_of("");
    *is_binary = hs_take_prefix(&bytes, "\xFF\xFF\xFF\xFF"); /* as erased flash memory reads */
    hs_encoding encoding = take_encoding(&bytes, options);
    hs_buffer storage = {.heap = content->heap};
    hs_slice text = hs_decode(bytes, encoding, &storage);
    hs_status status = storage.failed ? hs_fail_memory(error) : HS_OK;
    for (size_t i = 0; status == HS_OK && !*is_binary && i < text.length; i++) {
        *is_binary = (unsigned char)text.bytes[i] < '\a';
    }
    hs_buffer_free(&storage);
    return status;
}

/* Nothing in the bytes tells one code page from another, so none is guessed. */
static hs_status refuse_other_encodings(hs_sink *sink, hs_slice text) {
    if (sink->options->on_error != HS_FAIL_ON_ERROR || sink->probing || hs_utf8_valid(text)) {
        return HS_OK;
    }
    hs_cursor cursor = hs_cursor_over(text);
    size_t line = cursor.line;
    while (cursor.at < cursor.end && hs_utf8_valid(hs_scan_line(&cursor))) {
        line = cursor.line;
    }
    hs_fail_encoding(sink->error);
    return hs_sink_fail(sink, line);
}

/* Sets `text` to UTF-8 without a BOM, which borrows from `bytes` or from the empty `storage`. */
static hs_status decode_text(hs_sink *sink, hs_slice bytes, hs_buffer *storage, hs_slice *text) {
    bytes = bytes.length ? bytes : hs_slice_of("");
    hs_encoding encoding = take_encoding(&bytes, sink->options);
    *text = hs_decode(bytes, encoding, storage);
    hs_status status = storage->failed ? hs_fail_memory(sink->error) : refuse_nuls(sink, *text);
    return status == HS_OK ? refuse_other_encodings(sink, *text) : status;
}

static hs_status read_bytes(hs_sink *sink, hs_slice bytes) {
    hs_buffer storage = {.heap = sink->board->heap};
    hs_slice text;
    hs_status status = decode_text(sink, bytes, &storage, &text);
    if (status == HS_OK) {
        bool has_bom = hs_starts_with(bytes, HS_BOM);
        bool is_transcoded = !has_bom && text.bytes != bytes.bytes && !hs_slice_equal(text, bytes);
        status = read_decoded(sink, text, has_bom, is_transcoded);
    }
    hs_buffer_free(&storage);
    return status;
}

hs_status hs_survey_text(hs_sink *sink, hs_slice bytes, hs_findings *found) {
    hs_buffer storage = {.heap = sink->board->heap};
    hs_slice text;
    hs_status status = decode_text(sink, bytes, &storage, &text);
    status = status == HS_OK ? hs_survey_rows(sink, hs_cursor_over(text), found) : status;
    hs_buffer_free(&storage);
    return status;
}

hs_status hs_parse_value(const hs_column *column, hs_slice text, hs_value *value, hs_error *error) {
    return hs_tolerate_value(column, text, value, error);
}

hs_status hs_read_board(hs_board *board, hs_slice text, const char *path,
                        const hs_text_options *options, hs_report *report, hs_error *error) {
    hs_sink sink = {
        .board = board, .path = path, .options = options, .report = report, .error = error};
    hs_status status = read_bytes(&sink, text);
    if (status == HS_OK) {
        status = hs_sink_finish(&sink);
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

/* Reads `text` without building rows. With `written`, the layout that `board` was written in, the
 * text must give that layout and the board's rows again. Without it, only limits are checked. */
static hs_status dry_run(const hs_board *board, hs_slice text, const hs_layout *written,
                         const char *path, const hs_text_options *options, hs_error *error) {
    hs_board untouched;
    hs_report report;
    hs_board_init(&untouched, board->schema, board->heap, board->seed);
    hs_report_init(&report, board->heap);
    hs_sink sink = {.board = &untouched,
                    .path = path,
                    .options = options,
                    .report = &report,
                    .error = error,
                    .probing = !written,
                    .original = written ? board : NULL};
    hs_status status = read_bytes(&sink, text);
    if (status == HS_OK && written) {
        const hs_layout *found = &report.layout;
        bool is_same = report.rows == hs_board_count(board) && !report.lossy &&
                       found->header == written->header &&
                       (found->separator == written->separator || board->schema->column_count == 1);
        status = is_same ? hs_sink_finish(&sink) : HS_PARSE;
    }
    hs_report_free(&report);
    return status;
}

hs_status hs_probe_text(const hs_board *board, hs_slice start, const char *path,
                        const hs_text_options *options, hs_error *error) {
    return dry_run(board, whole_lines(start), NULL, path, options, error);
}

hs_status hs_check_reads_back(const hs_board *board, hs_slice text, const hs_layout *layout,
                              hs_error *error) {
    hs_text_options given = layout->options;
    given.on_error = HS_FAIL_ON_ERROR;
    if (hs_has_fixed_tabs(layout)) {
        return dry_run(board, text, layout, NULL, &given, error);
    }
    hs_text_options detected = given;
    detected.format = HS_FORMAT_UNSET;
    /* Labels in other words are known for a header only by the option. */
    detected.header = layout->header && layout->headings.respelled ? given.header : HS_HEADER_UNSET;
    hs_status status = dry_run(board, text, layout, NULL, &detected, error);
    if (status == HS_OK && (layout->has_csv_name || given.format != detected.format ||
                            given.header != detected.header)) {
        const char *path = layout->has_csv_name ? ".csv" : NULL;
        status = dry_run(board, text, layout, path, &given, error);
    }
    return status;
}
