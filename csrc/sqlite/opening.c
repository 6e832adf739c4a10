/* Opens a database: checks that it is ours, puts it in WAL mode, and creates or migrates its
 * tables. */
#include <errno.h>
#include <sys/stat.h>

#include "sqlite/checkpoint.h"
#include "sqlite/connection_parts.h"
#include "sqlite/functions.h"

/* By name: closing a descriptor of our own would drop SQLite's locks. 0 if unknown. */
static int64_t size_of_file(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 ? (int64_t)facts.st_size : 0;
}

/* SQLite pads a partial page with zeros, and takes a file of one byte for an empty one. A partial
 * page is sound only while the WAL has the whole of it. */
static bool ends_in_mid_page(hs_connection *connection, int page_size) {
    int64_t size = size_of_file(connection->path);
#ifdef __APPLE__
    if (size == 1) { /* on FAT volumes, SQLite itself starts a file so */
        return false;
    }
#endif
    const char *wal = connection->files.names[HS_WAL_FILE];
    return page_size > 0 && size % page_size != 0 && size_of_file(wal) == 0;
}

typedef enum found_format { BLANK, FORMAT_1, FORMAT_2, FORMAT_3 } found_format;

/* Fails for a database that is not ours to use. */
static bool check_format(hs_connection *connection, found_format *format) {
    sqlite3_stmt *marks = NULL;
    if (sqlite3_prepare_v2(
            connection->database,
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master), page_size,"
            " (SELECT count(*) FROM sqlite_master WHERE name = 'tokens')"
            " FROM pragma_application_id, pragma_user_version, pragma_page_size",
            -1, &marks, NULL) != SQLITE_OK ||
        sqlite3_step(marks) != SQLITE_ROW) {
        hs_fail_as_sqlite_says(connection);
        sqlite3_finalize(marks);
        return false;
    }
    int application = sqlite3_column_int(marks, 0);
    int version = sqlite3_column_int(marks, 1);
    bool is_blank = application == 0 && version == 0 && sqlite3_column_int(marks, 2) == 0;
    found_format old_format = sqlite3_column_int(marks, 4) ? FORMAT_2 : FORMAT_1;
    *format = is_blank ? BLANK : version == HS_USER_VERSION ? FORMAT_3 : old_format;
    connection->user_version = version;
    bool is_cut = ends_in_mid_page(connection, sqlite3_column_int(marks, 3));
    sqlite3_finalize(marks);
    if (is_cut) {
        return hs_connection_fail(connection, HS_CORRUPT,
                                  "the file is truncated, or not a database");
    }
    if (!is_blank && application != HS_APPLICATION_ID) {
        return hs_connection_fail(connection, HS_SCHEMA, "the database belongs to another program");
    }
    return is_blank || version == HS_USER_VERSION || version == HS_OLD_USER_VERSION ||
           hs_connection_fail(connection, HS_SCHEMA,
                              "the database has a newer format; it needs a later hiscore-sqlite");
}

/* Changing the mode fails at once, rather than waits, if another process is doing the same. */
static bool enter_wal_mode(hs_connection *connection) {
    for (int attempts = 0;; attempts++) {
        sqlite3_busy_handler(connection->database, NULL, NULL);
        bool done = hs_execute(connection, "PRAGMA journal_mode = WAL");
        sqlite3_busy_handler(connection->database, hs_wait_for_lock, connection);
        if (done || connection->failure.status != HS_BUSY ||
            !hs_wait_for_lock(connection, attempts)) {
            return done;
        }
    }
}

