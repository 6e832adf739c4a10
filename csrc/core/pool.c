#include "core/pool.h"

/* Without this, AddressSanitizer would not see a freed row being used. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(block, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(block, size) ((void)0)
#endif

/* The first chunk holds a top 10 of short names and the row that is about to enter it. */
enum { FIRST_CHUNK = 11 * 32, LARGEST_CHUNK = 64 * 1024 };

enum { SMALLEST_BLOCK = 32, BLOCK_STEP = 16 };

static size_t class_for(size_t size) {
    return size > SMALLEST_BLOCK ? (size - SMALLEST_BLOCK + BLOCK_STEP - 1) / BLOCK_STEP : 0;
}

static size_t block_size(size_t class) {
    return SMALLEST_BLOCK + class * BLOCK_STEP;
}

typedef struct hs_chunk {
    struct hs_chunk *older;
    uint32_t size, used;
    uint64_t blocks[];
} hs_chunk;

static void *cut_block(hs_pool *pool, hs_heap *heap, size_t size) {
    hs_chunk *chunk = pool->newest;
    if (!chunk || chunk->size - chunk->used < size) {
        uint32_t room = !chunk                        ? FIRST_CHUNK
                        : chunk->size < LARGEST_CHUNK ? chunk->size * 2
                                                      : chunk->size;
        chunk = hs_allocate(heap, sizeof(hs_chunk) + room);
        if (!chunk) {
            return NULL;
        }
        *chunk = (hs_chunk){.older = pool->newest, .size = room};
        if (pool->newest) { /* so that no row of 32 or 64 bytes lies in two cache lines */
            chunk->used = (uint32_t)((0 - (uintptr_t)chunk->blocks) % 64);
        }
        pool->newest = chunk;
    }
    chunk->used += (uint32_t)size;
    return (char *)chunk->blocks + chunk->used - size;
}

void *hs_pool_take(hs_pool *pool, hs_heap *heap, size_t size) {
    size_t class = class_for(size);
    if (class >= HS_POOL_CLASSES) {
        return hs_allocate(heap, size);
    }
    size = block_size(class);
    void **block = pool->spare[class];
    if (!block) {
        return cut_block(pool, heap, size);
    }
    ASAN_UNPOISON_MEMORY_REGION(block, size);
    memcpy(&pool->spare[class], block, sizeof(void *));
    return block;
}

void hs_pool_give(hs_pool *pool, hs_heap *heap, void *block, size_t size) {
    size_t class = class_for(size);
    if (class >= HS_POOL_CLASSES) {
        hs_release(heap, block, size);
        return;
    }
    memcpy(block, &pool->spare[class], sizeof(void *));
    pool->spare[class] = block;
    ASAN_POISON_MEMORY_REGION(block, block_size(class));
}

void hs_pool_free(hs_pool *pool, hs_heap *heap) {
    while (pool->newest) {
        hs_chunk *chunk = pool->newest;
        pool->newest = chunk->older;
        ASAN_UNPOISON_MEMORY_REGION(chunk->blocks, chunk->size);
        hs_release(heap, chunk, sizeof(hs_chunk) + chunk->size);
    }
    *pool = (hs_pool){0};
}
