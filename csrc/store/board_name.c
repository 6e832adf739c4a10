#include "store/board_name.h"

#include "base/unicode.h"

static const char escape_digits[] = "0123456789abcdef";

hs_status hs_clean_board_name(hs_slice given, hs_board_name *name, hs_error *error) {
    if (!hs_utf8_valid(given)) {
        return hs_fail(error, HS_INVALID, "the board's name is not valid UTF-8: %s",
                       hs_quote(given).text);
    }
    hs_slice text = hs_trim(given);
    if (text.length == 0 || text.length > HS_MAX_ID_BYTES) {
        return hs_fail(error, HS_INVALID, "the board's name must be 1 to %d bytes, got %s",
                       HS_MAX_ID_BYTES, hs_quote(given).text);
    }
    if (hs_has_control(text)) {
        return hs_fail(error, HS_INVALID, "the board's name contains a control character: %s",
                       hs_quote(text).text);
    }
    memcpy(name->text, text.bytes, text.length);
    name->text[text.length] = '\0';
    return HS_OK;
}

static bool is_device_name(hs_slice piece) {
    static const char *const devices[] = {"con", "prn", "aux", "nul"};
    static const char *const ports[] = {"com", "lpt"};
    bool numbered = piece.length == 4 && piece.bytes[3] >= '0' && piece.bytes[3] <= '9';
    const char *const *names = numbered ? ports : devices;
    size_t count = numbered ? HS_COUNT_OF(ports) : HS_COUNT_OF(devices);
    piece.length -= numbered;
    for (size_t i = 0; i < count; i++) {
        if (hs_slice_equal(piece, hs_slice_of(names[i]))) {
            return true;
        }
    }
    return false;
}

/* Returns the end of what it wrote, where it puts a NUL. */
static char *escape_piece(char *out, hs_slice piece, const char *suffix) {
    for (size_t i = 0; i < piece.length; i++) {
        unsigned char byte = (unsigned char)piece.bytes[i];
        bool plain = (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || byte == '-' ||
                     byte == '_';
        if (plain && !(i == 0 && is_device_name(piece))) {
            *out++ = (char)byte;
        } else {
            *out++ = '%';
            *out++ = escape_digits[byte >> 4];
            *out++ = escape_digits[byte & 15];
        }
    }
    memcpy(out, suffix, strlen(suffix) + 1);
    return out + strlen(suffix);
}

hs_board_file hs_file_of_board(const hs_board_name *name) {
    hs_board_file file = {.folders = 0};
    char *out = file.text;
    hs_slice rest = hs_slice_of(name->text);
    for (; rest.length > HS_PIECE_BYTES; file.folders++) {
        out = escape_piece(out, (hs_slice){rest.bytes, HS_PIECE_BYTES}, HS_PIECE_FOLDER_SUFFIX "/");
        rest = hs_slice_after(rest, HS_PIECE_BYTES);
    }
    escape_piece(out, rest, HS_BOARD_FILE_SUFFIX);
    return file;
}

static int escape_digit_value(char digit) {
    const char *found = digit ? strchr(escape_digits, digit) : NULL;
    return found ? (int)(found - escape_digits) : -1;
}

/* Decodes loosely; encoding the result again then tells whether the spelling was the right one. */
bool hs_board_of_file(const char *file, hs_board_name *name) {
    char decoded[HS_MAX_ID_BYTES];
    size_t length = 0;
    bool in_suffix = false;
    for (const char *at = file; *at; at++) {
        in_suffix = *at == '.' || (in_suffix && at[-1] != '/');
        if (in_suffix) {
            continue;
        }
        if (length == sizeof decoded) {
            return false;
        }
        if (*at == '%' && escape_digit_value(at[1]) >= 0 && escape_digit_value(at[2]) >= 0) {
            decoded[length++] = (char)(escape_digit_value(at[1]) * 16 + escape_digit_value(at[2]));
            at += 2;
        } else {
            decoded[length++] = *at;
        }
    }
    hs_error ignored;
    return length > 0 &&
           hs_clean_board_name((hs_slice){decoded, length}, name, &ignored) == HS_OK &&
           strcmp(hs_file_of_board(name).text, file) == 0;
}
