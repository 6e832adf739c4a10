#include "store/changes.h"

#include "core/check.h"
#include "core/reads.h"
#include "core/sort.h"
#include "text/writer.h"

static int compare_row_keys(const hs_schema *schema, const hs_row *a, const hs_row *b) {
    return hs_compare_words(hs_row_order_key(a), hs_row_order_key(b), schema->key_count);
}

/* An order that ignores when rows arrived, which a file does not record. */
static int compare_row_cells(const hs_schema *schema, const hs_row *a, const hs_row *b) {
    hs_value first[HS_MAX_COLUMNS];
    hs_value second[HS_MAX_COLUMNS];
    return hs_compare_cells(schema, hs_row_values(schema, a, first),
                            hs_row_values(schema, b, second));
}

static int compare_cells_at(const void *context, uint32_t a, uint32_t b) {
    const hs_board *board = context;
    return compare_row_cells(board->schema, hs_board_at(board, a + 1), hs_board_at(board, b + 1));
}

/* Whether submits could have taken `row` off a board that is now `after`. Under "last" and "sum" a
 * submit may also make a score worse, so the scores prove nothing. */
static bool is_superseded(const hs_board *after, const hs_row *row) {
    const hs_schema *schema = after->schema;
    size_t count = hs_board_count(after);
    bool is_full = schema->rules.capacity && count >= schema->rules.capacity;
    const hs_row *successor =
        schema->rules.keep == HS_KEEP_ALL ? NULL : hs_board_best(after, hs_row_id(schema, row));
    if (schema->rules.keep == HS_KEEP_LAST || schema->rules.keep == HS_KEEP_SUM) {
        return successor || is_full;
    }
    return successor ? compare_row_keys(schema, successor, row) < 0
                     : is_full && compare_row_keys(schema, hs_board_at(after, count), row) <= 0;
}

/* Submits leave the other rows in their order, so one pass settles the usual case. */
static bool keeps_rows_in_order(const hs_board *before, const hs_board *after) {
    const hs_schema *schema = before->schema;
    hs_walk old;
    hs_walk now;
    bool has_now = hs_walk_start(&now, after, 1);
    for (bool more = hs_walk_start(&old, before, 1); more; more = hs_walk_next(&old, before)) {
        while (has_now && compare_row_keys(schema, now.row, old.row) < 0) {
            has_now = hs_walk_next(&now, after);
        }
        if (has_now && compare_row_cells(schema, now.row, old.row) == 0) {
            has_now = hs_walk_next(&now, after);
        } else if (!is_superseded(after, old.row)) {
            return false;
        }
    }
    return true;
}

hs_status hs_loses_rows(const hs_board *before, const hs_board *after, bool *loses,
                        hs_error *error) {
    *loses = false;
    if (keeps_rows_in_order(before, after)) {
        return HS_OK;
    }
    hs_buffer old = {.heap = before->heap};
    hs_buffer now = {.heap = before->heap};
    hs_sort(hs_board_count(before), compare_cells_at, before, &old);
    hs_sort(hs_board_count(after), compare_cells_at, after, &now);
    bool failed = old.failed || now.failed;
    for (size_t i = 0, next = 0; !failed && !*loses && i < hs_board_count(before); i++) {
        const hs_row *row = hs_board_at(before, hs_number_at(&old, i) + 1);
        int order = -1;
        while (order < 0 && next < hs_board_count(after)) {
            const hs_row *other = hs_board_at(after, hs_number_at(&now, next) + 1);
            order = compare_row_cells(before->schema, other, row);
            next += order <= 0;
        }
        *loses = order != 0 && !is_superseded(after, row);
    }
    hs_buffer_free(&old);
    hs_buffer_free(&now);
    return failed ? hs_fail_memory(error) : HS_OK;
}

typedef struct spelled_line {
    hs_slice text;
    bool crlf;
} spelled_line;

typedef struct written_lines {
    hs_buffer lines; /* spelled_line */
    hs_buffer order; /* their indexes, sorted */
    int separator;   /* between fields; -1 for a template */
} written_lines;

