#include "sqlite/connection.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "sqlite/checkpoint.h"
#include "sqlite/functions.h"

#ifdef _WIN32
#define current_process() 1L /* there is no fork */
#define SLEEPS_BRIEFLY false /* the queue needs sleeps of under a millisecond */
#else
#include <unistd.h>
#define current_process() ((long)getpid())
#define SLEEPS_BRIEFLY true
#endif

#define READ_ONLY "the database or its folder cannot be written to"
#define REPLACED "the database's files were removed or replaced while in use"
#define MISSING REPLACED "; put the database back, or open the store again to start a new one"
#define HELD                                                                                       \
    "another process holds the database for longer than the timeout; if its files were removed "   \
    "or replaced, close the other programs that use it"

bool hs_connection_fail(hs_connection *connection, hs_status status, const char *reason) {
    connection->failure.status = status;
    sqlite3_snprintf(sizeof connection->failure.message, connection->failure.message, "%s: %s",
                     connection->path, reason);
    return false;
}

static bool fail_as_sqlite_says(hs_connection *connection) {
    hs_status status = HS_IO;
    switch (sqlite3_errcode(connection->database)) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
    case SQLITE_PROTOCOL:
        return hs_connection_fail(connection, HS_BUSY,
                                  "another writer held the database for longer than the timeout");
    case SQLITE_READONLY:
        return hs_connection_fail(connection, HS_IO, READ_ONLY);
    /* Our statements are sound, so a missing table is either another format or damage. */
    case SQLITE_ERROR:
        connection->must_reopen = true;
        status = HS_CORRUPT;
        break;
    case SQLITE_CONSTRAINT:
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        status = HS_CORRUPT;
        break;
    case SQLITE_NOMEM:
        status = HS_MEMORY;
        break;
    default:
        break;
    }
    return hs_connection_fail(connection, status, sqlite3_errmsg(connection->database));
}

static bool execute(hs_connection *connection, const char *sql) {
    return sqlite3_exec(connection->database, sql, NULL, NULL, NULL) == SQLITE_OK ||
           fail_as_sqlite_says(connection);
}

bool hs_run_script(hs_connection *connection, hs_script which) {
    return execute(connection, hs_script_text(which));
}

static sqlite3_int64 milliseconds_now(const hs_connection *connection) {
    sqlite3_int64 now = 0;
    connection->system->xCurrentTimeInt64(connection->system, &now);
    return now;
}

/* In microseconds. SQLite's own handler backs off to 100 ms, and then a busy writer starves the
 * others. */
static int pause_between_tries(void) {
    unsigned char jitter = 0;
    sqlite3_randomness(1, &jitter);
    return 50 + 4 * jitter;
}

static int wait_for_lock(void *context, int attempts) {
    hs_connection *connection = context;
    sqlite3_int64 now = milliseconds_now(connection);
    if (attempts == 0 || now < connection->waiting_since) {
        connection->waiting_since = now;
    }
    if ((double)(now - connection->waiting_since) >= connection->durability.timeout * 1000) {
        return 0;
    }
    connection->system->xSleep(connection->system, pause_between_tries());
    return 1;
}

static void forbid_checkpoint(hs_connection *connection) {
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
        if (!wait_for_lock(connection, attempts)) {
            return false;
        }
    }
    return true;
}

static void leave_queue(hs_connection *connection) {
    if (connection->queue.has_ticket || connection->queue.is_writing) {
        hs_queue_leave(&connection->queue, milliseconds_now(connection));
    }
}

