/* The table of C functions through which the SQLite library, a rock of its own, stores a board.
 *
 * The two libraries are built apart, and meet only here and in the private Lua modules that
 * hiscore.sqlite requires. Raise HS_BACKEND_VERSION whenever either of those, or hs_status,
 * changes: hiscore.sqlite refuses a pair whose versions differ. No Lua code runs during these
 * calls. */
#ifndef HS_BACKEND_H
#define HS_BACKEND_H

#include "base/error.h"
#include "store/token.h"

enum { HS_BACKEND_VERSION = 6 };

/* A row as stored_rows.h describes it. An arrival number of 0 stands for no row. */
typedef struct hs_stored_row {
    int64_t arrival;
    hs_slice line;
    hs_slice player; /* its id, only in a change that is given to the backend */
} hs_stored_row;

typedef struct hs_stored_change {
    hs_stored_row removed, added;
} hs_stored_change;

/* What has happened since the caller last caught up. */
typedef enum hs_news {
    HS_NO_NEWS,
    HS_CHANGES_FOLLOW,
    HS_PLAYERS_FOLLOW, /* forget the rows of the backend's `players`, and `select` each of them */
    HS_ALL_ROWS_FOLLOW /* as additions to an empty board, in order of arrival */
} hs_news;

typedef struct hs_backend hs_backend;

/* A call that returns false has set the backend's `failure`. A line that a call gives out is valid
 * until the next call. */
typedef struct hs_backend_calls {
    /* Starts a transaction. One `to_write` may come without the lock, so that others need not wait
     * while the caller takes in the news. It then calls `begin` again, without an `end`. */
    bool (*begin)(hs_backend *backend, bool to_write, bool wants_all_rows, hs_news *news);
    /* Makes that player's rows the changes that follow, as additions. */
    bool (*select)(hs_backend *backend, hs_slice player);
    /* Likewise for the next slice of a board that is still loading. Only if `has_slice`. */
    bool (*select_slice)(hs_backend *backend);
    /* The next change of the news. `*has_more` is false past the last. */
    bool (*next)(hs_backend *backend, hs_stored_change *change, bool *has_more);
    /* Until the caller says this, it gets the same news again. */
    void (*caught_up)(hs_backend *backend);
    /* Sets the line of the row with that arrival number; it is empty if there is none. */
    bool (*find)(hs_backend *backend, hs_stored_row *row);
    /* Comes before a write's changes: how many they are, and how many rows the board then has. */
    void (*expect)(hs_backend *backend, size_t changes, size_t rows);
    bool (*clear)(hs_backend *backend);
    bool (*change)(hs_backend *backend, hs_stored_change change);
    /* Stores the token unless the board has seen it, and forgets a few old ones. */
    bool (*spend)(hs_backend *backend, hs_token token, bool *is_new);
    bool (*seal)(hs_backend *backend, bool is_sealed);
    bool (*commit)(hs_backend *backend);
    /* Ends the call, and keeps nothing that was not committed. */
    void (*end)(hs_backend *backend);
    void (*close)(hs_backend *backend);
} hs_backend_calls;

typedef struct hs_failure {
    hs_status status;
    char message[512];
} hs_failure;

/* The start of the library's own struct. Lua passes it on as a userdata that holds a pointer to it;
 * whoever takes the pointer leaves NULL there. */
struct hs_backend {
    const hs_backend_calls *calls;
    const hs_failure *failure;
    const char *path;
    /* The rest is as stored, after a `begin` that succeeded. */
    int64_t capacity; /* 0 for none */
    bool is_sealed;
    bool is_gone; /* dropped, or lost in a restore; this is also set by a `begin` that failed */
    bool holds_lock;
    bool is_held; /* within a longer transaction, which a write that stops midway would ruin */
    int64_t last_arrival; /* with news: no new row may have this number or a lower one */
    hs_slice players; /* with HS_PLAYERS_FOLLOW: a length byte and an id for each, maybe repeated */
    bool has_slice;   /* with HS_PLAYERS_FOLLOW: more rows come after those of the players */
    hs_slice options; /* valid until the next `begin` */
    int64_t options_version; /* 0 for those it was opened with; rises whenever they change */
};

#endif
