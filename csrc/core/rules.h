/* The rules that turn a caller's values into a row. They need no board, so a board whose rows are
 * on a server follows them too.
 *
 * `values` has one entry a column, nil where it is left out, and is checked and completed in place.
 * `held` has the values of a row that the board holds. A refusal is HS_INVALID. */
#ifndef HS_RULES_H
#define HS_RULES_H

#include "core/row.h"

/* Checks the values of a submit, as far as can be done without the player's row. */
HS_INTERNAL hs_status hs_check_submit(const hs_schema *schema, hs_value *values, hs_error *error);
/* Checks the values of a row that stands alone, as a new player's does. */
HS_INTERNAL hs_status hs_check_whole_row(const hs_schema *schema, hs_value *values,
                                         hs_error *error);
/* The same without `min` and `max`, which may have changed since the row was stored. */
HS_INTERNAL hs_status hs_check_stored_row(const hs_schema *schema, hs_value *values,
                                          hs_error *error);
/* Checks the whole row that `modify` is to give the player `id`, who has the row `held` or NULL. A
 * value that stays as it is need not be within `min` and `max`. */
HS_INTERNAL hs_status hs_check_modified(const hs_schema *schema, hs_value id, const hs_value *held,
                                        hs_value *values, hs_error *error);
/* Checks the keys alone. */
HS_INTERNAL hs_status hs_check_keys(const hs_schema *schema, hs_value *values, hs_error *error);
/* Checks the values of an update, and takes those left out from `held`. */
HS_INTERNAL hs_status hs_check_update(const hs_schema *schema, const hs_value *held,
                                      hs_value *values, hs_error *error);
/* Turns a checked submit's amounts into the player's whole new row. A new player has NULL `totals`.
 */
HS_INTERNAL hs_status hs_total_up(const hs_schema *schema, const hs_value *totals, hs_value *values,
                                  hs_error *error);

/* Whether a submit with the key words `keys` replaces its player's row. */
static inline bool hs_submit_replaces(const hs_schema *schema, const hs_word *keys,
                                      const hs_word *held_keys) {
    return schema->rules.keep == HS_KEEP_BEST
               ? hs_compare_words(keys, held_keys, schema->key_count) < 0
               : schema->rules.keep != HS_KEEP_FIRST;
}

HS_INTERNAL bool hs_same_values(const hs_schema *schema, const hs_value *held,
                                const hs_value *values);
/* Refuses a rename to an id that another player has. */
HS_INTERNAL hs_status hs_fail_taken(const hs_schema *schema, hs_value id, hs_error *error);

#endif