static void close_database(hs_connection *connection) {
    leave_queue(connection);
    connection->queue.shared = NULL;
    connection->index = NULL;
    for (int i = 0; i < HS_SQL_COUNT; i++) {
        sqlite3_finalize(connection->statements[i]);
        connection->statements[i] = NULL;
    }
    hs_files *files = &connection->files;
    hs_files_state state = files->is_watched ? hs_files_check(files) : HS_FILES_INTACT;
    if (state != HS_FILES_INTACT) {
        forbid_checkpoint(connection);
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

/* A forked child holds none of the locks that its copy of SQLite believes it holds. So it closes
 * every inherited connection, without the checkpoint that would touch the files, before it opens
 * any: SQLite shares what it knows about a file between connections. `reopening` keeps its epoch if
 * its files are the same, which spares each child reading every row again. */
static void forget_inherited(hs_connections *all, const hs_connection *reopening) {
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
            forbid_checkpoint(connection);
            close_database(connection);
            connection->epoch = continues ? epoch : connection->epoch;
        }
    }
}

/* Looking at all the files costs more than a read, so it is done once a millisecond. */
static bool is_check_due(hs_connection *connection) {
    sqlite3_int64 last = connection->files_checked_at;
    connection->files_checked_at = milliseconds_now(connection);
    return connection->files_checked_at != last;
}

/* Closes the connection and its siblings, if their files no longer bear their names. Fails, and
 * leaves them open, while they alone can save the WAL or keep it from the wrong main file. */
static bool close_if_replaced(hs_connection *connection) {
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
            close_database(other);
        }
    }
    return true;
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
    forget_inherited(connection->all, NULL);
    close_database(connection);
    connection->all->count--;
    hs_connection **link = &connection->all->first;
    while (*link != connection) {
        link = &(*link)->next;
    }
    *link = connection->next;
    free(connection);
}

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
        fail_as_sqlite_says(connection);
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
        bool done = execute(connection, "PRAGMA journal_mode = WAL");
        sqlite3_busy_handler(connection->database, wait_for_lock, connection);
        if (done || connection->failure.status != HS_BUSY || !wait_for_lock(connection, attempts)) {
            return done;
        }
    }
}

static bool apply_sync(hs_connection *connection, bool sync) {
    return execute(connection, sync ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
}

static bool check_user_version(hs_connection *connection) {
    sqlite3_stmt *version = hs_query(connection, HS_SQL_USER_VERSION, "");
    if (hs_next(connection, version) != HS_STEP_ROW) {
        return false;
    }
    connection->must_reopen |= sqlite3_column_int(version, 0) != connection->user_version;
    sqlite3_reset(version);
    return !connection->must_reopen ||
           hs_connection_fail(connection, HS_SCHEMA, "the database's format has changed");
}

static bool read_schema_version(hs_connection *connection) {
    sqlite3_stmt *version = hs_query(connection, HS_SQL_SCHEMA_VERSION, "");
    if (hs_next(connection, version) != HS_STEP_ROW) {
        return false;
    }
    connection->epoch += sqlite3_column_int(version, 0) != connection->schema_version;
    connection->schema_version = sqlite3_column_int(version, 0);
    sqlite3_reset(version);
    return true;
}

/* SQLite compiles a statement again when the schema's version has changed, so most calls need not
 * ask for that. A statement's first run may follow a change unawares. */
bool hs_connection_notice_restore(hs_connection *connection, sqlite3_stmt *statement) {
    if (connection->statements[HS_SQL_SCHEMA_VERSION] &&
        sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_REPREPARE, 1) == 0) {
        return true;
    }
    bool done = read_schema_version(connection) && check_user_version(connection);
    connection->epoch += !done;
    return done;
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
           execute(connection, "PRAGMA query_only = ON");
}

/* Creates the tables, or migrates them, unless another process gets there first. */
static bool bring_up_to_date(hs_connection *connection) {
    static const hs_script scripts[] = {[BLANK] = HS_SCRIPT_CREATE_TABLES,
                                        [FORMAT_1] = HS_SCRIPT_MIGRATE_FORMAT_1,
                                        [FORMAT_2] = HS_SCRIPT_MIGRATE_FORMAT_2};
    found_format format = BLANK;
    bool done = execute(connection, "BEGIN IMMEDIATE") && check_format(connection, &format) &&
                (format == FORMAT_3 || hs_run_script(connection, scripts[format])) &&
                execute(connection, "COMMIT");
    connection->user_version = HS_USER_VERSION;
    return done;
}

