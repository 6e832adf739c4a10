/* The format of a hiscore database, and all the SQL that knows its tables.
 *
 * The file is marked by its application id, and its user_version is 1. It is in WAL mode.
 *
 *   boards   A board's name and options. Ids are never used again, so a handle to a dropped board
 *            cannot write into its successor.
 *   rows     The line of each row, under its arrival number.
 *   changes  The latest writes, numbered without gaps, for other processes to catch up from. A
 *            board's version is its highest number here. One who finds a later number missing,
 *            because the log was trimmed or the board cleared, reads all the rows again.
 *
 * That is format 1. Format 2 belongs to a board, so that release 0.1.0 can go on using the others.
 * The first board to need it adds these to the database, in the transaction that marks the board:
 *
 *   boards.format  1 or 2. A board with a higher one is refused, which is how a later release can
 *                  keep this one away.
 *   boards.sealed  0 or 1.
 *   tokens         Each token, and the Unix time at which it was spent, under the hash in tokens.c.
 *   triggers       They refuse to log a change to a board past format 1, or to redefine or drop it.
 *                  That stops 0.1.0, which logs every write. Our connections run no triggers.
 *
 * Only a board of format 2 has tokens, a seal, or settings in its options that 0.1.0 lacks, and it
 * never goes back. Whoever changes its format, seal or options also logs a *notice*: a change with
 * no rows. An open board reads those three again only after a notice or a gap. */
#ifndef HS_SQLITE_FORMAT_H
#define HS_SQLITE_FORMAT_H

#include "base/base.h"

#define HS_APPLICATION_ID 1749636195 /* "hISc" */
#define HS_DATABASE_FORMAT 1
#define HS_LATEST_BOARD_FORMAT 2

typedef enum hs_statement {
    HS_SQL_BEGIN_READ,
    HS_SQL_BEGIN_WRITE,
    HS_SQL_COMMIT,
    HS_SQL_ROLLBACK,
    HS_SQL_SCHEMA_VERSION,
    HS_SQL_JOURNAL_MODE,
    HS_SQL_FIRST_DAMAGE,
    HS_SQL_FIND_BOARD,
    HS_SQL_LIST_BOARDS,
    HS_SQL_ADD_BOARD,
    HS_SQL_ALTER_BOARD,
    HS_SQL_DROP_BOARD,
    HS_SQL_BOARD_STATE,
    HS_SQL_ALL_ROWS,
    HS_SQL_ROW_PAST,
    HS_SQL_FIND_ROW,
    HS_SQL_ADD_ROW,
    HS_SQL_REMOVE_ROW,
    HS_SQL_CLEAR_ROWS,
    HS_SQL_COUNT_CHANGES,
    HS_SQL_CHANGES_SINCE,
    HS_SQL_ADD_CHANGE,
    HS_SQL_TRIM_CHANGES,
    HS_SQL_MARK_BOARD,
    HS_SQL_ADD_NOTICE,
    HS_SQL_COUNT_ROWS,
    HS_SQL_ALL_TOKENS,
    HS_SQL_ADD_TOKEN,
    HS_SQL_NEXT_TOKENS,
    HS_SQL_FORGET_TOKENS,
    HS_SQL_CLEAR_TOKENS,
    HS_SQL_COUNT
} hs_statement;

/* The columns of `boards`. Statements ask for `*`, so that they suit either format. */
enum {
    HS_BOARD_ID,
    HS_BOARD_NAME,
    HS_BOARD_OPTIONS,
    HS_BOARD_CAPACITY,
    HS_BOARD_FORMAT,
    HS_BOARD_SEALED
};

/* These run too seldom to keep compiled. */
typedef enum hs_script {
    HS_SCRIPT_CREATE_TABLES,
    HS_SCRIPT_ADD_FORMAT_2,
    HS_SCRIPT_RESTART_LOGS,
    HS_SCRIPT_REBUILD
} hs_script;

HS_INTERNAL const char *hs_statement_text(hs_statement which);
HS_INTERNAL const char *hs_script_text(hs_script which);

#endif
