/* What the Lua objects of the SQLite library share. It links none of hiscore's other code. */
#ifndef HS_SQLITE_DRIVER_H
#define HS_SQLITE_DRIVER_H

#include "binding/lua_version.h"
#include "sqlite/connection.h"

/* A key in the registry. Another release may share the Lua state, so the number rises whenever a
 * struct that Lua holds changes. */
#define HS_SQLITE_KEY(name) "hiscore.sqlite.2." name

static inline hs_slice hs_sqlite_slice(lua_State *L, int index) {
    hs_slice text = {NULL, 0};
    if (lua_toboolean(L, index)) {
        text.bytes = luaL_checklstring(L, index, &text.length);
    }
    return text;
}

/* 0 for nil or false. Our numbers stay below 2^53. */
static inline int64_t hs_sqlite_integer(lua_State *L, int index) {
    lua_Number number = lua_tonumber(L, index);
    return number > -0x1p62 && number < 0x1p62 ? (int64_t)number : 0;
}

/* From the arguments `timeout` and `sync`, at `index` and after it. */
static inline hs_durability hs_sqlite_durability(lua_State *L, int index) {
    return (hs_durability){luaL_checknumber(L, index), lua_toboolean(L, index + 1)};
}

/* Ends `owner`'s transaction, and returns nil, message, code. */
HS_INTERNAL int hs_sqlite_failure(lua_State *L, hs_connection *connection, const void *owner);
/* Registers a class whose methods are its `__index`. Finalizing an object calls `close`. */
HS_INTERNAL void hs_sqlite_class(lua_State *L, const char *name, const luaL_Reg *methods);

/* Pushes a holder of text that is gathered first and pushed after, which a Lua error cannot leak.
 */
HS_INTERNAL sqlite3_str **hs_push_sqlite_text(lua_State *L);
HS_INTERNAL int hs_return_sqlite_text(lua_State *L, sqlite3_str **text);

/* Removes a board's rows and log. Unless `version` is 0, the log starts again there. */
HS_INTERNAL bool hs_restart_board(hs_connection *connection, int64_t board, int64_t version);

HS_INTERNAL void hs_open_sqlite_backend(lua_State *L);
/* Pushes the backend of one board, as a further user of the connection. */
HS_INTERNAL void hs_push_sqlite_backend(lua_State *L, hs_connection *const *connection,
                                        int64_t board, hs_slice name, hs_slice options,
                                        hs_durability durability);

#endif
