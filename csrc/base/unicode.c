#include "base/unicode.h"

#include "base/unicode_tables.h"

enum {
    MONGOLIAN_VOWEL_SEPARATOR = 0x180E,
    NON_JOINER = 0x200C,
    JOINER = 0x200D,
    BRAILLE_BLANK = 0x2800,
    TEXT_SELECTOR = 0xFE0E,
    EMOJI_SELECTOR = 0xFE0F,
    BLACK_FLAG = 0x1F3F4, /* tags after it spell the flag of a region */
    FIRST_TAG = 0xE0020,
    CLOSING_TAG = 0xE007F,
    /* Hangul syllables are laid out by lead, vowel and tail, so they need no table. */
    HANGUL_FIRST = 0xAC00,
    HANGUL_LEADS = 19,
    HANGUL_VOWELS = 21,
    HANGUL_TAILS = 28, /* the first stands for none */
    JAMO_LEAD = 0x1100,
    JAMO_VOWEL = 0x1161,
    JAMO_TAIL = 0x11A7
};

size_t hs_utf8_decode(hs_slice text, uint32_t *code_point) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    if (bytes[0] < 0x80) {
        *code_point = bytes[0];
        return 1;
    }
    size_t length = 2U + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || length > text.length) {
        return 0;
    }
    uint32_t value = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        value = value << 6 | (bytes[i] & 0x3FU);
    }
    if (value < least[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF)) {
        return 0;
    }
    *code_point = value;
    return length;
}

void hs_utf8_append(hs_buffer *out, uint32_t code_point) {
    static const unsigned char leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t length = 1U + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    char bytes[4];
    for (size_t i = length - 1; i > 0; i--) {
        bytes[i] = (char)(0x80 | (code_point & 0x3F));
        code_point >>= 6;
    }
    bytes[0] = (char)(leads[length] | code_point);
    hs_buffer_append(out, bytes, length);
}

/* The code point at `*at`, which moves past it, even over a stray byte. */
static uint32_t utf8_next(hs_slice text, size_t *at) {
    uint32_t code_point = 0xFFFD;
    size_t length = hs_utf8_decode(hs_slice_after(text, *at), &code_point);
    *at += length ? length : 1;
    return code_point;
}

/* The offset of the first byte from `at` on that is not ASCII, or the length. */
static size_t utf8_skip_ascii(hs_slice text, size_t at) {
    for (uint64_t word = 0; text.length - at >= sizeof word; at += sizeof word) {
        memcpy(&word, text.bytes + at, sizeof word);
        if (word & UINT64_C(0x8080808080808080)) {
            break;
        }
    }
    while (at < text.length && (unsigned char)text.bytes[at] < 0x80) {
        at++;
    }
    return at;
}

bool hs_utf8_valid(hs_slice text) {
    for (size_t at = utf8_skip_ascii(text, 0); at < text.length;) {
        uint32_t code_point = 0;
        size_t length = hs_utf8_decode(hs_slice_after(text, at), &code_point);
        if (length == 0) {
            return false;
        }
        at = utf8_skip_ascii(text, at + length);
    }
    return true;
}

/* The index of the last run that starts at or before `code_point`. The first starts at 0. */
static size_t find_unicode_run(const uint32_t *runs, size_t count, uint32_t code_point) {
    size_t low = 0;
    while (count > 1) {
        size_t half = count / 2;
        low += runs[low + half] >> UCD_START_SHIFT <= code_point ? half : 0;
        count -= half;
    }
    return low;
}

static uint32_t unicode_properties(uint32_t code_point) {
    return ucd_properties[find_unicode_run(ucd_properties, HS_COUNT_OF(ucd_properties),
                                           code_point)];
}

static bool is_control_point(uint32_t code_point) {
    return code_point < 0x20 || (code_point >= 0x7F && code_point < 0xA0) || code_point == 0x2028 ||
           code_point == 0x2029;
}

hs_character_class hs_classify(uint32_t code_point) {
    if (is_control_point(code_point)) {
        return HS_CHARACTER_CONTROL;
    }
    if (code_point >= 0x80) {
        return (hs_character_class)UCD_CLASS(unicode_properties(code_point));
    }
    if ((code_point | 0x20) - 'a' < 26) {
        return code_point < 'a' ? HS_CHARACTER_CAPITAL : HS_CHARACTER_LETTER;
    }
    return code_point == ' ' ? HS_CHARACTER_SPACE : HS_CHARACTER_OTHER;
}

bool hs_has_control(hs_slice text) {
    for (size_t at = 0; at < text.length;) {
        if (text.bytes[at] >= ' ' && text.bytes[at] <= '~') {
            at++;
        } else if (is_control_point(utf8_next(text, &at))) {
            return true;
        }
    }
    return false;
}

