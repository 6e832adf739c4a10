/* Memory for a board's rows. Most rows are a few dozen bytes, and malloc would add half again. */
#ifndef HS_POOL_H
#define HS_POOL_H

#include "base/heap.h"

enum { HS_POOL_CLASSES = 3 }; /* blocks of 32, 48 and 64 bytes */

/* Start one as {0}. A block given back is used again; chunks go back to the heap only together. */
typedef struct hs_pool {
    struct hs_chunk *newest;
    void *spare[HS_POOL_CLASSES]; /* a list of free blocks for each size */
} hs_pool;

/* Aligned for a 64-bit word. NULL when memory runs out. */
HS_INTERNAL void *hs_pool_take(hs_pool *pool, hs_heap *heap, size_t size);
HS_INTERNAL void hs_pool_give(hs_pool *pool, hs_heap *heap, void *block, size_t size);
/* Every block must have been given back. */
HS_INTERNAL void hs_pool_free(hs_pool *pool, hs_heap *heap);

#endif
