/* A board's rows, in order. This holds them; writes.h decides what enters, and reads.h ranks them.
 * Positions count from 1. */
#ifndef HS_BOARD_H
#define HS_BOARD_H

#include "core/indexes.h"
#include "core/pool.h"

enum {
    HS_MAX_ROWS = INT32_MAX - 1,
    HS_SCANNED_ROWS = 16 /* up to here a scan is as fast as indexes, and far smaller */
};

typedef struct hs_past hs_past;

typedef struct hs_board {
    const hs_schema *schema; /* borrowed, like the heap */
    hs_heap *heap;
    uint64_t seed;
    uint64_t version;     /* grows with every change, so that a reader can tell it is stale */
    hs_word next_arrival; /* above every row's */
    hs_tree order;        /* (order key, row) */
    hs_indexes *indexes;  /* NULL in a view, and until hs_needs_indexes */
    hs_past *past;        /* NULL unless the board has snapshots; see snapshot.h */
    union {
        hs_pool pool;
        struct {
            const hs_indexes *indexes; /* the whole board's */
            const hs_groups *groups;
            const hs_group *group;
        } view;
    };
} hs_board;

HS_INTERNAL void hs_board_init(hs_board *board, const hs_schema *schema, hs_heap *heap,
                               uint64_t seed);
/* Frees every row. The board stays usable, and needs no other clean-up. */
HS_INTERNAL void hs_board_empty(hs_board *board);
/* Swaps the rows of two boards of one schema. hs_retire_rows must follow, or a swap back. */
HS_INTERNAL void hs_board_swap(hs_board *a, hs_board *b);

static inline size_t hs_board_count(const hs_board *board) {
    return board->order.count;
}

static inline bool hs_needs_indexes(const hs_schema *schema, size_t rows) {
    return rows > (schema->rules.group_count ? 0 : HS_SCANNED_ROWS);
}

/* The groups of a group column, counted from 1. NULL if the board has never had a row. */
static inline const hs_groups *hs_board_groups(const hs_board *board, int number) {
    return board->indexes ? &board->indexes->groups[number - 1] : NULL;
}

/* Makes `view` a board of the rows that have a checked `value` in that group column. It can only be
 * read, owns nothing, and is valid while `board` has the same version as it. */
HS_INTERNAL void hs_board_view(const hs_board *board, int number, hs_value value, hs_board *view);

/* Only a view can lack indexes that it needs. An empty view is like any empty board. */
static inline bool hs_board_is_view(const hs_board *board) {
    return board->schema->rules.group_count && !board->indexes && hs_board_count(board) > 0;
}

/* `position` is from 1 to the count. */
static inline const hs_row *hs_board_at(const hs_board *board, size_t position) {
    return hs_row_of_entry(&board->order, hs_tree_at(&board->order, position - 1).entry);
}

/* hs_board_locate, on a board without indexes of its own. */
HS_INTERNAL const hs_row *hs_board_search(const hs_board *board, hs_slice id, hs_lead *lead);

/* The best row with exactly those id bytes, or NULL. `lead` is NULL, or is in the tree where the
 * caller will look for that row next. */
static HS_ALWAYS_INLINE const hs_row *hs_board_locate(const hs_board *board, hs_slice id,
                                                      hs_lead *lead) {
    return board->indexes ? hs_indexes_best(board->indexes, id, lead)
                          : hs_board_search(board, id, lead);
}

static HS_ALWAYS_INLINE const hs_row *hs_board_best(const hs_board *board, hs_slice id) {
    return hs_board_locate(board, id, NULL);
}

/* A hint that hs_board_best will soon be asked about that id. */
static HS_ALWAYS_INLINE void hs_board_prefetch(const hs_board *board, hs_slice id) {
    if (board->indexes) {
        hs_id_table_prefetch(&board->indexes->best, hs_hash(board->seed, id));
    }
}

/* The rest is for the journal, which keeps changes undoable. */

/* A row that is not yet on the board. NULL when memory runs out. */
HS_INTERNAL const hs_row *hs_board_new_row(hs_board *board, const hs_value *values,
                                           const hs_word *order_key);
HS_INTERNAL void hs_board_free_row(hs_board *board, const hs_row *row);

/* One row that replaces another. Either may be NULL. */
typedef struct hs_change {
    const hs_row *removed, *added;
    bool evicts; /* the added row is not the removed one's successor */
} hs_change;

/* Where the removed row stood before a change, and where the added row stands after it. */
typedef struct hs_move {
    size_t from, to;
} hs_move;

/* The ways to the places of a change, begun early so that their memory has time to come. */
typedef struct hs_route {
    hs_tree_path added; /* sought for the added row's order key */
    hs_lead removed;
    hs_probe player; /* without a slot, until hs_route_find_player has used the indexes */
} hs_route;

static inline void hs_route_init(hs_route *route, const hs_board *board) {
    hs_lead_init(&route->removed, &board->order, true);
    route->player = (hs_probe){0};
}

/* Starts fetching the slot of the added row's id. */
static HS_ALWAYS_INLINE void hs_route_seek_player(hs_route *route, const hs_board *board,
                                                  hs_slice id) {
    if (board->indexes) {
        route->player.hash = hs_hash(board->seed, id);
        hs_id_table_prefetch(&board->indexes->best, route->player.hash);
    }
}

/* The row of that same id, or NULL. Only on a board that keeps one row a player. */
static HS_ALWAYS_INLINE const hs_row *hs_route_find_player(hs_route *route, const hs_board *board,
                                                           hs_slice id) {
    if (!board->indexes) {
        return hs_board_search(board, id, NULL);
    }
    route->player.slot = hs_id_table_find(&board->indexes->best, board->schema, route->player.hash,
                                          id, &route->removed);
    return route->player.slot->row;
}

/* Builds the indexes if one more row will need them. False when memory runs out. */
HS_INTERNAL bool hs_board_prepare(hs_board *board);
/* `route` may be NULL. False when memory runs out, and then the rows are unchanged. The opposite
 * change, made before the next settle, cannot fail. */
HS_INTERNAL bool hs_board_apply(hs_board *board, hs_change change, hs_route *route, hs_move *move);
HS_INTERNAL void hs_board_settle(hs_board *board);

/* The first invariant that the board breaks, or NULL. For tests. */
HS_INTERNAL const char *hs_board_fault(const hs_board *board);

#endif
