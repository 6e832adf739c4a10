#include "sqlite/board.h"

#include <stdlib.h>

enum {
    UNSEEN = -1,
    TRIM_EVERY = 256,
    /* The log keeps a share of the board's size, so that a process that falls off its end, and
     * reads every row again, has at least that share to catch up on anyway. */
    LEAST_CHANGES_KEPT = 1024,
    ROWS_A_CHANGE_KEPT = 4
};

typedef struct board_backend {
    hs_backend backend;
    hs_connection *connection;
    hs_durability durability;
    int64_t board;
    int64_t version;        /* within a transaction; 0 for a dropped board, which has no rows */
    int64_t seen;           /* the version that the caller has caught up with, or UNSEEN */
    int64_t epoch;          /* in which `board` was last known to be ours */
    sqlite3_stmt *pending;  /* the changes still to deliver */
    hs_slice name, options; /* as when it was opened; they follow the struct */
} board_backend;

static bool read_state(board_backend *self) {
    hs_connection *connection = self->connection;
    sqlite3_stmt *state = hs_query(connection, HS_SQL_BOARD_STATE, "i", self->board);
    hs_step step = hs_next(connection, state);
    self->version = step == HS_STEP_ROW ? sqlite3_column_int64(state, 0) : 0;
    if (step == HS_STEP_ROW) {
        self->backend.capacity = sqlite3_column_int64(state, 1);
    }
    if (step != HS_STEP_FAILED && !hs_connection_notice_restore(connection, state)) {
        step = HS_STEP_FAILED;
    }
    sqlite3_reset(state);
    if (step == HS_STEP_ROW && (self->version < 1 || self->version >= INT64_C(1) << 53)) {
        return hs_connection_fail(connection, HS_CORRUPT, "a board's log of changes is damaged");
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
 * text is that of stored_options.lua, where a column's settings follow its `field`. */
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
static bool enter_epoch(board_backend *self) {
    hs_connection *connection = self->connection;
    sqlite3_stmt *board = hs_query(connection, HS_SQL_FIND_BOARD, "s", self->name);
    hs_step step = hs_next(connection, board);
    bool is_found = step == HS_STEP_ROW && sqlite3_column_int64(board, 0) == self->board;
    bool fits = is_found && options_fit(self->options, hs_column_text(board, 1));
    sqlite3_reset(board);
    if (fits) {
        self->epoch = connection->epoch;
        self->seen = UNSEEN;
    } else if (is_found) {
        return hs_connection_fail(connection, HS_SCHEMA,
                                  "the database was restored, and has other options for this "
                                  "board; open the board again");
    } else {
        self->version = 0;
    }
    return step != HS_STEP_FAILED;
}

static bool choose_pending(board_backend *self, hs_news *news) {
    hs_connection *connection = self->connection;
    int64_t seen = self->seen;
    bool is_logged = seen >= 1 && seen < self->version;
    if (is_logged) {
        sqlite3_stmt *missed = hs_query(connection, HS_SQL_COUNT_CHANGES, "ii", self->board, seen);
        if (hs_next(connection, missed) != HS_STEP_ROW) {
            return false;
        }
        is_logged = sqlite3_column_int64(missed, 0) == self->version - seen;
        sqlite3_reset(missed);
    }
    *news = is_logged ? HS_CHANGES_FOLLOW : HS_ALL_ROWS_FOLLOW;
    /* No board has the id 0, so a dropped one finds no rows. */
    self->pending = is_logged ? hs_query(connection, HS_SQL_CHANGES_SINCE, "ii", self->board, seen)
                              : hs_query(connection, HS_SQL_ALL_ROWS, "i",
                                         self->version ? self->board : (int64_t)0);
    return self->pending != NULL;
}

static bool begin_board(hs_backend *backend, bool to_write, bool wants_all_rows, hs_news *news) {
    board_backend *self = (board_backend *)backend;
    hs_connection *connection = self->connection;
    self->seen = wants_all_rows ? UNSEEN : self->seen;
    if (!hs_connection_ready(connection, self->durability, false) ||
        (!to_write && !read_state(self))) {
        return false;
    }
    if (!to_write && self->epoch == connection->epoch && self->version == self->seen) {
        return true; /* most reads find nothing new, and need no transaction */
    }
    return hs_connection_begin(connection, to_write) && read_state(self) &&
           (self->epoch == connection->epoch || enter_epoch(self)) &&
           (self->version > 0 || !to_write ||
            hs_connection_fail(connection, HS_NOT_FOUND, "the board was dropped")) &&
           (self->version == self->seen || choose_pending(self, news));
}

static hs_stored_row stored_row_at(sqlite3_stmt *statement, int column) {
    return (hs_stored_row){sqlite3_column_int64(statement, column),
                           hs_column_text(statement, column + 1)};
}

static bool next_change(hs_backend *backend, hs_stored_change *change, bool *has_more) {
    board_backend *self = (board_backend *)backend;
    hs_step step = hs_next(self->connection, self->pending);
    *has_more = step == HS_STEP_ROW;
    if (*has_more) {
        change->added = stored_row_at(self->pending, 0);
        if (sqlite3_column_count(self->pending) > 2) {
            change->removed = stored_row_at(self->pending, 2);
        }
    } else if (step == HS_STEP_DONE) {
        self->seen = self->version;
    }
    return step != HS_STEP_FAILED;
}

static bool find_line(hs_backend *backend, hs_stored_row *row) {
    board_backend *self = (board_backend *)backend;
    sqlite3_stmt *found =
        hs_query(self->connection, HS_SQL_FIND_ROW, "ii", self->board, row->arrival);
    hs_step step = hs_next(self->connection, found);
    row->line = step == HS_STEP_ROW ? hs_column_text(found, 0) : hs_slice_of("");
    return step != HS_STEP_FAILED;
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

static bool clear_board(hs_backend *backend) {
    board_backend *self = (board_backend *)backend;
    self->version += 2; /* the gap sends every other process back to the rows */
    return hs_restart_board(self->connection, self->board, self->version);
}

static bool change_board(hs_backend *backend, hs_stored_change change) {
    board_backend *self = (board_backend *)backend;
    hs_connection *connection = self->connection;
    const hs_stored_row none = {0, {NULL, 0}};
    hs_stored_row removed = change.removed.arrival ? change.removed : none;
    hs_stored_row added = change.added.arrival ? change.added : none;
    sqlite3_reset(connection->statements[HS_SQL_FIND_ROW]);
    return (!removed.arrival || hs_run(connection, hs_query(connection, HS_SQL_REMOVE_ROW, "ii",
                                                            self->board, removed.arrival))) &&
           (!added.arrival ||
            hs_run(connection, hs_query(connection, HS_SQL_ADD_ROW, "iis", self->board,
                                        added.arrival, added.line))) &&
           hs_run(connection,
                  hs_query(connection, HS_SQL_ADD_CHANGE, "iiisis", self->board, ++self->version,
                           removed.arrival, removed.line, added.arrival, added.line));
}

static bool commit_board(hs_backend *backend, size_t rows) {
    board_backend *self = (board_backend *)backend;
    hs_connection *connection = self->connection;
    int64_t oldest = self->version - LEAST_CHANGES_KEPT - (int64_t)rows / ROWS_A_CHANGE_KEPT;
    bool trims = oldest > 0 && self->version / TRIM_EVERY != self->seen / TRIM_EVERY;
    if ((trims && !hs_run(connection,
                          hs_query(connection, HS_SQL_TRIM_CHANGES, "ii", self->board, oldest))) ||
        !hs_connection_commit(connection)) {
        return false;
    }
    self->seen = self->version;
    return true;
}

static void end_transaction(hs_backend *backend) {
    hs_connection_rollback(((board_backend *)backend)->connection);
}

static void close_board(hs_backend *backend) {
    hs_connection_release(((board_backend *)backend)->connection);
    free(backend);
}

hs_backend *hs_new_sqlite_backend(hs_connection *connection, int64_t board, hs_slice name,
                                  hs_slice options, hs_durability durability) {
    static const hs_backend_calls calls = {begin_board,     next_change, find_line, clear_board,
                                           change_board,    NULL,        NULL,      commit_board,
                                           end_transaction, close_board};
    board_backend *self = malloc(sizeof *self + name.length + options.length);
    if (!self) {
        return NULL;
    }
    char *text = (char *)(self + 1);
    *self = (board_backend){
        .backend = {.calls = &calls, .failure = &connection->failure, .path = connection->path},
        .connection = connection,
        .durability = durability,
        .board = board,
        .name = {memcpy(text, name.bytes, name.length), name.length},
        .options = {memcpy(text + name.length, options.bytes, options.length), options.length}};
    connection->users++;
    return &self->backend;
}
