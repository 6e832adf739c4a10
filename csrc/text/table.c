#include "text/table.h"

#include "base/timestamp.h"
#include "base/unicode.h"
#include "core/reads.h"
#include "text/field.h"

enum { TABLE_GAP = 2, LONGEST_ESCAPE = sizeof "\\u{10FFFF}" };

/* U+2068 and U+2069. Text between them runs in its own direction, and moves nothing around it. */
static const char isolate_start[] = {'\xE2', '\x81', '\xA8'};
static const char isolate_end[] = {'\xE2', '\x81', '\xA9'};

typedef struct table_printer {
    const hs_board *board;
    const hs_table_column *columns;
    size_t count;
    size_t *widths;
    hs_buffer *out;
} table_printer;

/* One line's worth of cells: a row, or the header if `walk` is NULL. */
typedef struct table_line {
    const hs_walk *walk;
    hs_value values[HS_MAX_COLUMNS];
} table_line;

/* Spells a code point as a Lua string would. */
static hs_slice escape_code_point(uint32_t code_point, char spelling[LONGEST_ESCAPE]) {
    static const char hex[] = "0123456789ABCDEF";
    if (code_point == '\t' || code_point == '\n' || code_point == '\r') {
        return hs_slice_of(code_point == '\t' ? "\\t" : code_point == '\n' ? "\\n" : "\\r");
    }
    bool ascii = code_point < 0x80;
    size_t length = ascii ? 2 : 3;
    memcpy(spelling, ascii ? "\\x" : "\\u{", length);
    int digits = ascii ? 2 : 4 + (code_point > 0xFFFF) + (code_point > 0xFFFFF);
    while (digits-- > 0) {
        spelling[length++] = hex[(code_point >> 4 * digits) & 0xF];
    }
    spelling[length] = '}';
    return (hs_slice){spelling, length + !ascii};
}

/* The width of as many whole characters as fit in `room`. Appends them unless `out` is NULL. */
static size_t show_text(hs_slice text, size_t room, hs_buffer *out) {
    size_t used = 0;
    for (size_t character = 0; text.length > 0;) { /* the bytes left of the current character */
        character = character ? character : hs_character_length(text);
        size_t length = hs_visible_length(text, character);
        hs_slice shown = {text.bytes, length};
        char spelling[LONGEST_ESCAPE];
        size_t width = 0;
        if (length > 0) {
            width = hs_character_width(shown);
        } else {
            uint32_t code_point = 0;
            length = hs_utf8_decode(text, &code_point);
            length += length == 0;
            shown = escape_code_point(code_point, spelling);
            width = shown.length;
        }
        if (width > room - used) {
            break;
        }
        if (out) {
            hs_buffer_append(out, shown.bytes, shown.length);
        }
        used += width;
        character -= length;
        text = hs_slice_after(text, length);
    }
    return used;
}

static void print_cell_text(hs_slice text, size_t room, hs_buffer *out) {
    bool isolated = hs_has_right_to_left(text);
    if (isolated) {
        hs_buffer_append(out, isolate_start, sizeof isolate_start);
    }
    show_text(text, room, out);
    if (isolated) {
        hs_buffer_append(out, isolate_end, sizeof isolate_end);
    }
}

static hs_slice shown_value(const hs_column *column, hs_value value, hs_numeral *numeral) {
    int places = column->decimals ? column->decimals - 1 : HS_DURATION_PLACES;
    if (value.kind == HS_REAL && column->type == HS_TYPE_DURATION) {
        *numeral = hs_format_duration(value.real, places);
    } else if (value.kind == HS_REAL && column->decimals) {
        *numeral = hs_format_fixed(value.real, places);
    } else if (value.kind == HS_INTEGER && column->is_time) {
        *numeral = hs_format_minute(value.integer);
    } else {
        return hs_value_text(value, HS_NUMBERS_PLAIN, numeral);
    }
    return (hs_slice){numeral->text, numeral->length};
}

