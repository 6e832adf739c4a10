/* `hiscore.sqlite_driver`: connections, transactions and backends. hiscore.sqlite checks the
 * arguments and is the only caller. The library links none of hiscore's other code. */
#include <errno.h>

#include "sqlite/access.h"
#include "sqlite/board.h"
#include "sqlite/log.h"
#include "sqlite/run.h"

enum { CONNECTIONS_WORTH_COLLECTING = 32 };

/* From the arguments `timeout` and `sync`, at `index` and after it. */
static hs_durability check_durability(lua_State *L, int index) {
    return (hs_durability){luaL_checknumber(L, index), lua_toboolean(L, index + 1)};
}

/* Registers a class whose methods are its `__index`. Finalizing an object calls `close`. */
static void register_class(lua_State *L, const char *name, const luaL_Reg *methods) {
    luaL_newmetatable(L, name);
    lua_newtable(L);
    for (; methods->name; methods++) {
        lua_pushcfunction(L, methods->func);
        lua_setfield(L, -2, methods->name);
    }
    lua_getfield(L, -1, "close");
    lua_setfield(L, -3, "__gc");
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
}

static int collect_text(lua_State *L) {
    sqlite3_str **text = luaL_checkudata(L, 1, TEXT_CLASS);
    sqlite3_free(sqlite3_str_finish(*text));
    *text = NULL;
    return 0;
}

/* begin(to_write, never_waits): holds a transaction, which every call joins until `commit` or
 * `rollback`. If it `never_waits`, it may give false, and keep its place for the next try. */
static int begin_method(lua_State *L) {
    database *self = check_database(L);
    luaL_argcheck(L, !self->connection->hold, 1, "a transaction has begun already");
    hs_hold hold = lua_toboolean(L, 2) ? HS_HELD_TO_WRITE : HS_HELD_TO_READ;
    hs_connection *connection = self->connection;
    bool never_waits = lua_toboolean(L, 3);
    connection->never_waits = never_waits;
    bool done = hs_connection_hold(connection, self->durability, hold);
    connection->never_waits = false;
    bool must_wait = !done && never_waits && connection->failure.status == HS_BUSY;
    lua_pushboolean(L, done);
    return done || must_wait ? 1 : return_failure(L, connection);
}

static int version_method(lua_State *L) {
    database *self = check_database(L);
    bool done = hs_connection_update_version(self->connection, self->durability);
    lua_pushnumber(L, (lua_Number)self->connection->version);
    return done ? 1 : return_failure(L, self->connection);
}

static int is_held_method(lua_State *L) {
    lua_pushboolean(L, check_database(L)->connection->hold != HS_NOT_HELD);
    return 1;
}

static void abandon_hold(hs_connection *connection) {
    if (connection->hold) {
        hs_rewind_boards(connection);
        hs_connection_let_go(connection);
    }
}

static int commit_method(lua_State *L) {
    database *self = check_database(L);
    hs_connection *connection = self->connection;
    luaL_argcheck(L, connection->hold, 1, "no transaction has begun");
    bool done = hs_connection_ready(connection, self->durability, false) &&
                (connection->hold == HS_HELD_TO_READ || hs_connection_commit(connection));
    (done ? hs_connection_let_go : abandon_hold)(connection);
    return return_done(L, connection, done);
}

static int rollback_method(lua_State *L) {
    hs_connection *connection = check_database(L)->connection;
    abandon_hold(connection);
    return return_done(L, connection, true);
}

/* log(id, version, player), within a transaction: without a player, a notice. */
static int log_method(lua_State *L) {
    hs_slice player = optional_slice(L, 4);
    database *self = check_database(L);
    bool done =
        hs_connection_ready(self->connection, self->durability, false) &&
        hs_log_player(self->connection, optional_integer(L, 2), optional_integer(L, 3), player);
    return return_done(L, self->connection, done);
}

/* restart(id, version), within a transaction: as hs_restart_board. */
static int restart_method(lua_State *L) {
    database *self = check_database(L);
    bool done = hs_connection_ready(self->connection, self->durability, false) &&
                hs_restart_board(self->connection, optional_integer(L, 2), optional_integer(L, 3));
    return return_done(L, self->connection, done);
}

