/* One board's rows and log: the backend that binding/backend.c describes. */
#include "sqlite/driver.h"

#define BACKEND_CLASS HS_SQLITE_KEY("backend")

enum {
    BATCH_BYTES = 1 << 16,
    TRIM_EVERY = 256,
    /* The log keeps a share of the board's size, so that a process that falls off its end, and
     * reads every row again, has at least that share to catch up on anyway. */
    LEAST_CHANGES_KEPT = 1024,
    ROWS_A_CHANGE_KEPT = 4
};

typedef struct board_backend {
    hs_connection *connection; /* NULL once closed */
    hs_durability durability;
    int64_t board;
    int64_t first_version, version; /* at the start of the transaction, and now */
    int64_t capacity;
    sqlite3_stmt *pending; /* the changes still to deliver */
    int64_t epoch;         /* in which `board` was last known to be ours */
    /* Added to the versions that the caller sees. A new epoch raises it past the one that the
     * caller holds, which then matches no stored version. */
    int64_t offset;
    hs_slice name, options; /* as when it was opened; they follow the struct */
} board_backend;

static board_backend *check_backend(lua_State *L) {
    board_backend *self = luaL_checkudata(L, 1, BACKEND_CLASS);
    if (!self->connection) {
        luaL_error(L, "attempt to use a closed board");
    }
    return self;
}

static board_backend *check_begun(lua_State *L) {
    board_backend *self = check_backend(L);
    if (self->connection->owner != self) {
        luaL_error(L, "the board's transaction has ended");
    }
    return self;
}

static int return_outcome(lua_State *L, board_backend *self, bool succeeded) {
    if (!succeeded) {
        return hs_sqlite_failure(L, self->connection, self);
    }
    lua_pushboolean(L, true);
    return 1;
}

/* A dropped board is at version 0, and has no rows. */
static bool read_state(board_backend *self) {
    hs_connection *connection = self->connection;
    sqlite3_stmt *state = hs_query(connection, HS_SQL_BOARD_STATE, "i", self->board);
    hs_step step = hs_next(connection, state);
    self->version = step == HS_STEP_ROW ? sqlite3_column_int64(state, 0) : 0;
    self->capacity = step == HS_STEP_ROW ? sqlite3_column_int64(state, 1) : self->capacity;
    if (step != HS_STEP_FAILED && !hs_connection_notice_restore(connection, state)) {
        step = HS_STEP_FAILED;
    }
    sqlite3_reset(state);
    if (step == HS_STEP_ROW &&
        (self->version < 1 || self->version >= (INT64_C(1) << 53) - self->offset)) {
        return hs_connection_fail(connection, "corrupt", "a board's log of changes is damaged");
    }
    return step != HS_STEP_FAILED;
}

/* Takes the next line of stored options, passing over the capacities. Empty after the last. */
static hs_slice next_setting(hs_slice *text) {
    static const char capacity[] = "\tcapacity\t";
    hs_slice line;
    do {
        const char *end = memchr(text->bytes, '\n', text->length);
        line = (hs_slice){text->bytes, end ? (size_t)(end - text->bytes) + 1 : text->length};
        *text = (hs_slice){text->bytes + line.length, text->length - line.length};
    } while (line.length >= strlen(capacity) &&
             memcmp(line.bytes, capacity, strlen(capacity)) == 0);
    return line;
}

static bool starts_column(hs_slice line) {
    static const char field[] = "\tfield\t";
    const char *tab = memchr(line.bytes, '\t', line.length);
    return tab && line.length - (size_t)(tab - line.bytes) >= strlen(field) &&
           memcmp(tab, field, strlen(field)) == 0;
}

/* Whether `stored` is `ours` but for capacities and added columns, so that our rows fit it. The
 * text is that of hiscore.stored_options, where a column's settings follow its `field`. */
static bool options_fit(hs_slice ours, hs_slice stored) {
    hs_slice wanted = next_setting(&ours);
    bool is_added = false;
    for (hs_slice line = next_setting(&stored); line.length; line = next_setting(&stored)) {
        if (hs_slice_equal(line, wanted)) {
            wanted = next_setting(&ours);
            is_added = false;
        } else if (is_added || starts_column(line)) {
            is_added = true;
        } else {
            return false;
        }
    }
    return wanted.length == 0;
}

/* After a restore, our id may be another board's, now or later. So a board that is not found counts
 * as dropped, and is looked for again at each call. */
