/* What index.html calls: runs scores.lua, with hiscore linked in. `make web` builds it. */
#include <stdbool.h>
#include <stdio.h>

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

int luaopen_hiscore(lua_State *L);

/* Gives the script its two arguments, which may be NULL. If it fails, prints why to stderr. */
bool run_script(const char *name, const char *score) {
    lua_State *L = luaL_newstate();
    if (L == NULL) {
        (void)fputs("not enough memory\n", stderr);
        return false;
    }
    luaL_openlibs(L);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    lua_pushcfunction(L, luaopen_hiscore);
    lua_setfield(L, -2, "hiscore");

    int status = luaL_loadfile(L, "scores.lua");
    if (status == LUA_OK) {
        lua_pushstring(L, name);
        lua_pushstring(L, score);
        status = lua_pcall(L, 2, 0, 0);
    }
    if (status != LUA_OK) {
        (void)fprintf(stderr, "%s\n", luaL_tolstring(L, -1, NULL));
    }
    lua_close(L);
    return status == LUA_OK;
}
