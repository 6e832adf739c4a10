/* Lua's headers, and the check that the running Lua is the one they belong to. The SQLite and HTTP
 * libraries include this too. */
#ifndef HS_LUA_VERSION_H
#define HS_LUA_VERSION_H

#include <string.h>

#include <lauxlib.h>
#include <lua.h>

/* Each of these is missing from some Lua. As weak symbols they let the library load there, far
 * enough to say what is wrong, where the loader would only name a symbol. */
#if defined(__ELF__) && defined(__GNUC__)
#if LUA_VERSION_NUM == 501
#pragma weak lua_call
#pragma weak lua_getfenv
#pragma weak lua_insert
#pragma weak lua_objlen
#pragma weak lua_pcall
#pragma weak lua_remove
#pragma weak lua_replace
#pragma weak lua_setfenv
#pragma weak lua_tointeger
#pragma weak lua_tonumber
#else
#pragma weak luaL_checkversion_
#pragma weak lua_callk
#pragma weak lua_pcallk
#pragma weak lua_rawlen
#pragma weak lua_tointegerx
#pragma weak lua_tonumberx
#endif
#if LUA_VERSION_NUM == 502
#pragma weak lua_insert
#pragma weak lua_remove
#pragma weak lua_replace
#endif
#if LUA_VERSION_NUM >= 503
#pragma weak lua_copy
#pragma weak lua_isinteger
#pragma weak lua_rotate
#endif
#if LUA_VERSION_NUM >= 504
#pragma weak lua_newuserdatauv
#pragma weak lua_setiuservalue
#else
#pragma weak lua_newuserdata
#endif
#if LUA_VERSION_NUM == 502 || LUA_VERSION_NUM == 503
#pragma weak lua_setuservalue
#endif
#endif

/* Until it knows, this calls only functions that are the same in every Lua: so no pseudo-index, and
 * a metamethod in place of lua_call. */
static inline void hs_check_lua_version(lua_State *L, const char *module) {
    int top = lua_gettop(L);
    lua_createtable(L, 0, 0);
    lua_createtable(L, 0, 1);
    if (luaL_loadstring(L, "return _VERSION") == 0) {
        lua_setfield(L, -2, "version");
        lua_setmetatable(L, -2);
        luaL_callmeta(L, top + 1, "version");
    }
    /* A host may have removed _VERSION, or put its own name there. */
    const char *running = lua_type(L, -1) == LUA_TSTRING ? lua_tolstring(L, -1, NULL) : "";
    size_t length = strlen("Lua 5.x");
    if (strncmp(running, "Lua 5.", length - 1) == 0 && strncmp(running, LUA_VERSION, length) != 0) {
        luaL_error(L, "%s was built for %s, but this is %s; build it again for this Lua", module,
                   LUA_VERSION, running);
    }
    lua_settop(L, top);
#if LUA_VERSION_NUM >= 502
    luaL_checkversion(L);
#endif
}

#endif
