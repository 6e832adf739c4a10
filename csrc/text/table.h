/* A board as an aligned table for a terminal. */
#ifndef HS_TABLE_H
#define HS_TABLE_H

#include "core/board.h"

enum { HS_TABLE_RANK = -2, HS_TABLE_POSITION = -3 };

/* A wider cell does not widen its column, since every other row would be padded to match. */
enum { HS_WIDEST_FITTED_CELL = 256 };

typedef struct hs_table_column {
    int column;   /* a column of the schema, HS_TABLE_RANK or HS_TABLE_POSITION */
    size_t width; /* in terminal cells; 0 fits the content */
} hs_table_column;

/* Appends a header, a rule and the rows from position `first` to `last`, which lie on the board
 * unless first > last. Running out of memory shows in `out->failed`. */
HS_INTERNAL void hs_format_table(const hs_board *board, size_t first, size_t last,
                                 const hs_table_column *columns, size_t count, hs_buffer *out);

#endif
