/* One board's rows, log of changes and seal, as the backend of store/backend.h. */
#ifndef HS_SQLITE_BOARD_H
#define HS_SQLITE_BOARD_H

#include "sqlite/connection.h"

/* The backend is a further user of the connection. `options` are the stored ones that the board is
 * opened with. NULL when memory runs out.
 *
 * `*stamp` gets a number that is new to the connection whenever the board has changed. An indexed
 * board `in_slices` gets a further slice of its rows at each read, and no stamp until it has all.
 */
HS_INTERNAL hs_backend *hs_new_sqlite_backend(hs_connection *connection, int64_t board,
                                              hs_slice name, hs_slice options,
                                              hs_durability durability, bool in_slices,
                                              int64_t *stamp);

/* Call when a held transaction was not kept, before it is let go. Each open board then takes back,
 * at its next call, what it saw of that transaction. */
HS_INTERNAL void hs_rewind_boards(hs_connection *connection);

#endif
