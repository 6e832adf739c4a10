/* The readers that choose rows. */
#include "binding/arguments.h"

#include "core/check.h"

enum { DEFAULT_PAGE_SIZE = 10, DEFAULT_NEIGHBOURS = 2 };

static void select_positions(hs_call *call, size_t first, size_t last) {
    call->selection.by = HS_BY_POSITION;
    call->selection.positions = (hs_range){first, last};
}

void hs_read_nothing(lua_State *L, hs_call *call) {
    (void)L;
    select_positions(call, 1, HS_MAX_ROWS);
}

void hs_read_position(lua_State *L, hs_call *call) {
    size_t position = hs_check_position(L, 2, 2, "position");
    select_positions(call, position, position);
}

void hs_read_top(lua_State *L, hs_call *call) {
    select_positions(call, 1, hs_optional_count(L, 2, "n", 0, DEFAULT_PAGE_SIZE));
}

static size_t optional_position(lua_State *L, int argument, const char *what, size_t absent) {
    return lua_isnoneornil(L, argument) ? absent : hs_check_position(L, argument, argument, what);
}

static inline void read_first_and_last(lua_State *L, int argument, hs_call *call) {
    size_t first = optional_position(L, argument, "first", 1);
    select_positions(call, first, optional_position(L, argument + 1, "last", HS_MAX_ROWS));
}

void hs_read_range(lua_State *L, hs_call *call) {
    read_first_and_last(L, 2, call);
}

void hs_read_removal(lua_State *L, hs_call *call) {
    hs_check_position(L, 2, 2, "first"); /* so that a nil by mistake does not clear the board */
    read_first_and_last(L, 2, call);
}

void hs_read_page(lua_State *L, hs_call *call) {
    size_t number = hs_check_count(L, 2, 2, "the page number", 1);
    size_t size = call->page_size = hs_optional_count(L, 3, "size", 1, DEFAULT_PAGE_SIZE);
    size_t before = number - 1 <= HS_MAX_ROWS / size ? (number - 1) * size : HS_MAX_ROWS;
    select_positions(call, before + 1, before + size);
}

void hs_read_around(lua_State *L, hs_call *call) {
    hs_read_player(L, call);
    call->selection.above = hs_optional_count(L, 3, "above", 0, DEFAULT_NEIGHBOURS);
    call->selection.below = hs_optional_count(L, 4, "below", 0, call->selection.above);
}

static hs_value check_bound(lua_State *L, int argument, const char *what, const hs_schema *schema) {
    if (schema->key_count == 0) {
        hs_raise_argument(L, argument, "this board has order = {}, so no key can lie in a range");
    }
    int type = lua_type(L, argument);
    int64_t integer = 0;
    if (type == LUA_TSTRING && schema->columns[schema->keys[0]].type == HS_TYPE_INTEGER &&
        hs_parse_integer(hs_to_slice(L, argument), &integer) == HS_NUMBER_OK) {
        return hs_integer_value(integer);
    }
    double real = type == LUA_TNUMBER ? lua_tonumber(L, argument) : 0;
    if (type != LUA_TNUMBER || !(real <= 0 || real > 0)) {
        hs_raise_type(L, argument, argument, what, "a number");
    }
    return hs_to_number(L, argument);
}

static void read_bounds(lua_State *L, hs_call *call) {
    const hs_schema *schema = hs_schema_of(call);
    hs_value low = check_bound(L, 2, "low", schema);
    call->selection = hs_selection_between(schema, low, check_bound(L, 3, "high", schema));
}

void hs_read_between(lua_State *L, hs_call *call) {
    read_bounds(L, call);
    hs_selection keys = call->selection;
    read_first_and_last(L, 4, call);
    if (keys.by == HS_BY_KEY) {
        keys.positions = call->selection.positions;
    }
    call->selection = keys;
}

void hs_read_count(lua_State *L, hs_call *call) {
    (lua_isnoneornil(L, 2) && lua_isnoneornil(L, 3) ? hs_read_nothing : read_bounds)(L, call);
}

void hs_read_sorted(lua_State *L, hs_call *call) {
    size_t count = call->order.count = hs_check_list(L, 2, 2, "order");
    read_first_and_last(L, 3, call);
    if (count > HS_COUNT_OF(call->order.terms)) {
        hs_raise_argument(L, 2, "order takes at most %d entries, got %d", HS_MAX_COLUMNS,
                          (int)count);
    }
    for (size_t i = 0; i < count; i++) {
        hs_error error;
        lua_rawgeti(L, 2, (int)i + 1);
        hs_slice term = hs_check_string(L, 2, -1, "each entry of order");
        if (hs_parse_term(hs_schema_of(call), term, &call->order.terms[i], &error) != HS_OK) {
            hs_raise_argument(L, 2, "order: %s", error.message);
        }
        lua_pop(L, 1);
    }
}

void hs_read_seal(lua_State *L, hs_call *call) {
    if (!lua_isnoneornil(L, 2) && !lua_isboolean(L, 2)) {
        hs_raise_type(L, 2, 2, "sealed", "a boolean");
    }
    call->is_sealed = lua_isnoneornil(L, 2) || lua_toboolean(L, 2);
}

void hs_read_group_column(lua_State *L, hs_call *call) {
    const hs_schema *schema = hs_schema_of(call);
    hs_slice name = hs_check_string(L, 2, 2, "column");
    int column = hs_schema_find(schema, name);
    if (column == HS_NONE || !schema->columns[column].group) {
        hs_raise_argument(L, 2, "column %s is not in this board's option 'groups'",
                          hs_quote(name).text);
    }
    call->group.number = schema->columns[column].group;
    call->group.column = column;
    call->group.value.kind = HS_NIL;
}

void hs_read_group(lua_State *L, hs_call *call) {
    const hs_schema *schema = hs_schema_of(call);
    hs_error ignored;
    hs_read_group_column(L, call);
    hs_value value = hs_check_cell(L, 3, 3, &schema->columns[call->group.column]);
    if (hs_check_type(schema, call->group.column, &value, &ignored) == HS_OK) {
        call->group.value = value;
    }
}

void hs_read_ids(lua_State *L, hs_call *call) {
    call->count = hs_check_list(L, 2, 2, "ids");
    call->staged = hs_push_scratch(L);
    for (size_t i = 1; i <= call->count; i++) {
        lua_rawgeti(L, 2, (int)i);
        hs_value id = hs_check_id(L, 2, -1, hs_schema_of(call));
        hs_stage_values(call->staged, &id, 1);
        lua_pop(L, 1);
    }
    call->ids = hs_staged_values(L, call->staged);
}
