/* Rows copied out of a board with their numbers, so that they outlive any change to it.
 * A listing is a buffer of hs_listed records; when memory runs out, its `failed` is set. */
#ifndef HS_LISTING_H
#define HS_LISTING_H

#include "core/blueprint.h"
#include "core/reads.h"

typedef struct hs_listed {
    uint32_t size; /* of this record */
    uint32_t rank, position;
    uint32_t group_rank; /* 0 unless listed among others */
    hs_word row[];
} hs_listed;

static inline const hs_row *hs_listed_row(const hs_listed *listed) {
    return (const hs_row *)listed->row;
}

/* Lengthens the listing by a record whose row is yet to be written. NULL when memory runs out. */
HS_INTERNAL hs_listed *hs_list_room(size_t rank, size_t position, size_t row_size,
                                    hs_buffer *listing);
/* Ranges must start at 1 or later. */
HS_INTERNAL void hs_list_range(const hs_board *board, hs_range range, hs_buffer *listing);
/* A range of the rows in another order: stable, with nil last and strings folded. */
HS_INTERNAL void hs_list_sorted(const hs_board *board, const hs_term *terms, size_t term_count,
                                hs_range range, hs_buffer *listing);
/* The best row of each of those players, once, in board order. */
HS_INTERNAL void hs_list_among(const hs_board *board, const hs_value *ids, size_t id_count,
                               hs_buffer *listing);

#endif
