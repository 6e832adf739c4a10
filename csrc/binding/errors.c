#include "binding/errors.h"

#include <stdarg.h>
#include <stdlib.h>

void hs_push_blame(lua_State *L, const char *name, hs_blame blame) {
    lua_pushstring(L, name);
    lua_pushinteger(L, blame);
}

static bool has_name(lua_State *L) {
    return lua_type(L, lua_upvalueindex(1)) == LUA_TSTRING;
}

static int level_to_blame(lua_State *L) {
    return has_name(L) ? (int)lua_tointeger(L, lua_upvalueindex(2)) : HS_BLAME_CALLER;
}

void hs_raise(lua_State *L, const char *message) {
    luaL_where(L, level_to_blame(L));
    lua_pushstring(L, message);
    lua_concat(L, 2);
    lua_error(L);
    abort(); /* lua_error never returns, but is not declared so */
}

void hs_raise_argument(lua_State *L, int argument, const char *format, ...) {
    va_list details;
    va_start(details, format);
    const char *message = lua_pushvfstring(L, format, details);
    va_end(details);
    if (!has_name(L)) {
        luaL_argerror(L, argument, message);
    } else if (level_to_blame(L) == HS_BLAME_NOBODY) {
        lua_newtable(L);
        lua_insert(L, -2);
        lua_setfield(L, -2, "mistake");
        lua_error(L);
    }
    /* As in a call with a colon, the board is counted only where it is at fault itself. */
    hs_raise(L, lua_pushfstring(L, "bad argument #%d to '%s' (%s)", argument > 1 ? argument - 1 : 1,
                                lua_tostring(L, lua_upvalueindex(1)), message));
}

void hs_raise_type(lua_State *L, int argument, int index, const char *what, const char *expected) {
    hs_raise_argument(L, argument, "%s must be %s, got %s", what, expected, hs_describe(L, index));
}

int hs_return_failure(lua_State *L, hs_status status, const hs_error *error) {
    if (status == HS_MISUSE) {
        hs_raise(L, error->message);
    }
    lua_pushnil(L);
    lua_pushstring(L, error->message);
    lua_pushstring(L, hs_status_code(status));
    return 3;
}

int hs_return_status(lua_State *L, hs_status status, const hs_error *error) {
    if (status != HS_OK) {
        return hs_return_failure(L, status, error);
    }
    lua_pushboolean(L, true);
    return 1;
}

int hs_return_count(lua_State *L, hs_status status, size_t count, const hs_error *error) {
    if (status != HS_OK) {
        return hs_return_failure(L, status, error);
    }
    lua_pushinteger(L, (lua_Integer)count);
    return 1;
}

const char *hs_describe(lua_State *L, int index) {
    switch (lua_type(L, index)) {
    case LUA_TSTRING:
        return lua_pushfstring(L, "string %s", hs_quote(hs_to_slice(L, index)).text);
    case LUA_TNUMBER:
        lua_pushvalue(L, index);
        return lua_pushfstring(L, "number %s", lua_tostring(L, -1));
    case LUA_TBOOLEAN:
        return lua_pushfstring(L, "boolean %s", lua_toboolean(L, index) ? "true" : "false");
    default:
        return lua_pushfstring(L, "%s", lua_isnone(L, index) ? "nil" : luaL_typename(L, index));
    }
}
