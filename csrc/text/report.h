/* What reading a text found, besides its rows. */
#ifndef HS_REPORT_H
#define HS_REPORT_H

#include "base/heap.h"
#include "text/layout.h"

/* A stretch of a report's `strings`. */
typedef struct hs_span {
    size_t offset, length;
} hs_span;

typedef struct hs_skipped_line {
    size_t line;
    hs_span reason, text;
} hs_skipped_line;

typedef struct hs_report {
    size_t rows;       /* read and submitted */
    size_t dropped;    /* of those, not kept by `keep` or `capacity` */
    hs_buffer skipped; /* hs_skipped_line */
    hs_buffer ignored; /* hs_span: the labels of columns that the board lacks */
    hs_buffer lines;   /* size_t: the line of each row read; filled only if `wants_lines` */
    hs_buffer strings;
    bool wants_lines;
    bool lossy;           /* the text holds something that writing the board back would not */
    bool is_in_code_page; /* skipped lines seem sound but for their encoding, so they must stay */
    hs_layout layout;
    bool is_only_in_doubt; /* `lossy` just for records that a board may well have written */
} hs_report;

static inline void hs_report_init(hs_report *report, hs_heap *heap) {
    hs_buffer empty = {.heap = heap};
    *report = (hs_report){.skipped = empty, .ignored = empty, .lines = empty, .strings = empty};
}

static inline void hs_report_free(hs_report *report) {
    hs_buffer_free(&report->skipped);
    hs_buffer_free(&report->ignored);
    hs_buffer_free(&report->lines);
    hs_buffer_free(&report->strings);
}

#endif
