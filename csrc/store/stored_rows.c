#include "store/stored_rows.h"

#include "text/writer.h"

#define LAST_ARRIVAL (INT64_C(1) << 53) /* the most that every Lua can pass on */

static int column_of_field(const hs_field_order *order, size_t field) {
    return field < order->count ? order->columns[field] : HS_NONE;
}

static hs_status scan_stored_line(hs_slice line, hs_record *record, hs_error *error) {
    hs_cursor cursor = hs_cursor_over(line);
    hs_scan scan = hs_scan_record(&cursor, '\t', record, error);
    if (scan != HS_SCAN_OK) {
        return scan == HS_SCAN_MEMORY ? hs_fail_memory(error) : HS_CORRUPT;
    }
    return cursor.at == cursor.end ? HS_OK : hs_fail(error, HS_CORRUPT, "a line is not one row");
}

void hs_write_stored_field(hs_value value, hs_buffer *out) {
    hs_numeral numeral;
    hs_slice text = hs_value_text(value, HS_NUMBERS_PLAIN, &numeral);
    bool quoted =
        value.kind == HS_STRING && (text.length == 0 || hs_contains_any(text, "\"\t\r\n"));
    hs_write_field(out, text, quoted, false);
}

hs_status hs_write_stored_row(const hs_line_format *format, const hs_value *values,
                              hs_slice inherited, hs_buffer *out, hs_error *error) {
    hs_line_reader reader;
    hs_start_line_reader(&reader, format, out->heap);
    const hs_record *old = &reader.record;
    hs_status status =
        inherited.length ? scan_stored_line(inherited, &reader.record, error) : HS_OK;
    size_t start = out->length;
    for (size_t i = 0; status == HS_OK && (i < format->order.count || i < old->count); i++) {
        int column = column_of_field(&format->order, i);
        hs_buffer_repeat(out, '\t', i > 0);
        if (column != HS_NONE) {
            hs_write_stored_field(values[column], out);
        } else if (i < old->count) {
            hs_write_field(out, old->fields[i].text, old->fields[i].quoted, false);
        }
    }
    hs_free_line_reader(&reader);
    if (out->length - start > HS_MAX_RECORD_BYTES - sizeof(hs_numeral)) {
        return hs_fail(error, HS_INVALID, "the row is longer than 1 MiB as text");
    }
    return status == HS_OK && out->failed ? hs_fail_memory(error) : status;
}

hs_status hs_read_stored_row(hs_line_reader *reader, int64_t arrival, hs_slice line,
                             hs_value *values, hs_error *error) {
    const hs_schema *schema = reader->format->schema;
    if (arrival < 1 || arrival > LAST_ARRIVAL) {
        return hs_fail(error, HS_CORRUPT, "a row has the arrival number \"%s\"",
                       hs_format_integer(arrival).text);
    }
    hs_clear_values(schema, values);
    hs_status status = scan_stored_line(line, &reader->record, error);
    for (size_t i = 0; status == HS_OK && i < reader->record.count; i++) {
        int column = column_of_field(&reader->format->order, i);
        if (column == HS_NONE) {
            reader->has_unknown = true;
        } else {
            status = hs_field_to_value(&schema->columns[column], &reader->record.fields[i],
                                       &values[column], error);
        }
    }
    return status;
}

hs_status hs_blame_stored_row(hs_status status, int64_t arrival, hs_error *error) {
    if (status != HS_INVALID) {
        return status;
    }
    hs_error_prefix(error, "row %s: ", hs_format_integer(arrival).text);
    return HS_CORRUPT;
}
