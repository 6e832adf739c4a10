/* Waits for SQLite's locks: in the queue for the write lock, and otherwise by trying again. */
#include "sqlite/connection_parts.h"

sqlite3_int64 hs_milliseconds_now(const hs_connection *connection) {
    sqlite3_int64 now = 0;
    connection->system->xCurrentTimeInt64(connection->system, &now);
    return now;
}

/* In microseconds. SQLite's own handler backs off to 100 ms, and then a busy writer starves the
 * others. */
static int pause_between_tries(void) {
    unsigned char jitter = 0;
    sqlite3_randomness(1, &jitter);
    return 50 + 4 * jitter;
}

int hs_wait_for_lock(void *context, int attempts) {
    hs_connection *connection = context;
    sqlite3_int64 now = hs_milliseconds_now(connection);
    if (attempts == 0 || now < connection->waiting_since) {
        connection->waiting_since = now;
    }
    if (connection->never_waits ||
        (double)(now - connection->waiting_since) >= connection->durability.timeout * 1000) {
        return 0;
    }
    connection->system->xSleep(connection->system, pause_between_tries());
    return 1;
}

void hs_leave_queue(hs_connection *connection) {
    if ((connection->queue.has_ticket && !connection->keeps_place) ||
        connection->queue.is_writing) {
        hs_queue_leave(&connection->queue, hs_milliseconds_now(connection));
    }
}

bool hs_begin_transaction(hs_connection *connection, bool to_write) {
    bool begun = HS_RUN(connection, to_write ? HS_SQL_BEGIN_WRITE : HS_SQL_BEGIN_READ, "");
    connection->in_transaction = begun;
    return begun;
}

static bool try_to_lock(hs_connection *connection) {
    sqlite3_busy_handler(connection->database, NULL, NULL);
    bool begun = hs_begin_transaction(connection, true);
    sqlite3_busy_handler(connection->database, hs_wait_for_lock, connection);
    return begun;
}

hs_turn hs_wait_in_queue(hs_connection *connection, bool stops_when_next, int64_t *waited) {
    hs_queue *queue = &connection->queue;
    double timeout = connection->durability.timeout * 1000;
    connection->keeps_place = false;
    for (int64_t now = hs_milliseconds_now(connection);;) {
        double left = timeout - (double)*waited;
        /* With half its time gone, a writer no longer waits for its turn. */
        bool ignores_queue = left <= (double)*waited && !connection->never_waits;
        if (hs_queue_may_try(queue, now, timeout) || ignores_queue) {
            if (try_to_lock(connection)) {
                hs_queue_start_write(queue, now);
                return HS_TURN_BEGUN;
            }
            if (connection->failure.status != HS_BUSY || left <= 0) {
                hs_leave_queue(connection);
                return HS_TURN_FAILED;
            }
        }
        int microseconds = hs_queue_wait(queue, now);
        if (connection->never_waits) {
            connection->keeps_place = true;
            hs_connection_fail(connection, HS_BUSY, "it is another writer's turn");
            return HS_TURN_FAILED;
        }
        if (stops_when_next && hs_queue_is_first(queue)) {
            return HS_TURN_IS_NEXT;
        }
        double longest = ignores_queue ? pause_between_tries() : left * 1000 / 4;
        connection->system->xSleep(connection->system,
                                   microseconds < longest ? microseconds : (int)longest);
        int64_t before = now;
        now = hs_milliseconds_now(connection);
        *waited += now > before ? now - before : 0;
    }
}
