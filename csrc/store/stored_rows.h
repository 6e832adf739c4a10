/* Rows as a database holds them. This is a stored format.
 *
 * A row is its arrival number and one line of TSV. The fields of a line are in the order in which
 * the board gained its columns, so a line from before a column was added is merely shorter. A game
 * that does not know a field leaves it as it is. */
#ifndef HS_STORED_ROWS_H
#define HS_STORED_ROWS_H

#include "text/scanner.h"

typedef struct hs_field_order {
    size_t count;
    int8_t columns[HS_MAX_COLUMNS]; /* of each field; HS_NONE for one that this game lacks */
} hs_field_order;

typedef struct hs_line_format {
    const hs_schema *schema;
    hs_field_order order;
} hs_line_format;

HS_INTERNAL void hs_write_stored_field(hs_value value, hs_buffer *out);
/* Appends the line of checked `values`, taking the fields that the board lacks from the line
 * `inherited`, which may be empty. Fails with HS_INVALID, HS_CORRUPT or HS_MEMORY. */
HS_INTERNAL hs_status hs_write_stored_row(const hs_line_format *format, const hs_value *values,
                                          hs_slice inherited, hs_buffer *out, hs_error *error);

/* Too large to clear, so start one with the function. */
typedef struct hs_line_reader {
    const hs_line_format *format;
    bool has_unknown; /* it has met a field that the board lacks */
    hs_record record;
} hs_line_reader;

static inline void hs_start_line_reader(hs_line_reader *reader, const hs_line_format *format,
                                        hs_heap *heap) {
    reader->format = format;
    reader->has_unknown = false;
    reader->record.count = 0;
    reader->record.unescaped = (hs_buffer){.heap = heap};
}

static inline void hs_free_line_reader(hs_line_reader *reader) {
    hs_buffer_free(&reader->record.unescaped);
}

/* Gives one unchecked value a column, valid until the reader's next line. Trusts nothing: fails
 * with HS_INVALID, HS_CORRUPT or HS_MEMORY. */
HS_INTERNAL hs_status hs_read_stored_row(hs_line_reader *reader, int64_t arrival, hs_slice line,
                                         hs_value *values, hs_error *error);
/* A stored row that is refused is damaged, so this turns HS_INVALID into HS_CORRUPT. */
HS_INTERNAL hs_status hs_blame_stored_row(hs_status status, int64_t arrival, hs_error *error);

#endif