/* scrub(): leaves nothing in the files of any row that is no longer on a board. Only rebuilding the
 * file reaches what earlier writes left in free pages and within used ones. */
static int scrub_method(lua_State *L) {
    database *self = check_database_and_files(L);
    hs_connection *connection = self->connection;
    luaL_argcheck(L, !connection->hold, 1, "the file cannot be rebuilt within a transaction");
    bool done = hs_connection_ready(connection, self->durability, false) &&
                hs_connection_begin(connection, true) &&
                hs_run_script(connection, HS_SCRIPT_RESTART_LOGS) &&
                hs_connection_commit(connection) && hs_run_script(connection, HS_SCRIPT_REBUILD) &&
                hs_connection_empty_wal(connection);
    return return_done(L, connection, done);
}

/* checkpoint(): whether the main file alone has every commit. */
static int checkpoint_method(lua_State *L) {
    database *self = check_database_and_files(L);
    bool is_complete = false;
    if (!hs_connection_ready(self->connection, self->durability, false) ||
        (!self->connection->hold && !hs_connection_checkpoint(self->connection, &is_complete))) {
        return return_failure(L, self->connection);
    }
    lua_pushboolean(L, is_complete);
    return 1;
}

/* Closes a backend that no board has taken. */
static int collect_backend(lua_State *L) {
    hs_backend **backend = (hs_backend **)luaL_checkudata(L, 1, BACKEND_CLASS);
    if (*backend) {
        (*backend)->calls->close(*backend);
        *backend = NULL;
    }
    return 0;
}

static int read_stamp(lua_State *L) {
    lua_pushnumber(L, (lua_Number) * (int64_t *)lua_touserdata(L, lua_upvalueindex(1)));
    return 1;
}

/* backend(id, name, options, timeout, sync, in_slices): the backend, and a function that gives its
 * stamp. The caller must keep that function for as long as a board has the backend. */
static int backend_method(lua_State *L) {
    hs_slice name = optional_slice(L, 3);
    hs_slice options = optional_slice(L, 4);
    hs_durability durability = check_durability(L, 5);
    bool in_slices = lua_toboolean(L, 7);
    hs_backend **backend = (hs_backend **)push_object(L, BACKEND_CLASS, sizeof(hs_backend *));
    int64_t *stamp = memset(lua_newuserdata(L, sizeof *stamp), 0, sizeof *stamp);
    lua_pushcclosure(L, read_stamp, 1);
    *backend = hs_new_sqlite_backend(check_database(L)->connection, optional_integer(L, 2), name,
                                     options, durability, in_slices, stamp);
    return *backend ? 2 : luaL_error(L, "not enough memory");
}

static int close_database_method(lua_State *L) {
    database *self = luaL_checkudata(L, 1, DATABASE_CLASS);
    if (self->connection) {
        abandon_hold(self->connection);
        hs_connection_release(self->connection);
        self->connection = NULL;
    }
    return 0;
}

/* The collector cannot see the descriptors that forgotten stores and boards hold. */
static void collect_connections_if_due(lua_State *L, hs_connections *all) {
#ifdef LUA_GCISRUNNING
    if (lua_gc(L, LUA_GCISRUNNING, 0) != 1) {
        return;
    }
#endif
    if (all->count >= all->count_when_collected + CONNECTIONS_WORTH_COLLECTING) {
        all->count_when_collected = all->count; /* finalizers may open stores too */
        lua_gc(L, LUA_GCCOLLECT, 0);
    }
    if (all->count < all->count_when_collected) {
        all->count_when_collected = all->count;
    }
}

/* Connects `self`, which is on top of the stack, and returns as a method does. */
static int return_database(lua_State *L, database *self, hs_connections *all, const char *path,
                           bool may_create, bool only_reads) {
    self->connection = hs_connection_new(all, path);
    if (!self->connection) {
        return luaL_error(L, "not enough memory");
    }
    self->connection->only_reads = only_reads;
    return hs_connection_ready(self->connection, self->durability, may_create)
               ? 1
               : return_failure(L, self->connection);
}

