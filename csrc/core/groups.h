/* The groups of one column: for each of its values, the rows that have it, in board order.
 *
 * The trees borrow the board's rows. A group that has lost its last row stays until the next
 * settle, so that undoing a change needs no memory. */
#ifndef HS_GROUPS_H
#define HS_GROUPS_H

#include "core/row.h"

typedef struct hs_group {
    hs_tree order;    /* (order key, row), like the board's */
    hs_tree distinct; /* only under HS_TIES_DENSE */
    struct hs_group *next_unsettled;
    uint16_t length; /* of the value */
    bool is_unsettled;
    char value[]; /* as hs_id_bytes gives it */
} hs_group;

typedef struct hs_groups {
    const hs_schema *schema;
    hs_heap *heap;
    uint64_t seed;
    int column;
    hs_tree directory; /* (hash of the value, group) */
    hs_tree siblings;  /* (hash of id and value, order key, row), of players with several rows */
    hs_group *unsettled;
} hs_groups;

/* `number` says which group column, from 1. */
HS_INTERNAL hs_groups hs_groups_make(const hs_schema *schema, hs_heap *heap, uint64_t seed,
                                     int number);
HS_INTERNAL void hs_groups_free(hs_groups *groups);
HS_INTERNAL void hs_groups_settle(hs_groups *groups);

/* The group of a checked value, or NULL. */
HS_INTERNAL hs_group *hs_groups_find(const hs_groups *groups, hs_value value);
/* In no particular order. `index` is below the directory's count. */
HS_INTERNAL hs_group *hs_groups_at(const hs_groups *groups, size_t index);
/* A string borrows from the group. */
HS_INTERNAL hs_value hs_group_value(const hs_groups *groups, const hs_group *group);
/* A player's best row in `group`, or NULL, given the player's best on the board. */
HS_INTERNAL const hs_row *hs_group_best(const hs_groups *groups, const hs_group *group,
                                        const hs_row *best);

/* A row, and the way to its place in its group. */
typedef struct hs_member {
    const hs_row *row;
    hs_group *group; /* NULL without a row, or where its value is nil */
    hs_tree_path path, distinct_path;
} hs_member;

/* One row that replaces another. It is planned apart from being made, so that other work can be
 * done while the leaves come from memory. */
typedef struct hs_regrouping {
    hs_member removed, added;
} hs_regrouping;

/* Either row may be NULL. These are false when memory runs out, and then no row has moved. The
 * opposite change, before the next settle, cannot fail. */
HS_INTERNAL bool hs_groups_plan(hs_groups *groups, const hs_row *removed, const hs_row *added,
                                hs_regrouping *plan);
HS_INTERNAL bool hs_groups_exchange(hs_groups *groups, hs_regrouping *plan);

/* For every row of a player who has several on the board. False when memory runs out. */
HS_INTERNAL bool hs_groups_add_sibling(hs_groups *groups, const hs_row *row);
/* Does nothing if the row was not added. */
HS_INTERNAL void hs_groups_drop_sibling(hs_groups *groups, const hs_row *row);

#endif