bool hs_apply_sync(hs_connection *connection, bool sync) {
    return hs_execute(connection,
                      sync ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
}

/* After a read, since SQLite learns the mode from the file. */
static bool is_in_wal_mode(hs_connection *connection) {
    sqlite3_stmt *mode = hs_query(connection, HS_SQL_JOURNAL_MODE, "");
    bool is_other = hs_next(connection, mode) == HS_STEP_ROW &&
                    !hs_slice_equal(hs_column_text(mode, 0), (hs_slice){"wal", 3});
    sqlite3_reset(mode);
    return !is_other;
}

static bool refuse_blank(hs_connection *connection) {
    return connection->only_reads
               ? hs_connection_fail(connection, HS_NOT_FOUND, "the database is empty")
               : hs_connection_fail(connection, HS_IO, REPLACED);
}

static bool stay_read_only(hs_connection *connection, found_format format) {
    return (format == FORMAT_3 ||
            hs_run_script(connection, format == FORMAT_1 ? HS_SCRIPT_VIEW_FORMAT_1
                                                         : HS_SCRIPT_VIEW_FORMAT_2)) &&
           hs_execute(connection, "PRAGMA query_only = ON");
}

/* Creates the tables, or migrates them, unless another process gets there first. */
static bool bring_up_to_date(hs_connection *connection) {
    static const hs_script scripts[] = {[BLANK] = HS_SCRIPT_CREATE_TABLES,
                                        [FORMAT_1] = HS_SCRIPT_MIGRATE_FORMAT_1,
                                        [FORMAT_2] = HS_SCRIPT_MIGRATE_FORMAT_2};
    found_format format = BLANK;
    bool done = hs_execute(connection, "BEGIN IMMEDIATE") && check_format(connection, &format) &&
                (format == FORMAT_3 || hs_run_script(connection, scripts[format])) &&
                hs_execute(connection, "COMMIT");
    connection->user_version = HS_USER_VERSION;
    return done;
}

static int after_commit(void *context, sqlite3 *database, const char *name, int frames) {
    (void)name;
    const hs_connection *connection = context;
    hs_checkpoint_if_due(database, frames, connection->hold != HS_NOT_HELD);
    return SQLITE_OK;
}

bool hs_open_database(hs_connection *connection, bool may_create, bool *may_retry) {
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (may_create ? SQLITE_OPEN_CREATE : 0);
    if (sqlite3_open_v2(connection->path, &connection->database, flags, NULL) != SQLITE_OK) {
        int cause = sqlite3_system_errno(connection->database);
        /* Refused the right to create it, SQLite tries to read it, and reports that failure. */
        if (may_create && cause == ENOENT) {
            return hs_connection_fail(connection, HS_IO, READ_ONLY);
        }
        if (cause == ENOENT) {
            return connection->only_reads
                       ? hs_connection_fail(connection, HS_NOT_FOUND, "there is no such database")
                       : hs_connection_fail(connection, HS_IO, MISSING);
        }
        return cause ? hs_connection_fail(connection, HS_IO, strerror(cause))
                     : hs_fail_as_sqlite_says(connection);
    }
    sqlite3_busy_handler(connection->database, hs_wait_for_lock, connection);
    sqlite3_wal_hook(connection->database, after_commit, connection);
    if (!hs_add_sql_functions(connection->database)) {
        return hs_fail_as_sqlite_says(connection);
    }
    found_format format = BLANK;
    if (!hs_files_start(&connection->files, connection->database)) {
        *may_retry = true;
        return hs_connection_fail(connection, HS_BUSY, HELD);
    }
    /* Nothing is written until the file is known to be ours. One that has become blank may be in
     * the middle of being copied over. The second check is the first read in WAL mode. */
    bool is_sound = check_format(connection, &format) &&
                    (may_create || format != BLANK || refuse_blank(connection));
    if (is_sound && connection->only_reads && !is_in_wal_mode(connection)) {
        return stay_read_only(connection, format); /* it has no WAL to watch over */
    }
    is_sound = is_sound && enter_wal_mode(connection) && check_format(connection, &format);
    *may_retry = !hs_files_watch(&connection->files, connection->database, is_sound);
    if (*may_retry) {
        hs_forbid_checkpoint(connection);
        return hs_connection_fail(connection, HS_BUSY, HELD);
    }
    /* The limit shrinks the WAL again after a large batch; fullfsync matters only on macOS. */
    if (!is_sound ||
        !hs_execute(connection, "PRAGMA journal_size_limit = 16777216; PRAGMA fullfsync = ON") ||
        !hs_apply_sync(connection, connection->durability.sync)) {
        return false;
    }
    connection->index = hs_map_wal_index(connection->database);
    connection->queue.shared =
        connection->index && SLEEPS_BRIEFLY ? &connection->index->queue : NULL;
    bool may_write =
        !connection->only_reads && sqlite3_db_readonly(connection->database, "main") == 0;
    return may_write ? format == FORMAT_3 || bring_up_to_date(connection)
                     : stay_read_only(connection, format);
}
