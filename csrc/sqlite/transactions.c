/* A connection's life: it is made ready before each transaction, which is then begun, maybe held,
 * and committed. */
#include <stdlib.h>

#include "sqlite/checkpoint.h"
#include "sqlite/connection_parts.h"

/* Looking at all the files costs more than a read, so it is done once a millisecond. */
static bool is_check_due(hs_connection *connection) {
    sqlite3_int64 last = connection->files_checked_at;
    connection->files_checked_at = hs_milliseconds_now(connection);
    return connection->files_checked_at != last;
}

hs_connection *hs_connection_new(hs_connections *all, const char *path) {
    /* In full, since it may be opened again after the process has changed folder. That also keeps
     * SQLite from reading it as a URI or as ":memory:". */
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    size_t room = (size_t)system->mxPathname + strlen(path) + sizeof "-wal";
    hs_connection *connection = calloc(1, sizeof *connection + HS_FILE_COUNT * room);
    if (!connection) {
        return NULL;
    }
    if ((system->xFullPathname(system, path, system->mxPathname + 1, connection->path) & 0xFF) !=
        SQLITE_OK) {
        memcpy(connection->path, path, strlen(path) + 1); /* opening it will say why */
    }
    static const char *const suffixes[HS_FILE_COUNT] = {"", "-wal", "-shm"};
    connection->files.names[HS_MAIN_FILE] = connection->path;
    for (size_t which = HS_WAL_FILE; which < HS_FILE_COUNT; which++) {
        connection->files.names[which] = sqlite3_snprintf(
            (int)room, connection->path + which * room, "%s%s", connection->path, suffixes[which]);
    }
    connection->files.application = HS_APPLICATION_ID;
    connection->system = system;
    connection->epoch = 1;
    connection->all = all;
    connection->next = all->first;
    connection->users = 1;
    all->first = connection;
    all->count++;
    return connection;
}

void hs_connection_release(hs_connection *connection) {
    if (--connection->users > 0) {
        return;
    }
    hs_forget_inherited(connection->all, NULL);
    hs_close_database(connection);
    connection->all->count--;
    hs_connection **link = &connection->all->first;
    while (*link != connection) {
        link = &(*link)->next;
    }
    *link = connection->next;
    free(connection);
}

bool hs_connection_may_retry(hs_connection *connection) {
    if (!connection->must_reopen || connection->hold) {
        return false;
    }
    hs_connection_rollback(connection);
    return true;
}

/* A failure ends a held transaction, and stays as the reason why later calls fail. */
static bool is_hold_sound(hs_connection *connection) {
    return connection->failure.status == HS_OK &&
           (connection->in_transaction ||
            hs_connection_fail(connection, HS_IO,
                               "the database was replaced during the transaction"));
}

bool hs_connection_ready(hs_connection *connection, hs_durability durability, bool may_create) {
    hs_forget_inherited(connection->all, connection);
    if ((is_check_due(connection) || !connection->database) && !hs_close_if_replaced(connection)) {
        connection->files_checked_at = 0;
        return false;
    }
    if (connection->hold) {
        return is_hold_sound(connection);
    }
    if (connection->must_reopen) {
        hs_close_database(connection);
    }
    if (connection->database && durability.sync != connection->durability.sync &&
        !hs_apply_sync(connection, durability.sync)) {
        return false;
    }
    connection->durability = durability;
    for (int attempts = 0; !connection->database; attempts++) {
        bool may_retry = false;
        connection->openings++;
        if (!hs_open_database(connection, may_create, &may_retry)) {
            hs_close_database(connection);
            if (!may_retry || !hs_wait_for_lock(connection, attempts)) {
                return false;
            }
        }
    }
    return true;
}

/* A forked child shares pinned locks, so the index that it inherits stays the one in use. */
bool hs_connection_is_unchanged(const hs_connection *connection, const hs_wal_header *header) {
    return connection->index && hs_milliseconds_now(connection) == connection->files_checked_at &&
           (connection->files.index_descriptor >= 0 ||
            connection->all->process == current_process()) &&
           hs_wal_header_is(connection->index, header);
}

int64_t hs_connection_data_version(const hs_connection *connection) {
    unsigned version = 0; /* SQLite counts afresh for each opening */
    sqlite3_file_control(connection->database, NULL, SQLITE_FCNTL_DATA_VERSION, &version);
    return connection->openings << 32 | version;
}

