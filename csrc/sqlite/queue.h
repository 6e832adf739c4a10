/* The order in which writers try SQLite's write lock.
 *
 * That lock has no queue, and handing it over is costly: the next writer must read what it missed.
 * So waiters take tickets, only the first of them tries the lock, and a writer that does not pause
 * keeps it for a turn of some milliseconds.
 *
 * The queue is only advice, and the lock alone keeps writers apart. A program that ignores it, a
 * race on its counters, or a waiter that is stopped or killed can cost the others a moment at most.
 * Times are in milliseconds. */
#ifndef HS_SQLITE_QUEUE_H
#define HS_SQLITE_QUEUE_H

#include "base/base.h"

/* What all processes see. The counters wrap. Releases that share a database must agree on them. */
typedef struct hs_queue_counters {
    uint16_t next_ticket, first_ticket;
    uint8_t pulse; /* rises while the first waiter is alive, and when another becomes the first */
    uint8_t activity; /* rises as a write starts and as it ends, above two flags */
} hs_queue_counters;

/* One connection's part in it. Start it as {0} with `shared` set. */
typedef struct hs_queue {
    volatile hs_queue_counters *shared; /* NULL for no queue */
    bool has_ticket, is_writing, has_paused;
    uint8_t pulse_seen, activity_seen;
    uint16_t ticket, first_seen;
    int64_t pace; /* how long the queue last took to move one place */
    int64_t moved_at, pulse_seen_at, first_since, turn_began, last_wrote;
} hs_queue;

/* Whether it is this writer's turn to try the lock. */
HS_INTERNAL bool hs_queue_may_try(hs_queue *queue, int64_t now, double timeout);
/* Joins the queue, or keeps the place in it. Returns how many microseconds to sleep. */
HS_INTERNAL int hs_queue_wait(hs_queue *queue, int64_t now);
HS_INTERNAL bool hs_queue_is_first(const hs_queue *queue);

/* Call on getting the lock. */
HS_INTERNAL void hs_queue_start_write(hs_queue *queue, int64_t now);
/* Call when a write is over, or given up. */
HS_INTERNAL void hs_queue_leave(hs_queue *queue, int64_t now);

#endif
