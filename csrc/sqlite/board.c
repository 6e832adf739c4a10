#include "sqlite/board.h"

#include <stdlib.h>

#include "sqlite/log.h"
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
    MOST_ROUNDS_UNLOCKED = 3,
    ROWS_A_SLICE = 4096
};

typedef struct hs_sqlite_board {
    hs_backend backend;
    struct hs_sqlite_board *next, **link; /* in the connection's list */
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
    int64_t changes_kept;  /* by the log, after that write */
    bool skips_log;        /* since that write alone has more changes than those */
    int64_t data_version;  /* of the connection, just after this board's last commit */
    bool has_header;
    int64_t hold;  /* the number of the held transaction in which it last caught up */
    size_t logged; /* how much of the connection's `logged` it has seen */
    /* Whose rows the caller must read again, as hs_backend has them; or NULL. */
    sqlite3_str *players;
    hs_slice token;        /* that the write in hand has spent; NULL bytes for none */
    bool has_changed_rows; /* likewise */
    bool is_indexed;
    bool knows_definition; /* that is, the board's entry in the catalogue as it now is */
    /* While it loads, the caller has the rows of version `seen` up to the arrival `loaded_to`. */
    bool is_loading;
    int slice_rows;
    int64_t loaded_to, slice_end;
    int64_t *stamp;
    char *newer_options; /* NULL while they are those it was opened with, which follow `name` */
    hs_slice name;       /* follows the struct */
} board_backend;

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
    self->knows_definition =
        is_found && take_options(self, hs_column_text(board, HS_BOARD_OPTIONS));
    self->is_indexed = is_found && sqlite3_column_int(board, HS_BOARD_INDEXED);
    self->backend.is_sealed = is_found && sqlite3_column_int(board, HS_BOARD_SEALED);
    sqlite3_reset(board);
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

static void add_player(board_backend *self, hs_slice player) {
    unsigned char length = (unsigned char)player.length;
    self->players = self->players ? self->players : sqlite3_str_new(NULL);
    sqlite3_str_append(self->players, (const char *)&length, 1);
    sqlite3_str_append(self->players, player.bytes, length);
}

static void forget_players(board_backend *self) {
    sqlite3_free(sqlite3_str_finish(self->players));
    self->players = NULL;
}

/* Adds the players in the log to any that a rollback has left. */
static bool list_players(board_backend *self) {
    hs_connection *connection = self->connection;
    sqlite3_stmt *log = hs_query(connection, HS_SQL_PLAYERS_SINCE, "ii", self->board, self->seen);
    hs_step step = hs_next(connection, log);
    for (; step == HS_STEP_ROW; step = hs_next(connection, log)) {
        add_player(self, hs_column_text(log, 0));
    }
    self->backend.players = hs_text_so_far(self->players);
    if (step == HS_STEP_DONE && (!self->players || hs_check_text(connection, self->players))) {
        return true;
    }
    self->seen = UNSEEN;
    return false;
}

static bool read_last_arrival(board_backend *self) {
    sqlite3_stmt *last = hs_query(self->connection, HS_SQL_LAST_ARRIVAL, "i", self->board);
    hs_step step = hs_next(self->connection, last);
    self->backend.last_arrival = step == HS_STEP_ROW ? sqlite3_column_int64(last, 0) : 0;
    sqlite3_reset(last);
    return step != HS_STEP_FAILED;
}

static bool select_slice(hs_backend *backend) {
    board_backend *self = (board_backend *)backend;
    self->slice_rows = 0;
    self->pending = hs_query(self->connection, HS_SQL_ROWS_AFTER, "iii", self->board,
                             self->loaded_to, (int64_t)ROWS_A_SLICE);
    return self->pending != NULL;
}

