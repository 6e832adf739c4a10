/* Compiles a pattern into parts. */
#include "text/template.h"

#include "base/unicode.h"

static hs_status add_template_part(hs_template *form, hs_template_part part, hs_error *error) {
    if (form->count == HS_MAX_TEMPLATE_PARTS) {
        return hs_fail(error, HS_MISUSE, "has more than %d fields and lines",
                       HS_MAX_TEMPLATE_PARTS);
    }
    part.literal.bytes = form->literals;
    if (form->count > 0) {
        hs_slice before = form->parts[form->count - 1].literal;
        part.literal.bytes = before.bytes + before.length;
    }
    form->parts[form->count++] = part;
    return HS_OK;
}

static hs_status add_template_field(hs_template *form, const hs_schema *schema, hs_slice name,
                                    hs_error *error) {
    hs_quoted shown = hs_quote(name);
    const hs_template_part *before = &form->parts[form->count - 1];
    if (before->column != HS_PART_LINE_START && before->literal.length == 0) {
        return hs_fail(error, HS_MISUSE, "has nothing between field %s and the one before it",
                       shown.text);
    }
    hs_template_part part = {.column = HS_NONE, .type = HS_TYPE_STRING};
    if (!hs_slice_equal(name, hs_slice_of("_"))) {
        part.column = hs_schema_find(schema, name);
        if (part.column == HS_NONE) {
            return hs_fail(error, HS_MISUSE, "names unknown column %s", shown.text);
        }
        if (form->has_column[part.column]) {
            return hs_fail(error, HS_MISUSE, "repeats column %s", shown.text);
        }
        form->has_column[part.column] = true;
        part.type = hs_declared_type(&schema->columns[part.column]);
        form->has_time |= part.type == HS_TYPE_TIME;
        part.required = hs_column_is_required(schema, part.column);
    }
    return add_template_part(form, part, error);
}

static hs_status compile_template_line(hs_template *form, const hs_schema *schema, hs_slice line,
                                       hs_error *error) {
    const char *end = line.bytes + line.length;
    form->lines++;
    hs_template_part start = {.column = HS_PART_LINE_START, .type = HS_TYPE_STRING};
    hs_status status = add_template_part(form, start, error);
    for (const char *at = line.bytes; at < end && status == HS_OK; at++) {
        bool brace = *at == '{' || *at == '}';
        if (!brace || at[1] == *at) {
            hs_slice *literal = &form->parts[form->count - 1].literal;
            form->literals[(size_t)(literal->bytes - form->literals) + literal->length++] = *at;
            at += brace;
            continue;
        }
        if (*at == '}') {
            return hs_fail(error, HS_MISUSE, "has a stray '}' (write '}}' for a brace)");
        }
        const char *close = memchr(at, '}', (size_t)(end - at));
        if (!close) {
            return hs_fail(error, HS_MISUSE, "has an unclosed '{' (write '{{' for a brace)");
        }
        hs_slice name = {at + 1, (size_t)(close - at - 1)};
        status = add_template_field(form, schema, name, error);
        at = close;
    }
    return status;
}

static hs_status check_template_columns(const hs_template *form, const hs_schema *schema,
                                        hs_error *error) {
    bool has_any = false;
    for (int column = 0; column < schema->column_count; column++) {
        has_any = has_any || form->has_column[column];
        if (!form->has_column[column] && hs_column_is_required(schema, column)) {
            return hs_fail(error, HS_MISUSE, "lacks {%s}, which has no default",
                           schema->columns[column].name);
        }
    }
    return has_any ? HS_OK : hs_fail(error, HS_MISUSE, "names no column");
}

hs_status hs_template_compile(hs_template *form, const hs_schema *schema, const char *pattern,
                              hs_error *error) {
    *form = (hs_template){.pattern = pattern};
    hs_slice text = hs_slice_of(pattern);
    hs_status status = HS_OK;
    if (text.length > HS_MAX_PATTERN_BYTES) {
        status = hs_fail(error, HS_MISUSE, "is longer than %d bytes", HS_MAX_PATTERN_BYTES);
    } else if (!hs_utf8_valid(text)) {
        status = hs_fail(error, HS_MISUSE, "is not valid UTF-8");
    }
    for (hs_cursor cursor = hs_cursor_over(text); cursor.at < cursor.end && status == HS_OK;) {
        status = compile_template_line(form, schema, hs_scan_line(&cursor), error);
    }
    if (status == HS_OK) {
        status = check_template_columns(form, schema, error);
    }
    if (status != HS_OK) {
        hs_error_prefix(error, "option 'format': template %s ", hs_quote(text).text);
    }
    return status;
}

hs_status hs_template_check(const hs_schema *schema, const char *pattern, hs_error *error) {
    hs_template form;
    return hs_template_compile(&form, schema, pattern, error);
}
