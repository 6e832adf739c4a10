/* Runs a connection's statements, and turns SQLite's errors into failures. */
#include <stdarg.h>

#include "sqlite/connection_parts.h"

bool hs_connection_fail(hs_connection *connection, hs_status status, const char *reason) {
    connection->failure.status = status;
    sqlite3_snprintf(sizeof connection->failure.message, connection->failure.message, "%s: %s",
                     connection->path, reason);
    return false;
}

bool hs_fail_as_sqlite_says(hs_connection *connection) {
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

bool hs_execute(hs_connection *connection, const char *sql) {
    return sqlite3_exec(connection->database, sql, NULL, NULL, NULL) == SQLITE_OK ||
           hs_fail_as_sqlite_says(connection);
}

bool hs_run_script(hs_connection *connection, hs_script which) {
    return hs_execute(connection, hs_script_text(which));
}

sqlite3_stmt *hs_query(hs_connection *connection, hs_statement which, const char *types, ...) {
    sqlite3_stmt **statement = &connection->statements[which];
    if (!*statement &&
        sqlite3_prepare_v3(connection->database, hs_sql_of(which)->text, -1,
                           SQLITE_PREPARE_PERSISTENT, statement, NULL) != SQLITE_OK) {
        hs_fail_as_sqlite_says(connection);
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
    return result == SQLITE_OK || hs_fail_as_sqlite_says(connection) ? *statement : NULL;
}

hs_step hs_next(hs_connection *connection, sqlite3_stmt *statement) {
    if (!statement) {
        return HS_STEP_FAILED;
    }
    int result = sqlite3_step(statement);
    if (result == SQLITE_ROW) {
        return HS_STEP_ROW;
    }
    bool done = result == SQLITE_DONE || hs_fail_as_sqlite_says(connection);
    sqlite3_reset(statement);
    return done ? HS_STEP_DONE : HS_STEP_FAILED;
}

bool hs_check_user_version(hs_connection *connection) {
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
    bool done = read_schema_version(connection) && hs_check_user_version(connection);
    connection->epoch += !done;
    return done;
}
