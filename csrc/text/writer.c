#include "text/writer.h"

#include "core/reads.h"
#include "text/header.h"
#include "text/quoting.h"
#include "text/reader.h"
#include "text/template.h"

/* What a write gives up so that its text reads back. Each is tried if the one before falls short,
 * and the last always reads back. */
typedef enum concession { CONCEDE_NOTHING, CONCEDE_QUOTES, CONCEDE_HEADINGS } concession;

typedef struct delimited_writer {
    const hs_schema *schema;
    const hs_layout *layout;
    hs_buffer *out;
    bool trailing_separator; /* see needs_format_mark */
    concession conceded;
    bool is_in_doubt; /* whether the text so far has to be read back */
} delimited_writer;

/* A file of one column has no separator to tell CSV from TSV by. That matters only if the two
 * would read it differently, and then each of its lines ends in one. */
static bool needs_format_mark(const hs_board *board) {
    const hs_column *column = &board->schema->columns[0];
    if (board->schema->column_count != 1) {
        return false;
    }
    bool needed = hs_is_formula(hs_slice_of(column->label));
    hs_walk walk;
    for (bool more = column->type == HS_TYPE_STRING && hs_walk_start(&walk, board, 1);
         more && !needed; more = hs_walk_next(&walk, board)) {
        hs_value value;
        hs_row_values(board->schema, walk.row, &value);
        needed = value.kind == HS_STRING && hs_is_formula(value.string);
    }
    return needed;
}

void hs_write_field(hs_buffer *out, hs_slice text, bool quoted, bool guarded) {
    hs_buffer_repeat(out, '"', quoted);
    hs_buffer_repeat(out, '\'', guarded);
    const char *quote = NULL;
    while (quoted && text.length > 0 && (quote = memchr(text.bytes, '"', text.length))) {
        size_t length = (size_t)(quote - text.bytes) + 1;
        hs_buffer_append(out, text.bytes, length);
        hs_buffer_repeat(out, '"', 1);
        text = hs_slice_after(text, length);
    }
    hs_buffer_append(out, text.bytes, text.length);
    hs_buffer_repeat(out, '"', quoted);
}

static bool needs_formula_guard(const delimited_writer *writer, hs_slice text) {
    return writer->layout->format == HS_FORMAT_CSV && hs_is_formula(text);
}

static void end_field(const delimited_writer *writer, int position) {
    bool last = position + 1 == writer->schema->column_count;
    if (!last || writer->trailing_separator) {
        hs_buffer_append(writer->out, &writer->layout->separator, 1);
    }
    if (last) {
        hs_slice line_end = hs_layout_line_end(writer->layout);
        hs_buffer_append(writer->out, line_end.bytes, line_end.length);
    }
}

static hs_field heading_of(delimited_writer *writer, int column) {
    const hs_headings *headings = &writer->layout->headings;
    if (writer->conceded == CONCEDE_HEADINGS || !(headings->respelled >> column & 1)) {
        hs_slice label = hs_slice_of(writer->schema->columns[column].label);
        return (hs_field){label, hs_label_needs_quotes(label)};
    }
    writer->is_in_doubt = true;
    size_t start = column > 0 ? headings->ends[column - 1] : 0;
    hs_slice text = {headings->text + start, headings->ends[column] - start};
    const char separator[] = {writer->layout->separator, '\0'};
    return (hs_field){text, (headings->quoted >> column & 1) || hs_contains_any(text, separator)};
}

static bool quotes_string(delimited_writer *writer, hs_slice text) {
    hs_quoting quoting = hs_string_quoting(writer->schema, writer->layout, text);
    if (quoting == HS_QUOTE_IN_DOUBT && writer->conceded == CONCEDE_NOTHING) {
        writer->is_in_doubt = true;
        return false;
    }
    return quoting != HS_QUOTE_NEVER;
}

static void write_header(delimited_writer *writer) {
    for (int i = 0; i < writer->schema->column_count; i++) {
        hs_field heading = heading_of(writer, writer->layout->order[i]);
        hs_write_field(writer->out, heading.text, heading.quoted,
                       needs_formula_guard(writer, heading.text));
        end_field(writer, i);
    }
}

