/* The opener of `hiscore.sqlite_driver`, and a database's list of boards. hiscore.sqlite checks the
 * arguments and is the only caller. The library links none of hiscore's other code. */
#include <errno.h>

#include "sqlite/access.h"
#include "sqlite/board.h"
#include "sqlite/copy.h"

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

static bool begin_catalogue_write(database *self) {
    return hs_connection_ready(self->connection, self->durability, false) &&
           hs_connection_begin(self->connection, true);
}

static int collect_text(lua_State *L) {
    sqlite3_str **text = luaL_checkudata(L, 1, TEXT_CLASS);
    sqlite3_free(sqlite3_str_finish(*text));
    *text = NULL;
    return 0;
}

/* Sets `*id` to 0 if there is no such board. `options` may be NULL. */
static bool find_board(hs_connection *connection, hs_slice name, int64_t *id, sqlite3_str *options,
                       hs_board_marks *marks) {
    sqlite3_stmt *board = hs_query(connection, HS_SQL_FIND_BOARD, "s", name);
    hs_step step = hs_next(connection, board);
    *id = step == HS_STEP_ROW ? sqlite3_column_int64(board, HS_BOARD_ID) : 0;
    *marks = (hs_board_marks){0};
    if (step == HS_STEP_ROW && options) {
        append_column(options, board, HS_BOARD_OPTIONS);
    }
    bool done =
        step == HS_STEP_ROW ? hs_read_board_marks(connection, board, marks) : step == HS_STEP_DONE;
    sqlite3_reset(board);
    return done;
}

/* find(name): the board's id, its options, whether it is upgraded and whether sealed; or false. */
static int find_method(lua_State *L) {
    hs_slice name = optional_slice(L, 2);
    sqlite3_str **options = push_text_holder(L);
    database *self = check_database(L);
    int64_t id = 0;
    hs_board_marks marks;
    if (!hs_connection_ready(self->connection, self->durability, false) ||
        !find_board(self->connection, name, &id, *options, &marks)) {
        return return_failure(L, self->connection);
    }
    if (id == 0) {
        lua_pushboolean(L, false);
        return 1;
    }
    lua_pushnumber(L, (lua_Number)id);
    return_held_text(L, options);
    lua_pushboolean(L, marks.is_upgraded);
    lua_pushboolean(L, marks.is_sealed);
    return 4;
}

static bool read_version(hs_connection *connection, int64_t id, int64_t *version) {
    sqlite3_stmt *state = hs_query(connection, HS_SQL_BOARD_STATE, "i", id);
    hs_step step = hs_next(connection, state);
    *version = step == HS_STEP_ROW ? sqlite3_column_int64(state, 0) : 0;
    sqlite3_reset(state);
    return step != HS_STEP_FAILED;
}

/* A token or a seal is logged too, but the rows of a copy are not. */
static bool find_writes(hs_connection *connection, int64_t id, bool *is_written) {
    int64_t version = 0;
    if (!read_version(connection, id, &version)) {
        return false;
    }
    sqlite3_stmt *rows = hs_query(connection, HS_SQL_ALL_ROWS, "i", id);
    hs_step step = hs_next(connection, rows);
    sqlite3_reset(rows);
    *is_written = version != 1 || step == HS_STEP_ROW;
    return step != HS_STEP_FAILED;
}

/* define(name, expected, options, capacity, upgrades, if_unwritten): stores the options if those
 * stored are still the `expected` ones, which is nil for a new board. Returns the board's id, or
 * else false. */
static int define_method(lua_State *L) {
    hs_slice name = optional_slice(L, 2);
    hs_slice expected = optional_slice(L, 3);
    hs_slice options = optional_slice(L, 4);
    int64_t capacity = optional_integer(L, 5);
    bool upgrades = lua_toboolean(L, 6);
    bool if_unwritten = lua_toboolean(L, 7);
    sqlite3_str **stored = push_text_holder(L);
    database *self = check_database(L);
    hs_connection *connection = self->connection;
    int64_t id = 0;
    hs_board_marks marks;
    bool is_written = false;
    if (!begin_catalogue_write(self) || !find_board(connection, name, &id, *stored, &marks) ||
        (id && if_unwritten && !find_writes(connection, id, &is_written))) {
        return return_failure(L, connection);
    }
    if (id ? is_written || !expected.bytes || !hs_slice_equal(expected, text_so_far(*stored))
           : expected.bytes != NULL) {
        hs_connection_rollback(connection);
        lua_pushboolean(L, false);
        return 1;
    }
    bool done = id ? hs_run(connection, hs_query(connection, HS_SQL_ALTER_BOARD, "ssi", name,
                                                 options, capacity))
                   : hs_add_board(connection, name, options, capacity, 0, &id);
    /* Any option may have changed, so a gap makes open boards read them again. */
    if (!done || (if_unwritten && !hs_restart_board(connection, id, 3)) ||
        (upgrades && !hs_mark_board(connection, id, marks.is_sealed)) ||
        !hs_connection_commit(connection)) {
        return return_failure(L, connection);
    }
    lua_pushnumber(L, (lua_Number)id);
    return 1;
}

