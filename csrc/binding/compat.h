/* Lua 5.1 to 5.5 and LuaJIT behind one face. Only this and lua_version.h test the version. */
#ifndef HS_COMPAT_H
#define HS_COMPAT_H

#include "binding/lua_version.h"

#include "base/number.h"
#include "core/value.h"

static inline size_t hs_raw_length(lua_State *L, int index) {
#if LUA_VERSION_NUM >= 502
    return (size_t)lua_rawlen(L, index);
#else
    return lua_objlen(L, index);
#endif
}

static inline void *hs_new_userdata(lua_State *L, size_t size) {
#if LUA_VERSION_NUM >= 504
    return lua_newuserdatauv(L, size, 0);
#else
    return lua_newuserdata(L, size);
#endif
}

/* A userdata that keeps alive the value at `index`, which counts from the bottom. */
static inline void *hs_new_userdata_holding(lua_State *L, size_t size, int index) {
    void *memory = lua_newuserdata(L, size);
#if LUA_VERSION_NUM >= 503
    lua_pushvalue(L, index);
#else
    lua_createtable(L, 1, 0);
    lua_pushvalue(L, index);
    lua_rawseti(L, -2, 1);
#endif
#if LUA_VERSION_NUM >= 502
    lua_setuservalue(L, -2);
#else
    lua_setfenv(L, -2);
#endif
    return memory;
}

/* Lua 5.1 cannot say, and there a collection restarts a stopped collector. */
static inline bool hs_collector_is_running(lua_State *L) {
#ifdef LUA_GCISRUNNING
    return lua_gc(L, LUA_GCISRUNNING, 0) != 0;
#else
    (void)L;
    return true;
#endif
}

enum { HS_HAS_INTEGERS = LUA_VERSION_NUM >= 503 };

/* A build for Lua 5.1 also loads in LuaJIT. */
enum { HS_MAY_BE_LUAJIT = LUA_VERSION_NUM == 501 };

/* Pushes `jit.status` if this is LuaJIT. It is sought among the loaded modules, since a sandbox may
 * hide the global. */
static inline bool hs_push_jit_status(lua_State *L) {
    static const char *const path[] = {"_LOADED", "jit", "status"};
    lua_pushvalue(L, LUA_REGISTRYINDEX);
    for (size_t i = 0; i < HS_COUNT_OF(path) && lua_istable(L, -1); i++) {
        lua_pushstring(L, path[i]);
        lua_rawget(L, -2);
        lua_remove(L, -2);
    }
    bool is_found = HS_MAY_BE_LUAJIT && lua_iscfunction(L, -1);
    lua_pop(L, is_found ? 0 : 1);
    return is_found;
}

/* The value at `index` must be a string. */
static inline hs_slice hs_to_slice(lua_State *L, int index) {
    hs_slice text;
    text.bytes = lua_tolstring(L, index, &text.length);
    return text;
}

/* The value at `index` must be a number. */
static inline hs_value hs_to_number(lua_State *L, int index) {
#if LUA_VERSION_NUM >= 503
    if (lua_isinteger(L, index)) {
        return hs_integer_value(lua_tointeger(L, index));
    }
#endif
    return hs_real_value(lua_tonumber(L, index));
}

/* As a string, where no Lua number is sure to hold it. */
static inline void hs_push_integer(lua_State *L, int64_t integer) {
#if LUA_VERSION_NUM >= 503
    if ((lua_Integer)integer == integer) {
        lua_pushinteger(L, (lua_Integer)integer);
        return;
    }
#else
    if (integer > -(INT64_C(1) << 53) && integer < INT64_C(1) << 53) {
        lua_pushnumber(L, (lua_Number)integer);
        return;
    }
#endif
    lua_pushstring(L, hs_format_integer(integer).text);
}

/* As an integer, if it is whole and Lua has them. */
static inline void hs_push_real(lua_State *L, double real) {
#if LUA_VERSION_NUM >= 503
    int64_t integer = 0;
    if (hs_real_is_integer(real, &integer) && (lua_Integer)integer == integer) {
        lua_pushinteger(L, (lua_Integer)integer);
        return;
    }
#endif
    lua_pushnumber(L, (lua_Number)real);
}

/* Pushes up to 255 bytes that a finalizer might free. Up to 5.3.1, Lua runs the collector first and
 * copies the bytes after. */
static inline void hs_push_fleeting_string(lua_State *L, hs_slice text) {
#if LUA_VERSION_NUM >= 504
    lua_pushlstring(L, text.bytes, text.length);
#else
    char copy[UINT8_MAX];
    lua_pushlstring(L, memcpy(copy, text.bytes, text.length), text.length);
#endif
}

/* Adds functions to the table on top of the stack. */
static inline void hs_set_functions(lua_State *L, const luaL_Reg *functions) {
    for (; functions->name; functions++) {
        lua_pushcfunction(L, functions->func);
        lua_setfield(L, -2, functions->name);
    }
}

#endif
