/* UTF-8 as a player sees it. Except where said, `text` must be valid UTF-8. */
#ifndef HS_UNICODE_H
#define HS_UNICODE_H

#include "base/heap.h"

/* The length of the well-formed sequence that starts any non-empty `text`, or 0 if none does. */
HS_INTERNAL size_t hs_utf8_decode(hs_slice text, uint32_t *code_point);
HS_INTERNAL void hs_utf8_append(hs_buffer *out, uint32_t code_point);
/* Takes any bytes. */
HS_INTERNAL bool hs_utf8_valid(hs_slice text);

typedef enum hs_character_class {
    HS_CHARACTER_OTHER,
    HS_CHARACTER_CAPITAL, /* upper or title case */
    HS_CHARACTER_LETTER,  /* any other letter */
    HS_CHARACTER_MARK,
    HS_CHARACTER_SPACE,  /* white space that is no control character */
    HS_CHARACTER_CONTROL /* C0, DEL, C1, and the line and paragraph separators */
} hs_character_class;

HS_INTERNAL hs_character_class hs_classify(uint32_t code_point);
HS_INTERNAL bool hs_has_control(hs_slice text);

/* Without outer Unicode white space, tabs and line ends included. Takes any bytes. */
HS_INTERNAL hs_slice hs_trim(hs_slice text);

/* The bytes in the first character (extended grapheme cluster) of non-empty `text`. */
HS_INTERNAL size_t hs_character_length(hs_slice text);
HS_INTERNAL hs_slice hs_first_characters(hs_slice text, size_t count);
/* The terminal cells that one character takes: 0, 1 or 2. */
HS_INTERNAL size_t hs_character_width(hs_slice character);
/* How many bytes of the character that starts `text` come before the first code point that a
 * reader could not see: a control, a mark with nothing under it, or an invisible one that has no
 * effect on its neighbours. */
HS_INTERNAL size_t hs_visible_length(hs_slice text, size_t character_length);
/* Whether it has a visible letter or digit that can change the order of a line on screen. */
HS_INTERNAL bool hs_has_right_to_left(hs_slice text);

/* Appends a form of `text` without case or accents, whose bytes sort A to Z. Composed and
 * decomposed spellings give the same bytes, and so do o and slashed O, or ss and sharp s. */
HS_INTERNAL void hs_fold(hs_slice text, hs_buffer *folded);

#endif
