/* Fills a board from the text of a score file. */
#ifndef HS_READER_H
#define HS_READER_H

#include "core/board.h"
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
    bool lossy; /* the text holds something that writing the board back would not */
    hs_layout layout;
    bool is_only_in_doubt; /* `lossy` just for records that a board may well have written */
} hs_report;

HS_INTERNAL void hs_report_init(hs_report *report, hs_heap *heap);
HS_INTERNAL void hs_report_free(hs_report *report);

/* Submits the rows of `text` to the empty `board`. `path` is NULL for text that is no file; it
 * starts every message and hints at the format. On failure (HS_PARSE, HS_MEMORY) the board is
 * empty. `report->layout` is set to the layout that a later write to that file should use. */
HS_INTERNAL hs_status hs_read_board(hs_board *board, hs_slice text, const char *path,
                                    const hs_text_options *options, hs_report *report,
                                    hs_error *error);

/* Fails as hs_read_board would if `start`, the beginning of a longer text, already breaks a limit.
 * Builds no rows, and leaves the board alone. */
HS_INTERNAL hs_status hs_probe_text(const hs_board *board, hs_slice start, const char *path,
                                    const hs_text_options *options, hs_error *error);

/* Fails with HS_PARSE unless `text`, which was written in the delimited `layout`, gives that layout
 * and the rows of `board` again, both under its options and with its format left to be detected.
 * Builds no rows. May fail with HS_MEMORY. */
HS_INTERNAL hs_status hs_check_reads_back(const hs_board *board, hs_slice text,
                                          const hs_layout *layout, hs_error *error);

#endif
