/* What the methods do on a board in memory, in a file or in SQLite. */
#ifndef HS_ACTIONS_H
#define HS_ACTIONS_H

#include "binding/call.h"

/* read_actions.c */
HS_INTERNAL hs_action hs_do_rank, hs_do_score, hs_do_percentile, hs_do_count, hs_do_qualifies,
    hs_do_row, hs_do_rows, hs_do_page, hs_do_among, hs_do_sorted, hs_do_refresh, hs_do_options;

/* each.c */
HS_INTERNAL hs_action hs_do_each;
/* Pushes HS_NAMES_UPVALUE and HS_NAME_CACHE_UPVALUE. */
HS_INTERNAL void hs_push_name_cache(lua_State *L);

/* write_actions.c */
HS_INTERNAL hs_action hs_do_submit, hs_do_submit_all, hs_do_update, hs_do_remove, hs_do_remove_at,
    hs_do_clear;
/* Pushes the upvalues from HS_FIRST_OUTCOME_UPVALUE on. */
HS_INTERNAL void hs_push_outcomes(lua_State *L);

/* text_actions.c */
HS_INTERNAL hs_action hs_do_save, hs_do_serialize, hs_do_format;

#endif
