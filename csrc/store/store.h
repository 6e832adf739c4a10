/* The one path that every write takes, and what a store implements to stand on it.
 *
 * The core decides a write and records it in a journal; a store only saves what the journal says.
 * So the rules exist once, whatever the board lives in. No Lua code runs on this path. */
#ifndef HS_STORE_H
#define HS_STORE_H

#include "core/journal.h"

typedef struct hs_store hs_store;

typedef struct hs_store_calls {
    /* Brings the board up to date, and says whether that changed it. For a write it locks first,
     * and holds the lock if it succeeds. */
    hs_status (*begin)(hs_store *store, hs_board *board, bool to_write, bool *changed,
                       hs_error *error);
    /* Makes the journal durable, and unlocks whether or not it could. */
    hs_status (*commit)(hs_store *store, const hs_journal *journal, hs_error *error);
    /* Unlocks. */
    void (*abort)(hs_store *store);
    /* Frees the store. */
    void (*close)(hs_store *store);
} hs_store_calls;

/* The start of each store's own struct. */
struct hs_store {
    const hs_store_calls *calls;
    bool always_current; /* every read catches up first */
    bool in_doubt;       /* a commit's outcome is unknown, so the next read catches up */
};

/* What one write does to the board. */
typedef hs_status hs_edit(hs_journal *journal, void *context, hs_error *error);

/* Locks, catches up, edits and commits; or undoes the edit. `store` is NULL for a board in memory.
 */
HS_INTERNAL hs_status hs_write(hs_board *board, hs_store *store, hs_edit *edit, void *context,
                               hs_error *error);
HS_INTERNAL hs_status hs_catch_up(hs_board *board, hs_store *store, bool *changed, hs_error *error);

#endif