static bool open_database(hs_connection *connection, bool may_create, bool *may_retry) {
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
                     : fail_as_sqlite_says(connection);
    }
    sqlite3_busy_handler(connection->database, wait_for_lock, connection);
    hs_checkpoint_after_commits(connection->database);
    if (!hs_add_sql_functions(connection->database)) {
        return fail_as_sqlite_says(connection);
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
        forbid_checkpoint(connection);
        return hs_connection_fail(connection, HS_BUSY, HELD);
    }
    /* The limit shrinks the WAL again after a large batch; fullfsync matters only on macOS. */
    if (!is_sound ||
        !execute(connection, "PRAGMA journal_size_limit = 16777216; PRAGMA fullfsync = ON") ||
        !apply_sync(connection, connection->durability.sync)) {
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
    forget_inherited(connection->all, connection);
    if ((is_check_due(connection) || !connection->database) && !close_if_replaced(connection)) {
        connection->files_checked_at = 0;
        return false;
    }
    if (connection->hold) {
        return is_hold_sound(connection);
    }
    if (connection->must_reopen) {
        close_database(connection);
    }
    if (connection->database && durability.sync != connection->durability.sync &&
        !apply_sync(connection, durability.sync)) {
        return false;
    }
    connection->durability = durability;
    for (int attempts = 0; !connection->database; attempts++) {
        bool may_retry = false;
        if (!open_database(connection, may_create, &may_retry)) {
            close_database(connection);
            if (!may_retry || !wait_for_lock(connection, attempts)) {
                return false;
            }
        }
    }
    return true;
}

/* A forked child shares pinned locks, so the index that it inherits stays the one in use. */
bool hs_connection_is_unchanged(const hs_connection *connection, const hs_wal_header *header) {
    return connection->index && milliseconds_now(connection) == connection->files_checked_at &&
           (connection->files.index_descriptor >= 0 ||
            connection->all->process == current_process()) &&
           hs_wal_header_is(connection->index, header);
}

sqlite3_stmt *hs_query(hs_connection *connection, hs_statement which, const char *types, ...) {
    sqlite3_stmt **statement = &connection->statements[which];
    if (!*statement &&
        sqlite3_prepare_v3(connection->database, hs_sql_of(which)->text, -1,
                           SQLITE_PREPARE_PERSISTENT, statement, NULL) != SQLITE_OK) {
        fail_as_sqlite_says(connection);
        return NULL;
    }
    sqlite3_reset(*statement);
    va_list values;
    va_start(values, types);
    int result = SQLITE_OK;
    for (int i = 0; types[i] && result == SQLITE_OK; i++) {
        if (types[i] == 's') {
            hs_slice text = va_arg(values, hs_slice);
            result = sqlite3_bind_text64(*statement, i + 1, text.bytes, text.length, SQLITE_STATIC,
                                         SQLITE_UTF8);
        } else {
            int64_t number = va_arg(values, int64_t);
            result = number ? sqlite3_bind_int64(*statement, i + 1, number)
                            : sqlite3_bind_null(*statement, i + 1);
        }
    }
    va_end(values);
    return result == SQLITE_OK || fail_as_sqlite_says(connection) ? *statement : NULL;
}

hs_step hs_next(hs_connection *connection, sqlite3_stmt *statement) {
    if (!statement) {
        return HS_STEP_FAILED;
    }
    int result = sqlite3_step(statement);
    if (result == SQLITE_ROW) {
        return HS_STEP_ROW;
    }
    bool done = result == SQLITE_DONE || fail_as_sqlite_says(connection);
    sqlite3_reset(statement);
    return done ? HS_STEP_DONE : HS_STEP_FAILED;
}