static hs_slice cell_text(const hs_schema *schema, const table_line *line, int column,
                          hs_numeral *numeral) {
    if (column < 0) {
        bool rank = column == HS_TABLE_RANK;
        if (!line->walk) {
            return hs_slice_of(rank ? "rank" : "position");
        }
        size_t number = rank ? line->walk->rank : line->walk->position;
        return hs_value_text(hs_integer_value((int64_t)number), HS_NUMBERS_PLAIN, numeral);
    }
    if (!line->walk) {
        return hs_slice_of(schema->columns[column].label);
    }
    return shown_value(&schema->columns[column], line->values[column], numeral);
}

static void measure_line(const table_printer *table, const table_line *line) {
    for (size_t i = 0; i < table->count; i++) {
        if (table->columns[i].width == 0) {
            hs_numeral numeral;
            hs_slice text =
                cell_text(table->board->schema, line, table->columns[i].column, &numeral);
            size_t width = show_text(text, SIZE_MAX, NULL);
            if (width > table->widths[i] && width <= HS_WIDEST_FITTED_CELL) {
                table->widths[i] = width;
            }
        }
    }
}

static size_t gap_before(const table_printer *table, size_t i) {
    bool fitted = i > 0 && (table->columns[i - 1].width == 0 || table->columns[i].width == 0);
    return fitted ? TABLE_GAP : 0;
}

static void print_line(const table_printer *table, const table_line *line) {
    const hs_schema *schema = table->board->schema;
    hs_buffer *out = table->out;
    size_t start = out->length;
    bool after_overflow = false;
    for (size_t i = 0; i < table->count; i++) {
        int column = table->columns[i].column;
        bool numeric = column < 0 || schema->columns[column].type != HS_TYPE_STRING;
        bool whole = table->columns[i].width == 0 || (numeric && line->walk);
        size_t room = whole ? SIZE_MAX : table->widths[i];
        hs_numeral numeral;
        hs_slice text = cell_text(schema, line, column, &numeral);
        size_t width = show_text(text, room, NULL);
        bool overflows = width > table->widths[i];
        size_t padding = overflows ? 0 : table->widths[i] - width;
        hs_buffer_repeat(out, ' ', gap_before(table, i) + (numeric ? padding : 0));
        if ((overflows || after_overflow) && out->length > start &&
            out->bytes[out->length - 1] != ' ') {
            hs_buffer_repeat(out, ' ', 1);
        }
        print_cell_text(text, room, out);
        hs_buffer_repeat(out, ' ', numeric ? 0 : padding);
        after_overflow = overflows;
    }
    while (out->length > start && out->bytes[out->length - 1] == ' ') {
        out->length--;
    }
    hs_buffer_repeat(out, '\n', 1);
}

static void visit_table_rows(const table_printer *table, size_t first, size_t last,
                             void (*visit)(const table_printer *, const table_line *)) {
    hs_walk walk;
    table_line line = {.walk = &walk};
    for (bool more = first <= last && hs_walk_start(&walk, table->board, first);
         more && !table->out->failed;
         more = walk.position < last && hs_walk_next(&walk, table->board)) {
        hs_row_values(table->board->schema, walk.row, line.values);
        visit(table, &line);
    }
}

void hs_format_table(const hs_board *board, size_t first, size_t last,
                     const hs_table_column *columns, size_t count, hs_buffer *out) {
    hs_buffer widths = {.heap = out->heap};
    for (size_t i = 0; i < count; i++) {
        hs_buffer_append(&widths, &columns[i].width, sizeof(size_t));
    }
    if (widths.failed) {
        out->failed = true;
    } else {
        table_printer table = {board, columns, count, (void *)widths.bytes, out};
        table_line header = {.walk = NULL};
        measure_line(&table, &header);
        visit_table_rows(&table, first, last, measure_line);
        print_line(&table, &header);
        for (size_t i = 0; i < count; i++) {
            hs_buffer_repeat(out, '-', gap_before(&table, i) + table.widths[i]);
        }
        hs_buffer_repeat(out, '\n', 1);
        visit_table_rows(&table, first, last, print_line);
    }
    hs_buffer_free(&widths);
}
