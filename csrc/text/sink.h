/* Where every way of reading a file delivers its rows and its faults. It owns the report's counts,
 * `on_error` and the "path:line:" of messages, so a reader only has to find fields. */
#ifndef HS_SINK_H
#define HS_SINK_H

#include "core/bulk.h"
#include "core/reads.h"
#include "text/header.h"
#include "text/report.h"
#include "text/tolerant/thousands.h"

/* What to do about a rejected record, as the end of its message. */
typedef struct hs_way_out {
    const char *for_programmer;
    const char *for_user; /* who can set no option; NULL if the reason says enough */
} hs_way_out;

/* Where a record stands in the text. */
typedef struct hs_origin {
    size_t line;
    hs_slice text;
} hs_origin;

typedef struct hs_sink {
    hs_board *board;
    const char *path; /* NULL for text that is no file */
    const hs_text_options *options;
    hs_report *report;
    hs_error *error;
    /* If set, the rows go here, and one that needs `keep` or `capacity` ends the attempt. */
    hs_bulk *bulk;
    bool may_need_submits; /* The bulk load failed, but submitting row by row may succeed. */
    bool strict;           /* the first fault ends the attempt, whatever `on_error` says */
    bool probing;          /* only limits count: no row is submitted and no bad line reported */
    hs_way_out way_out;    /* if this record is rejected; all NULL for the usual one */
    /* If set, it may reword the error and the way out of a record that is being rejected. */
    void (*explain)(void *context, hs_origin origin);
    void *explain_context;
    hs_thousands thousands;
    bool is_unsorted; /* some row was better than the one before it */
    hs_word last_keys[HS_MAX_KEYS];
    /* If set, no row is submitted: each must equal the next of this board, or is a fault. */
    const hs_board *original;
    hs_walk walk; /* over `original` */
} hs_sink;

static inline hs_origin hs_origin_between(hs_cursor start, hs_cursor end) {
    return (hs_origin){start.line, {start.at, (size_t)(end.at - start.at)}};
}

/* Begins an attempt: empties the board and the report. */
HS_INTERNAL void hs_sink_start(hs_sink *sink, hs_layout layout, bool lossy);

/* Sets the reason why a line that is not UTF-8 cannot be read. */
HS_INTERNAL void hs_fail_encoding(hs_error *error);

/* Each of these returns HS_OK if reading may go on. */

/* Submits a record: `fields[i]` goes to `columns[i]`, or nowhere if that is negative. A bad value
 * rejects the record. */
HS_INTERNAL hs_status hs_sink_submit(hs_sink *sink, const hs_field fields[], const int8_t columns[],
                                     size_t count, hs_origin origin);
/* Skips a record or fails, as `on_error` says. The error holds the reason. */
HS_INTERNAL hs_status hs_sink_reject(hs_sink *sink, hs_origin origin);
/* Like hs_sink_fail, and ends the message with the sink's way out. */
HS_INTERNAL hs_status hs_sink_refuse(hs_sink *sink, hs_origin origin);
/* Fails whatever `on_error` says. The error holds the reason. */
HS_INTERNAL hs_status hs_sink_fail(hs_sink *sink, size_t line);
/* Rejects or fails, as a scan that went wrong calls for. */
HS_INTERNAL hs_status hs_sink_scan_failed(hs_sink *sink, hs_scan scan, hs_origin origin);
/* Notes how a header spells the board's columns, and which others it has. */
HS_INTERNAL void hs_sink_note_header(hs_sink *sink, const hs_record *header,
                                     const hs_column_map *map);
/* Completes the report after the last record, or fails if the numbers as a whole are in doubt. */
HS_INTERNAL hs_status hs_sink_finish(hs_sink *sink);

#endif
