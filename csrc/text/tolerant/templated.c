/* Reads a template's records however they are spaced. A record that does not match as it stands is
 * tried again with its lines trimmed, against the template without its optional blanks. */
#include "base/unicode.h"
#include "text/template.h"
#include "text/tolerant/splitter.h"
#include "text/tolerant/tolerant.h"
#include "text/tolerant/values.h"

typedef struct template_reader {
    hs_sink *sink;
    hs_template exact, loose;
    hs_buffer tidied; /* the record's lines, for `loose` */
    hs_buffer scratch;
    const hs_template *matched; /* the one of the two that `fields` come from */
    hs_respeller respeller;
    hs_field fields[HS_MAX_TEMPLATE_PARTS];
    int8_t columns[HS_MAX_TEMPLATE_PARTS];
} template_reader;

static bool ends_template_line(const hs_template *form, size_t part) {
    return part + 1 == form->count || form->parts[part + 1].column == HS_PART_LINE_START;
}

/* `loose` borrows its literals from `exact`. */
static void loosen(const hs_template *exact, hs_template *loose) {
    *loose = (hs_template){.pattern = exact->pattern, .is_number = hs_resembles_number};
    for (size_t i = 0; i < exact->count; i++) {
        hs_template_part part = exact->parts[i];
        bool starts_line = part.column == HS_PART_LINE_START;
        hs_slice bare = hs_trim(part.literal);
        if (bare.length == 0 && starts_line && ends_template_line(exact, i)) {
            continue;
        }
        if (bare.length > 0 || starts_line || ends_template_line(exact, i)) {
            part.literal = bare;
        } else {
            part.literal = hs_slice_of(hs_contains_any(part.literal, "\t") ? "\t" : " ");
        }
        loose->parts[loose->count++] = part;
        loose->lines += starts_line;
    }
}

static void skip_blank_lines(hs_cursor *cursor) {
    for (hs_cursor next = *cursor; next.at < next.end; *cursor = next) {
        hs_slice line = hs_scan_line(&next);
        if (line.length > HS_MAX_RECORD_BYTES || hs_trim(line).length > 0) {
            break;
        }
    }
}

static void tidy_record(template_reader *reader, hs_cursor *cursor) {
    hs_buffer *tidied = &reader->tidied;
    bool keeps_tabs = strchr(reader->exact.pattern, '\t') != NULL;
    tidied->length = 0;
    for (size_t i = 0; i < reader->loose.lines && tidied->length <= HS_MAX_RECORD_BYTES; i++) {
        skip_blank_lines(cursor);
        hs_slice line = hs_scan_line(cursor);
        line = line.length > HS_MAX_RECORD_BYTES ? line : hs_trim(line);
        hs_buffer_append(tidied, line.bytes, line.length);
        hs_buffer_append(tidied, "\n", 1);
    }
    for (size_t i = 0; !keeps_tabs && i < tidied->length; i++) {
        tidied->bytes[i] = tidied->bytes[i] == '\t' ? ' ' : tidied->bytes[i];
    }
}

/* Like hs_template_match, whose message about the record as it stands is the one reported. */
static hs_scan match_loosely(template_reader *reader, hs_cursor *cursor, size_t *fault_line,
                             hs_error *error) {
    const hs_template *form = &reader->exact;
    hs_cursor retry = *cursor;
    hs_scan scan = hs_template_match(form, cursor, reader->fields, fault_line, error);
    if (scan == HS_SCAN_MALFORMED) {
        tidy_record(reader, &retry);
        form = &reader->loose;
        if (reader->tidied.failed) {
            return HS_SCAN_MEMORY;
        }
        if (hs_template_matches(form, hs_buffer_slice(&reader->tidied), reader->fields)) {
            *cursor = retry;
            scan = HS_SCAN_OK;
        }
    }
    reader->matched = form;
    for (size_t i = 0; scan == HS_SCAN_OK && i < form->count; i++) {
        reader->columns[i] = (int8_t)form->parts[i].column;
    }
    return scan;
}

