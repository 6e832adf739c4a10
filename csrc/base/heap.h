/* The source of all memory, and a growable byte buffer on top of it. */
#ifndef HS_HEAP_H
#define HS_HEAP_H

#include "base/base.h"

typedef struct hs_heap {
    /* Like realloc, and like free when `new_size` is 0. The shape of a lua_Alloc. */
    void *(*resize)(void *context, void *block, size_t old_size, size_t new_size);
    void *context;
    size_t in_use; /* bytes */
} hs_heap;

/* NULL when memory runs out. `size` is above 0. */
HS_INTERNAL void *hs_allocate(hs_heap *heap, size_t size);
/* NULL when memory runs out, and then `block` is still valid. */
HS_INTERNAL void *hs_reallocate(hs_heap *heap, void *block, size_t old_size, size_t new_size);
/* `block` may be NULL. */
HS_INTERNAL void hs_release(hs_heap *heap, void *block, size_t size);

/* Start one as {.heap = heap}. Once memory has run out, `failed` stays set and appends do nothing,
 * so a writer checks once, at its end. The bytes are aligned for any of our structs. */
typedef struct hs_buffer {
    hs_heap *heap;
    char *bytes;
    size_t length, capacity;
    bool failed;
} hs_buffer;

/* Lengthens the buffer by `size` bytes (above 0) and returns them, unset. NULL on failure. */
HS_INTERNAL void *hs_buffer_extend(hs_buffer *buffer, size_t size);
HS_INTERNAL void hs_buffer_repeat(hs_buffer *buffer, char byte, size_t count);
/* Leaves the buffer empty and usable. */
HS_INTERNAL void hs_buffer_free(hs_buffer *buffer);

static inline void hs_buffer_append(hs_buffer *buffer, const void *bytes, size_t size) {
    if (size > 0 && size <= buffer->capacity - buffer->length && !buffer->failed) {
        memcpy(buffer->bytes + buffer->length, bytes, size);
        buffer->length += size;
    } else if (size > 0 && hs_buffer_extend(buffer, size)) {
        memcpy(buffer->bytes + buffer->length - size, bytes, size);
    }
}

static inline hs_slice hs_buffer_slice(const hs_buffer *buffer) {
    return (hs_slice){buffer->bytes ? buffer->bytes : "", buffer->length};
}

#endif
