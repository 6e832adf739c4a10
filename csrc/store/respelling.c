#include "store/respelling.h"

#include "core/sort.h"
#include "text/writer.h"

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
