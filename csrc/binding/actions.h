/* What the methods do on a board in memory, in a file or in SQLite. */
#ifndef HS_ACTIONS_H
#define HS_ACTIONS_H

#include "binding/call.h"
#include "binding/rows.h"
#include "core/writes.h"

/* read_actions.c */
HS_INTERNAL hs_action hs_do_count, hs_do_qualifies, hs_do_row, hs_do_rows, hs_do_page, hs_do_among,
    hs_do_sorted, hs_do_refresh, hs_do_options;

/* view.c */
HS_INTERNAL hs_action hs_do_group, hs_do_groups;

/* each.c */
HS_INTERNAL hs_action hs_do_each;
/* Pushes HS_NAMES_UPVALUE and HS_NAME_CACHE_UPVALUE. */
HS_INTERNAL void hs_push_name_cache(lua_State *L);

/* edit_actions.c */
HS_INTERNAL hs_action hs_do_update, hs_do_remove, hs_do_remove_at, hs_do_remove_range, hs_do_clear;

/* token_actions.c */
HS_INTERNAL hs_action hs_do_submit_once, hs_do_seal, hs_do_is_sealed;

/* modify.c */
HS_INTERNAL hs_action hs_do_modify;

/* submit_actions.c */
HS_INTERNAL hs_action hs_do_submit, hs_do_preview, hs_do_submit_all, hs_do_merge;

/* A call with one row, and what became of that. Without a position there are only two results. */
typedef struct hs_submitted {
    const hs_call *call;
    hs_outcome outcome;
    hs_standing standing;
} hs_submitted;

HS_INTERNAL hs_edit hs_submit_edit; /* of an hs_submitted */
HS_INTERNAL int hs_return_submitted(lua_State *L, hs_status status, const hs_submitted *submit,
                                    const hs_error *error);
/* Pushes the upvalues from HS_FIRST_OUTCOME_UPVALUE on. */
HS_INTERNAL void hs_push_outcomes(lua_State *L);

/* text_actions.c */
HS_INTERNAL hs_action hs_do_save, hs_do_serialize, hs_do_format;

/* The questions about one player are inline, since they take only a few dozen nanoseconds. */

static HS_ALWAYS_INLINE int hs_do_rank(lua_State *L, hs_call *call) {
    size_t rank = hs_rank_of_player(hs_readable(L, call->handle), call->selection.id);
    if (rank) {
        hs_push_count(L, rank);
    } else {
        lua_pushnil(L);
    }
    return 1;
}

static HS_ALWAYS_INLINE int hs_do_score(lua_State *L, hs_call *call) {
    const hs_row *row = hs_find_player(hs_readable(L, call->handle), call->selection.id);
    if (!row) {
        lua_pushnil(L);
        return 1;
    }
    hs_word keys[HS_MAX_KEYS];
    hs_copy_keys(hs_schema_of(call), row, keys);
    return hs_push_keys(L, hs_schema_of(call), keys);
}

static HS_ALWAYS_INLINE int hs_do_percentile(lua_State *L, hs_call *call) {
    const hs_board *board = hs_readable(L, call->handle);
    hs_lead lead;
    hs_lead_init(&lead, &board->order, false);
    const hs_row *row = hs_locate_player(board, call->selection.id, &lead);
    if (!row) {
        lua_pushnil(L);
        return 1;
    }
    hs_push_real(L, 100 * (double)hs_count_worse(board, row) / (double)hs_board_count(board));
    return 1;
}

#endif
