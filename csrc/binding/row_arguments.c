/* The readers of rows: the values that a write brings. */
#include <time.h>

#include "binding/arguments.h"

/* Reads a table of columns into one value a column, and leaves those values on the stack. */
static void check_fields(lua_State *L, int argument, int index, const hs_schema *schema,
                         hs_value *values) {
    luaL_checkstack(L, schema->column_count + LUA_MINSTACK, "not enough memory");
    hs_clear_values(schema, values);
    for (lua_pushnil(L); lua_next(L, index);) {
        bool is_name = lua_type(L, -2) == LUA_TSTRING;
        int column = is_name ? hs_schema_find(schema, hs_to_slice(L, -2)) : HS_NONE;
        if (column != HS_NONE) {
            values[column] = hs_check_cell(L, argument, -1, &schema->columns[column]);
            lua_insert(L, -2);
        } else if (is_name && hs_name_is_reserved(hs_to_slice(L, -2))) {
            lua_pop(L, 1);
        } else {
            hs_raise_argument(L, argument, "unknown column %s",
                              is_name ? hs_quote(hs_to_slice(L, -2)).text : hs_describe(L, -2));
        }
    }
    if (!lua_getmetatable(L, index)) {
        return;
    }
    for (int column = 0; column < schema->column_count; column++) {
        if (values[column].kind == HS_NIL) {
            lua_getfield(L, index, schema->columns[column].name);
            if (!lua_isnil(L, -1)) {
                values[column] = hs_check_cell(L, argument, -1, &schema->columns[column]);
            }
        }
    }
}

static void check_row_table(lua_State *L, int argument, int index, const hs_schema *schema,
                            bool needs_id, hs_value *values) {
    check_fields(L, argument, index, schema, values);
    for (int column = 0; column < schema->column_count; column++) {
        if (values[column].kind == HS_NIL && hs_submit_requires(schema, column) &&
            (needs_id || column != schema->id)) {
            hs_raise_argument(L, argument, "the row needs a %s, got nil",
                              schema->columns[column].name);
        }
    }
}

static hs_value *begin_only_row(hs_call *call) {
    call->count = 1;
    return call->rows = call->only_row;
}

/* Gives the time now to each column with default = "now" that a row leaves out. */
static void stamp_rows(const hs_call *call) {
    const hs_schema *schema = hs_schema_of(call);
    for (int column = 0; schema->rules.has_stamps && column < schema->column_count; column++) {
        hs_value now = hs_integer_value((int64_t)time(NULL));
        for (size_t row = 0; schema->columns[column].is_stamped && row < call->count; row++) {
            hs_value *value = &call->rows[row * schema->column_count + (size_t)column];
            *value = value->kind == HS_NIL ? now : *value;
        }
    }
}

/* From `argument` on: one table, or the id (if `needs_id`) and the keys. */
static void read_row(lua_State *L, int argument, hs_call *call, bool needs_id) {
    const hs_schema *schema = hs_schema_of(call);
    hs_value *values = begin_only_row(call);
    int given = lua_gettop(L);
    if (lua_istable(L, argument)) {
        check_row_table(L, argument, argument, schema, needs_id, values);
        argument++;
    } else {
        hs_clear_values(schema, values);
        for (int key = needs_id && schema->id != HS_NONE ? -1 : 0; key < schema->key_count; key++) {
            int column = key < 0 ? schema->id : schema->keys[key];
            if (hs_submit_requires(schema, column) || !lua_isnoneornil(L, argument)) {
                values[column] = hs_check_cell(L, argument, argument, &schema->columns[column]);
            }
            argument++;
        }
    }
    for (; argument <= given; argument++) {
        if (!lua_isnil(L, argument)) {
            hs_raise_argument(L, argument, "unexpected %s; give other columns in one table",
                              hs_describe(L, argument));
        }
    }
    stamp_rows(call);
}

void hs_read_keys(lua_State *L, hs_call *call) {
    read_row(L, 2, call, false);
}

/* The commonest call, submit(name, number) on a board of just those columns. False for any other.
 */
static bool read_name_and_number(lua_State *L, hs_call *call) {
    const hs_schema *schema = hs_schema_of(call);
    if (schema->column_count != 2 || schema->key_count != 1 || schema->id == HS_NONE ||
        schema->columns[schema->id].type != HS_TYPE_STRING || lua_gettop(L) != 3 ||
        lua_type(L, 2) != LUA_TSTRING || lua_type(L, 3) != LUA_TNUMBER) {
        return false;
    }
    hs_value *values = begin_only_row(call);
    values[schema->id] = hs_string_value(hs_to_slice(L, 2));
    values[schema->keys[0]] = hs_to_number(L, 3);
    return true;
}