/* Within a transaction. Sets `*id` to 0 if there is no such board. */
static bool delete_board(hs_connection *connection, hs_slice name, int64_t *id, int64_t *version) {
    hs_board_marks marks;
    return find_board(connection, name, id, NULL, &marks) &&
           read_version(connection, *id, version) &&
           (!marks.is_upgraded ||
            hs_run(connection, hs_query(connection, HS_SQL_CLEAR_TOKENS, "i", *id))) &&
           hs_restart_board(connection, *id, 0) &&
           hs_run(connection, hs_query(connection, HS_SQL_DROP_BOARD, "i", *id));
}

/* discard(name), on the writing end of a copy: the id and the version that the board had. */
static int discard_method(lua_State *L) {
    hs_slice name = optional_slice(L, 2);
    hs_connection *connection = check_database(L)->connection;
    int64_t id = 0;
    int64_t version = 0;
    if (!hs_is_still_copying(connection) || !delete_board(connection, name, &id, &version)) {
        return return_failure(L, connection);
    }
    lua_pushnumber(L, (lua_Number)id);
    lua_pushnumber(L, (lua_Number)version);
    return 2;
}

/* drop(name): whether there was such a board. */
static int drop_method(lua_State *L) {
    hs_slice name = optional_slice(L, 2);
    database *self = check_database(L);
    hs_connection *connection = self->connection;
    int64_t id = 0;
    int64_t version = 0;
    if (!begin_catalogue_write(self) || !delete_board(connection, name, &id, &version) ||
        !hs_connection_commit(connection)) {
        return return_failure(L, connection);
    }
    lua_pushboolean(L, id != 0);
    return 1;
}

/* names(): a line for each, in order. */
static int names_method(lua_State *L) {
    sqlite3_str **names = push_text_holder(L);
    database *self = check_database(L);
    hs_connection *connection = self->connection;
    sqlite3_stmt *boards = hs_connection_ready(connection, self->durability, false)
                               ? hs_query(connection, HS_SQL_LIST_BOARDS, "")
                               : NULL;
    hs_step step = hs_next(connection, boards);
    for (; step == HS_STEP_ROW; step = hs_next(connection, boards)) {
        append_column(*names, boards, 0);
        sqlite3_str_appendchar(*names, 1, '\n');
    }
    return step == HS_STEP_DONE ? return_held_text(L, names) : return_failure(L, connection);
}

/* scrub(): leaves nothing in the files of any row that is no longer on a board. Only rebuilding the
 * file reaches what earlier writes left in free pages and within used ones. */
static int scrub_method(lua_State *L) {
    database *self = check_database(L);
    hs_connection *connection = self->connection;
    bool done = begin_catalogue_write(self) && hs_run_script(connection, HS_SCRIPT_RESTART_LOGS) &&
                hs_connection_commit(connection) && hs_run_script(connection, HS_SCRIPT_REBUILD) &&
                hs_connection_empty_wal(connection);
    return return_done(L, connection, done);
}

/* checkpoint(): whether the main file alone has every commit. */
static int checkpoint_method(lua_State *L) {
    database *self = check_database(L);
    bool is_complete = false;
    if (!hs_connection_ready(self->connection, self->durability, false) ||
        !hs_connection_checkpoint(self->connection, &is_complete)) {
        return return_failure(L, self->connection);
    }
    lua_pushboolean(L, is_complete);
    return 1;
}

/* check(): has SQLite examine every page. */
static int check_method(lua_State *L) {
    database *self = check_database(L);
    hs_connection *connection = self->connection;
    sqlite3_stmt *damage = hs_connection_ready(connection, self->durability, false)
                               ? hs_query(connection, HS_SQL_FIRST_DAMAGE, "")
                               : NULL;
    hs_step step = hs_next(connection, damage);
    if (step == HS_STEP_ROW) {
        hs_connection_fail(connection, HS_CORRUPT, (const char *)sqlite3_column_text(damage, 0));
        sqlite3_reset(damage);
    }
    return return_done(L, connection, step == HS_STEP_DONE);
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

/* backend(id, name, options, timeout, sync) */
static int backend_method(lua_State *L) {
    hs_slice name = optional_slice(L, 3);
    hs_slice options = optional_slice(L, 4);
    hs_durability durability = check_durability(L, 5);
    hs_backend **backend = (hs_backend **)push_object(L, BACKEND_CLASS, sizeof(hs_backend *));
    *backend = hs_new_sqlite_backend(check_database(L)->connection, optional_integer(L, 2), name,
                                     options, durability);
    return *backend ? 1 : luaL_error(L, "not enough memory");
}

static int close_database_method(lua_State *L) {
    database *self = luaL_checkudata(L, 1, DATABASE_CLASS);
    if (self->connection) {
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
    static const luaL_Reg methods[] = {{"find", find_method},
                                       {"define", define_method},
                                       {"drop", drop_method},
                                       {"names", names_method},
                                       {"scrub", scrub_method},
                                       {"checkpoint", checkpoint_method},
                                       {"check", check_method},
                                       {"backend", backend_method},
                                       {"begin_copy", hs_begin_copy},
                                       {"count", hs_count_for_copy},
                                       {"batch", hs_read_for_copy},
                                       {"discard", discard_method},
                                       {"add_board", hs_copy_board},
                                       {"add_row", hs_copy_row},
                                       {"add_token", hs_copy_token},
                                       {"mark", hs_copy_marks},
                                       {"commit", hs_commit_copy},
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
    lua_pushinteger(L, HS_BACKEND_VERSION);
    lua_setfield(L, -2, "backend_version");
    return 1;
}
