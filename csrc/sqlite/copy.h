/* The methods that `store:copy` reads and writes with.
 *
 * Each end of a copy is a database object with a connection of its own, in one transaction from
 * `begin_copy` until it is closed. So the source is a snapshot, the target gets everything or
 * nothing, and the Lua code that runs in between can still use boards. */
#ifndef HS_SQLITE_COPY_H
#define HS_SQLITE_COPY_H

#include "sqlite/database.h"

/* begin_copy(to_write): the object that the other methods are for. */
HS_INTERNAL int hs_begin_copy(lua_State *L);
/* count(id): a board's rows. */
HS_INTERNAL int hs_count_for_copy(lua_State *L);
/* batch(of_tokens, id): some of a board's rows or tokens, and whether more may follow. Without an
 * id it continues. Each is its arrival or time, a space, a length, a space, and that many bytes. */
HS_INTERNAL int hs_read_for_copy(lua_State *L);
/* add_board(name, options, capacity, id, version): its id. The last two may be nil. */
HS_INTERNAL int hs_copy_board(lua_State *L);
/* add_row(id, arrival, line) */
HS_INTERNAL int hs_copy_row(lua_State *L);
/* add_token(id, token, time), after `mark` */
HS_INTERNAL int hs_copy_token(lua_State *L);
/* mark(id, is_sealed): upgrades the board. */
HS_INTERNAL int hs_copy_marks(lua_State *L);
HS_INTERNAL int hs_commit_copy(lua_State *L);

/* A fork, or the replacement of the files, ends the transaction between two calls. */
HS_INTERNAL bool hs_is_still_copying(hs_connection *connection);

#endif
