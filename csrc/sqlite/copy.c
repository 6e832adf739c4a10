#include "sqlite/copy.h"

#include "sqlite/board.h"
#include "sqlite/tokens.h"

enum { BATCH_ITEMS = 1000, BATCH_BYTES = 256 * 1024 };

bool hs_is_still_copying(hs_connection *connection) {
    return hs_connection_ready(connection, connection->durability, false) &&
           (connection->in_transaction ||
            hs_connection_fail(connection, HS_IO, "the database was replaced during the copy"));
}

/* Unlike check_database, this leaves the files to be checked when that is next due. */
static hs_connection *check_copy(lua_State *L) {
    database *self = luaL_checkudata(L, 1, DATABASE_CLASS);
    luaL_argcheck(L, self->connection, 1, "the copy has ended");
    return self->connection;
}

int hs_begin_copy(lua_State *L) {
    bool to_write = lua_toboolean(L, 2);
    database *twin = push_object(L, DATABASE_CLASS, sizeof *twin);
    const database *self = check_database(L);
    twin->durability = self->durability;
    int results = return_database(L, twin, self->connection->all, self->connection->path, false,
                                  self->connection->only_reads);
    return results > 1 || hs_connection_begin(twin->connection, to_write)
               ? results
               : return_failure(L, twin->connection);
}

int hs_count_for_copy(lua_State *L) {
    hs_connection *connection = check_copy(L);
    sqlite3_stmt *rows = hs_is_still_copying(connection)
                             ? hs_query(connection, HS_SQL_COUNT_ROWS, "i", optional_integer(L, 2))
                             : NULL;
    if (hs_next(connection, rows) != HS_STEP_ROW) {
        return return_failure(L, connection);
    }
    lua_pushinteger(L, (lua_Integer)sqlite3_column_int64(rows, 0));
    sqlite3_reset(rows);
    return 1;
}

int hs_read_for_copy(lua_State *L) {
    hs_statement which = lua_toboolean(L, 2) ? HS_SQL_ALL_TOKENS : HS_SQL_ALL_ROWS;
    int64_t board = optional_integer(L, 3);
    sqlite3_str **batch = push_text_holder(L);
    hs_connection *connection = check_copy(L);
    if (!hs_is_still_copying(connection)) {
        return return_failure(L, connection);
    }
    sqlite3_stmt *items =
        board ? hs_query(connection, which, "i", board) : connection->statements[which];
    hs_step step = HS_STEP_ROW;
    for (int i = 0; i < BATCH_ITEMS && sqlite3_str_length(*batch) < BATCH_BYTES &&
                    (step = hs_next(connection, items)) == HS_STEP_ROW;
         i++) {
        sqlite3_str_appendf(*batch, "%lld %d ", sqlite3_column_int64(items, 0),
                            (int)hs_column_text(items, 1).length);
        append_column(*batch, items, 1);
    }
    if (step == HS_STEP_FAILED) {
        return return_failure(L, connection);
    }
    return_held_text(L, batch);
    lua_pushboolean(L, step == HS_STEP_ROW);
    return 2;
}

int hs_copy_board(lua_State *L) {
    hs_slice name = optional_slice(L, 2);
    hs_slice options = optional_slice(L, 3);
    hs_connection *connection = check_copy(L);
    int64_t board = optional_integer(L, 5);
    if (!hs_is_still_copying(connection) ||
        !hs_add_board(connection, name, options, optional_integer(L, 4), optional_integer(L, 6),
                      &board)) {
        return return_failure(L, connection);
    }
    lua_pushnumber(L, (lua_Number)board);
    return 1;
}

int hs_copy_row(lua_State *L) {
    hs_slice line = optional_slice(L, 4);
    hs_connection *connection = check_copy(L);
    bool done = hs_is_still_copying(connection) &&
                hs_run(connection, hs_query(connection, HS_SQL_ADD_ROW, "iis",
                                            optional_integer(L, 2), optional_integer(L, 3), line));
    return return_done(L, connection, done);
}

int hs_copy_token(lua_State *L) {
    hs_slice token = optional_slice(L, 3);
    hs_connection *connection = check_copy(L);
    bool done = hs_is_still_copying(connection) &&
                hs_add_token(connection, optional_integer(L, 2), token, optional_integer(L, 4));
    return return_done(L, connection, done);
}

int hs_copy_marks(lua_State *L) {
    hs_connection *connection = check_copy(L);
    int64_t board = optional_integer(L, 2);
    bool done =
        hs_is_still_copying(connection) && hs_mark_board(connection, board, lua_toboolean(L, 3));
    return return_done(L, connection, done);
}

int hs_commit_copy(lua_State *L) {
    hs_connection *connection = check_copy(L);
    return return_done(L, connection,
                       hs_is_still_copying(connection) && hs_connection_commit(connection));
}
