#include "text/header.h"

#include "base/unicode.h"

/* The ways in which a heading names a column, the surest first. */
typedef enum naming { BY_LABEL, BY_NAME, BY_LOOSE_LABEL, BY_LOOSE_NAME, NAMING_COUNT } naming;

static bool names_column(hs_slice heading, const hs_column *column, naming way) {
    hs_slice word =
        hs_slice_of(way == BY_LABEL || way == BY_LOOSE_LABEL ? column->label : column->name);
    return way < BY_LOOSE_LABEL ? hs_slice_equal(heading, word)
                                : hs_same_word(hs_trim(heading), word);
}

bool hs_names_a_column(const hs_schema *schema, hs_slice text) {
    hs_slice trimmed = hs_trim(text);
    for (int i = 0; i < schema->column_count; i++) {
        hs_slice label = hs_slice_of(schema->columns[i].label);
        hs_slice name = hs_slice_of(schema->columns[i].name);
        if (hs_same_word(trimmed, label) || hs_same_word(trimmed, name) ||
            hs_slice_equal(text, label) || hs_slice_equal(text, name)) {
            return true;
        }
    }
    return false;
}

bool hs_label_needs_quotes(hs_slice label) {
    return label.length == 0 || hs_contains_any(label, "\",\t\r\n") ||
           hs_starts_with(label, HS_BOM);
}

static int field_of_column(const hs_column_map *map, int column) {
    for (size_t i = 0; i < map->most; i++) {
        if (map->columns[i] == column) {
            return (int)i;
        }
    }
    return HS_NONE;
}

static void match_headings(const hs_schema *schema, const hs_record *record, hs_column_map *map) {
    size_t count = hs_filled_fields(record);
    map->least = map->most = count;
    memset(map->columns, HS_NONE, sizeof map->columns);
    map->gaps = 0;
    for (size_t i = 0; i < count; i++) {
        map->is_gap[i] = hs_field_is_nil(&record->fields[i]);
        map->gaps += map->is_gap[i];
    }
    bool found[HS_MAX_COLUMNS] = {false};
    for (naming way = BY_LABEL; way < NAMING_COUNT; way++) {
        for (int8_t column = 0; column < (int8_t)schema->column_count; column++) {
            for (size_t i = 0; i < count && !found[column]; i++) {
                if (map->columns[i] == HS_NONE && !hs_field_is_nil(&record->fields[i]) &&
                    names_column(record->fields[i].text, &schema->columns[column], way)) {
                    map->columns[i] = column;
                    found[column] = true;
                }
            }
        }
    }
}

static int missing_essential_column(const hs_schema *schema, const hs_column_map *map) {
    for (int column = 0; column < schema->column_count; column++) {
        if (hs_column_is_essential(schema, column) && field_of_column(map, column) == HS_NONE) {
            return column;
        }
    }
    return HS_NONE;
}

bool hs_is_header(const hs_schema *schema, const hs_record *record) {
    hs_column_map map;
    match_headings(schema, record, &map);
    size_t named = 0, named_bare = 0, quoted_labels = 0, numbers = 0, unnamed_numbers = 0;
    bool has_time = hs_schema_has_time(schema);
    bool needs_number = schema->key_count > 0;
    for (size_t i = 0; i < map.most; i++) {
        const hs_field *field = &record->fields[i];
        bool is_number = hs_spells_number(field->text, HS_TYPE_DURATION) ||
                         (has_time && hs_spells_number(field->text, HS_TYPE_TIME));
        numbers += is_number;
        if (i < schema->column_count && schema->columns[i].type != HS_TYPE_STRING) {
            needs_number = needs_number || field->text.length > 0;
        }
        if (map.columns[i] == HS_NONE) {
            unnamed_numbers += is_number;
        } else {
            named++;
            named_bare += !field->quoted;
            quoted_labels += hs_label_needs_quotes(field->text) &&
                             names_column(field->text, &schema->columns[map.columns[i]], BY_LABEL);
        }
    }
    if (named > 0 && needs_number && numbers == 0) {
        return true; /* it cannot be a row */
    }
    if (missing_essential_column(schema, &map) != HS_NONE || (named == 1 && unnamed_numbers > 0)) {
        return false; /* a player called "name" */
    }
    return named_bare > 0 || quoted_labels == schema->column_count;
}

