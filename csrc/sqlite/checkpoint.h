/* Every checkpoint of an open database, but for SQLite's own at the last close, which is alone.
 *
 * Before 3.51.3, a checkpoint does not notice if a writer starts the WAL afresh under it. It then
 * marks frames as copied that never were, and their commits are lost (SQLite's "WAL-reset bug").
 * No mode is safe by itself, since each goes on as a passive one when it cannot get the write lock.
 * So frames are copied only while we hold that lock.
 *
 * Call these outside a transaction, after a read in WAL mode. They never wait, and give SQLITE_BUSY
 * if another connection was in the way. */
#ifndef HS_SQLITE_CHECKPOINT_H
#define HS_SQLITE_CHECKPOINT_H

#include <sqlite3.h>

#include "base/base.h"

/* Takes the place of SQLite's automatic checkpoints. Call it after each commit, from a WAL hook. */
HS_INTERNAL void hs_checkpoint_if_due(sqlite3 *database, int frames, bool is_held);

/* Copies all of the WAL into the main file. */
HS_INTERNAL int hs_checkpoint(sqlite3 *database);

/* The same, and cuts the WAL to nothing. The connection must have no busy handler. */
HS_INTERNAL int hs_checkpoint_and_truncate(sqlite3 *database);

#endif