bool hs_connection_update_version(hs_connection *connection, hs_durability durability) {
    if (connection->version >> 32 == connection->openings &&
        hs_connection_is_unchanged(connection, &connection->version_header)) {
        return true;
    }
    if (!hs_connection_ready(connection, durability, false)) {
        return false;
    }
    /* The header comes first, so that no commit falls in between. */
    hs_wal_header header = connection->index ? connection->index->header : (hs_wal_header){{0}};
    sqlite3_stmt *version = hs_query(connection, HS_SQL_DATA_VERSION, "");
    if (hs_next(connection, version) != HS_STEP_ROW) {
        return false;
    }
    connection->version_header = header;
    connection->version = connection->openings << 32 | (uint32_t)sqlite3_column_int(version, 0);
    sqlite3_reset(version);
    return true;
}

hs_turn hs_connection_take_turn(hs_connection *connection, bool stops_when_next, int64_t *waited) {
    hs_turn turn = connection->queue.shared ? hs_wait_in_queue(connection, stops_when_next, waited)
                   : hs_begin_transaction(connection, true) ? HS_TURN_BEGUN
                                                            : HS_TURN_FAILED;
    /* Only now, since the wait for the lock may have been long. */
    if (!hs_close_if_replaced(connection)) {
        return HS_TURN_FAILED;
    }
    if (connection->database) {
        return turn;
    }
    return hs_connection_ready(connection, connection->durability, false) &&
                   hs_begin_transaction(connection, true)
               ? HS_TURN_BEGUN
               : HS_TURN_FAILED;
}

bool hs_connection_begin(hs_connection *connection, bool to_write) {
    int64_t waited = 0;
    return to_write ? hs_connection_take_turn(connection, false, &waited) == HS_TURN_BEGUN
                    : hs_begin_transaction(connection, false);
}

static bool begin_hold(hs_connection *connection, hs_durability durability, hs_hold hold) {
    return hs_connection_ready(connection, durability, false) &&
           hs_connection_begin(connection, hold == HS_HELD_TO_WRITE) &&
           hs_check_user_version(connection);
}

bool hs_connection_hold(hs_connection *connection, hs_durability durability, hs_hold hold) {
    if (!begin_hold(connection, durability, hold) &&
        !(hs_connection_may_retry(connection) && begin_hold(connection, durability, hold))) {
        return false;
    }
    connection->hold = hold;
    connection->holds++;
    connection->logged = sqlite3_str_new(NULL);
    connection->failure.status = HS_OK;
    return true;
}

void hs_connection_let_go(hs_connection *connection) {
    hs_forget_inherited(connection->all, connection);
    hs_connection_rollback(connection);
    connection->hold = HS_NOT_HELD;
    sqlite3_free(sqlite3_str_finish(connection->logged));
    connection->logged = NULL;
}

bool hs_connection_commit(hs_connection *connection) {
    if (!hs_files_hold_write_lock(&connection->files)) {
        return hs_connection_fail(connection, HS_BUSY,
                                  "this process closed the -shm file in the middle of a write, "
                                  "which released the lock");
    }
    if (HS_RUN(connection, HS_SQL_COMMIT, "")) {
        connection->in_transaction = false;
        hs_leave_queue(connection);
        return hs_files_check(&connection->files) == HS_FILES_INTACT ||
               hs_connection_fail(connection, HS_UNCERTAIN, REPLACED);
    }
    /* The frames are in the WAL, and a recovery after a crash may still find them. */
    if (sqlite3_extended_errcode(connection->database) == SQLITE_IOERR_FSYNC) {
        connection->failure.status = HS_UNCERTAIN;
    }
    return false;
}

/* A lock that could not be taken leaves no message in the connection. */
static bool fail_checkpoint(hs_connection *connection, int result) {
    return hs_connection_fail(connection, result == SQLITE_NOMEM ? HS_MEMORY : HS_IO,
                              sqlite3_errstr(result));
}

bool hs_connection_checkpoint(hs_connection *connection, bool *is_complete) {
    int result = connection->files.is_watched ? hs_checkpoint(connection->database) : SQLITE_OK;
    *is_complete = result == SQLITE_OK;
    return result == SQLITE_OK || result == SQLITE_BUSY || fail_checkpoint(connection, result);
}

bool hs_connection_empty_wal(hs_connection *connection) {
    int result = SQLITE_OK;
    int attempts = 0;
    sqlite3_busy_handler(connection->database, NULL, NULL);
    do {
        result = hs_checkpoint_and_truncate(connection->database);
    } while (result == SQLITE_BUSY && hs_wait_for_lock(connection, attempts++));
    sqlite3_busy_handler(connection->database, hs_wait_for_lock, connection);
    if (result == SQLITE_BUSY) {
        return hs_connection_fail(connection, HS_BUSY,
                                  "another connection used the WAL for longer than the timeout, so "
                                  "it may still have traces of the rows; erase again");
    }
    return result == SQLITE_OK || fail_checkpoint(connection, result);
}
