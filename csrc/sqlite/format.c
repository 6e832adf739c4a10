#include "sqlite/format.h"

#define SPELLED(number) #number
#define SPELL(number) SPELLED(number)
#define MARK_APPLICATION "PRAGMA application_id = " SPELL(HS_APPLICATION_ID) ";"
#define MARK_FORMAT "PRAGMA user_version = " SPELL(HS_DATABASE_FORMAT)

static const char create_tables[] =
    "CREATE TABLE boards (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,"
    " options TEXT NOT NULL, capacity INTEGER);"
    "CREATE TABLE rows (board INTEGER, arrival INTEGER, line TEXT NOT NULL,"
    " PRIMARY KEY (board, arrival)) WITHOUT ROWID;"
    "CREATE TABLE changes (board INTEGER, version INTEGER, removed INTEGER, removed_line TEXT,"
    " added INTEGER, added_line TEXT, PRIMARY KEY (board, version)) WITHOUT ROWID;" MARK_APPLICATION
        MARK_FORMAT;

#define REFUSE " BEGIN SELECT RAISE(ABORT, 'this board needs a later release of hiscore'); END;"

static const char add_format_2[] =
    "ALTER TABLE boards ADD COLUMN format INTEGER NOT NULL DEFAULT 1;"
    "ALTER TABLE boards ADD COLUMN sealed INTEGER NOT NULL DEFAULT 0;"
    "CREATE TABLE tokens (board INTEGER, hash INTEGER, token BLOB, spent INTEGER NOT NULL,"
    " PRIMARY KEY (board, hash, token)) WITHOUT ROWID;"
    "CREATE TRIGGER refuse_write BEFORE INSERT ON changes"
    " WHEN (SELECT format FROM boards WHERE id = new.board) > 1" REFUSE
    "CREATE TRIGGER refuse_define BEFORE UPDATE ON boards WHEN old.format > 1" REFUSE
    "CREATE TRIGGER refuse_drop BEFORE DELETE ON boards WHEN old.format > 1" REFUSE;

/* As when a board is cleared, the gap sends every other process back to the rows. */
static const char restart_logs[] =
    "INSERT INTO changes (board, version) SELECT board, max(version) + 2 FROM changes"
    " GROUP BY board;"
    "DELETE FROM changes WHERE version <"
    " (SELECT max(version) FROM changes AS own WHERE own.board = changes.board)";

static const char *const statement_texts[HS_SQL_COUNT] = {
    [HS_SQL_BEGIN_READ] = "BEGIN",
    [HS_SQL_BEGIN_WRITE] = "BEGIN IMMEDIATE",
    [HS_SQL_COMMIT] = "COMMIT",
    [HS_SQL_ROLLBACK] = "ROLLBACK",
    [HS_SQL_SCHEMA_VERSION] = "PRAGMA schema_version",
    [HS_SQL_JOURNAL_MODE] = "PRAGMA journal_mode",
    [HS_SQL_FIRST_DAMAGE] =
        ("SELECT 'the database is damaged: ' || replace(replace(integrity_check,"
         " '*** in database main ***' || char(10), ''), char(10), '; ')"
         " FROM pragma_integrity_check(1) WHERE integrity_check != 'ok'"),
    [HS_SQL_FIND_BOARD] = "SELECT * FROM boards WHERE name = ?",
    [HS_SQL_LIST_BOARDS] = "SELECT name FROM boards ORDER BY name",
    [HS_SQL_ADD_BOARD] = "INSERT INTO boards (name, options, capacity, id) VALUES (?, ?, ?, ?)",
    [HS_SQL_ALTER_BOARD] = "UPDATE boards SET options = ?2, capacity = ?3 WHERE name = ?1",
    [HS_SQL_DROP_BOARD] = "DELETE FROM boards WHERE id = ?",
    [HS_SQL_BOARD_STATE] = ("SELECT (SELECT max(version) FROM changes WHERE board = ?1), capacity"
                            " FROM boards WHERE id = ?1"),
    [HS_SQL_ALL_ROWS] = "SELECT arrival, line FROM rows WHERE board = ? ORDER BY arrival",
    [HS_SQL_ROW_PAST] = "SELECT 1 FROM rows WHERE board = ? LIMIT 1 OFFSET ?",
    [HS_SQL_FIND_ROW] = "SELECT line FROM rows WHERE board = ? AND arrival = ?",
    [HS_SQL_ADD_ROW] = "INSERT INTO rows VALUES (?, ?, ?)",
    [HS_SQL_REMOVE_ROW] = "DELETE FROM rows WHERE board = ? AND arrival = ?",
    [HS_SQL_CLEAR_ROWS] = "DELETE FROM rows WHERE board = ?",
    [HS_SQL_COUNT_CHANGES] = ("SELECT count(*), count(coalesce(added, removed)) FROM changes"
                              " WHERE board = ? AND version > ?"),
    [HS_SQL_CHANGES_SINCE] = ("SELECT added, added_line, removed, removed_line FROM changes"
                              " WHERE board = ? AND version > ? ORDER BY version"),
    [HS_SQL_ADD_CHANGE] = "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)",
    [HS_SQL_TRIM_CHANGES] = "DELETE FROM changes WHERE board = ? AND version < ?",
    [HS_SQL_MARK_BOARD] = "UPDATE boards SET format = 2, sealed = ?2 IS NOT NULL WHERE id = ?1",
    [HS_SQL_ADD_NOTICE] = ("INSERT INTO changes (board, version)"
                           " VALUES (?1, (SELECT max(version) + 1 FROM changes WHERE board = ?1))"),
    [HS_SQL_COUNT_ROWS] = "SELECT count(*) FROM rows WHERE board = ?",
    [HS_SQL_ALL_TOKENS] = "SELECT spent, token FROM tokens WHERE board = ?",
    [HS_SQL_ADD_TOKEN] =
        "INSERT OR IGNORE INTO tokens VALUES (?, ?, CAST(? AS BLOB), coalesce(?, 0))",
    [HS_SQL_NEXT_TOKENS] =
        "SELECT hash, spent FROM tokens WHERE board = ? AND hash > ? ORDER BY hash",
    [HS_SQL_FORGET_TOKENS] =
        "DELETE FROM tokens WHERE board = ? AND hash > ? AND hash <= ? AND spent < ?",
    [HS_SQL_CLEAR_TOKENS] = "DELETE FROM tokens WHERE board = ?"};

const char *hs_statement_text(hs_statement which) {
    return statement_texts[which];
}

const char *hs_script_text(hs_script which) {
    static const char *const scripts[] = {[HS_SCRIPT_CREATE_TABLES] = create_tables,
                                          [HS_SCRIPT_ADD_FORMAT_2] = add_format_2,
                                          [HS_SCRIPT_RESTART_LOGS] = restart_logs,
                                          [HS_SCRIPT_REBUILD] = "VACUUM"};
    return scripts[which];
}
