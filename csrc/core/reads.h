/* Questions about a board's order: players, ranks and ranges. */
#ifndef HS_READS_H
#define HS_READS_H

#include "core/board.h"

/* The best row of the player whose id, once cleaned, is `id`. NULL if there is none, or can be
 * none. */
HS_INTERNAL const hs_row *hs_find_uncleaned(const hs_board *board, hs_value id, hs_lead *lead);

/* `lead` is as for hs_board_locate. */
static HS_ALWAYS_INLINE const hs_row *hs_locate_player(const hs_board *board, hs_value id,
                                                       hs_lead *lead) {
    /* Stored ids are clean, so an exact match needs no cleaning. */
    bool is_text = board->schema->columns[board->schema->id].type == HS_TYPE_STRING;
    const hs_row *row = NULL;
    if (is_text) {
        /* A short id may end in the next cache line, and its length is still on its way. */
        HS_PREFETCH((const char *)((uintptr_t)id.string.bytes + 15)); // NOLINT(*-int-to-ptr)
        row = hs_board_locate(board, id.string, lead);
    }
    return row ? row : hs_find_uncleaned(board, id, lead);
}

static HS_ALWAYS_INLINE const hs_row *hs_find_player(const hs_board *board, hs_value id) {
    return hs_locate_player(board, id, NULL);
}

/* The tree that hs_rank_of counts in. */
static inline const hs_tree *hs_ranking_tree(const hs_board *board) {
    if (board->schema->rules.ties != HS_TIES_DENSE) {
        return &board->order;
    }
    return board->indexes            ? &board->indexes->distinct
           : hs_board_is_view(board) ? &board->view.group->distinct
                                     : &board->order;
}

HS_INTERNAL size_t hs_position_of(const hs_board *board, const hs_row *row);
/* The rank of a row at `order_key`, whether or not the board holds one. */
HS_INTERNAL size_t hs_rank_of(const hs_board *board, const hs_word *order_key);

/* 0 if there is no such player. */
static HS_ALWAYS_INLINE size_t hs_rank_of_player(const hs_board *board, hs_value id) {
    hs_lead lead;
    hs_lead_init(&lead, hs_ranking_tree(board), false);
    const hs_row *row = hs_locate_player(board, id, &lead);
    if (!row) {
        return 0;
    }
    return lead.path.leaf && board->schema->rules.ties != HS_TIES_COMPETITION
               ? hs_lead_count_before(&lead, hs_row_order_key(row)) + 1
               : hs_rank_of(board, hs_row_order_key(row));
}

HS_INTERNAL size_t hs_count_worse(const hs_board *board, const hs_row *row);

/* Inclusive positions. Empty when `first` is above `last`. */
typedef struct hs_range {
    size_t first, last;
} hs_range;

static inline size_t hs_range_count(hs_range range) {
    return range.first > range.last ? 0 : range.last - range.first + 1;
}

typedef enum hs_selector { HS_BY_POSITION = 1, HS_BY_PLAYER, HS_BY_KEY } hs_selector;

/* Which neighbouring rows a call is about. Only the fields of its selector are set. */
typedef struct hs_selection {
    hs_selector by;
    /* On the board, or among the rows with those keys. They may reach past the ends. */
    hs_range positions;
    /* A player's best row and its neighbours. At either end the window shifts, to keep its size. */
    hs_value id;
    size_t above, below;
    hs_word best, worst; /* the words of the first key, both included */
} hs_selection;

/* The rows whose first key is from `low` to `high`: numbers of either kind, but not NaN. */
HS_INTERNAL hs_selection hs_selection_between(const hs_schema *schema, hs_value low, hs_value high);
/* Where those rows are now. The range lies within the board, or is empty. */
HS_INTERNAL hs_range hs_select(const hs_board *board, const hs_selection *selection);

/* A pass over the rows with their ranks. Valid until the board's version changes. */
typedef struct hs_walk {
    const hs_row *row;
    size_t position, rank;
    hs_run run;
    bool is_long; /* it has crossed a leaf, so rows are fetched ahead of it */
} hs_walk;

enum { HS_WALK_LOOKAHEAD = 16 };

/* Starts fetching the row that is `steps` ahead, if it is in the same leaf. */
static HS_ALWAYS_INLINE void hs_walk_prefetch(const hs_walk *walk, const hs_board *board,
                                              size_t steps) {
    if (steps < walk->run.count) {
        const hs_tree *order = &board->order;
        hs_row_prefetch(hs_row_of_entry(order, walk->run.entry + steps * order->entry_words));
    }
}

/* The rank of the row at `position` in a list whose previous row has `previous_rank`. */
static inline size_t hs_next_rank(hs_ties ties, size_t previous_rank, size_t position, bool tied) {
    if (ties == HS_TIES_ORDINAL) {
        return position;
    }
    return tied ? previous_rank : ties == HS_TIES_DENSE ? previous_rank + 1 : position;
}

/* These return false past the end. */
HS_INTERNAL bool hs_walk_start(hs_walk *walk, const hs_board *board, size_t position);
HS_INTERNAL bool hs_walk_to_next_leaf(hs_walk *walk, const hs_board *board);

static inline bool hs_walk_next(hs_walk *walk, const hs_board *board) {
    const hs_schema *schema = board->schema;
    const hs_word *previous = walk->run.entry;
    if (walk->run.count > 1) {
        walk->run = (hs_run){walk->run.entry + board->order.entry_words, walk->run.count - 1};
        if (walk->is_long) {
            hs_walk_prefetch(walk, board, HS_WALK_LOOKAHEAD);
        }
    } else if (!hs_walk_to_next_leaf(walk, board)) {
        return false;
    }
    walk->row = hs_row_of_entry(&board->order, walk->run.entry);
    bool tied = schema->rules.ties != HS_TIES_ORDINAL &&
                hs_compare_words(previous, walk->run.entry, schema->key_count) == 0;
    walk->rank = hs_next_rank(schema->rules.ties, walk->rank, ++walk->position, tied);
    return true;
}

#endif