void hs_map_by_position(const hs_schema *schema, hs_column_map *map) {
    map->least = 1;
    map->gaps = 0;
    map->most = schema->column_count;
    for (int8_t column = 0; column < (int8_t)schema->column_count; column++) {
        map->columns[column] = column;
        if (hs_column_is_essential(schema, column)) {
            map->least = (size_t)column + 1;
        }
    }
}

static bool repeats_a_used_heading(const hs_record *header, const hs_column_map *map, size_t at) {
    for (size_t i = 0; i < map->most; i++) {
        if (map->columns[i] != HS_NONE &&
            hs_slice_equal(header->fields[i].text, header->fields[at].text)) {
            return true;
        }
    }
    return false;
}

hs_status hs_map_by_header(const hs_schema *schema, const hs_record *header, hs_column_map *map,
                           hs_error *error) {
    match_headings(schema, header, map);
    int missing = missing_essential_column(schema, map);
    if (missing != HS_NONE) {
        hs_fail(error, HS_PARSE, "the header has no column %s",
                hs_quote(hs_slice_of(schema->columns[missing].label)).text);
        return hs_error_advise(
            error, HS_PARSE,
            missing == schema->id
                ? "; give the column the file's label, set id = false if the rows have no names, "
                  "or set header = false if this line is a row"
                : "; give the column the file's label, or set header = false if this line is a "
                  "row");
    }
    for (size_t i = 0; i < map->most; i++) {
        if (map->columns[i] == HS_NONE && repeats_a_used_heading(header, map, i)) {
            hs_quoted label = hs_quote(header->fields[i].text);
            return hs_fail(error, HS_PARSE, "the header has column %s twice", label.text);
        }
    }
    return HS_OK;
}

bool hs_is_out_of_line(const hs_column_map *map, const hs_record *record) {
    bool has_stray = false;
    size_t values = 0;
    for (size_t i = 0; map->gaps > 0 && i < map->most && i < record->count; i++) {
        if (!hs_field_is_nil(&record->fields[i])) {
            values++;
            has_stray |= map->is_gap[i];
        }
    }
    /* Tables often number their rows in a first column without a heading. */
    bool is_numbered = map->gaps == 1 && map->is_gap[0] && record->count == map->most &&
                       record->fields[0].text.length > 0 &&
                       hs_is_digit(record->fields[0].text.bytes[0]);
    return has_stray && !is_numbered && values <= map->most - map->gaps;
}

void hs_keep_column_order(const hs_schema *schema, const hs_column_map *map, hs_layout *layout) {
    size_t count = 0;
    for (size_t i = 0; i < map->most; i++) {
        if (map->columns[i] != HS_NONE) {
            layout->order[count++] = (uint8_t)map->columns[i];
        }
    }
    for (uint8_t column = 0; column < schema->column_count; column++) {
        if (field_of_column(map, column) == HS_NONE) {
            layout->order[count++] = column;
        }
    }
}

bool hs_keep_headings(const hs_schema *schema, const hs_record *header, const hs_column_map *map,
                      hs_layout *layout) {
    hs_headings kept = {0};
    size_t end = 0;
    for (int column = 0; column < schema->column_count; column++) {
        int at = field_of_column(map, column);
        hs_slice label = hs_slice_of(schema->columns[column].label);
        hs_field own = {label, hs_label_needs_quotes(label)};
        hs_field found = at == HS_NONE || (size_t)at >= header->count ? own : header->fields[at];
        if (found.quoted != own.quoted || !hs_slice_equal(found.text, label)) {
            if (found.text.length > sizeof kept.text - end || !hs_utf8_valid(found.text)) {
                return false;
            }
            memcpy(kept.text + end, found.text.bytes, found.text.length);
            end += found.text.length;
            kept.respelled |= UINT32_C(1) << column;
            kept.quoted |= (uint32_t)found.quoted << column;
        }
        kept.ends[column] = (uint16_t)end;
    }
    layout->headings = kept;
    return true;
}