static void write_delimited_row(delimited_writer *writer, const hs_value values[],
                                bool opens_file) {
    for (int i = 0; i < writer->schema->column_count; i++) {
        uint8_t column = writer->layout->order[i];
        hs_value value = values[column];
        hs_numeral numeral;
        hs_slice text = hs_file_text(hs_declared_type(&writer->schema->columns[column]), value,
                                     writer->layout->numbers, &numeral);
        if (value.kind == HS_STRING) {
            hs_write_field(writer->out, text, quotes_string(writer, text),
                           needs_formula_guard(writer, text));
        } else if (value.kind != HS_NIL) {
            /* A label may be a number, such as a year. */
            hs_write_field(writer->out, text, opens_file && hs_names_a_column(writer->schema, text),
                           false);
        }
        end_field(writer, i);
    }
}

static hs_status write_records(delimited_writer *writer, const hs_board *board, hs_error *error) {
    const hs_layout *layout = writer->layout;
    hs_buffer *out = writer->out;
    hs_slice line_end = hs_layout_line_end(layout);
    if (layout->names_separator) {
        hs_buffer_append(out, "sep=", strlen("sep="));
        hs_buffer_append(out, &layout->separator, 1);
        hs_buffer_append(out, line_end.bytes, line_end.length);
    }
    if (layout->header) {
        write_header(writer);
    }
    size_t longest = HS_MAX_RECORD_BYTES + line_end.length;
    hs_value values[HS_MAX_COLUMNS];
    hs_walk walk;
    for (bool more = hs_walk_start(&walk, board, 1); more && !out->failed;
         more = hs_walk_next(&walk, board)) {
        size_t start = out->length;
        hs_row_values(board->schema, walk.row, values);
        write_delimited_row(writer, values, walk.position == 1 && !layout->header);
        if (out->length - start > longest) {
            return hs_fail(error, HS_INVALID,
                           "the row at position %lu is longer than 1 MiB as text",
                           (unsigned long)walk.position);
        }
    }
    return out->failed ? hs_fail_memory(error) : HS_OK;
}

/* `start` is where the text begins in `out`, with any BOM. */
static hs_status write_delimited(const hs_board *board, const hs_layout *layout, hs_buffer *out,
                                 size_t start, hs_error *error) {
    size_t first_record = out->length;
    for (concession conceded = CONCEDE_NOTHING;; conceded++) {
        delimited_writer writer = {board->schema, layout, out, needs_format_mark(board),
                                   conceded,      false};
        out->length = first_record;
        hs_status status = write_records(&writer, board, error);
        if (status == HS_OK && writer.is_in_doubt) {
            hs_slice text = hs_slice_after(hs_buffer_slice(out), start);
            status = hs_check_reads_back(board, text, layout, error);
        }
        if (status != HS_PARSE) {
            return status;
        }
    }
}

/* A reader drops one leading BOM, so text that itself starts with one needs another. */
static void protect_leading_bom(hs_buffer *out, size_t start) {
    size_t length = out->length - start;
    if (hs_starts_with(hs_slice_after(hs_buffer_slice(out), start), HS_BOM) &&
        hs_buffer_extend(out, strlen(HS_BOM))) {
        memmove(out->bytes + start + strlen(HS_BOM), out->bytes + start, length);
    }
}

static hs_status write_templated(const hs_board *board, const hs_layout *layout, hs_buffer *out,
                                 hs_error *error) {
    hs_template form;
    hs_status status = hs_template_compile(&form, board->schema, layout->options.pattern, error);
    form.numbers = layout->numbers;
    size_t start = out->length;
    hs_value values[HS_MAX_COLUMNS];
    hs_walk walk;
    for (bool more = hs_walk_start(&walk, board, 1); more && status == HS_OK;
         more = hs_walk_next(&walk, board)) {
        hs_row_values(board->schema, walk.row, values);
        status =
            hs_template_write(&form, board->schema, values, hs_layout_line_end(layout), out, error);
    }
    if (status == HS_OK && !layout->bom) {
        protect_leading_bom(out, start);
    }
    return status == HS_OK && out->failed ? hs_fail_memory(error) : status;
}

hs_status hs_write_board(const hs_board *board, const hs_layout *layout, hs_buffer *out,
                         hs_error *error) {
    size_t start = out->length;
    hs_buffer_append(out, HS_BOM, layout->bom ? strlen(HS_BOM) : 0);
    return layout->format == HS_FORMAT_TEMPLATE ? write_templated(board, layout, out, error)
                                                : write_delimited(board, layout, out, start, error);
}
