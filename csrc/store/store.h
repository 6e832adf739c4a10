/* The one path that every write takes, and what a store implements to stand on it.
 *
 * The core decides a write and records it in a journal; a store only saves what the journal says.
 * So the rules exist once, whatever the board lives in. No Lua code runs on this path. */
#ifndef HS_STORE_H
#define HS_STORE_H

#include "core/journal.h"
#include "store/token.h"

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
    /* These two are part of a write that has begun, and NULL in a store of nothing but rows. */
    hs_status (*spend)(hs_store *store, hs_token token, bool *is_new, hs_error *error);
    hs_status (*seal)(hs_store *store, bool is_sealed, hs_error *error);
} hs_store_calls;

/* The start of each store's own struct. */
struct hs_store {
    const hs_store_calls *calls;
    bool always_current;     /* every read catches up first */
    bool is_sealed;          /* as of the last `begin` */
    bool is_gone;            /* likewise: the board was dropped, and so reads as empty */
    bool has_more_than_rows; /* the write in hand has spent a token or set the seal */
    bool in_doubt;           /* a commit's outcome is unknown, so the next read catches up */
};

/* What one write does to the board. */
typedef hs_status hs_edit(hs_journal *journal, void *context, hs_error *error);

/* Locks, catches up, edits and commits; or undoes the edit. `store` is NULL for a board in memory.
 */
HS_INTERNAL hs_status hs_write(hs_board *board, hs_store *store, hs_edit *edit, void *context,
                               hs_error *error);
HS_INTERNAL hs_status hs_catch_up(hs_board *board, hs_store *store, bool *changed, hs_error *error);

/* These are for an edit. */

/* Fails with HS_SEALED if the board takes no scores. `store` may be NULL. */
static inline hs_status hs_check_unsealed(const hs_store *store, hs_error *error) {
    return store && store->is_sealed ? hs_fail(error, HS_SEALED, "the board is sealed") : HS_OK;
}

/* Spends the token, unless the store has seen it. */
HS_INTERNAL hs_status hs_spend_token(hs_store *store, const hs_schema *schema, hs_slice token,
                                     bool *is_new, hs_error *error);
HS_INTERNAL hs_status hs_set_seal(hs_store *store, bool is_sealed, hs_error *error);

#endif
