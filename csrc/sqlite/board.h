/* One board's rows, log of changes and seal, as the backend of store/backend.h. */
#ifndef HS_SQLITE_BOARD_H
#define HS_SQLITE_BOARD_H

#include "sqlite/connection.h"

/* The backend is a further user of the connection. `options` are the stored ones that the board is
 * opened with. NULL when memory runs out. */
HS_INTERNAL hs_backend *hs_new_sqlite_backend(hs_connection *connection, int64_t board,
                                              hs_slice name, hs_slice options,
                                              hs_durability durability);

/* Removes a board's rows and log. Unless `version` is 0, the log starts again there. */
HS_INTERNAL bool hs_restart_board(hs_connection *connection, int64_t board, int64_t version);

/* What a row of `boards` says of format 2. */
typedef struct hs_board_marks {
    bool is_upgraded, is_sealed;
} hs_board_marks;

/* From the statement's row of `boards`. Fails for a later format. */
HS_INTERNAL bool hs_read_board_marks(hs_connection *connection, sqlite3_stmt *row,
                                     hs_board_marks *marks);

/* These two are for use within a write. */
/* `*board` is the id to give it, or 0 for a new one. Its log starts with a gap after `version`, if
 * that is not 0, so that those who had the board open read it again. */
HS_INTERNAL bool hs_add_board(hs_connection *connection, hs_slice name, hs_slice options,
                              int64_t capacity, int64_t version, int64_t *board);
/* Gives a board format 2 and that seal, and logs a notice, which raises its version by one. */
HS_INTERNAL bool hs_mark_board(hs_connection *connection, int64_t board, bool is_sealed);

#endif
