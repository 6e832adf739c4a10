#include "sqlite/board.h"

#include <stdlib.h>

#include "sqlite/tokens.h"

enum {
    UNSEEN = -1,
    TRIM_EVERY = 256,
    /* The log keeps a share of the board's size, so that a process that falls off its end, and
     * reads every row again, has at least that share to catch up on anyway. */
    LEAST_CHANGES_KEPT = 1024,
    ROWS_A_CHANGE_KEPT = 4,
    /* A writer that has more changes or rows than this to read lets go of the lock meanwhile. */
    MOST_NEWS_UNDER_LOCK = 4096,
    /* After so many rounds it keeps the lock, or faster writers could hold it off for ever. */
    MOST_ROUNDS_UNLOCKED = 3
};

typedef struct board_backend {
    hs_backend backend;
    hs_connection *connection;
    hs_durability durability;
    int64_t board;
    int64_t version;       /* within a transaction; 0 for a dropped board, which has no rows */
    int64_t seen;          /* the version that the caller has caught up with, or UNSEEN */
    int64_t epoch;         /* to which `seen` belongs */
    sqlite3_stmt *pending; /* the changes still to deliver */
    hs_wal_header header;  /* under which a read last found no news, if `has_header` */
    int64_t waited;        /* milliseconds, by the write in hand */
    int rounds_unlocked;   /* in which that write has caught up */
    bool has_header;
    bool is_upgraded;
    bool knows_definition; /* that is, the board's options, format and seal as they now are */
    char *newer_options;   /* NULL while they are those it was opened with, which follow `name` */
    hs_slice name;         /* follows the struct */
} board_backend;

bool hs_read_board_marks(hs_connection *connection, sqlite3_stmt *row, hs_board_marks *marks) {
    bool has_marks = sqlite3_column_count(row) > HS_BOARD_SEALED;
    int64_t format = has_marks ? sqlite3_column_int64(row, HS_BOARD_FORMAT) : 1;
    marks->is_upgraded = format > 1;
    marks->is_sealed = has_marks && sqlite3_column_int(row, HS_BOARD_SEALED) != 0;
    return format <= HS_LATEST_BOARD_FORMAT ||
           hs_connection_fail(connection, HS_SCHEMA,
                              "the board has a newer format; it needs a later hiscore-sqlite");
}

static bool take_options(board_backend *self, hs_slice options) {
    if (hs_slice_equal(options, self->backend.options)) {
        return true;
    }
    char *copy = realloc(self->newer_options, options.length + 1);
    if (!copy) {
        return hs_connection_fail(self->connection, HS_MEMORY, "not enough memory");
    }
    self->newer_options = memcpy(copy, options.bytes, options.length);
    self->backend.options = (hs_slice){copy, options.length};
    self->backend.options_version++;
    return true;
}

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
    if (self->epoch != connection->epoch) {
        self->epoch = connection->epoch;
        self->seen = UNSEEN;
    }
    if (step == HS_STEP_ROW && (self->version < 1 || self->version >= INT64_C(1) << 53)) {
        return hs_connection_fail(connection, HS_CORRUPT, "a board's log of changes is damaged");
    }
    return step != HS_STEP_FAILED;
}

/* After a restore, our id may be another board's, now or later. So a board that is not found counts
 * as dropped, and is looked for again at each call. */
static bool read_definition(board_backend *self) {
    hs_connection *connection = self->connection;
    sqlite3_stmt *board = hs_query(connection, HS_SQL_FIND_BOARD, "s", self->name);
    hs_step step = hs_next(connection, board);
    bool is_found = step == HS_STEP_ROW && sqlite3_column_int64(board, HS_BOARD_ID) == self->board;
    hs_board_marks marks = {0};
    self->knows_definition = is_found && hs_read_board_marks(connection, board, &marks) &&
                             take_options(self, hs_column_text(board, HS_BOARD_OPTIONS));
    sqlite3_reset(board);
    self->is_upgraded = marks.is_upgraded;
    self->backend.is_sealed = marks.is_sealed;
    self->version = is_found ? self->version : 0;
    self->backend.is_gone = !is_found && step != HS_STEP_FAILED;
    return is_found ? self->knows_definition : step != HS_STEP_FAILED;
}

