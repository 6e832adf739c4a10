#include "base/heap.h"

void *hs_allocate(hs_heap *heap, size_t size) {
    return hs_reallocate(heap, NULL, 0, size);
}

void *hs_reallocate(hs_heap *heap, void *block, size_t old_size, size_t new_size) {
    void *resized = heap->resize(heap->context, block, old_size, new_size);
    if (resized) {
        heap->in_use += new_size - old_size;
    }
    return resized;
}

void hs_release(hs_heap *heap, void *block, size_t size) {
    if (block) {
        heap->resize(heap->context, block, size, 0);
        heap->in_use -= size;
    }
}

static bool grow_buffer(hs_buffer *buffer, size_t extra) {
    if (extra > SIZE_MAX / 2 - buffer->length) {
        return false;
    }
    size_t capacity = buffer->capacity < 128 ? 256 : buffer->capacity * 2;
    if (capacity < buffer->length + extra || capacity > SIZE_MAX / 2) {
        capacity = buffer->length + extra;
    }
    char *bytes = hs_reallocate(buffer->heap, buffer->bytes, buffer->capacity, capacity);
    if (!bytes) {
        return false;
    }
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

void *hs_buffer_extend(hs_buffer *buffer, size_t size) {
    if (buffer->failed ||
        (size > buffer->capacity - buffer->length && !grow_buffer(buffer, size))) {
        buffer->failed = true;
        return NULL;
    }
    buffer->length += size;
    return buffer->bytes + buffer->length - size;
}

void hs_buffer_repeat(hs_buffer *buffer, char byte, size_t count) {
    void *space = count ? hs_buffer_extend(buffer, count) : NULL;
    if (space) {
        memset(space, byte, count);
    }
}

void hs_buffer_free(hs_buffer *buffer) {
    hs_release(buffer->heap, buffer->bytes, buffer->capacity);
    *buffer = (hs_buffer){.heap = buffer->heap};
}