/* The bytes in the white space code point that starts non-empty `text`, or 0. */
static HS_ALWAYS_INLINE size_t white_space_length(hs_slice text) {
    uint32_t code_point = (unsigned char)text.bytes[0];
    if (code_point < 0x80) {
        return code_point == ' ' || (code_point >= '\t' && code_point <= '\r');
    }
    size_t length = hs_utf8_decode(text, &code_point);
    return length > 0 && UCD_WHITE_SPACE(unicode_properties(code_point)) ? length : 0;
}

static bool is_visible_ascii(char byte) {
    return byte > ' ' && byte <= '~';
}

hs_slice hs_trim(hs_slice text) {
    if (text.length > 0 && is_visible_ascii(text.bytes[0]) &&
        is_visible_ascii(text.bytes[text.length - 1])) {
        return text;
    }
    while (text.length > 0) {
        size_t length = white_space_length(text);
        if (length == 0) {
            break;
        }
        text = hs_slice_after(text, length);
    }
    while (text.length > 0) {
        size_t last = text.length - 1;
        while (last > 0 && ((unsigned char)text.bytes[last] & 0xC0) == 0x80) {
            last--;
        }
        if (white_space_length(hs_slice_after(text, last)) != text.length - last) {
            break;
        }
        text.length = last;
    }
    return text;
}

static bool is_hangul_syllable(uint32_t code_point) {
    return code_point - HANGUL_FIRST < HANGUL_LEADS * HANGUL_VOWELS * HANGUL_TAILS;
}

static ucd_break grapheme_break_of(uint32_t code_point) {
    if (is_hangul_syllable(code_point)) {
        return (code_point - HANGUL_FIRST) % HANGUL_TAILS == 0 ? UCD_LV : UCD_LVT;
    }
    return (ucd_break)UCD_BREAK(unicode_properties(code_point));
}

/* The rules of UAX #29 that look at one pair alone: GB3 to GB9b. */
static bool grapheme_pair_joins(ucd_break before, ucd_break after) {
    if (before == UCD_CR || before == UCD_LF || before == UCD_CONTROL || after == UCD_CR ||
        after == UCD_LF || after == UCD_CONTROL) {
        return before == UCD_CR && after == UCD_LF;
    }
    if (after == UCD_EXTEND || after == UCD_ZWJ || after == UCD_SPACINGMARK) {
        return true;
    }
    switch (before) {
    case UCD_L:
        return after == UCD_L || after == UCD_V || after == UCD_LV || after == UCD_LVT;
    case UCD_LV:
    case UCD_V:
        return after == UCD_V || after == UCD_T;
    case UCD_LVT:
    case UCD_T:
        return after == UCD_T;
    default:
        return before == UCD_PREPEND;
    }
}

size_t hs_character_length(hs_slice text) {
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    if (text.length == 1 || ((bytes[0] | bytes[1]) < 0x80 && bytes[0] != '\r')) {
        return 1;
    }
    size_t length = 0;
    ucd_break before = grapheme_break_of(utf8_next(text, &length));
    bool in_emoji = before == UCD_PICTOGRAPH; /* ends in a pictograph, extenders, at most one ZWJ */
    bool half_flag = before == UCD_REGIONAL_INDICATOR;
    while (length < text.length) {
        size_t end = length;
        ucd_break after = grapheme_break_of(utf8_next(text, &end));
        bool joins_emoji = in_emoji && before == UCD_ZWJ && after == UCD_PICTOGRAPH; /* GB11 */
        bool ends_flag = half_flag && after == UCD_REGIONAL_INDICATOR; /* GB12, GB13 */
        if (!joins_emoji && !ends_flag && !grapheme_pair_joins(before, after)) {
            break;
        }
        in_emoji = after == UCD_PICTOGRAPH ||
                   (in_emoji && before != UCD_ZWJ && (after == UCD_EXTEND || after == UCD_ZWJ));
        half_flag = !half_flag && after == UCD_REGIONAL_INDICATOR;
        before = after;
        length = end;
    }
    return length;
}

hs_slice hs_first_characters(hs_slice text, size_t count) {
    if (count >= text.length) {
        return text;
    }
    size_t length = 0;
    for (; count > 0 && length < text.length; count--) {
        length += hs_character_length(hs_slice_after(text, length));
    }
    return (hs_slice){text.bytes, length};
}

size_t hs_character_width(hs_slice character) {
    if (character.length == 1) {
        return !is_control_point((unsigned char)character.bytes[0]);
    }
    size_t width = 0;
    bool after_emoji = false;
    for (size_t at = 0; at < character.length && width < 2;) {
        uint32_t code_point = utf8_next(character, &at);
        uint32_t properties = unicode_properties(code_point);
        width += after_emoji && code_point == EMOJI_SELECTOR ? 2 : UCD_WIDTH(properties);
        after_emoji = UCD_EMOJI(properties);
    }
    return width < 2 ? width : 2;
}

static uint32_t display_properties(uint32_t code_point) {
    return ucd_display[find_unicode_run(ucd_display, HS_COUNT_OF(ucd_display), code_point)];
}