/* connect_again(): the same database, on a connection of its own. */
static int connect_again_method(lua_State *L) {
    database *other = push_object(L, DATABASE_CLASS, sizeof *other);
    const database *self = check_database(L);
    other->durability = self->durability;
    return return_database(L, other, self->connection->all, self->connection->path, false,
                           self->connection->only_reads);
}

/* open(path, timeout, sync, only_reads) */
static int open_function(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    hs_durability durability = check_durability(L, 2);
    bool only_reads = lua_toboolean(L, 4);
    hs_connections *all = lua_touserdata(L, lua_upvalueindex(1));
    collect_connections_if_due(L, all);
    database *self = push_object(L, DATABASE_CLASS, sizeof *self);
    self->durability = durability;
    return return_database(L, self, all, path, !only_reads, only_reads);
}

static int return_file_call(lua_State *L, const char *path, bool done) {
    int cause = errno;
    if (done) {
        lua_pushboolean(L, true);
        return 1;
    }
    lua_pushnil(L);
    lua_pushfstring(L, "%s: %s", path, strerror(cause));
    return 2;
}

/* create_like(path, model, replaced, is_folder) */
static int create_like_function(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    const char *model = luaL_checkstring(L, 2);
    const char *replaced = luaL_checkstring(L, 3);
    return return_file_call(L, path, hs_create_like(path, model, replaced, lua_toboolean(L, 4)));
}

/* flush_names(folder) */
static int flush_names_function(lua_State *L) {
    const char *folder = luaL_checkstring(L, 1);
    return return_file_call(L, folder, hs_flush_names(folder));
}

HS_EXPORT int luaopen_hiscore_sqlite_driver(lua_State *L);

int luaopen_hiscore_sqlite_driver(lua_State *L) {
    static const luaL_Reg text_methods[] = {{"close", collect_text}, {NULL, NULL}};
    static const luaL_Reg backend_methods[] = {{"close", collect_backend}, {NULL, NULL}};
    static const luaL_Reg methods[] = {{"run", hs_run_method},
                                       {"begin", begin_method},
                                       {"version", version_method},
                                       {"is_held", is_held_method},
                                       {"commit", commit_method},
                                       {"rollback", rollback_method},
                                       {"log", log_method},
                                       {"restart", restart_method},
                                       {"scrub", scrub_method},
                                       {"checkpoint", checkpoint_method},
                                       {"backend", backend_method},
                                       {"connect_again", connect_again_method},
                                       {"close", close_database_method},
                                       {NULL, NULL}};
    hs_check_lua_version(L, "hiscore-sqlite");
    if (sqlite3_libversion_number() < HS_LOWEST_SQLITE) {
        return luaL_error(L, HS_SQLITE_TOO_OLD ", but this is %s", sqlite3_libversion());
    }
    if (sqlite3_initialize() != SQLITE_OK) {
        return luaL_error(L, "SQLite could not start");
    }
    register_class(L, TEXT_CLASS, text_methods);
    register_class(L, DATABASE_CLASS, methods);
    register_class(L, BACKEND_CLASS, backend_methods);

    lua_newtable(L);
    lua_getfield(L, LUA_REGISTRYINDEX, CONNECTIONS_KEY);
    if (lua_isnil(L, -1)) {
        lua_pop(L, 1);
        *(hs_connections *)lua_newuserdata(L, sizeof(hs_connections)) = (hs_connections){0};
        lua_pushvalue(L, -1);
        lua_setfield(L, LUA_REGISTRYINDEX, CONNECTIONS_KEY);
    }
    lua_pushcclosure(L, open_function, 1);
    lua_setfield(L, -2, "open");
    lua_pushcfunction(L, create_like_function);
    lua_setfield(L, -2, "create_like");
    lua_pushcfunction(L, flush_names_function);
    lua_setfield(L, -2, "flush_names");
    hs_push_statement_numbers(L);
    lua_setfield(L, -2, "statements");
    lua_pushinteger(L, HS_BACKEND_VERSION);
    lua_setfield(L, -2, "backend_version");
    return 1;
}
