/* The format of a hiscore database, and all the SQL that knows its tables.
 *
 * The file is marked by its application id, and its user_version is 3. It is in WAL mode.
 *
 *   catalogue  A board's name, options, seal, and whether it is indexed. Ids are never used again,
 *              so a handle to a dropped board cannot write into its successor.
 *   rows       The line of each row, under its arrival number. On an indexed board `player` is the
 *              row's id. A row with an `aside` mark is stored, but is not on the board.
 *   changes    The latest writes, numbered without gaps, for other handles to catch up from. A
 *              board's version is its highest number here. A handle that finds a later number
 *              missing, because the log was trimmed or the board cleared, reads all the rows again.
 *              A change has the lines that it removed and added or, on an indexed board, only the
 *              `player` whose rows must be read again. One with neither is a *notice* that the
 *              board's entry in the catalogue has changed.
 *   tokens     Each token, and the Unix time at which it was spent, under the hash in functions.c.
 *   records    Keys and values that mean nothing to the store.
 *
 * A *retired* board has left the catalogue, while its rows, changes and tokens have yet to be
 * deleted. Until then its id is a `version` in `changes` under the board 0.
 *
 * Formats 1 and 2 both have user_version 1, and a table `boards` in place of `catalogue`. Only
 * format 2 has `tokens` and seals. They are migrated in one transaction, and a program that knows
 * only them then fails for want of `boards`. A connection that may not write sees them through
 * temporary views instead. */
#ifndef HS_SQLITE_FORMAT_H
#define HS_SQLITE_FORMAT_H

#include "base/base.h"

#define HS_APPLICATION_ID 1749636195 /* "hISc" */
#define HS_USER_VERSION 3
#define HS_OLD_USER_VERSION 1

/* The statements that C runs. Those that only Lua runs follow them, and have names instead. */
typedef enum hs_statement {
    HS_SQL_BEGIN_READ,
    HS_SQL_BEGIN_WRITE,
    HS_SQL_COMMIT,
    HS_SQL_ROLLBACK,
    HS_SQL_SCHEMA_VERSION,
    HS_SQL_USER_VERSION,
    HS_SQL_DATA_VERSION,
    HS_SQL_JOURNAL_MODE,
    HS_SQL_FIND_BOARD,
    HS_SQL_BOARD_STATE,
    HS_SQL_SEAL_BOARD,
    HS_SQL_ALL_ROWS,
    HS_SQL_ROWS_AFTER,
    HS_SQL_PLAYER_ROWS,
    HS_SQL_LAST_ARRIVAL,
    HS_SQL_ROW_PAST,
    HS_SQL_FIND_ROW,
    HS_SQL_ADD_ROW,
    HS_SQL_REMOVE_ROW,
    HS_SQL_CLEAR_ROWS,
    HS_SQL_COUNT_CHANGES,
    HS_SQL_CHANGES_SINCE,
    HS_SQL_PLAYERS_SINCE,
    HS_SQL_ADD_CHANGE,
    HS_SQL_LOG_PLAYER,
    HS_SQL_TRIM_CHANGES,
    HS_SQL_ADD_TOKEN,
    HS_SQL_REMOVE_TOKEN,
    HS_SQL_NEXT_TOKENS,
    HS_SQL_FORGET_TOKENS,
    HS_SQL_READ_RECORDS,
    HS_SQL_FIRST_NAMED,
    HS_SQL_COUNT = HS_SQL_FIRST_NAMED + 28
} hs_statement;

typedef struct hs_sql {
    const char *text;
    const char *name; /* NULL if Lua does not run it */
} hs_sql;

/* The columns of HS_SQL_FIND_BOARD. */
enum { HS_BOARD_ID, HS_BOARD_OPTIONS, HS_BOARD_SEALED, HS_BOARD_INDEXED };

/* These run too seldom to keep compiled. */
typedef enum hs_script {
    HS_SCRIPT_CREATE_TABLES,
    HS_SCRIPT_MIGRATE_FORMAT_1,
    HS_SCRIPT_MIGRATE_FORMAT_2,
    HS_SCRIPT_VIEW_FORMAT_1,
    HS_SCRIPT_VIEW_FORMAT_2,
    HS_SCRIPT_RESTART_LOGS,
    HS_SCRIPT_REBUILD
} hs_script;

HS_INTERNAL const hs_sql *hs_sql_of(hs_statement which);
HS_INTERNAL const char *hs_script_text(hs_script which);

#endif