/* Sets `*is_logged` if the log has all that the caller missed. */
static bool survey_log(board_backend *self, bool *is_logged) {
    hs_connection *connection = self->connection;
    bool changes_only_rows = false;
    if (self->seen >= 1 && self->seen < self->version) {
        sqlite3_stmt *missed =
            hs_query(connection, HS_SQL_COUNT_CHANGES, "ii", self->board, self->seen);
        if (hs_next(connection, missed) != HS_STEP_ROW) {
            return false;
        }
        *is_logged = sqlite3_column_int64(missed, 0) == self->version - self->seen;
        changes_only_rows = sqlite3_column_int64(missed, 1) == self->version - self->seen;
        sqlite3_reset(missed);
    }
    self->knows_definition &= changes_only_rows;
    return true;
}

static bool choose_pending(board_backend *self, bool is_logged, hs_news *news) {
    hs_connection *connection = self->connection;
    int64_t seen = self->seen;
    *news = is_logged ? HS_CHANGES_FOLLOW : HS_ALL_ROWS_FOLLOW;
    /* No board has the id 0, so a dropped one finds no rows. */
    self->pending = is_logged ? hs_query(connection, HS_SQL_CHANGES_SINCE, "ii", self->board, seen)
                              : hs_query(connection, HS_SQL_ALL_ROWS, "i",
                                         self->version ? self->board : (int64_t)0);
    return self->pending != NULL;
}

/* Within a transaction. */
static bool find_news(board_backend *self, hs_news *news) {
    bool is_logged = false;
    *news = HS_NO_NEWS;
    return read_state(self) && (self->version == self->seen || survey_log(self, &is_logged)) &&
           (self->knows_definition || read_definition(self)) &&
           (self->version == self->seen ||
            choose_pending(self, is_logged && self->version > 0, news));
}

static bool begin_reading(board_backend *self, hs_news *news) {
    hs_connection *connection = self->connection;
    if (connection->index) {
        self->header = connection->index->header; /* first, so that no commit falls in between */
    }
    if (!read_state(self)) {
        return false;
    }
    self->has_header = self->knows_definition && self->version == self->seen;
    return self->has_header || (hs_connection_begin(connection, false) && find_news(self, news));
}

static bool weigh_news(const board_backend *self, hs_news news, bool *is_long) {
    if (news != HS_ALL_ROWS_FOLLOW) {
        *is_long = self->version - self->seen > MOST_NEWS_UNDER_LOCK;
        return true;
    }
    sqlite3_stmt *row = hs_query(self->connection, HS_SQL_ROW_PAST, "ii", self->board,
                                 (int64_t)MOST_NEWS_UNDER_LOCK);
    hs_step step = hs_next(self->connection, row);
    sqlite3_reset(row);
    *is_long = step == HS_STEP_ROW;
    return step != HS_STEP_FAILED;
}

/* Others should not wait while this writer reads. So it catches up as the first in the queue, and
 * again if it finds much news on getting the lock. */
static bool begin_writing(board_backend *self, hs_news *news) {
    hs_connection *connection = self->connection;
    bool may_put_off = self->rounds_unlocked < MOST_ROUNDS_UNLOCKED;
    bool stops_when_next = may_put_off && !connection->queue.has_ticket;
    hs_turn turn = hs_connection_take_turn(connection, stops_when_next, &self->waited);
    if (turn == HS_TURN_FAILED) {
        return false;
    }
    if (turn == HS_TURN_BEGUN) {
        bool is_long = false;
        if (!find_news(self, news) || !weigh_news(self, *news, &is_long)) {
            return false;
        }
        if (self->version == 0) {
            return hs_connection_fail(connection, HS_NOT_FOUND, "the board was dropped");
        }
        self->backend.holds_lock = !may_put_off || !is_long;
        if (self->backend.holds_lock) {
            return true;
        }
        hs_connection_rollback(connection);
    }
    self->rounds_unlocked++;
    return hs_connection_ready(connection, self->durability, false) &&
           hs_connection_begin(connection, false) && find_news(self, news);
}

