/* Fills a board from the text of a score file. */
#ifndef HS_READER_H
#define HS_READER_H

#include "core/board.h"
#include "text/findings.h"
#include "text/sink.h"

/* Submits the rows of `text` to the empty `board`. `path` is NULL for text that is no file; it
 * starts every message and hints at the format. On failure (HS_PARSE, HS_MEMORY) the board is
 * empty. `report->layout` is set to the layout that a later write to that file should use. */
HS_INTERNAL hs_status hs_read_board(hs_board *board, hs_slice text, const char *path,
                                    const hs_text_options *options, hs_report *report,
                                    hs_error *error);

/* Fills the zeroed `found`. The sink's board matters only to a template, and gains no rows. Fails
 * with HS_PARSE for a wrong encoding, or with HS_MEMORY. */
HS_INTERNAL hs_status hs_survey_text(hs_sink *sink, hs_slice bytes, hs_findings *found);

/* Reads a value of a column that is not of strings, as a file with decimal points would have it. */
HS_INTERNAL hs_status hs_parse_value(const hs_column *column, hs_slice text, hs_value *value,
                                     hs_error *error);

/* Whether `content` holds what no text does, such as a NUL. Fails only with HS_MEMORY. */
HS_INTERNAL hs_status hs_is_binary(const hs_buffer *content, const hs_text_options *options,
                                   bool *is_binary, hs_error *error);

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
