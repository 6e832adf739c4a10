#include "sqlite/queue.h"

/* The flags of `activity`. */
enum { IS_WRITING = 1, IS_COMING_BACK = 2, ACTIVITY_FLAGS = 3 };

enum {
    SHORTEST_TURN_MS = 4,
    ROUNDS_A_TIMEOUT = 4,
    PAUSE_MS = 2,    /* a writer that has paused for so long has left room for the others */
    SILENCE_MS = 20, /* a first waiter with no pulse for so long may be passed */
    OVERDUE_MS = 50, /* one that has waited for so long no longer believes `activity` */
    LOOKS_A_PLACE = 8,
    LEAST_SLEEP_US = 80,
    MOST_SLEEP_US = 1500,
    MOST_SLEEP_OF_FIRST_US = 400,
    FURTHEST_PLACE = 32
};

/* Negative for a ticket that has been passed. */
static int place_of(const hs_queue *queue, uint16_t ticket) {
    return (int16_t)(uint16_t)(ticket - queue->shared->first_ticket);
}

static int count_waiters(const hs_queue *queue) {
    int count = place_of(queue, queue->shared->next_ticket);
    return count > 0 ? count : 0;
}

/* Also if the clock has been set back. */
static bool has_elapsed(int64_t span, int64_t since, int64_t now) {
    return now < since || now - since >= span;
}

static void make_first(hs_queue *queue, uint16_t ticket) {
    queue->shared->first_ticket = ticket;
    queue->shared->pulse++;
}

static void give_up_ticket(hs_queue *queue) {
    if (queue->has_ticket && place_of(queue, queue->ticket) == 0) {
        make_first(queue, (uint16_t)(queue->ticket + 1));
    } else if (queue->has_ticket && (uint16_t)(queue->ticket + 1) == queue->shared->next_ticket) {
        queue->shared->next_ticket = queue->ticket; /* so nobody need wait to pass it */
    }
    queue->has_ticket = false;
}

bool hs_queue_is_first(const hs_queue *queue) {
    return queue->has_ticket && place_of(queue, queue->ticket) <= 0;
}

/* In a larger crowd each writer has more to catch up on, which takes a longer turn to repay. But
 * all the turns together must stay well within a timeout. */
static int length_of_turn(int waiters, double timeout) {
    int turn = SHORTEST_TURN_MS + waiters;
    double round = timeout / ROUNDS_A_TIMEOUT;
    return waiters > 0 && turn * waiters > round ? 1 + (int)round / waiters : turn;
}

bool hs_queue_may_try(hs_queue *queue, int64_t now, double timeout) {
    if (!queue->has_ticket) {
        int waiters = count_waiters(queue);
        queue->has_paused = has_elapsed(PAUSE_MS, queue->last_wrote, now);
        if (waiters == 0 || queue->has_paused) {
            queue->turn_began = now;
        }
        return !has_elapsed(length_of_turn(waiters, timeout), queue->turn_began, now);
    }
    uint8_t before = queue->activity_seen;
    queue->activity_seen = queue->shared->activity;
    if (!hs_queue_is_first(queue)) {
        queue->first_since = now;
        return false;
    }
    int flags = queue->activity_seen & ACTIVITY_FLAGS;
    return flags == 0 || (flags == IS_COMING_BACK && queue->activity_seen == before) ||
           has_elapsed(OVERDUE_MS, queue->first_since, now);
}

/* Waking takes time from the writer, so waiters sleep longer in a slower queue. */
static int sleep_for_a_place(hs_queue *queue, int64_t now) {
    int moves = -place_of(queue, queue->first_seen);
    if (moves != 0) {
        queue->pace = (now - queue->moved_at) / moves;
        queue->first_seen = queue->shared->first_ticket;
        queue->moved_at = now;
    }
    int64_t pace = now - queue->moved_at > queue->pace ? now - queue->moved_at : queue->pace;
    int64_t sleep = LEAST_SLEEP_US + (pace > 1 ? pace * 1000 / LOOKS_A_PLACE : 0);
    return sleep < MOST_SLEEP_US ? (int)sleep : MOST_SLEEP_US;
}

static int at_most_furthest(int place) {
    return place < FURTHEST_PLACE ? place : FURTHEST_PLACE;
}

int hs_queue_wait(hs_queue *queue, int64_t now) {
    volatile hs_queue_counters *shared = queue->shared;
    /* A waiter that was passed keeps its old ticket, and so counts as first. But if the queue now
     * looks empty, the writer would never give way to it, so it takes a new ticket. */
    bool is_empty = count_waiters(queue) == 0;
    if (!queue->has_ticket || is_empty) {
        queue->ticket = is_empty ? shared->first_ticket : shared->next_ticket;
        shared->next_ticket = (uint16_t)(queue->ticket + 1);
        queue->has_ticket = true;
        queue->first_seen = shared->first_ticket;
        queue->pace = 0;
        queue->first_since = queue->moved_at = queue->pulse_seen_at = now;
    }
    int sleep = sleep_for_a_place(queue, now);
    int place = place_of(queue, queue->ticket);
    if (place <= 0) {
        shared->pulse += place == 0;
        return sleep < MOST_SLEEP_OF_FIRST_US ? sleep : MOST_SLEEP_OF_FIRST_US;
    }
    place = at_most_furthest(place);
    /* The first is also silent while it catches up, which takes longer in a larger crowd. */
    int patience = SILENCE_MS + at_most_furthest(count_waiters(queue)) + place;
    if (queue->pulse_seen != shared->pulse) {
        queue->pulse_seen = shared->pulse;
        queue->pulse_seen_at = now;
    } else if (has_elapsed(patience, queue->pulse_seen_at, now)) {
        make_first(queue, queue->ticket); /* the nearest who is alive gets here first */
        return LEAST_SLEEP_US;
    }
    return place * sleep;
}

static void note_activity(hs_queue *queue, int flags) {
    queue->shared->activity = (uint8_t)((queue->shared->activity | ACTIVITY_FLAGS) + 1 + flags);
}

void hs_queue_start_write(hs_queue *queue, int64_t now) {
    queue->turn_began = queue->has_ticket ? now : queue->turn_began;
    queue->is_writing = true;
    note_activity(queue, IS_WRITING);
    give_up_ticket(queue);
}

void hs_queue_leave(hs_queue *queue, int64_t now) {
    if (queue->is_writing) {
        queue->is_writing = false;
        queue->last_wrote = now;
        note_activity(queue, queue->has_paused ? 0 : IS_COMING_BACK);
    }
    give_up_ticket(queue);
}