static bool choose_pending(board_backend *self, bool is_logged, hs_news *news) {
    hs_connection *connection = self->connection;
    self->backend.last_arrival = 0;
    if (self->is_indexed && !read_last_arrival(self)) {
        return false;
    }
    self->backend.has_slice = self->is_loading && self->is_indexed;
    if (is_logged && self->is_indexed) {
        *news = HS_PLAYERS_FOLLOW;
        return list_players(self);
    }
    if (self->backend.has_slice) {
        *news = HS_ALL_ROWS_FOLLOW;
        self->loaded_to = INT64_MIN;
        return select_slice(&self->backend);
    }
    /* Players can be left on a board that is not indexed, if the rollback took its index too. */
    is_logged &= !self->players && !self->is_loading;
    *news = is_logged ? HS_CHANGES_FOLLOW : HS_ALL_ROWS_FOLLOW;
    /* No board has the id 0, so a dropped one finds no rows. */
    self->pending =
        is_logged
            ? hs_query(connection, HS_SQL_CHANGES_SINCE, "ii", self->board, self->seen)
            : hs_query(connection, HS_SQL_ALL_ROWS, "i", self->version ? self->board : (int64_t)0);
    return self->pending != NULL;
}

static bool is_caught_up(const board_backend *self) {
    return self->version == self->seen && !self->players && !self->is_loading;
}

/* Within a transaction. */
static bool find_news(board_backend *self, hs_news *news) {
    *news = HS_NO_NEWS;
    if (!read_state(self)) {
        return false;
    }
    bool is_logged = self->version == self->seen;
    return (is_logged || survey_log(self, &is_logged)) &&
           (self->knows_definition || read_definition(self)) &&
           (is_caught_up(self) || choose_pending(self, is_logged && self->version > 0, news));
}

static bool refuse_dropped(board_backend *self) {
    return hs_connection_fail(self->connection, HS_NOT_FOUND, "the board was dropped");
}

/* Within a held transaction, only this connection can write. So a board that has caught up once
 * need not ask the database again, unless something has been logged for it. */
static bool join_hold(board_backend *self, bool to_write, hs_news *news) {
    hs_connection *connection = self->connection;
    if (to_write && connection->hold != HS_HELD_TO_WRITE) {
        return hs_connection_fail(connection, HS_BUSY, "the store is in the middle of a read");
    }
    bool is_current =
        self->hold == connection->holds && self->knows_definition && is_caught_up(self);
    for (hs_logged entry; is_current && hs_next_logged(connection, &self->logged, &entry);) {
        is_current = entry.board != self->board;
    }
    self->hold = connection->holds;
    if (!is_current && !find_news(self, news)) {
        return false;
    }
    self->logged = hs_text_so_far(connection->logged).length;
    self->backend.holds_lock = true;
    return !to_write || self->version > 0 || refuse_dropped(self);
}

void hs_rewind_boards(hs_connection *connection) {
    for (board_backend *self = connection->boards; self; self = self->next) {
        int64_t seen = self->seen;
        size_t offset = 0;
        for (hs_logged entry;
             self->hold == connection->holds && hs_next_logged(connection, &offset, &entry);) {
            if (entry.board == self->board && entry.version <= seen) {
                self->seen = entry.version <= self->seen ? entry.version - 1 : self->seen;
                self->knows_definition = false;
                if (entry.player.length > 0) {
                    add_player(self, entry.player);
                }
            }
        }
        /* A list that ran out of memory is empty. */
        if (sqlite3_str_errcode(connection->logged) != SQLITE_OK) {
            self->seen = UNSEEN;
        }
    }
}

