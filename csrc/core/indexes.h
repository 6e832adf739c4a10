/* The secondary indexes of a board, which find players, dense ranks and groups without a scan. */
#ifndef HS_INDEXES_H
#define HS_INDEXES_H

#include "core/groups.h"
#include "core/id_table.h"

typedef struct hs_indexes {
    const hs_schema *schema;
    hs_heap *heap;
    uint64_t seed;
    hs_id_table best;   /* each player's best row */
    hs_tree siblings;   /* (id hash, order key, row) for every row of a player who has several */
    hs_tree distinct;   /* keys -> how many rows have them; only under HS_TIES_DENSE */
    hs_groups groups[]; /* one for each group column */
} hs_indexes;

/* NULL when memory runs out. */
HS_INTERNAL hs_indexes *hs_indexes_new(const hs_schema *schema, hs_heap *heap, uint64_t seed);
/* `indexes` may be NULL. */
HS_INTERNAL void hs_indexes_free(hs_indexes *indexes);

/* Enters `added` and then drops `removed`; either may be NULL. False when memory runs out, and then
 * nothing has changed. Exchanging them back, before the next settle, cannot fail. `probe` is NULL,
 * or is for the id of `added` on a board that keeps one row a player. */
HS_INTERNAL bool hs_indexes_exchange(hs_indexes *indexes, const hs_row *removed,
                                     const hs_row *added, const hs_probe *probe);
HS_INTERNAL void hs_indexes_settle(hs_indexes *indexes);

/* `lead` is as for hs_id_table_find. */
static HS_ALWAYS_INLINE const hs_row *hs_indexes_best(const hs_indexes *indexes, hs_slice id,
                                                      hs_lead *lead) {
    return hs_id_table_find(&indexes->best, indexes->schema, hs_hash(indexes->seed, id), id, lead)
        ->row;
}

#endif
