/* A ranking in plain SQLite: one table, a covering index on the score, prepared statements, and
 * the pragmas that hiscore's store sets. */
#include <lauxlib.h>
#include <lua.h>
#include <sqlite3.h>

#define CREATE_SCORES                                                                              \
    "CREATE TABLE IF NOT EXISTS scores (name TEXT PRIMARY KEY, score INTEGER NOT NULL)"
#define PLAIN_CLASS "bench.plain_sqlite"

enum { UPSERT, RANK, SCAN, STATEMENT_COUNT };

typedef struct plain {
    sqlite3 *database;
    sqlite3_stmt *statements[STATEMENT_COUNT];
} plain;

static void expect(lua_State *L, plain *self, int result, int expected) {
    if (result != expected) {
        luaL_error(L, "plain SQLite: %s", sqlite3_errmsg(self->database));
    }
}

static void execute(lua_State *L, plain *self, const char *sql) {
    expect(L, self, sqlite3_exec(self->database, sql, NULL, NULL, NULL), SQLITE_OK);
}

static void bind_name(lua_State *L, plain *self, sqlite3_stmt *statement) {
    size_t length = 0;
    const char *name = luaL_checklstring(L, 2, &length);
    expect(L, self, sqlite3_bind_text(statement, 1, name, (int)length, SQLITE_STATIC), SQLITE_OK);
}

static int execute_method(lua_State *L) {
    execute(L, luaL_checkudata(L, 1, PLAIN_CLASS), luaL_checkstring(L, 2));
    return 0;
}

static int submit_method(lua_State *L) {
    plain *self = luaL_checkudata(L, 1, PLAIN_CLASS);
    sqlite3_stmt *upsert = self->statements[UPSERT];
    bind_name(L, self, upsert);
    expect(L, self, sqlite3_bind_int64(upsert, 2, luaL_checkinteger(L, 3)), SQLITE_OK);
    expect(L, self, sqlite3_step(upsert), SQLITE_DONE);
    sqlite3_reset(upsert);
    lua_pushboolean(L, 1);
    return 1;
}

/* Equal scores share a rank. */
static int rank_method(lua_State *L) {
    plain *self = luaL_checkudata(L, 1, PLAIN_CLASS);
    sqlite3_stmt *count = self->statements[RANK];
    bind_name(L, self, count);
    expect(L, self, sqlite3_step(count), SQLITE_ROW);
    lua_pushinteger(L, sqlite3_column_int(count, 0) + 1);
    sqlite3_reset(count);
    return 1;
}

/* Reads every row, best first. Returns the sum of the scores and of the names' lengths. */
static int scan_method(lua_State *L) {
    plain *self = luaL_checkudata(L, 1, PLAIN_CLASS);
    sqlite3_stmt *rows = self->statements[SCAN];
    sqlite3_int64 sum = 0;
    int result = SQLITE_OK;
    while ((result = sqlite3_step(rows)) == SQLITE_ROW) {
        sum += sqlite3_column_text(rows, 0) ? sqlite3_column_bytes(rows, 0) : 0;
        sum += sqlite3_column_int64(rows, 1);
    }
    expect(L, self, result, SQLITE_DONE);
    sqlite3_reset(rows);
    lua_pushnumber(L, (lua_Number)sum);
    return 1;
}

static int close_method(lua_State *L) {
    plain *self = luaL_checkudata(L, 1, PLAIN_CLASS);
    for (int i = 0; i < STATEMENT_COUNT; i++) {
        sqlite3_finalize(self->statements[i]);
    }
    sqlite3_close(self->database);
    *self = (plain){0};
    return 0;
}

/* (path, sync, covering). Without rowids, the score index also holds the names. */
static int open_plain(lua_State *L) {
    static const char *const texts[STATEMENT_COUNT] = {
        [UPSERT] = "INSERT INTO scores VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET score = ?2",
        [RANK] = ("SELECT count(*) FROM scores"
                  " WHERE score > (SELECT score FROM scores WHERE name = ?)"),
        [SCAN] = "SELECT name, score FROM scores ORDER BY score DESC"};
    const char *path = luaL_checkstring(L, 1);
    int sync = lua_toboolean(L, 2);
    int covering = lua_toboolean(L, 3);
    plain *self = lua_newuserdata(L, sizeof *self);
    *self = (plain){0};
    luaL_getmetatable(L, PLAIN_CLASS);
    lua_setmetatable(L, -2);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    expect(L, self, sqlite3_open_v2(path, &self->database, flags, NULL), SQLITE_OK);
    execute(L, self, sync ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
    execute(L, self,
            "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216;"
            "PRAGMA fullfsync = ON");
    execute(L, self, covering ? CREATE_SCORES " WITHOUT ROWID" : CREATE_SCORES);
    execute(L, self, "CREATE INDEX IF NOT EXISTS by_score ON scores (score DESC)");
    for (int i = 0; i < STATEMENT_COUNT; i++) {
        expect(L, self,
               sqlite3_prepare_v3(self->database, texts[i], -1, SQLITE_PREPARE_PERSISTENT,
                                  &self->statements[i], NULL),
               SQLITE_OK);
    }
    return 1;
}

int luaopen_plain_sqlite(lua_State *L) {
    static const luaL_Reg methods[] = {{"execute", execute_method}, {"submit", submit_method},
                                       {"rank", rank_method},       {"scan", scan_method},
                                       {"close", close_method},     {"__gc", close_method}};
    luaL_newmetatable(L, PLAIN_CLASS);
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        lua_pushcfunction(L, methods[i].func);
        lua_setfield(L, -2, methods[i].name);
    }
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    lua_pushcfunction(L, open_plain);
    return 1;
}
