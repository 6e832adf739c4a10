#include "sqlite/format.h"

#define SPELLED(number) #number
#define SPELL(number) SPELLED(number)
#define MARK_APPLICATION "PRAGMA application_id = " SPELL(HS_APPLICATION_ID) ";"
#define MARK_FORMAT "PRAGMA user_version = " SPELL(HS_USER_VERSION) ";"

#define CREATE_TOKENS                                                                              \
    "CREATE TABLE tokens (board INTEGER, hash INTEGER, token BLOB, spent INTEGER NOT NULL,"        \
    " PRIMARY KEY (board, hash, token)) WITHOUT ROWID;"

/* `records` has rowids, so that a search among its keys never has to read a large value. */
#define CREATE_FORMAT_3                                                                            \
    "CREATE TABLE catalogue (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,"     \
    " options TEXT NOT NULL, capacity INTEGER, is_sealed INTEGER, is_indexed INTEGER);"            \
    "CREATE TABLE records (key TEXT PRIMARY KEY, value BLOB NOT NULL);"                            \
    "CREATE INDEX players ON rows (player, board) WHERE player IS NOT NULL;" MARK_FORMAT

static const char create_tables[] =
    "CREATE TABLE rows (board INTEGER, arrival INTEGER, line TEXT NOT NULL, player TEXT,"
    " aside TEXT, PRIMARY KEY (board, arrival)) WITHOUT ROWID;"
    "CREATE TABLE changes (board INTEGER, version INTEGER, removed INTEGER, removed_line TEXT,"
    " added INTEGER, added_line TEXT, player TEXT, PRIMARY KEY (board, version))"
    " WITHOUT ROWID;" CREATE_TOKENS CREATE_FORMAT_3 MARK_APPLICATION;

#define MIGRATE(sealed)                                                                            \
    "DROP TRIGGER IF EXISTS refuse_write;"                                                         \
    "ALTER TABLE rows ADD COLUMN player TEXT; ALTER TABLE rows ADD COLUMN aside TEXT;"             \
    "ALTER TABLE changes ADD COLUMN player TEXT;" CREATE_FORMAT_3                                  \
    "UPDATE sqlite_sequence SET name = 'catalogue' WHERE name = 'boards';"                         \
    "INSERT INTO catalogue SELECT id, name, options, capacity, " sealed ", 0 FROM boards;"         \
    "DROP TABLE boards;"

/* An empty view names `boards` all the same, so that it fails once another process has migrated. */
#define VIEW(sealed)                                                                               \
    "CREATE TEMP VIEW catalogue AS SELECT id, name, options, capacity, " sealed " AS is_sealed,"   \
    " 0 AS is_indexed FROM boards;"                                                                \
    "CREATE TEMP VIEW rows AS SELECT *, NULL AS player, NULL AS aside FROM main.rows;"             \
    "CREATE TEMP VIEW changes AS SELECT *, NULL AS player FROM main.changes;"                      \
    "CREATE TEMP VIEW records AS SELECT '' AS key, '' AS value FROM boards WHERE 0;"
#define VIEW_NO_TOKENS                                                                             \
    "CREATE TEMP VIEW tokens AS SELECT 0 AS board, 0 AS hash, '' AS token, 0 AS spent"             \
    " FROM boards WHERE 0;"

/* As when a board is cleared, the gap sends every other process back to the rows. */
static const char restart_logs[] =
    "INSERT INTO changes (board, version) SELECT board, max(version) + 2 FROM changes"
    " WHERE board > 0 GROUP BY board;"
    "DELETE FROM changes WHERE board > 0 AND version <"
    " (SELECT max(version) FROM changes AS own WHERE own.board = changes.board)";

#define SET_RECORD "INSERT INTO records VALUES (?1, CAST(?2 AS BLOB)) ON CONFLICT (key) DO UPDATE"

