/* What a submit, an update or a removal changes on a board in memory, by the rules of rules.h.
 *
 * `values` has one entry a column, nil where it is left out, and is checked and completed in place.
 * After a failure the journal may hold part of the write, and must be undone. */
#ifndef HS_WRITES_H
#define HS_WRITES_H

#include "core/journal.h"
#include "core/reads.h"
#include "core/rules.h"

typedef enum hs_outcome {
    HS_ADDED,
    HS_UPDATED,
    HS_UNCHANGED,
    HS_MISSED,
    HS_DUPLICATE,
    HS_REMOVED
} hs_outcome;

/* Of the row added, replaced or left standing; 0 where there is no such number. */
typedef struct hs_standing {
    size_t rank, previous_rank, position;
} hs_standing;

/* `standing` may be NULL, which saves ranking. */
HS_INTERNAL hs_status hs_submit(hs_journal *journal, hs_value *values, hs_outcome *outcome,
                                hs_standing *standing, hs_error *error);
/* Makes the checked `values` the whole row of a player who has the row `known` or NULL, whatever
 * `keep` says. */
HS_INTERNAL hs_status hs_put_row(hs_journal *journal, const hs_row *known, const hs_value *values,
                                 hs_outcome *outcome, hs_standing *standing, hs_error *error);
/* One submit, kept at once: for filling a board that no store watches. */
HS_INTERNAL hs_status hs_board_load_row(hs_board *board, hs_value *values, hs_error *error);

/* The rank that a new player with the keys in `values` would get, or 0. */
HS_INTERNAL hs_status hs_qualify(const hs_board *board, hs_value *values, size_t *rank,
                                 hs_error *error);

/* Sets the non-nil `values` in `row`. With `rename_all`, a new id goes to all its player's rows. */
HS_INTERNAL hs_status hs_update(hs_journal *journal, const hs_row *row, hs_value *values,
                                bool rename_all, size_t *rank, hs_error *error);

HS_INTERNAL hs_status hs_remove_row(hs_journal *journal, const hs_row *row, hs_error *error);
/* Removes `row` and every other row of its player. */
HS_INTERNAL hs_status hs_remove_player(hs_journal *journal, const hs_row *row, hs_error *error);

/* The range must lie within the board. */
HS_INTERNAL hs_status hs_remove_range(hs_journal *journal, hs_range range, hs_error *error);

/* These repeat what another process decided, and apply no rules. HS_INVALID if the row cannot be,
 * or is already there, or is not there to forget. */
HS_INTERNAL hs_status hs_restore_row(hs_journal *journal, hs_value *values, hs_word arrival,
                                     hs_error *error);
HS_INTERNAL hs_status hs_forget_row(hs_journal *journal, hs_value *values, hs_word arrival,
                                    hs_error *error);

#endif
