#include "core/sort.h"

#include "core/tree.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void merge_sort(uint32_t *items, uint32_t *spare, size_t count, hs_comparator *compare,
                       const void *context) {
    if (count < 2) {
        return;
    }
    size_t half = count / 2;
    merge_sort(items, spare, half, compare, context);
    merge_sort(items + half, spare, count - half, compare, context);
    memcpy(spare, items, half * sizeof *items);
    for (size_t left = 0, right = half, out = 0; left < half; out++) {
        bool takes_right = right < count && compare(context, items[right], spare[left]) < 0;
        items[out] = takes_right ? items[right++] : spare[left++];
    }
}

void hs_sort(size_t count, hs_comparator *compare, const void *context, hs_buffer *order) {
    uint32_t *items = count ? hs_buffer_extend(order, (count + count / 2) * sizeof *items) : NULL;
    if (!items) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        items[i] = (uint32_t)i;
    }
    merge_sort(items, items + count, count, compare, context);
    order->length = count * sizeof *items;
}

typedef struct entry_array {
    hs_word *words;
    size_t length; /* in words */
    size_t stride;
} entry_array;

static bool is_in_order(entry_array entries, size_t key_words) {
    for (size_t at = entries.stride; at < entries.length; at += entries.stride) {
        const hs_word *entry = entries.words + at;
        if (hs_compare_words(entry - entries.stride, entry, key_words) > 0) {
            return false;
        }
    }
    return true;
}

static hs_word varying_bits(entry_array entries, size_t word) {
    hs_word varying = 0;
    for (size_t at = word; at < entries.length; at += entries.stride) {
        varying |= entries.words[at] ^ entries.words[word];
    }
    return varying;
}

/* One pass of a radix sort: copies the entries to `to` in order of one digit of one word. */
static void distribute(entry_array from, size_t word, int shift, hs_word *to) {
    size_t next[DIGITS + 1] = {0};
    for (size_t at = word; at < from.length; at += from.stride) {
        next[(from.words[at] >> shift) % DIGITS + 1] += from.stride;
    }
    for (size_t digit = 1; digit < DIGITS; digit++) {
        next[digit] += next[digit - 1];
    }
    for (size_t at = 0; at < from.length; at += from.stride) {
        size_t *offset = &next[(from.words[at + word] >> shift) % DIGITS];
        hs_copy_words(to + *offset, from.words + at, from.stride);
        *offset += from.stride;
    }
}

static entry_array entries_in(const hs_buffer *buffer, size_t entry_words) {
    return (entry_array){(hs_word *)(void *)buffer->bytes, buffer->length / sizeof(hs_word),
                         entry_words};
}

bool hs_sort_entries(hs_buffer *entries, size_t entry_words, size_t key_words) {
    if (is_in_order(entries_in(entries, entry_words), key_words)) {
        return true;
    }
    hs_buffer spare = {.heap = entries->heap};
    if (!hs_buffer_extend(&spare, entries->length)) {
        return false;
    }
    for (size_t word = key_words; word-- > 0;) {
        hs_word varying = varying_bits(entries_in(entries, entry_words), word);
        for (int shift = 0; shift < 64; shift++) {
            if (varying >> shift & 1) { /* a digit starts at a bit that tells entries apart */
                hs_buffer sorted = spare;
                distribute(entries_in(entries, entry_words), word, shift,
                           (hs_word *)(void *)sorted.bytes);
                spare = *entries;
                *entries = sorted;
                shift += DIGIT_BITS - 1;
            }
        }
    }
    hs_buffer_free(&spare);
    return true;
}