static bool begin_transaction(hs_connection *connection, bool to_write) {
    bool begun = hs_run(
        connection, hs_query(connection, to_write ? HS_SQL_BEGIN_WRITE : HS_SQL_BEGIN_READ, ""));
    connection->in_transaction = begun;
    return begun;
}

static bool try_to_lock(hs_connection *connection) {
    sqlite3_busy_handler(connection->database, NULL, NULL);
    bool begun = begin_transaction(connection, true);
    sqlite3_busy_handler(connection->database, wait_for_lock, connection);
    return begun;
}

static hs_turn wait_in_queue(hs_connection *connection, bool stops_when_next, int64_t *waited) {
    hs_queue *queue = &connection->queue;
    double timeout = connection->durability.timeout * 1000;
    for (int64_t now = milliseconds_now(connection);;) {
        double left = timeout - (double)*waited;
        /* With half its time gone, a writer no longer waits for its turn. */
        bool ignores_queue = left <= (double)*waited;
        if (hs_queue_may_try(queue, now, timeout) || ignores_queue) {
            if (try_to_lock(connection)) {
                hs_queue_start_write(queue, now);
                return HS_TURN_BEGUN;
            }
            if (connection->failure.status != HS_BUSY || left <= 0) {
                leave_queue(connection);
                return HS_TURN_FAILED;
            }
        }
        int microseconds = hs_queue_wait(queue, now);
        if (stops_when_next && hs_queue_is_first(queue)) {
            return HS_TURN_IS_NEXT;
        }
        double longest = ignores_queue ? pause_between_tries() : left * 1000 / 4;
        connection->system->xSleep(connection->system,
                                   microseconds < longest ? microseconds : (int)longest);
        int64_t before = now;
        now = milliseconds_now(connection);
        *waited += now > before ? now - before : 0;
    }
}

hs_turn hs_connection_take_turn(hs_connection *connection, bool stops_when_next, int64_t *waited) {
    hs_turn turn = connection->queue.shared ? wait_in_queue(connection, stops_when_next, waited)
                   : begin_transaction(connection, true) ? HS_TURN_BEGUN
                                                         : HS_TURN_FAILED;
    /* Only now, since the wait for the lock may have been long. */
    if (!close_if_replaced(connection)) {
        return HS_TURN_FAILED;
    }
    if (connection->database) {
        return turn;
    }
    return hs_connection_ready(connection, connection->durability, false) &&
                   begin_transaction(connection, true)
               ? HS_TURN_BEGUN
               : HS_TURN_FAILED;
}

bool hs_connection_begin(hs_connection *connection, bool to_write) {
    int64_t waited = 0;
    return to_write ? hs_connection_take_turn(connection, false, &waited) == HS_TURN_BEGUN
                    : begin_transaction(connection, false);
}

static bool begin_hold(hs_connection *connection, hs_durability durability, hs_hold hold) {
    return hs_connection_ready(connection, durability, false) &&
           hs_connection_begin(connection, hold == HS_HELD_TO_WRITE) &&
           check_user_version(connection);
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
    forget_inherited(connection->all, connection);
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
    if (hs_run(connection, hs_query(connection, HS_SQL_COMMIT, ""))) {
        connection->in_transaction = false;
        leave_queue(connection);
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
    } while (result == SQLITE_BUSY && wait_for_lock(connection, attempts++));
    sqlite3_busy_handler(connection->database, wait_for_lock, connection);
    if (result == SQLITE_BUSY) {
        return hs_connection_fail(connection, HS_BUSY,
                                  "another connection used the WAL for longer than the timeout, so "
                                  "it may still have traces of the rows; erase again");
    }
    return result == SQLITE_OK || fail_checkpoint(connection, result);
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
        close_database(connection); /* which also ends the transaction */
    }
}

void hs_connection_rollback(hs_connection *connection) {
    hs_connection_end_transaction(connection);
    leave_queue(connection);
}
