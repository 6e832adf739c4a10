/* What every source file needs: linkage, compiler hints and byte ranges. */
#ifndef HS_BASE_H
#define HS_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Marks what the sources share but the library must not export. A macro rather than a compiler
 * flag, because luarocks chooses the flags. */
#ifndef HS_INTERNAL
#if defined(__GNUC__) && !defined(_WIN32)
#define HS_INTERNAL __attribute__((visibility("hidden")))
#else
#define HS_INTERNAL
#endif
#endif

/* Marks an opener. */
#if defined(_WIN32)
#define HS_EXPORT __declspec(dllexport)
#elif defined(__GNUC__)
#define HS_EXPORT __attribute__((visibility("default")))
#else
#define HS_EXPORT
#endif

#if defined(__GNUC__)
#define HS_ALWAYS_INLINE inline __attribute__((always_inline))
/* A function that only prefetches must be HS_ALWAYS_INLINE, or GCC drops calls to it as idle. */
#define HS_PREFETCH(address) __builtin_prefetch(address)
#else
#define HS_ALWAYS_INLINE inline
#define HS_PREFETCH(address) ((void)(address))
#endif

/* MSVC has C11's keywords only behind a switch, which LuaRocks does not pass. */
#if defined(__GNUC__)
#define HS_NORETURN __attribute__((noreturn))
#elif defined(_MSC_VER)
#define HS_NORETURN __declspec(noreturn)
#else
#define HS_NORETURN
#endif

/* Before a short loop of a constant length. */
#if defined(__GNUC__) && __GNUC__ >= 8
#define HS_UNROLLED _Pragma("GCC unroll 32")
#else
#define HS_UNROLLED
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define HS_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#else
#define HS_PRINTF(format_at)
#endif

enum { HS_CACHE_LINE = 64 };

/* The bytes need not exist. */
static HS_ALWAYS_INLINE void hs_prefetch_bytes(const void *start, size_t count) {
    for (size_t offset = 0; offset < count; offset += 2 * (size_t)HS_CACHE_LINE) {
        uintptr_t pair = (uintptr_t)start + offset;
        HS_PREFETCH((const void *)pair);                   // NOLINT(*-int-to-ptr)
        HS_PREFETCH((const void *)(pair + HS_CACHE_LINE)); // NOLINT(*-int-to-ptr)
    }
}

#define HS_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Borrowed bytes, not NUL-terminated. */
typedef struct hs_slice {
    const char *bytes;
    size_t length;
} hs_slice;

static inline hs_slice hs_slice_of(const char *text) {
    return (hs_slice){text, strlen(text)};
}

/* `text` without its first `count` bytes, which it must have. */
static inline hs_slice hs_slice_after(hs_slice text, size_t count) {
    return (hs_slice){text.bytes + count, text.length - count};
}

static inline bool hs_slice_equal(hs_slice a, hs_slice b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.bytes, b.bytes, a.length) == 0);
}

/* By their bytes, with a prefix first: -1, 0 or 1. */
static inline int hs_slice_compare(hs_slice a, hs_slice b) {
    int order = memcmp(a.bytes, b.bytes, a.length < b.length ? a.length : b.length);
    return order ? (order > 0) - (order < 0) : (a.length > b.length) - (a.length < b.length);
}

#endif