static bool begin_board(hs_backend *backend, bool to_write, bool wants_all_rows, hs_news *news) {
    board_backend *self = (board_backend *)backend;
    hs_connection *connection = self->connection;
    if (!to_write && !wants_all_rows && self->has_header && self->epoch == connection->epoch &&
        hs_connection_is_unchanged(connection, &self->header)) {
        return true;
    }
    self->has_header = backend->holds_lock = false;
    self->seen = wants_all_rows ? UNSEEN : self->seen;
    if (self->rounds_unlocked > 0) {
        hs_connection_end_transaction(connection);
    }
    return hs_connection_ready(connection, self->durability, false) &&
           (to_write ? begin_writing : begin_reading)(self, news);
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

bool hs_add_board(hs_connection *connection, hs_slice name, hs_slice options, int64_t capacity,
                  int64_t version, int64_t *board) {
    if (!hs_run(connection,
                hs_query(connection, HS_SQL_ADD_BOARD, "ssii", name, options, capacity, *board))) {
        return false;
    }
    *board = sqlite3_last_insert_rowid(connection->database);
    return hs_restart_board(connection, *board, version ? version + 2 : 1);
}

bool hs_mark_board(hs_connection *connection, int64_t board, bool is_sealed) {
    /* Running a statement brings its columns up to date, even if it finds nothing. */
    sqlite3_stmt *none = hs_query(connection, HS_SQL_FIND_BOARD, "s", (hs_slice){NULL, 0});
    return hs_run(connection, none) &&
           (sqlite3_column_count(none) > HS_BOARD_FORMAT ||
            hs_run_script(connection, HS_SCRIPT_ADD_FORMAT_2)) &&
           hs_run(connection,
                  hs_query(connection, HS_SQL_MARK_BOARD, "ii", board, (int64_t)is_sealed)) &&
           hs_run(connection, hs_query(connection, HS_SQL_ADD_NOTICE, "i", board));
}

static bool set_board_seal(hs_backend *backend, bool is_sealed) {
    board_backend *self = (board_backend *)backend;
    self->knows_definition = false;
    self->version++;
    return hs_mark_board(self->connection, self->board, is_sealed);
}

static bool spend_on_board(hs_backend *backend, hs_token token, bool *is_new) {
    board_backend *self = (board_backend *)backend;
    return (self->is_upgraded || set_board_seal(backend, false)) &&
           hs_spend_stored_token(self->connection, self->board, token, is_new);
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
    board_backend *self = (board_backend *)backend;
    self->waited = self->rounds_unlocked = 0;
    hs_connection_rollback(self->connection);
}

static void close_board(hs_backend *backend) {
    hs_connection_release(((board_backend *)backend)->connection);
    free(((board_backend *)backend)->newer_options);
    free(backend);
}

hs_backend *hs_new_sqlite_backend(hs_connection *connection, int64_t board, hs_slice name,
                                  hs_slice options, hs_durability durability) {
    static const hs_backend_calls calls = {
        begin_board,    next_change,    find_line,    clear_board,     change_board,
        spend_on_board, set_board_seal, commit_board, end_transaction, close_board};
    board_backend *self = malloc(sizeof *self + name.length + options.length);
    if (!self) {
        return NULL;
    }
    char *text = (char *)(self + 1);
    *self = (board_backend){
        .backend = {.calls = &calls,
                    .failure = &connection->failure,
                    .path = connection->path,
                    .options = {memcpy(text + name.length, options.bytes, options.length),
                                options.length}},
        .connection = connection,
        .durability = durability,
        .board = board,
        .name = {memcpy(text, name.bytes, name.length), name.length}};
    connection->users++;
    return &self->backend;
}