/* A last line with no end is taken to have that of the layout. */
static spelled_line take_spelled_line(hs_slice *rest, const hs_layout *layout) {
    const char *end = memchr(rest->bytes, '\n', rest->length);
    size_t length = end ? (size_t)(end - rest->bytes) : rest->length;
    bool has_cr = end && length > 0 && end[-1] == '\r';
    spelled_line line = {{rest->bytes, length - has_cr}, end ? has_cr : layout->crlf};
    length += end != NULL;
    *rest = hs_slice_after(*rest, length);
    return line;
}

/* The separator sorts first, so a line is directly followed by those that add fields to it. */
static int compare_spellings(spelled_line a, spelled_line b, int separator) {
    if (a.crlf != b.crlf) {
        return a.crlf - b.crlf;
    }
    for (size_t i = 0; i < a.text.length && i < b.text.length; i++) {
        int first = (unsigned char)a.text.bytes[i];
        int second = (unsigned char)b.text.bytes[i];
        if (first != second) {
            return first == separator ? -1 : second == separator ? 1 : first - second;
        }
    }
    return (a.text.length > b.text.length) - (a.text.length < b.text.length);
}

static spelled_line written_line(const written_lines *written, uint32_t index) {
    return ((const spelled_line *)(const void *)written->lines.bytes)[index];
}

static int compare_written_lines(const void *context, uint32_t a, uint32_t b) {
    const written_lines *written = context;
    return compare_spellings(written_line(written, a), written_line(written, b),
                             written->separator);
}

static bool is_among_written(const written_lines *written, spelled_line line) {
    spelled_line next = {{NULL, 0}, !line.crlf}; /* the first that does not sort before `line` */
    for (size_t low = 0, high = written->order.length / sizeof(uint32_t); low < high;) {
        size_t middle = low + (high - low) / 2;
        spelled_line other = written_line(written, hs_number_at(&written->order, middle));
        if (compare_spellings(other, line, written->separator) < 0) {
            low = middle + 1;
        } else {
            high = middle;
            next = other;
        }
    }
    size_t length = line.text.length;
    if (length > 0 && next.text.length > length &&
        (unsigned char)next.text.bytes[length] == written->separator) {
        next.text.length = length;
    }
    return next.crlf == line.crlf && hs_slice_equal(next.text, line.text);
}

static hs_status find_respelled_line(hs_slice found, const hs_buffer *text, const hs_layout *layout,
                                     bool *respells, hs_error *error) {
    hs_slice rest = hs_buffer_slice(text);
    if (layout->bom && hs_take_prefix(&found, HS_BOM)) {
        hs_take_prefix(&rest, HS_BOM);
    }
    written_lines written = {{.heap = text->heap},
                             {.heap = text->heap},
                             layout->format == HS_FORMAT_TEMPLATE ? -1 : layout->separator};
    while (rest.length > 0) {
        spelled_line line = take_spelled_line(&rest, layout);
        hs_buffer_append(&written.lines, &line, sizeof line);
    }
    hs_sort(written.lines.length / sizeof(spelled_line), compare_written_lines, &written,
            &written.order);
    bool failed = written.lines.failed || written.order.failed;
    while (!failed && !*respells && found.length > 0) {
        *respells = !is_among_written(&written, take_spelled_line(&found, layout));
    }
    hs_buffer_free(&written.lines);
    hs_buffer_free(&written.order);
    return failed ? hs_fail_memory(error) : HS_OK;
}

hs_status hs_respells(const hs_board *board, const hs_layout *layout, hs_slice found,
                      bool *respells, hs_error *error) {
    hs_buffer text = {.heap = board->heap};
    hs_status status = hs_write_board(board, layout, &text, error);
    *respells = status == HS_INVALID; /* a row that cannot be written back at all */
    if (status == HS_OK && !hs_slice_equal(found, hs_buffer_slice(&text))) {
        status = find_respelled_line(found, &text, layout, respells, error);
    }
    hs_buffer_free(&text);
    return status == HS_INVALID ? HS_OK : status;
}
