/* One connection to a hiscore database, whose tables format.h describes.
 *
 * A restore takes ids and versions back, so they hold only within one `epoch` of a connection. */
#ifndef HS_SQLITE_CONNECTION_H
#define HS_SQLITE_CONNECTION_H

#include <sqlite3.h>

#include "sqlite/files.h"
#include "sqlite/format.h"
#include "sqlite/queue.h"
#include "sqlite/wal_index.h"
#include "store/backend.h"

#define HS_LOWEST_SQLITE 3031000
#define HS_SQLITE_TOO_OLD "hiscore-sqlite needs SQLite 3.31 or later"
#if SQLITE_VERSION_NUMBER < HS_LOWEST_SQLITE
#error "hiscore-sqlite needs SQLite 3.31 or later"
#endif

typedef struct hs_durability {
    double timeout; /* seconds */
    bool sync;
} hs_durability;

typedef struct hs_connection hs_connection;

/* The connections of one Lua state. Start it as {0}. */
typedef struct hs_connections {
    hs_connection *first;
    long process; /* that opened them */
    size_t count, count_when_collected;
} hs_connections;

/* A transaction that stays open while Lua code runs, and that every call joins. */
typedef enum hs_hold { HS_NOT_HELD, HS_HELD_TO_READ, HS_HELD_TO_WRITE } hs_hold;

struct hs_connection {
    hs_connections *all;
    hs_connection *next;
    size_t users;    /* the store and its boards */
    bool only_reads; /* set before it opens; it then leaves a backup out of WAL mode */
    bool in_transaction;
    bool must_reopen; /* the database may have another format than when it was opened */
    hs_hold hold;     /* it outlasts a transaction that has failed, so that later calls fail too */
    int64_t holds;    /* how many there have been */
    sqlite3_str *logged;            /* during a hold; see log.h */
    struct hs_sqlite_board *boards; /* the open ones, which board.c lists */
    int64_t openings;               /* of the database */
    int user_version;
    sqlite3 *database; /* NULL until first used, and again after a fork */
    sqlite3_stmt *statements[HS_SQL_COUNT];
    sqlite3_vfs *system;
    volatile hs_wal_index *index; /* may be NULL */
    hs_queue queue;
    bool never_waits; /* for the call in hand */
    bool keeps_place; /* in the queue, from a try that never waits until the next write */
    int64_t stamps;   /* how many its boards have taken */
    int64_t version;  /* changes with other connections' commits, and when files are replaced */
    hs_wal_header version_header; /* under which that was last brought up to date */
    hs_files files;
    sqlite3_int64 files_checked_at; /* in milliseconds; 0 makes the next call check them */
    int64_t epoch;                  /* from 1; rises whenever the contents may have been replaced */
    int schema_version;             /* which every restore through SQLite changes */
    hs_durability durability;
    sqlite3_int64 waiting_since;
    hs_failure failure;
    char path[];
};

/* A call here that returns false or NULL has set the connection's `failure`. */

/* Has one user, and opens nothing yet. NULL when memory runs out. */
HS_INTERNAL hs_connection *hs_connection_new(hs_connections *all, const char *path);
HS_INTERNAL void hs_connection_release(hs_connection *connection);

/* Call before each transaction, or statement outside one. Opens the database if need be, or
 * again if another file has taken its place, and creates it if `may_create`. */
HS_INTERNAL bool hs_connection_ready(hs_connection *connection, hs_durability durability,
                                     bool may_create);
HS_INTERNAL bool hs_connection_begin(hs_connection *connection, bool to_write);

/* Whether nothing has been committed since the index had that header. It asks neither SQLite nor,
 * on Linux, the system; so it also says no whenever the files are due to be checked. */
HS_INTERNAL bool hs_connection_is_unchanged(const hs_connection *connection,
                                            const hs_wal_header *header);

/* A number that changes with every commit, by any connection, that this one has come to see. */
HS_INTERNAL int64_t hs_connection_data_version(const hs_connection *connection);

