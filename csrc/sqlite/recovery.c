/* Ends transactions and closes the database safely, also after a fork or when its files were
 * removed or replaced. */
#include "sqlite/checkpoint.h"
#include "sqlite/connection_parts.h"

void hs_forbid_checkpoint(hs_connection *connection) {
    sqlite3_db_config(connection->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

/* The last connection to close folds the WAL into the main file, but pinned locks make ours seem
 * never to be the last. So one without them follows it. */
static void fold_wal_if_unused(const hs_connection *connection) {
    sqlite3 *database = NULL;
    if (sqlite3_open_v2(connection->path, &database, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
        hs_files_have_names(&connection->files)) {
        sqlite3_exec(database, "PRAGMA fullfsync = ON; PRAGMA schema_version", NULL, NULL, NULL);
    }
    sqlite3_close(database);
}

/* SQLite shares one index among the connections of a process to a file. */
static bool is_open_sibling(const hs_connection *other, const hs_connection *connection) {
    return other->database && strcmp(other->path, connection->path) == 0;
}

/* A killed writer may leave a commit that no reader has seen. The next to open the files afresh
 * would recover it, so the last to close them empties the WAL, if it can without waiting. */
static void empty_wal_if_last(const hs_connection *connection) {
    for (const hs_connection *other = connection->all->first; other; other = other->next) {
        if (other != connection && is_open_sibling(other, connection)) {
            return;
        }
    }
    if (hs_files_seem_unshared(&connection->files)) {
        sqlite3_busy_handler(connection->database, NULL, NULL);
        hs_checkpoint_and_truncate(connection->database);
    }
}

static bool retire_files(hs_connection *connection) {
    for (int attempts = 0; !hs_files_retire(&connection->files, connection->database); attempts++) {
        if (!hs_wait_for_lock(connection, attempts)) {
            return false;
        }
    }
    return true;
}

void hs_close_database(hs_connection *connection) {
    connection->keeps_place = false;
    hs_leave_queue(connection);
    connection->queue.shared = NULL;
    connection->index = NULL;
    for (int i = 0; i < HS_SQL_COUNT; i++) {
        sqlite3_finalize(connection->statements[i]);
        connection->statements[i] = NULL;
    }
    hs_files *files = &connection->files;
    hs_files_state state = files->is_watched ? hs_files_check(files) : HS_FILES_INTACT;
    if (state != HS_FILES_INTACT) {
        hs_forbid_checkpoint(connection);
        retire_files(connection);
    } else if (files->is_watched) {
        empty_wal_if_last(connection);
    }
    sqlite3_close(connection->database);
    if (files->is_watched && state == HS_FILES_INTACT && files->index_descriptor >= 0) {
        fold_wal_if_unused(connection);
    }
    files->is_watched = false;
    connection->database = NULL;
    connection->in_transaction = connection->must_reopen = false;
    connection->epoch++; /* anything may happen to a file that is not open */
}

void hs_forget_inherited(hs_connections *all, const hs_connection *reopening) {
    if (all->process == current_process()) {
        return;
    }
    all->process = current_process();
    for (hs_connection *connection = all->first; connection; connection = connection->next) {
        if (connection->database) {
            int64_t epoch = connection->epoch;
            bool continues =
                connection == reopening && hs_files_check(&connection->files) == HS_FILES_INTACT;
            connection->files.is_watched = false;
            connection->queue = (hs_queue){0};
            hs_forbid_checkpoint(connection);
            hs_close_database(connection);
            connection->epoch = continues ? epoch : connection->epoch;
        }
    }
}

bool hs_close_if_replaced(hs_connection *connection) {
    /* A connection that is not open looks at the files through a sibling that is. */
    hs_connection *watcher = connection->database ? connection : NULL;
    for (hs_connection *other = connection->all->first; other && !watcher; other = other->next) {
        watcher = is_open_sibling(other, connection) ? other : NULL;
    }
    hs_files_state state =
        watcher && watcher->files.is_watched ? hs_files_check(&watcher->files) : HS_FILES_INTACT;
    if (state == HS_FILES_INTACT) {
        return true;
    }
    hs_connection_rollback(connection);
    if (state == HS_FILES_MISSING) {
        return !connection->database || hs_connection_fail(connection, HS_IO, MISSING);
    }
    if (watcher->database && !retire_files(watcher)) {
        return hs_connection_fail(connection, HS_BUSY, HELD);
    }
    for (hs_connection *other = connection->all->first; other; other = other->next) {
        if (is_open_sibling(other, connection)) {
            hs_close_database(other);
        }
    }
    return true;
}

void hs_connection_end_transaction(hs_connection *connection) {
    if (!connection->in_transaction) {
        return;
    }
    connection->in_transaction = false;
    for (int i = 0; i < HS_SQL_COUNT; i++) {
        sqlite3_reset(connection->statements[i]);
    }
    if (!sqlite3_get_autocommit(connection->database) &&
        sqlite3_exec(connection->database, hs_sql_of(HS_SQL_ROLLBACK)->text, NULL, NULL, NULL) !=
            SQLITE_OK) {
        hs_close_database(connection); /* which also ends the transaction */
    }
}

void hs_connection_rollback(hs_connection *connection) {
    hs_connection_end_transaction(connection);
    hs_leave_queue(connection);
}
