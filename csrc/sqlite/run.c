#include "sqlite/run.h"

enum { FIRST_ARGUMENT = 3 };

/* A value in the gathered rows. A string's bytes follow it, and `number` is their length. */
typedef struct cell {
    int64_t type, number;
} cell;

void hs_push_statement_numbers(lua_State *L) {
    lua_newtable(L);
    for (int which = 0; which < HS_SQL_COUNT; which++) {
        if (hs_sql_of(which)->name) {
            lua_pushinteger(L, which);
            lua_setfield(L, -2, hs_sql_of(which)->name);
        }
    }
}

static int bind_argument(lua_State *L, int index, sqlite3_stmt *statement, int parameter) {
    if (lua_type(L, index) == LUA_TSTRING) {
        hs_slice text = optional_slice(L, index);
        return sqlite3_bind_text64(statement, parameter, text.bytes, text.length, SQLITE_STATIC,
                                   SQLITE_UTF8);
    }
    if (!lua_toboolean(L, index)) {
        return sqlite3_bind_null(statement, parameter);
    }
    return sqlite3_bind_int64(statement, parameter,
                              lua_isboolean(L, index) ? 1 : optional_integer(L, index));
}

static void gather_row(sqlite3_stmt *row, sqlite3_str *rows) {
    for (int column = 0; column < sqlite3_column_count(row); column++) {
        cell value = {sqlite3_column_type(row, column), 0};
        hs_slice text =
            value.type == SQLITE_INTEGER ? hs_slice_of("") : hs_column_text(row, column);
        value.number =
            value.type == SQLITE_INTEGER ? sqlite3_column_int64(row, column) : (int64_t)text.length;
        sqlite3_str_append(rows, (const char *)&value, sizeof value);
        sqlite3_str_append(rows, text.bytes, (int)text.length);
    }
}

/* The rows are gathered first, since pushing a value may run a finalizer that uses the store. */
static bool gather_rows(lua_State *L, int last_argument, const database *self, hs_statement which,
                        sqlite3_str *rows) {
    hs_connection *connection = self->connection;
    sqlite3_stmt *statement = hs_connection_ready(connection, self->durability, false)
                                  ? hs_query(connection, which, "")
                                  : NULL;
    for (int i = 0; statement && i < sqlite3_bind_parameter_count(statement); i++) {
        int index = FIRST_ARGUMENT + i;
        if ((index <= last_argument ? bind_argument(L, index, statement, i + 1)
                                    : sqlite3_bind_null(statement, i + 1)) != SQLITE_OK) {
            return hs_connection_fail(connection, HS_INVALID, "a value is too long");
        }
    }
    if (!rows) {
        return hs_run(connection, statement);
    }
    sqlite3_str_reset(rows);
    hs_step step = hs_next(connection, statement);
    for (; step == HS_STEP_ROW; step = hs_next(connection, statement)) {
        gather_row(statement, rows);
    }
    return step == HS_STEP_DONE && hs_check_text(connection, rows);
}

static void push_values(lua_State *L, hs_slice rest) {
    lua_createtable(L, 2, 0);
    for (int count = 1; rest.length > 0; count++) {
        cell value;
        memcpy(&value, rest.bytes, sizeof value);
        rest = hs_slice_after(rest, sizeof value);
        if (value.type == SQLITE_NULL) {
            lua_pushboolean(L, false);
        } else if (value.type != SQLITE_INTEGER) {
            lua_pushlstring(L, rest.bytes, (size_t)value.number);
            rest = hs_slice_after(rest, (size_t)value.number);
        } else if (LUA_VERSION_NUM >= 503 && sizeof(lua_Integer) == sizeof value.number) {
            lua_pushinteger(L, (lua_Integer)value.number);
        } else {
            lua_pushnumber(L, (lua_Number)value.number);
        }
        lua_rawseti(L, -2, count);
    }
}

int hs_run_method(lua_State *L) {
    int last_argument = lua_gettop(L);
    lua_Integer number = luaL_checkinteger(L, 2);
    luaL_argcheck(L, number >= 0 && number < HS_SQL_COUNT, 2, "no such statement");
    hs_statement which = (hs_statement)number;
    /* A write has no rows to hold. */
    bool is_write = strncmp(hs_sql_of(which)->text, "SELECT", strlen("SELECT")) != 0;
    sqlite3_str **rows = is_write ? NULL : push_text_holder(L);
    const database *self =
        which == HS_SQL_READ_RECORDS ? check_database(L) : check_database_and_files(L);
    sqlite3_str *gathered = rows ? *rows : NULL;
    bool done = gather_rows(L, last_argument, self, which, gathered) ||
                (hs_connection_may_retry(self->connection) &&
                 gather_rows(L, last_argument, self, which, gathered));
    if (!done || is_write) {
        return return_done(L, self->connection, done);
    }
    push_values(L, hs_text_so_far(*rows));
    sqlite3_free(sqlite3_str_finish(*rows));
    *rows = NULL;
    return 1;
}