void hs_read_submit(lua_State *L, hs_call *call) {
    if (!read_name_and_number(L, call)) {
        read_row(L, 2, call, true);
    }
}

void hs_read_submit_once(lua_State *L, hs_call *call) {
    call->token = hs_check_string(L, 2, 2, "retry key");
    if (call->token.length < 1 || call->token.length > HS_MAX_TOKEN_BYTES) {
        hs_raise_argument(L, 2, "retry key must be 1 to %d bytes, got %d", HS_MAX_TOKEN_BYTES,
                          (int)call->token.length);
    }
    read_row(L, 3, call, true);
}

static void read_list_of_rows(lua_State *L, hs_call *call) {
    const hs_schema *schema = hs_schema_of(call);
    call->count = hs_check_list(L, 2, 2, "rows");
    call->staged = hs_push_scratch(L);
    int top = lua_gettop(L);
    for (size_t row = 1; row <= call->count; row++) {
        lua_rawgeti(L, 2, (int)row);
        if (!lua_istable(L, -1)) {
            hs_raise_type(L, 2, top + 1, lua_pushfstring(L, "row %d", (int)row), "a table");
        }
        check_row_table(L, 2, top + 1, schema, true, call->only_row);
        hs_stage_values(call->staged, call->only_row, schema->column_count);
        lua_settop(L, top);
    }
    call->rows = hs_staged_values(L, call->staged);
}

void hs_read_rows(lua_State *L, hs_call *call) {
    read_list_of_rows(L, call);
    stamp_rows(call);
}

/* The rows are not stamped: they were played when they were, and a second merge must find them the
 * same. */
void hs_read_merge(lua_State *L, hs_call *call) {
    if (hs_schema_of(call)->rules.keep == HS_KEEP_SUM) {
        hs_raise_argument(L, 2,
                          "with keep = \"sum\" a second merge would count every score again; "
                          "use submit_once or submit_all");
    }
    lua_settop(L, 2);
    if (lua_type(L, 2) == LUA_TUSERDATA && luaL_getmetafield(L, 2, "__index")) {
        lua_getfield(L, 2, "try_range"); /* a Redis board's, which gives nil if it is gone */
        if (lua_isnil(L, 4)) {
            lua_pop(L, 1);
            lua_getfield(L, 2, "range");
        }
    }
    if (!lua_isfunction(L, 4)) {
        hs_raise_type(L, 2, 2, "other", "a board");
    }
    lua_pushvalue(L, 2);
    lua_call(L, 1, 1);
    hs_handle *other = hs_to_object(L, 2, HS_BOARD_CLASS);
    other = other ? other : hs_to_object(L, 2, HS_VIEW_CLASS);
    call->is_source_gone = other ? hs_is_gone(other) : lua_isnil(L, 4);
    if (!call->is_source_gone) {
        lua_replace(L, 2);
        read_list_of_rows(L, call);
    }
}

void hs_read_modify(lua_State *L, hs_call *call) {
    hs_read_player(L, call);
    if (!lua_isfunction(L, 3)) {
        hs_raise_type(L, 3, 3, "change", "a function");
    }
}

hs_verdict hs_read_verdict(lua_State *L, int index, hs_call *call) {
    if (!lua_toboolean(L, index)) {
        return lua_isboolean(L, index) ? HS_REMOVE_ROW : HS_LEAVE_ROW;
    }
    if (!lua_istable(L, index)) {
        hs_raise_type(L, 3, index, "the result of change", "a row, false or nil");
    }
    check_row_table(L, 3, index, hs_schema_of(call), false, begin_only_row(call));
    stamp_rows(call);
    return HS_PUT_ROW;
}

static void read_fields(lua_State *L, hs_call *call) {
    if (!lua_istable(L, 3)) {
        hs_raise_type(L, 3, 3, "fields", "a table");
    }
    check_fields(L, 3, 3, hs_schema_of(call), begin_only_row(call));
}

void hs_read_update(lua_State *L, hs_call *call) {
    hs_read_player(L, call);
    read_fields(L, call);
}

void hs_read_update_at(lua_State *L, hs_call *call) {
    hs_read_position(L, call);
    read_fields(L, call);
}
