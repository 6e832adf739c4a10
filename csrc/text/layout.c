#include "text/layout.h"

static bool has_csv_extension(const char *path) {
    hs_slice extension = hs_slice_of(".csv");
    size_t length = path ? strlen(path) : 0;
    return length >= extension.length &&
           hs_same_word(hs_slice_of(path + length - extension.length), extension);
}

hs_layout hs_layout_for(const hs_schema *schema, const hs_text_options *options, const char *path) {
    hs_layout layout = {
        .format = options->format, .options = *options, .has_csv_name = has_csv_extension(path)};
    /* The text is UTF-8 with decimal points, and must read back under the same options. */
    layout.bom = options->encoding != HS_ENCODING_UNSET && options->encoding != HS_ENCODING_UTF8;
    layout.numbers = options->decimal == HS_DECIMAL_COMMA ? HS_NUMBERS_UNGROUPED : HS_NUMBERS_PLAIN;
    if (layout.format == HS_FORMAT_UNSET) {
        layout.format = layout.has_csv_name ? HS_FORMAT_CSV : HS_FORMAT_TSV;
    }
    if (layout.format == HS_FORMAT_TEMPLATE) {
        layout.crlf = strchr(options->pattern, '\r') != NULL;
    } else {
        layout.separator = layout.format == HS_FORMAT_CSV ? ',' : '\t';
        layout.header = options->header != HS_HEADER_ABSENT;
    }
    for (uint8_t column = 0; column < schema->column_count; column++) {
        layout.order[column] = column;
    }
    return layout;
}
