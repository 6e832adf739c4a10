#include "core/schema.h"

int hs_schema_find(const hs_schema *schema, hs_slice name) {
    for (int column = 0; column < schema->column_count; column++) {
        if (hs_slice_equal(name, hs_slice_of(schema->columns[column].name))) {
            return column;
        }
    }
    return HS_NONE;
}

bool hs_schema_has_time(const hs_schema *schema) {
    for (int column = 0; column < schema->column_count; column++) {
        if (schema->columns[column].is_time) {
            return true;
        }
    }
    return false;
}

bool hs_name_is_reserved(hs_slice name) {
    return hs_slice_equal(name, hs_slice_of("rank")) ||
           hs_slice_equal(name, hs_slice_of("position")) ||
           hs_slice_equal(name, hs_slice_of("group_rank"));
}
