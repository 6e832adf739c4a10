#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/unicode.h"

/* Ends a message that overflowed with an ellipsis, on a code point boundary. */
static void mark_message_clipped(hs_error *error) {
    size_t end = sizeof error->message - sizeof "...";
    while (end > 0 && ((unsigned char)error->message[end] & 0xC0) == 0x80) {
        end--;
    }
    memcpy(error->message + end, "...", sizeof "...");
}

/* Works on a copy, so that `suffix` and the arguments may point into the old message. */
static void compose_message(hs_error *error, const char *suffix, const char *format,
                            va_list arguments) {
    hs_error composed;
    size_t size = sizeof composed.message;
    int printed = vsnprintf(composed.message, size, format, arguments);
    size_t length = printed < 0 ? 0 : (size_t)printed;
    if (length < size) {
        length += (size_t)snprintf(composed.message + length, size - length, "%s", suffix);
    }
    if (length >= size) {
        mark_message_clipped(&composed);
        error->advice_length = 0;
    }
    memcpy(error->message, composed.message, strlen(composed.message) + 1);
}

hs_status hs_fail(hs_error *error, hs_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    compose_message(error, "", format, arguments);
    va_end(arguments);
    error->advice_length = 0;
    return status;
}

hs_status hs_fail_memory(hs_error *error) {
    return hs_fail(error, HS_MEMORY, "not enough memory");
}

void hs_error_prefix(hs_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    compose_message(error, error->message, format, arguments);
    va_end(arguments);
}

hs_status hs_error_advise(hs_error *error, hs_status status, const char *advice) {
    size_t reason_length = strlen(error->message);
    hs_fail(error, status, "%s%s", error->message, advice);
    size_t length = strlen(error->message);
    error->advice_length = length > reason_length ? length - reason_length : 0;
    return status;
}

void hs_error_drop_advice(hs_error *error) {
    error->message[strlen(error->message) - error->advice_length] = '\0';
    error->advice_length = 0;
}

/* How the start of a text looks in quotes, and how many of its bytes that covers. */
typedef struct quoted_piece {
    char text[sizeof "\\u{10FFFF}"];
    size_t covered;
} quoted_piece;

static quoted_piece quote_first(hs_slice text) {
    static const char specials[] = "\"\\\t\n\r";
    static const char letters[] = "\"\\tnr";
    uint32_t code_point = 0;
    size_t length = hs_utf8_decode(text, &code_point);
    quoted_piece piece = {.covered = length ? length : 1};
    unsigned char first = (unsigned char)text.bytes[0];
    const char *special = memchr(specials, first, sizeof specials - 1);
    if (special) {
        piece.text[0] = '\\';
        piece.text[1] = letters[special - specials];
    } else if (length > 0 && hs_classify(code_point) != HS_CHARACTER_CONTROL) {
        memcpy(piece.text, text.bytes, length);
    } else if (length > 1) {
        (void)snprintf(piece.text, sizeof piece.text, "\\u{%X}", (unsigned)(code_point & 0xFFFF));
    } else {
        (void)snprintf(piece.text, sizeof piece.text, "\\x%02X", (unsigned)first);
    }
    return piece;
}

hs_quoted hs_quote(hs_slice text) {
    hs_quoted quoted = {"\""};
    size_t length = 1;
    while (text.length > 0) {
        quoted_piece piece = quote_first(text);
        size_t size = strlen(piece.text);
        if (length + size + sizeof "...\"" > sizeof quoted.text) {
            break;
        }
        memcpy(quoted.text + length, piece.text, size);
        length += size;
        text = hs_slice_after(text, piece.covered);
    }
    const char *ending = text.length > 0 ? "...\"" : "\"";
    memcpy(quoted.text + length, ending, strlen(ending) + 1);
    return quoted;
}
