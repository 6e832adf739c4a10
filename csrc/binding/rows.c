#include "binding/rows.h"

static const hs_listed *listed_at(const hs_scratch *scratch, size_t offset) {
    return (const hs_listed *)(const void *)(scratch->bytes.bytes + offset);
}

static void push_listed(lua_State *L, const hs_schema *schema, const hs_listed *listed) {
    hs_value values[HS_MAX_COLUMNS];
    hs_row_values(schema, hs_listed_row(listed), values);
    lua_createtable(L, 0, schema->column_count + 2 + (listed->group_rank > 0));
    for (int column = 0; column < schema->column_count; column++) {
        if (values[column].kind != HS_NIL) {
            hs_set_value(L, schema->columns[column].name, values[column]);
        }
    }
    hs_set_count(L, "rank", listed->rank);
    hs_set_count(L, "position", listed->position);
    if (listed->group_rank > 0) {
        hs_set_count(L, "group_rank", listed->group_rank);
    }
}

void hs_push_rows(lua_State *L, const hs_schema *schema, hs_scratch *scratch) {
    hs_check_scratch(L, scratch);
    size_t length = scratch->bytes.length;
    int count = 0;
    for (size_t offset = 0; offset < length; offset += listed_at(scratch, offset)->size) {
        count++;
    }
    lua_createtable(L, count, 0);
    count = 0;
    for (size_t offset = 0; offset < length; offset += listed_at(scratch, offset)->size) {
        push_listed(L, schema, listed_at(scratch, offset));
        lua_rawseti(L, -2, ++count);
    }
    hs_free_scratch(scratch);
}

void hs_push_only_row(lua_State *L, const hs_schema *schema, hs_scratch *scratch) {
    hs_check_scratch(L, scratch);
    if (scratch->bytes.length > 0) {
        push_listed(L, schema, listed_at(scratch, 0));
    } else {
        lua_pushnil(L);
    }
    hs_free_scratch(scratch);
}
