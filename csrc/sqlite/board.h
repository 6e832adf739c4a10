/* One board's rows and log of changes, as the backend of store/backend.h. */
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

#endif
