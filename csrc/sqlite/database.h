/* The object through which Lua holds a connection, and what its methods share. */
#ifndef HS_SQLITE_DATABASE_H
#define HS_SQLITE_DATABASE_H

#include "binding/lua_version.h"
#include "sqlite/connection.h"

/* A key in the registry. Another release may share the Lua state, so the number rises whenever a
 * struct that Lua holds changes. */
#define REGISTRY_KEY(name) "hiscore.sqlite.9." name
#define BACKEND_CLASS REGISTRY_KEY("backend")
#define DATABASE_CLASS REGISTRY_KEY("database")
#define TEXT_CLASS REGISTRY_KEY("text")
#define CONNECTIONS_KEY REGISTRY_KEY("connections")

typedef struct database {
    hs_connection *connection; /* NULL once closed */
    hs_durability durability;
} database;

static inline hs_slice optional_slice(lua_State *L, int index) {
    hs_slice text = {NULL, 0};
    if (lua_toboolean(L, index)) {
        text.bytes = luaL_checklstring(L, index, &text.length);
    }
    return text;
}

/* 0 for nil or false. Our numbers stay below 2^53. */
static inline int64_t optional_integer(lua_State *L, int index) {
    lua_Number number = lua_tonumber(L, index);
    return number > -0x1p62 && number < 0x1p62 ? (int64_t)number : 0;
}

/* Ends any transaction, and returns nil, message, code. */
static inline int return_failure(lua_State *L, hs_connection *connection) {
    hs_failure failure = connection->failure; /* a finalizer may free the connection */
    hs_connection_rollback(connection);
    lua_pushnil(L);
    lua_pushstring(L, failure.message);
    lua_pushstring(L, hs_status_code(failure.status));
    return 3;
}

static inline int return_done(lua_State *L, hs_connection *connection, bool done) {
    lua_pushboolean(L, true);
    return done ? 1 : return_failure(L, connection);
}

static inline database *check_database(lua_State *L) {
    database *self = luaL_checkudata(L, 1, DATABASE_CLASS);
    if (!self->connection) {
        luaL_error(L, "attempt to use a closed store");
    }
    return self;
}

/* For a call that is too rare to gain by looking at the files only once a millisecond. */
static inline database *check_database_and_files(lua_State *L) {
    database *self = check_database(L);
    if (!self->connection->hold) {
        self->connection->files_checked_at = 0;
    }
    return self;
}

/* Pushes a zeroed userdata of that class. */
static inline void *push_object(lua_State *L, const char *class, size_t size) {
    void *object = memset(lua_newuserdata(L, size), 0, size);
    luaL_getmetatable(L, class);
    lua_setmetatable(L, -2);
    return object;
}

/* A holder of text that is gathered first and pushed after, which a Lua error cannot leak. */
static inline sqlite3_str **push_text_holder(lua_State *L) {
    sqlite3_str **text = push_object(L, TEXT_CLASS, sizeof(sqlite3_str *));
    *text = sqlite3_str_new(NULL);
    return text;
}

#endif
