/* Writes to a board's log of changes, which format.h describes.
 *
 * While a transaction is held, the connection also lists in memory what was logged. That tells an
 * open board whether anything else has written to it and, after a rollback, what to read again. */
#ifndef HS_SQLITE_LOG_H
#define HS_SQLITE_LOG_H

#include "sqlite/connection.h"

/* Logs that a player's rows have changed or, if `player` has NULL bytes, a notice. */
HS_INTERNAL bool hs_log_player(hs_connection *connection, int64_t board, int64_t version,
                               hs_slice player);
static inline bool hs_log_notice(hs_connection *connection, int64_t board, int64_t version) {
    return hs_log_player(connection, board, version, (hs_slice){NULL, 0});
}
/* Logs a change to a board that is not indexed. */
HS_INTERNAL bool hs_log_lines(hs_connection *connection, int64_t board, int64_t version,
                              hs_stored_change change);
/* Removes a board's rows and log. Unless `version` is 0, the log starts again there. */
HS_INTERNAL bool hs_restart_board(hs_connection *connection, int64_t board, int64_t version);

typedef struct hs_logged {
    int64_t board;
    int64_t version; /* 0 if only reading all the rows again can undo it */
    hs_slice player; /* empty for a notice */
} hs_logged;

/* Reads the list's entry at `*offset`, and moves that on. False at the end. */
HS_INTERNAL bool hs_next_logged(const hs_connection *connection, size_t *offset, hs_logged *entry);

#endif
