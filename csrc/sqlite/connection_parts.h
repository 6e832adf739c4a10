/* What the files behind connection.h share. Each uses only those that come before it here,
 * and transactions.c uses them all. */
#ifndef HS_SQLITE_CONNECTION_PARTS_H
#define HS_SQLITE_CONNECTION_PARTS_H

#include "sqlite/connection.h"

#ifdef _WIN32
#define current_process() 1L /* there is no fork */
#define SLEEPS_BRIEFLY false /* the queue needs sleeps of under a millisecond */
#else
#include <unistd.h>
#define current_process() ((long)getpid())
#define SLEEPS_BRIEFLY true
#endif

#define READ_ONLY "the database or its folder cannot be written to"
#define REPLACED "the database's files were removed or replaced while in use"
#define MISSING REPLACED "; put the database back, or open the store again to start a new one"
#define HELD                                                                                       \
    "another process holds the database for longer than the timeout; if its files were removed "   \
    "or replaced, close the other programs that use it"

/* statements.c */

HS_INTERNAL bool hs_fail_as_sqlite_says(hs_connection *connection);
HS_INTERNAL bool hs_execute(hs_connection *connection, const char *sql);
/* Fails, and sets `must_reopen`, if it is not the one that the database was opened with. */
HS_INTERNAL bool hs_check_user_version(hs_connection *connection);

/* turns.c */

HS_INTERNAL sqlite3_int64 hs_milliseconds_now(const hs_connection *connection);
/* SQLite's busy handler: sleeps a little, or returns 0 once the timeout has passed. */
HS_INTERNAL int hs_wait_for_lock(void *context, int attempts);
HS_INTERNAL void hs_leave_queue(hs_connection *connection);
HS_INTERNAL bool hs_begin_transaction(hs_connection *connection, bool to_write);
/* As hs_connection_take_turn, for a connection that has a queue. */
HS_INTERNAL hs_turn hs_wait_in_queue(hs_connection *connection, bool stops_when_next,
                                     int64_t *waited);

/* recovery.c */

HS_INTERNAL void hs_forbid_checkpoint(hs_connection *connection);
HS_INTERNAL void hs_close_database(hs_connection *connection);
/* A forked child holds none of the locks that its copy of SQLite believes it holds. So it closes
 * every inherited connection, without the checkpoint that would touch the files, before it opens
 * any: SQLite shares what it knows about a file between connections. `reopening` keeps its epoch if
 * its files are the same, which spares each child reading every row again. */
HS_INTERNAL void hs_forget_inherited(hs_connections *all, const hs_connection *reopening);
/* Closes the connection and its siblings, if their files no longer bear their names. Fails, and
 * leaves them open, while they alone can save the WAL or keep it from the wrong main file. */
HS_INTERNAL bool hs_close_if_replaced(hs_connection *connection);

/* opening.c */

HS_INTERNAL bool hs_apply_sync(hs_connection *connection, bool sync);
/* After a failure, close the database. `*may_retry` says whether waiting may help. */
HS_INTERNAL bool hs_open_database(hs_connection *connection, bool may_create, bool *may_retry);

#endif
