/* Guesses the encoding and the format of a text whose caller names neither. */
#include "base/unicode.h"
#include "text/compat/tolerant.h"

/* One well-formed multibyte character shows that the text is meant as UTF-8, however damaged. */
hs_encoding hs_guess_encoding(hs_slice bytes) {
    size_t at = 0;
    while (at + sizeof(uint64_t) <= bytes.length &&
           !(hs_load_64(bytes.bytes + at) & UINT64_C(0x8080808080808080))) {
        at += sizeof(uint64_t);
    }
    bool has_stray_byte = false;
    for (; at < bytes.length; at++) {
        uint32_t code_point = 0;
        if ((unsigned char)bytes.bytes[at] >= 0x80) {
            if (hs_utf8_decode(hs_slice_after(bytes, at), &code_point)) {
                return HS_ENCODING_UTF8;
            }
            has_stray_byte = true;
        }
    }
    return has_stray_byte ? HS_ENCODING_WINDOWS_1252 : HS_ENCODING_UTF8;
}

hs_format hs_guess_format(hs_cursor cursor) {
    hs_skip_empty_lines(&cursor);
    const char *horizon = hs_scan_horizon(&cursor);
    hs_format format = HS_FORMAT_UNSET;
    for (const char *at = cursor.at; at < horizon && !hs_is_line_end(*at); at++) {
        if (*at == '\t') {
            return HS_FORMAT_TSV;
        }
        if (*at == ',') {
            format = HS_FORMAT_CSV;
        } else if (*at == '"' && (at == cursor.at || at[-1] == ',')) {
            bool escaped = false;
            const char *close = hs_closing_quote(at, horizon, &escaped);
            at = close < horizon ? close : at;
        }
    }
    return format;
}
