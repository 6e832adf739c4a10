/* Lua values to C and back.
 *
 * A string read here borrows from Lua, and lives only while its value stays on the stack: any Lua
 * allocation may run a finalizer, which may empty the table that it came from. */
#ifndef HS_VALUES_H
#define HS_VALUES_H

#include "binding/errors.h"
#include "core/schema.h"

/* In these, `index` is where the value is, and `argument` the one that it is or came from. */

HS_INTERNAL hs_slice hs_check_string(lua_State *L, int argument, int index, const char *what);
/* A whole number from `least` up. One past any board's size, such as math.huge, is cut down. */
HS_INTERNAL size_t hs_check_count(lua_State *L, int argument, int index, const char *what,
                                  int least);
HS_INTERNAL size_t hs_optional_count(lua_State *L, int argument, const char *what, int least,
                                     size_t absent);
/* Any whole number; one below 1 gives 0. */
HS_INTERNAL size_t hs_check_position(lua_State *L, int argument, int index, const char *what);
/* The length of a table that has no key but 1 to that length. */
HS_INTERNAL size_t hs_check_list(lua_State *L, int argument, int index, const char *what);
HS_INTERNAL const char *hs_check_path(lua_State *L, int argument);

/* A non-nil value of a Lua type that suits the column, not yet checked against it. */
static HS_ALWAYS_INLINE hs_value hs_check_cell(lua_State *L, int argument, int index,
                                               const hs_column *column) {
    int type = lua_type(L, index);
    bool takes_text = column->type == HS_TYPE_STRING || column->type == HS_TYPE_INTEGER;
    if (type == LUA_TSTRING && takes_text) {
        return hs_string_value(hs_to_slice(L, index));
    }
    if (type != LUA_TNUMBER || column->type == HS_TYPE_STRING) {
        hs_raise_type(L, argument, index, column->name,
                      column->type == HS_TYPE_STRING    ? "a string"
                      : column->is_time                 ? "a time in Unix seconds"
                      : column->type == HS_TYPE_INTEGER ? "an integer"
                                                        : "a number");
    }
    return hs_to_number(L, index);
}

static HS_ALWAYS_INLINE hs_value hs_check_id(lua_State *L, int argument, int index,
                                             const hs_schema *schema) {
    if (schema->id == HS_NONE) {
        hs_raise_argument(L, argument, "this board has id = false, so its rows have no id");
    }
    return hs_check_cell(L, argument, index, &schema->columns[schema->id]);
}

static HS_ALWAYS_INLINE void hs_push_value(lua_State *L, hs_value value) {
    switch (value.kind) {
    case HS_INTEGER:
        hs_push_integer(L, value.integer);
        break;
    case HS_REAL:
        hs_push_real(L, value.real);
        break;
    case HS_STRING:
        lua_pushlstring(L, value.string.bytes, value.string.length);
        break;
    default:
        lua_pushnil(L);
    }
}

static inline void hs_push_count(lua_State *L, size_t count) {
    lua_pushinteger(L, (lua_Integer)count);
}

/* The rank, or false for 0. */
static inline void hs_push_rank(lua_State *L, size_t rank) {
    if (rank) {
        hs_push_count(L, rank);
    } else {
        lua_pushboolean(L, false);
    }
}

/* These set a field of the table on top of the stack. */

static inline void hs_set_value(lua_State *L, const char *field, hs_value value) {
    hs_push_value(L, value);
    lua_setfield(L, -2, field);
}

static inline void hs_set_count(lua_State *L, const char *field, size_t count) {
    hs_push_count(L, count);
    lua_setfield(L, -2, field);
}

static inline void hs_set_string(lua_State *L, const char *field, const char *text) {
    lua_pushstring(L, text);
    lua_setfield(L, -2, field);
}

#endif
