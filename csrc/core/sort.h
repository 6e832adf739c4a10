/* Stable sorts. qsort is not stable, and takes no context. */
#ifndef HS_SORT_H
#define HS_SORT_H

#include "base/heap.h"

/* Below 0 if item `a` comes before item `b`. */
typedef int hs_comparator(const void *context, uint32_t a, uint32_t b);

/* Fills the empty `order` with the numbers 0 to `count` - 1 as uint32_t, sorted stably. */
HS_INTERNAL void hs_sort(size_t count, hs_comparator *compare, const void *context,
                         hs_buffer *order);

/* Reads such a list of numbers. */
static inline uint32_t hs_number_at(const hs_buffer *numbers, size_t index) {
    return ((const uint32_t *)(const void *)numbers->bytes)[index];
}

/* Sorts entries of `entry_words` uint64_t by their first `key_words`, stably and in linear time.
 * False when memory runs out, and then they are as they were. */
HS_INTERNAL bool hs_sort_entries(hs_buffer *entries, size_t entry_words, size_t key_words);

#endif