/* Where to go on after a bad record: at its end if a good one follows. Otherwise it may have a line
 * too few or too many, so at its second line. */
static hs_cursor resume_after_bad_record(template_reader *reader, hs_cursor start, hs_cursor end) {
    hs_error unused;
    size_t line = 0;
    hs_cursor ahead = end;
    skip_blank_lines(&ahead);
    if (ahead.at == ahead.end || match_loosely(reader, &ahead, &line, &unused) == HS_SCAN_OK) {
        return end;
    }
    hs_scan_line(&start);
    return start;
}

static hs_status take_matched_record(template_reader *reader, hs_origin origin) {
    hs_sink *sink = reader->sink;
    hs_slice record =
        reader->matched == &reader->exact ? origin.text : hs_buffer_slice(&reader->tidied);
    hs_status status = hs_template_check_separators(reader->matched, record, reader->fields,
                                                    &reader->scratch, sink->error);
    if (status == HS_PARSE) {
        const char *way_out = "remove it, or fill in the field";
        sink->way_out = (hs_way_out){way_out, way_out};
        status = hs_sink_reject(sink, origin);
        sink->way_out = (hs_way_out){0};
        return status;
    }
    if (status != HS_OK) {
        return status;
    }
    for (size_t i = 0; i < reader->matched->count; i++) {
        reader->fields[i].text = hs_trim(reader->fields[i].text);
    }
    return hs_respell_numbers(&reader->respeller, sink->board->schema, reader->fields,
                              reader->columns, reader->matched->count, sink->error) == HS_OK
               ? hs_sink_submit(sink, reader->fields, reader->columns, reader->matched->count,
                                origin)
               : hs_sink_reject(sink, origin);
}

static hs_status read_loose_record(template_reader *reader, hs_cursor *cursor) {
    hs_sink *sink = reader->sink;
    hs_cursor start = *cursor;
    size_t fault_line = start.line;
    hs_scan scan = match_loosely(reader, cursor, &fault_line, sink->error);
    hs_origin origin = hs_origin_between(start, *cursor);
    if (scan == HS_SCAN_OK) {
        return take_matched_record(reader, origin);
    }
    hs_cursor past_rule = start;
    if (scan == HS_SCAN_MALFORMED) {
        sink->report->lossy |= hs_skip_blanks_and_rules(&past_rule);
    }
    if (past_rule.at != start.at) {
        *cursor = past_rule;
        return HS_OK;
    }
    if (scan != HS_SCAN_MALFORMED || sink->options->on_error == HS_FAIL_ON_ERROR) {
        origin.line = fault_line;
    } else if (reader->exact.lines > 1) {
        *cursor = resume_after_bad_record(reader, start, *cursor);
        origin = hs_origin_between(start, *cursor);
    }
    return hs_sink_scan_failed(sink, scan, origin);
}

hs_status hs_tolerate_templated(hs_sink *sink, hs_cursor cursor) {
    template_reader reader = {
        .sink = sink, .tidied.heap = sink->board->heap, .scratch.heap = sink->board->heap};
    reader.respeller.decimal = hs_decimal_mark(sink->options);
    hs_status status = hs_template_compile(&reader.exact, sink->board->schema,
                                           sink->options->pattern, sink->error);
    if (status != HS_OK) {
        return status;
    }
    loosen(&reader.exact, &reader.loose);
    for (skip_blank_lines(&cursor); status == HS_OK && cursor.at < cursor.end;
         skip_blank_lines(&cursor)) {
        status = read_loose_record(&reader, &cursor);
    }
    status = reader.tidied.failed ? hs_fail_memory(sink->error) : status;
    hs_buffer_free(&reader.tidied);
    hs_buffer_free(&reader.scratch);
    return status;
}
