/* Turns a board into the text of a score file. It leaves a doubtful string without quotes, reads
 * its own text back, and adds them only if that gives other rows. So the choices of tolerant/ are
 * part of the stored format. */
#ifndef HS_WRITER_H
#define HS_WRITER_H

#include "core/board.h"
#include "text/layout.h"

/* Appends every row, best first, so that hs_read_board gives the same rows back. Fails with
 * HS_INVALID if the layout cannot carry a value, or HS_MEMORY; `out` then holds a part. */
HS_INTERNAL hs_status hs_write_board(const hs_board *board, const hs_layout *layout, hs_buffer *out,
                                     hs_error *error);

/* `guarded` puts an apostrophe first, so that a spreadsheet does not run the text. */
HS_INTERNAL void hs_write_field(hs_buffer *out, hs_slice text, bool quoted, bool guarded);

#endif