static bool enter_epoch(board_backend *self, int64_t seen) {
    hs_connection *connection = self->connection;
    sqlite3_stmt *board = hs_query(connection, HS_SQL_FIND_BOARD, "s", self->name);
    hs_step step = hs_next(connection, board);
    bool is_found = step == HS_STEP_ROW && sqlite3_column_int64(board, 0) == self->board;
    bool fits = is_found && options_fit(self->options, hs_column_text(board, 1));
    sqlite3_reset(board);
    if (fits) {
        self->epoch = connection->epoch;
        self->offset = seen > self->offset ? seen : self->offset;
    } else if (is_found) {
        return hs_connection_fail(connection, "schema",
                                  "the database was restored, and has other options for this "
                                  "board; open the board again");
    } else {
        self->version = 0;
    }
    return step != HS_STEP_FAILED;
}

static int64_t shown_version(const board_backend *self) {
    return self->version > 0 ? self->version + self->offset : 0;
}

static bool choose_pending(board_backend *self, int64_t seen, bool *is_reset) {
    hs_connection *connection = self->connection;
    *is_reset = seen < 1 || seen > self->version;
    if (self->version == 0) {
        return true;
    }
    if (!*is_reset) {
        sqlite3_stmt *missed = hs_query(connection, HS_SQL_COUNT_CHANGES, "ii", self->board, seen);
        if (hs_next(connection, missed) != HS_STEP_ROW) {
            return false;
        }
        *is_reset = sqlite3_column_int64(missed, 0) != self->version - seen;
        sqlite3_reset(missed);
    }
    self->pending = *is_reset ? hs_query(connection, HS_SQL_ALL_ROWS, "i", self->board)
                              : hs_query(connection, HS_SQL_CHANGES_SINCE, "ii", self->board, seen);
    return self->pending != NULL;
}

static int begin_method(lua_State *L) {
    board_backend *self = check_backend(L);
    hs_connection *connection = self->connection;
    bool to_write = lua_toboolean(L, 2);
    int64_t seen = hs_sqlite_integer(L, 3);
    bool is_reset = false;
    self->pending = NULL;
    /* Most reads find nothing new, and need no transaction. */
    bool done =
        hs_connection_ready(connection, self->durability, false) && (to_write || read_state(self));
    if (done && (to_write || self->epoch != connection->epoch || shown_version(self) != seen)) {
        done =
            hs_connection_begin(connection, self, to_write) && read_state(self) &&
            (self->epoch == connection->epoch || enter_epoch(self, seen)) &&
            (self->version > 0 || !to_write ||
             hs_connection_fail(connection, "not_found", "the board was dropped")) &&
            (shown_version(self) == seen || choose_pending(self, seen - self->offset, &is_reset));
    }
    if (!done) {
        return hs_sqlite_failure(L, connection, self);
    }
    if (!to_write && shown_version(self) == seen) {
        hs_connection_rollback(connection, self);
    }
    self->first_version = self->version;
    lua_pushnumber(L, (lua_Number)shown_version(self));
    lua_pushnumber(L, (lua_Number)self->capacity);
    lua_pushboolean(L, is_reset);
    return 3;
}

/* Appends the arrival number and line at `column`, if they are there. */
static void append_line(sqlite3_str *batch, sqlite3_stmt *row, int column, const char *sign) {
    if (sqlite3_column_type(row, column) != SQLITE_NULL) {
        hs_slice line = hs_column_text(row, column + 1);
        sqlite3_str_appendf(batch, "%s%lld\t", sign, sqlite3_column_int64(row, column));
        sqlite3_str_append(batch, line.bytes, (int)line.length);
        sqlite3_str_appendchar(batch, 1, '\n');
    }
}

static int changes_method(lua_State *L) {
    sqlite3_str **batch = hs_push_sqlite_text(L);
    board_backend *self = check_begun(L);
    while (self->pending && sqlite3_str_length(*batch) < BATCH_BYTES) {
        hs_step step = hs_next(self->connection, self->pending);
        if (step == HS_STEP_FAILED) {
            return hs_sqlite_failure(L, self->connection, self);
        }
        if (step == HS_STEP_DONE) {
            self->pending = NULL;
        } else {
            append_line(*batch, self->pending, 0, "-");
            append_line(*batch, self->pending, 2, "");
        }
    }
    return hs_return_sqlite_text(L, batch);
}

static int line_method(lua_State *L) {
    board_backend *self = check_begun(L);
    sqlite3_stmt *row =
        hs_query(self->connection, HS_SQL_FIND_ROW, "ii", self->board, hs_sqlite_integer(L, 2));
    hs_step step = hs_next(self->connection, row);
    if (step != HS_STEP_ROW) {
        return return_outcome(L, self, step == HS_STEP_DONE);
    }
    hs_slice line = hs_column_text(row, 0);
    lua_pushlstring(L, line.bytes, line.length);
    sqlite3_reset(row);
    return 1;
}