bool hs_has_right_to_left(hs_slice text) {
    for (size_t at = utf8_skip_ascii(text, 0); at < text.length; at = utf8_skip_ascii(text, at)) {
        uint32_t properties = display_properties(utf8_next(text, &at));
        if (UCD_RIGHT_TO_LEFT(properties) && !UCD_INVISIBLE(properties)) {
            return true;
        }
    }
    return false;
}

/* Whether an invisible code point changes how the character that starts with `base` is drawn. */
static bool shapes_character(uint32_t base, uint32_t before, uint32_t invisible, uint32_t after) {
    if (invisible >= FIRST_TAG && invisible <= CLOSING_TAG) {
        return before == BLACK_FLAG || (before >= FIRST_TAG && before < CLOSING_TAG);
    }
    if (invisible == JOINER && grapheme_break_of(base) == UCD_PICTOGRAPH) {
        return before != JOINER && grapheme_break_of(after) == UCD_PICTOGRAPH;
    }
    if (UCD_INVISIBLE(display_properties(before))) {
        return false;
    }
    if (invisible == JOINER || invisible == NON_JOINER) {
        return UCD_SHAPED(display_properties(base)) &&
               (invisible == JOINER || hs_classify(before) == HS_CHARACTER_MARK ||
                hs_classify(after) == HS_CHARACTER_MARK || UCD_SHAPED(display_properties(after)));
    }
    if (invisible == TEXT_SELECTOR || invisible == EMOJI_SELECTOR) {
        return UCD_EMOJI(unicode_properties(before)) || grapheme_break_of(before) == UCD_PICTOGRAPH;
    }
    /* No letter of the alphabets before Myanmar's has variants to select. */
    return UCD_SELECTOR(display_properties(invisible)) && before >= 0x1000;
}

static uint32_t utf8_peek(hs_slice text, size_t at) {
    return at < text.length ? utf8_next(text, &at) : 0;
}

static bool starts_visibly(uint32_t first, uint32_t second) {
    if (first < 0x80) {
        return !is_control_point(first);
    }
    if (first == MONGOLIAN_VOWEL_SEPARATOR) {
        return UCD_SHAPED(display_properties(second));
    }
    if (first == BRAILLE_BLANK) {
        return second > BRAILLE_BLANK && second <= BRAILLE_BLANK + 0xFF;
    }
    return UCD_WIDTH(unicode_properties(first)) > 0 && !UCD_INVISIBLE(display_properties(first));
}

size_t hs_visible_length(hs_slice text, size_t character_length) {
    size_t length = 0;
    uint32_t base = utf8_next(text, &length);
    if (!starts_visibly(base, utf8_peek(text, length))) {
        return 0;
    }
    for (uint32_t before = base; length < character_length;) {
        size_t end = length;
        uint32_t code_point = utf8_next(text, &end);
        if (UCD_INVISIBLE(display_properties(code_point)) &&
            !shapes_character(base, before, code_point, utf8_peek(text, end))) {
            break;
        }
        before = code_point;
        length = end;
    }
    return length;
}

static void fold_code_point(uint32_t code_point, hs_buffer *folded) {
    if (is_hangul_syllable(code_point)) {
        uint32_t index = code_point - HANGUL_FIRST;
        hs_utf8_append(folded, JAMO_LEAD + index / HANGUL_TAILS / HANGUL_VOWELS);
        hs_utf8_append(folded, JAMO_VOWEL + index / HANGUL_TAILS % HANGUL_VOWELS);
        if (index % HANGUL_TAILS != 0) {
            hs_utf8_append(folded, JAMO_TAIL + index % HANGUL_TAILS);
        }
        return;
    }
    size_t index = find_unicode_run(ucd_fold_runs, HS_COUNT_OF(ucd_fold_runs), code_point);
    uint32_t run = ucd_fold_runs[index];
    uint32_t offset = code_point - (run >> UCD_START_SHIFT);
    uint32_t target = ucd_fold_targets[index];
    if (offset > UCD_FOLD_LAST(run)) {
        hs_utf8_append(folded, code_point);
    } else if (UCD_FOLD_KIND(run) == UCD_FOLD_TEXT) {
        hs_buffer_append(folded, &ucd_fold_texts[target + 1], ucd_fold_texts[target]);
    } else {
        hs_utf8_append(folded, UCD_FOLD_KIND(run) == UCD_FOLD_SHIFT ? target + offset : target);
    }
}

void hs_fold(hs_slice text, hs_buffer *folded) {
    for (size_t at = 0; at < text.length && !folded->failed;) {
        size_t count = utf8_skip_ascii(text, at) - at;
        if (count == 0) {
            fold_code_point(utf8_next(text, &at), folded);
            continue;
        }
        char *lower = hs_buffer_extend(folded, count);
        for (size_t i = 0; lower && i < count; i++) {
            char byte = text.bytes[at + i];
            lower[i] = (char)(byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte);
        }
        at += count;
    }
}