/* `field` and `token_hash` are the functions of functions.c. */
static const hs_sql statements[] = {
    [HS_SQL_BEGIN_READ] = {"BEGIN", NULL},
    [HS_SQL_BEGIN_WRITE] = {"BEGIN IMMEDIATE", NULL},
    [HS_SQL_COMMIT] = {"COMMIT", NULL},
    [HS_SQL_ROLLBACK] = {"ROLLBACK", NULL},
    [HS_SQL_SCHEMA_VERSION] = {"PRAGMA schema_version", NULL},
    [HS_SQL_USER_VERSION] = {"PRAGMA user_version", NULL},
    [HS_SQL_DATA_VERSION] = {"PRAGMA data_version", NULL},
    [HS_SQL_JOURNAL_MODE] = {"PRAGMA journal_mode", NULL},
    [HS_SQL_FIND_BOARD] =
        {"SELECT id, options, is_sealed, is_indexed FROM catalogue WHERE name = ?", "find_board"},
    [HS_SQL_BOARD_STATE] = {"SELECT (SELECT max(version) FROM changes WHERE board = ?1), capacity"
                            " FROM catalogue WHERE id = ?1",
                            "board_state"},
    [HS_SQL_SEAL_BOARD] = {"UPDATE catalogue SET is_sealed = ?2 WHERE id = ?1", NULL},
    [HS_SQL_ALL_ROWS] =
        {"SELECT arrival, line FROM rows WHERE board = ? AND aside IS NULL ORDER BY arrival", NULL},
    [HS_SQL_ROWS_AFTER] = {"SELECT arrival, line FROM rows WHERE board = ? AND arrival > ?"
                           " AND aside IS NULL ORDER BY arrival LIMIT ?",
                           "rows_after"},
    [HS_SQL_PLAYER_ROWS] = {"SELECT arrival, line FROM rows INDEXED BY players"
                            " WHERE board = ? AND player = ? AND arrival <= ? AND aside IS NULL",
                            NULL},
    [HS_SQL_LAST_ARRIVAL] = {"SELECT max(arrival) FROM rows WHERE board = ?", "last_arrival"},
    [HS_SQL_ROW_PAST] =
        {"SELECT arrival FROM rows WHERE board = ? ORDER BY arrival LIMIT 1 OFFSET ?", "row_past"},
    [HS_SQL_FIND_ROW] = {"SELECT line FROM rows WHERE board = ? AND arrival = ?", NULL},
    [HS_SQL_ADD_ROW] = {"INSERT INTO rows VALUES (?, ?, ?, ?, NULL)", NULL},
    [HS_SQL_REMOVE_ROW] = {"DELETE FROM rows WHERE board = ? AND arrival = ?", "remove_row"},
    [HS_SQL_CLEAR_ROWS] = {"DELETE FROM rows WHERE board = ?", NULL},
    [HS_SQL_COUNT_CHANGES] =
        {"SELECT count(*), count(coalesce(added, removed, player)) FROM changes"
         " WHERE board = ? AND version > ?",
         NULL},
    [HS_SQL_CHANGES_SINCE] = {"SELECT added, added_line, removed, removed_line FROM changes"
                              " WHERE board = ? AND version > ? ORDER BY version",
                              NULL},
    [HS_SQL_PLAYERS_SINCE] =
        {"SELECT player FROM changes WHERE board = ? AND version > ? AND player IS NOT NULL", NULL},
    [HS_SQL_ADD_CHANGE] = {"INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, NULL)", NULL},
    [HS_SQL_LOG_PLAYER] = {"INSERT INTO changes (board, version, player) VALUES (?, ?, ?)", NULL},
    [HS_SQL_TRIM_CHANGES] = {"DELETE FROM changes WHERE board = ? AND version < ?", "trim_changes"},
    [HS_SQL_ADD_TOKEN] = {"INSERT OR IGNORE INTO tokens"
                          " VALUES (?1, token_hash(?2), CAST(?2 AS BLOB), coalesce(?3, 0))",
                          "add_token"},
    [HS_SQL_REMOVE_TOKEN] =
        {"DELETE FROM tokens"
         " WHERE board = ?1 AND hash = token_hash(?2) AND token = CAST(?2 AS BLOB)",
         NULL},
    [HS_SQL_NEXT_TOKENS] =
        {"SELECT hash, spent FROM tokens WHERE board = ? AND hash > ? ORDER BY hash", NULL},
    [HS_SQL_FORGET_TOKENS] =
        {"DELETE FROM tokens WHERE board = ? AND hash > ? AND hash <= ? AND spent < ?",
         "forget_tokens"},
    [HS_SQL_READ_RECORDS] = {"SELECT (SELECT value FROM records WHERE key = ?1),"
                             " (SELECT value FROM records WHERE key = ?2)",
                             "read_records"},

    {"SELECT 'the database is damaged: ' || replace(replace(integrity_check,"
     " '*** in database main ***' || char(10), ''), char(10), '; ')"
     " FROM pragma_integrity_check(1) WHERE integrity_check != 'ok'",
     "first_damage"},
    {"SELECT name FROM catalogue WHERE name >= ? AND name < ? ORDER BY name", "names"},
    {"INSERT INTO catalogue (name, options, capacity, id, is_sealed, is_indexed)"
     " VALUES (?, ?, ?, ?, ?, ?)",
     "add_board"},
    {"UPDATE catalogue SET options = ?2, capacity = ?3 WHERE id = ?1", "alter_board"},
    {"UPDATE catalogue SET is_indexed = 1 WHERE id = ?", "mark_indexed"},
    {"DELETE FROM catalogue WHERE id = ?", "drop_board"},
    {"SELECT 1 FROM catalogue WHERE id = ?1 AND (is_sealed OR is_indexed"
     " OR (SELECT max(version) FROM changes WHERE board = ?1) IS NOT 1"
     " OR EXISTS (SELECT 1 FROM rows WHERE board = ?1)"
     " OR EXISTS (SELECT 1 FROM tokens WHERE board = ?1))",
     "is_written"},
    {"SELECT (SELECT count(*) FROM (SELECT 1 FROM rows WHERE board = catalogue.id"
     " AND (?3 OR aside IS NULL) LIMIT coalesce(?2, -1))) FROM catalogue WHERE name = ?1",
     "count_rows"},
    {"SELECT arrival, line, aside, player FROM rows WHERE board = ? AND arrival > ?"
     " AND aside IS NOT NULL ORDER BY arrival LIMIT ?",
     "aside_after"},
    {"INSERT INTO rows VALUES (?1, ?2, ?3, field(?3, ?4), NULL)", "copy_row"},
    {"INSERT INTO rows VALUES (?, ?, ?, ?, ?)", "put_row"},
    {"UPDATE rows SET player = field(line, ?2) WHERE board = ?1", "index_rows"},
    {"SELECT arrival, line, aside FROM rows INDEXED BY players WHERE board = ? AND player = ?"
     " ORDER BY arrival",
     "rows_of"},
    {"SELECT name FROM catalogue WHERE id IN (SELECT board FROM rows WHERE player = ?)"
     " ORDER BY name",
     "boards_of"},
    {"SELECT token, spent FROM tokens WHERE board = ?1"
     " AND (hash, token) > (coalesce(token_hash(?2), 0), CAST(?2 AS BLOB))"
     " ORDER BY hash, token LIMIT ?3",
     "tokens_after"},
    {"DELETE FROM tokens WHERE board = ?", "clear_tokens"},
    {"SELECT hash FROM tokens WHERE board = ? AND hash > ? ORDER BY hash LIMIT 1 OFFSET ?",
     "token_past"},
    {"INSERT INTO changes (board, version) VALUES (0, ?)", "retire"},
    {"SELECT version FROM changes WHERE board = 0 LIMIT 1", "first_retired"},
    {"DELETE FROM changes WHERE board = 0 AND version = ?", "forget_retired"},
    {"DELETE FROM rows WHERE board = ? AND arrival < ?", "trim_rows"},
    {"SELECT version FROM changes WHERE board = ? ORDER BY version LIMIT 1 OFFSET ?",
     "change_past"},
    {"DELETE FROM rows INDEXED BY players WHERE player = ?"
     " AND board IN (SELECT version FROM changes WHERE board = 0)",
     "unlist"},
    {"SELECT key, value FROM records WHERE key >= max(?1, ?2) AND key < ?3 ORDER BY key LIMIT ?4",
     "scan_records"},
    {SET_RECORD " SET value = excluded.value", "set_record"},
    {SET_RECORD " SET value = CAST(CAST(value AS INTEGER) + ?2 AS BLOB)", "add_to_record"},
    {"DELETE FROM records WHERE key = ?", "delete_record"},
    {"DELETE FROM records", "clear_records"}};
_Static_assert(sizeof statements / sizeof *statements == HS_SQL_COUNT,
               "count the named statements");

const hs_sql *hs_sql_of(hs_statement which) {
    return &statements[which];
}

const char *hs_script_text(hs_script which) {
    static const char *const scripts[] = {[HS_SCRIPT_CREATE_TABLES] = create_tables,
                                          [HS_SCRIPT_MIGRATE_FORMAT_1] =
                                              (CREATE_TOKENS MIGRATE("0")),
                                          [HS_SCRIPT_MIGRATE_FORMAT_2] = (MIGRATE("sealed")),
                                          [HS_SCRIPT_VIEW_FORMAT_1] = (VIEW("0") VIEW_NO_TOKENS),
                                          [HS_SCRIPT_VIEW_FORMAT_2] = (VIEW("sealed")),
                                          [HS_SCRIPT_RESTART_LOGS] = restart_logs,
                                          [HS_SCRIPT_REBUILD] = "VACUUM"};
    return scripts[which];
}