bool hs_restart_board(hs_connection *connection, int64_t board, int64_t version) {
    const int64_t no_row = 0;
    const hs_slice no_line = {NULL, 0};
    return hs_run(connection, hs_query(connection, HS_SQL_CLEAR_ROWS, "i", board)) &&
           hs_run(connection, hs_query(connection, HS_SQL_TRIM_CHANGES, "ii", board, INT64_MAX)) &&
           (version == 0 ||
            hs_run(connection, hs_query(connection, HS_SQL_ADD_CHANGE, "iiisis", board, version,
                                        no_row, no_line, no_row, no_line)));
}

static int clear_method(lua_State *L) {
    board_backend *self = check_begun(L);
    self->version += 2; /* the gap sends every other process back to the rows */
    return return_outcome(L, self, hs_restart_board(self->connection, self->board, self->version));
}

static int change_method(lua_State *L) {
    board_backend *self = check_begun(L);
    hs_connection *connection = self->connection;
    int64_t removed = hs_sqlite_integer(L, 2);
    hs_slice removed_line = hs_sqlite_slice(L, 3);
    int64_t added = hs_sqlite_integer(L, 4);
    hs_slice added_line = hs_sqlite_slice(L, 5);
    bool done =
        (!removed ||
         hs_run(connection, hs_query(connection, HS_SQL_REMOVE_ROW, "ii", self->board, removed))) &&
        (!added || hs_run(connection, hs_query(connection, HS_SQL_ADD_ROW, "iis", self->board,
                                               added, added_line))) &&
        hs_run(connection, hs_query(connection, HS_SQL_ADD_CHANGE, "iiisis", self->board,
                                    ++self->version, removed, removed_line, added, added_line));
    return return_outcome(L, self, done);
}

static int commit_method(lua_State *L) {
    board_backend *self = check_begun(L);
    hs_connection *connection = self->connection;
    int64_t oldest =
        self->version - LEAST_CHANGES_KEPT - hs_sqlite_integer(L, 2) / ROWS_A_CHANGE_KEPT;
    bool trims = oldest > 0 && self->version / TRIM_EVERY != self->first_version / TRIM_EVERY;
    if ((trims && !hs_run(connection,
                          hs_query(connection, HS_SQL_TRIM_CHANGES, "ii", self->board, oldest))) ||
        !hs_connection_commit(connection)) {
        return hs_sqlite_failure(L, connection, self);
    }
    lua_pushnumber(L, (lua_Number)shown_version(self));
    return 1;
}

static int abort_method(lua_State *L) {
    board_backend *self = lua_touserdata(L, -1);
    if (self && self->connection) {
        hs_connection_rollback(self->connection, self);
    }
    return 0;
}

static int close_backend_method(lua_State *L) {
    board_backend *self = luaL_checkudata(L, 1, BACKEND_CLASS);
    if (self->connection) {
        hs_connection_rollback(self->connection, self);
        hs_connection_release(self->connection);
        self->connection = NULL;
    }
    return 0;
}

static int path_method(lua_State *L) {
    lua_pushstring(L, check_backend(L)->connection->path);
    return 1;
}

void hs_open_sqlite_backend(lua_State *L) {
    static const luaL_Reg methods[] = {{"begin", begin_method},   {"changes", changes_method},
                                       {"line", line_method},     {"clear", clear_method},
                                       {"change", change_method}, {"commit", commit_method},
                                       {"abort", abort_method},   {"close", close_backend_method},
                                       {"path", path_method},     {NULL, NULL}};
    hs_sqlite_class(L, BACKEND_CLASS, methods);
}

void hs_push_sqlite_backend(lua_State *L, hs_connection *const *connection, int64_t board,
                            hs_slice name, hs_slice options, hs_durability durability) {
    board_backend *self = lua_newuserdata(L, sizeof *self + name.length + options.length);
    char *text = (char *)(self + 1);
    *self = (board_backend){
        .durability = durability,
        .board = board,
        .name = {memcpy(text, name.bytes, name.length), name.length},
        .options = {memcpy(text + name.length, options.bytes, options.length), options.length}};
    luaL_getmetatable(L, BACKEND_CLASS);
    lua_setmetatable(L, -2);
    /* Read only now: a finalizer may have closed the store meanwhile. */
    self->connection = *connection;
    if (self->connection) {
        self->connection->users++;
    }
}