static bool begin_reading(board_backend *self, hs_news *news) {
    hs_connection *connection = self->connection;
    if (connection->index) {
        self->header = connection->index->header; /* first, so that no commit falls in between */
    }
    if (!read_state(self)) {
        return false;
    }
    self->has_header = self->knows_definition && is_caught_up(self);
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
    if (turn == HS_TURN_BEGUN && self->knows_definition && is_caught_up(self) &&
        self->data_version == hs_connection_data_version(connection)) {
        self->backend.holds_lock = true;
        *news = HS_NO_NEWS;
        return true;
    }
    if (turn == HS_TURN_BEGUN) {
        bool is_long = false;
        if (!find_news(self, news) || !weigh_news(self, *news, &is_long)) {
            return false;
        }
        if (self->version == 0) {
            return refuse_dropped(self);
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

static bool try_to_begin(board_backend *self, bool to_write, hs_news *news) {
    hs_connection *connection = self->connection;
    return hs_connection_ready(connection, self->durability, false) &&
           (connection->hold ? join_hold(self, to_write, news)
                             : (to_write ? begin_writing : begin_reading)(self, news));
}

static bool begin_board(hs_backend *backend, bool to_write, bool wants_all_rows, hs_news *news) {
    board_backend *self = (board_backend *)backend;
    hs_connection *connection = self->connection;
    backend->is_held = connection->hold != HS_NOT_HELD;
    if (!to_write && !wants_all_rows && !backend->is_held && self->has_header &&
        self->epoch == connection->epoch && hs_connection_is_unchanged(connection, &self->header)) {
        return true;
    }
    self->has_header = backend->holds_lock = false;
    self->seen = wants_all_rows ? UNSEEN : self->seen;
    if (self->rounds_unlocked > 0) {
        hs_connection_end_transaction(connection);
    }
    return try_to_begin(self, to_write, news) ||
           (hs_connection_may_retry(connection) && try_to_begin(self, to_write, news));
}

static bool select_player(hs_backend *backend, hs_slice player) {
    board_backend *self = (board_backend *)backend;
    self->pending = hs_query(self->connection, HS_SQL_PLAYER_ROWS, "isi", self->board, player,
                             self->is_loading ? self->loaded_to : INT64_MAX);
    return self->pending != NULL;
}

static void mark_caught_up(hs_backend *backend) {
    board_backend *self = (board_backend *)backend;
    self->seen = self->version;
    self->is_loading = backend->has_slice && self->slice_rows == ROWS_A_SLICE;
    self->loaded_to = self->slice_end;
    *self->stamp = self->is_loading ? 0 : ++self->connection->stamps;
    forget_players(self);
}

static hs_stored_row stored_row_at(sqlite3_stmt *statement, int column) {
    return (hs_stored_row){
        sqlite3_column_int64(statement, column), hs_column_text(statement, column + 1), {NULL, 0}};
}

static bool next_change(hs_backend *backend, hs_stored_change *change, bool *has_more) {
    board_backend *self = (board_backend *)backend;
    hs_step step = hs_next(self->connection, self->pending);
    *has_more = step == HS_STEP_ROW;
    if (*has_more) {
        change->added = stored_row_at(self->pending, 0);
        if (self->pending == self->connection->statements[HS_SQL_ROWS_AFTER]) {
            self->slice_end = change->added.arrival;
            self->slice_rows++;
        } else if (sqlite3_column_count(self->pending) > 2) {
            change->removed = stored_row_at(self->pending, 2);
        }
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

static void expect_changes(hs_backend *backend, size_t changes, size_t rows) {
    board_backend *self = (board_backend *)backend;
    self->changes_kept = LEAST_CHANGES_KEPT + (int64_t)rows / ROWS_A_CHANGE_KEPT;
    self->skips_log = !self->connection->hold && (int64_t)changes > self->changes_kept;
}

static bool clear_board(hs_backend *backend) {
    board_backend *self = (board_backend *)backend;
    self->has_changed_rows = true;
    self->version += 2; /* the gap sends every other process back to the rows */
    return hs_restart_board(self->connection, self->board, self->version);
}

static bool log_change(board_backend *self, hs_stored_change change) {
    hs_connection *connection = self->connection;
    if (!self->is_indexed) {
        return hs_log_lines(connection, self->board, ++self->version, change);
    }
    bool has_other =
        change.removed.arrival &&
        !(change.added.arrival && hs_slice_equal(change.removed.player, change.added.player));
    return (!has_other ||
            hs_log_player(connection, self->board, ++self->version, change.removed.player)) &&
           (!change.added.arrival ||
            hs_log_player(connection, self->board, ++self->version, change.added.player));
}

static bool change_board(hs_backend *backend, hs_stored_change change) {
    board_backend *self = (board_backend *)backend;
    hs_connection *connection = self->connection;
    hs_stored_row added = change.added;
    self->has_changed_rows = true;
    hs_slice player = self->is_indexed ? added.player : (hs_slice){NULL, 0};
    sqlite3_reset(connection->statements[HS_SQL_FIND_ROW]);
    return (!change.removed.arrival ||
            HS_RUN(connection, HS_SQL_REMOVE_ROW, "ii", self->board, change.removed.arrival)) &&
           (!added.arrival || HS_RUN(connection, HS_SQL_ADD_ROW, "iiss", self->board, added.arrival,
                                     added.line, player)) &&
           (self->skips_log || log_change(self, change));
}

static bool set_board_seal(hs_backend *backend, bool is_sealed) {
    board_backend *self = (board_backend *)backend;
    hs_connection *connection = self->connection;
    self->knows_definition = false;
    return HS_RUN(connection, HS_SQL_SEAL_BOARD, "ii", self->board, (int64_t)is_sealed) &&
           hs_log_notice(connection, self->board, ++self->version);
}

static bool spend_on_board(hs_backend *backend, hs_token token, bool *is_new) {
    board_backend *self = (board_backend *)backend;
    bool done = hs_spend_stored_token(self->connection, self->board, token, is_new);
    self->token = *is_new ? token.text : self->token;
    return done;
}

static bool trim_log(board_backend *self) {
    hs_connection *connection = self->connection;
    if (self->skips_log) {
        self->version += 2; /* the gap sends every other process back to the rows */
        return hs_log_notice(connection, self->board, self->version) &&
               HS_RUN(connection, HS_SQL_TRIM_CHANGES, "ii", self->board, self->version);
    }
    int64_t oldest = self->version - self->changes_kept;
    return oldest <= 0 || self->version / TRIM_EVERY == self->seen / TRIM_EVERY ||
           HS_RUN(connection, HS_SQL_TRIM_CHANGES, "ii", self->board, oldest);
}

static bool commit_board(hs_backend *backend) {
    board_backend *self = (board_backend *)backend;
    hs_connection *connection = self->connection;
    if (!trim_log(self) || (!connection->hold && !hs_connection_commit(connection))) {
        return false;
    }
    self->data_version = connection->hold ? 0 : hs_connection_data_version(connection);
    *self->stamp = self->seen == self->version ? *self->stamp : ++connection->stamps;
    self->seen = self->version;
    self->token.bytes = NULL;
    self->logged = hs_text_so_far(connection->logged).length;
    self->has_changed_rows = false;
    return true;
}

/* Whether a held transaction can go on after this call. A write that was refused has stored at most
 * its token, which is far cheaper to delete than a savepoint for every write would be. */
static bool leave_hold(board_backend *self) {
    hs_connection *connection = self->connection;
    sqlite3_reset(connection->statements[HS_SQL_FIND_ROW]);
    if (!is_caught_up(self)) { /* it may have stopped in the middle of the news */
        sqlite3_reset(connection->statements[HS_SQL_ALL_ROWS]);
        sqlite3_reset(connection->statements[HS_SQL_ROWS_AFTER]);
        sqlite3_reset(connection->statements[HS_SQL_PLAYER_ROWS]);
        sqlite3_reset(connection->statements[HS_SQL_CHANGES_SINCE]);
    }
    /* Only a lack of memory stops a write midway without a failure of the database. */
    if (connection->failure.status == HS_OK && self->has_changed_rows) {
        hs_connection_fail(connection, HS_MEMORY, "not enough memory");
    }
    return connection->failure.status == HS_OK &&
           (!self->token.bytes ||
            HS_RUN(connection, HS_SQL_REMOVE_TOKEN, "is", self->board, self->token));
}

static void end_transaction(hs_backend *backend) {
    board_backend *self = (board_backend *)backend;
    self->waited = self->rounds_unlocked = 0;
    if (!self->connection->hold || !leave_hold(self)) {
        hs_connection_rollback(self->connection);
    }
    self->token.bytes = NULL;
    self->has_changed_rows = false;
}

static void close_board(hs_backend *backend) {
    board_backend *self = (board_backend *)backend;
    *self->link = self->next;
    if (self->next) {
        self->next->link = self->link;
    }
    hs_connection_release(self->connection);
    forget_players(self);
    free(self->newer_options);
    free(self);
}

hs_backend *hs_new_sqlite_backend(hs_connection *connection, int64_t board, hs_slice name,
                                  hs_slice options, hs_durability durability, bool in_slices,
                                  int64_t *stamp) {
    static const hs_backend_calls calls = {
        begin_board,    select_player,  select_slice,    next_change,  mark_caught_up,
        find_line,      expect_changes, clear_board,     change_board, spend_on_board,
        set_board_seal, commit_board,   end_transaction, close_board};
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
        .stamp = stamp,
        .is_loading = in_slices,
        .name = {memcpy(text, name.bytes, name.length), name.length}};
    self->link = &connection->boards;
    self->next = connection->boards;
    if (self->next) {
        self->next->link = &self->next;
    }
    connection->boards = self;
    connection->users++;
    return &self->backend;
}