HS_INTERNAL bool hs_connection_update_version(hs_connection *connection, hs_durability durability);

typedef enum hs_turn { HS_TURN_FAILED, HS_TURN_IS_NEXT, HS_TURN_BEGUN } hs_turn;
/* Begins a write. If `stops_when_next`, it may instead return as the first in the queue, and keep
 * that place for the next call. `*waited` counts the milliseconds towards the timeout. */
HS_INTERNAL hs_turn hs_connection_take_turn(hs_connection *connection, bool stops_when_next,
                                            int64_t *waited);

/* Begins a transaction, and holds it. */
HS_INTERNAL bool hs_connection_hold(hs_connection *connection, hs_durability durability,
                                    hs_hold hold);
/* Ends the hold, and rolls back whatever was not committed. */
HS_INTERNAL void hs_connection_let_go(hs_connection *connection);

/* After a failure: whether it may be only that the database was migrated, or an old one restored.
 * The call then deserves one more try, in which hs_connection_ready opens the database again. */
HS_INTERNAL bool hs_connection_may_retry(hs_connection *connection);

HS_INTERNAL bool hs_connection_commit(hs_connection *connection);
/* Ends a transaction, if there is one, but keeps a place in the queue. Leaves `failure` alone. */
HS_INTERNAL void hs_connection_end_transaction(hs_connection *connection);
/* The same, and leaves the queue. */
HS_INTERNAL void hs_connection_rollback(hs_connection *connection);

HS_INTERNAL bool hs_run_script(hs_connection *connection, hs_script which);
/* Outside a transaction, folds as much of the WAL into the main file as it can without waiting. */
HS_INTERNAL bool hs_connection_checkpoint(hs_connection *connection, bool *is_complete);
/* Waits until it can fold all of it, and cuts it to nothing. */
HS_INTERNAL bool hs_connection_empty_wal(hs_connection *connection);

/* Brings `epoch` up to date with the snapshot that `statement` has just read. */
HS_INTERNAL bool hs_connection_notice_restore(hs_connection *connection, sqlite3_stmt *statement);

HS_INTERNAL bool hs_connection_fail(hs_connection *connection, hs_status status,
                                    const char *reason);

/* The statement, reset, with `types` saying what follows to bind: i for an int64_t, where 0 is
 * NULL, and s for an hs_slice, where NULL bytes are NULL. Text is borrowed until the last step. */
HS_INTERNAL sqlite3_stmt *hs_query(hs_connection *connection, hs_statement which, const char *types,
                                   ...);

typedef enum hs_step { HS_STEP_FAILED, HS_STEP_ROW, HS_STEP_DONE } hs_step;
/* `statement` may be NULL, from a query that failed. Resets it unless there is a row. */
HS_INTERNAL hs_step hs_next(hs_connection *connection, sqlite3_stmt *statement);

static inline bool hs_run(hs_connection *connection, sqlite3_stmt *statement) {
    return hs_next(connection, statement) == HS_STEP_DONE;
}
/* Takes the arguments of hs_query, and runs a statement that gives no rows. */
#define HS_RUN(connection, ...) hs_run(connection, hs_query(connection, __VA_ARGS__))

/* `text` may be NULL. */
static inline hs_slice hs_text_so_far(sqlite3_str *text) {
    const char *bytes = sqlite3_str_value(text);
    return (hs_slice){bytes ? bytes : "", (size_t)sqlite3_str_length(text)};
}

/* Fails if something could not be appended. */
static inline bool hs_check_text(hs_connection *connection, sqlite3_str *text) {
    return sqlite3_str_errcode(text) == SQLITE_OK ||
           hs_connection_fail(connection, HS_MEMORY, "not enough memory");
}

/* Valid until the statement's next step. */
static inline hs_slice hs_column_text(sqlite3_stmt *statement, int column) {
    const char *bytes = sqlite3_column_blob(statement, column);
    return (hs_slice){bytes ? bytes : "",
                      bytes ? (size_t)sqlite3_column_bytes(statement, column) : 0};
}

#endif
