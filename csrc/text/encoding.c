#include "text/encoding.h"

#include "base/unicode.h"

static void decode_windows_1252(hs_slice bytes, hs_buffer *out) {
    /* 0x80 to 0x9F; the other bytes are their own code points, as are the five left unassigned. */
    static const uint16_t specials[32] = {
        0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
        0x2039, 0x0152, 0x008D, 0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};
    for (size_t i = 0; i < bytes.length; i++) {
        unsigned char byte = (unsigned char)bytes.bytes[i];
        hs_utf8_append(out, byte >= 0x80 && byte < 0xA0 ? specials[byte - 0x80] : byte);
    }
}

static uint32_t utf16_unit(hs_slice bytes, size_t at, bool big_endian) {
    const unsigned char *pair = (const unsigned char *)bytes.bytes + at;
    return (uint32_t)pair[big_endian] | (uint32_t)pair[!big_endian] << 8;
}

static void decode_utf16(hs_slice bytes, bool big_endian, hs_buffer *out) {
    for (size_t at = 0; at + 1 < bytes.length; at += 2) {
        uint32_t unit = utf16_unit(bytes, at, big_endian);
        uint32_t next = at + 3 < bytes.length ? utf16_unit(bytes, at + 2, big_endian) : 0;
        if ((unit & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
            hs_utf8_append(out, 0x10000 + ((unit & 0x3FF) << 10 | (next & 0x3FF)));
            at += 2;
        } else if ((unit & 0xF800) == 0xD800) {
            hs_buffer_append(out, "\xFF", 1);
        } else {
            hs_utf8_append(out, unit);
        }
    }
    hs_buffer_append(out, "\xFF", bytes.length % 2);
}

hs_slice hs_decode(hs_slice bytes, hs_encoding encoding, hs_buffer *storage) {
    if (encoding == HS_ENCODING_WINDOWS_1252) {
        decode_windows_1252(bytes, storage);
    } else if (encoding != HS_ENCODING_UTF8) {
        decode_utf16(bytes, encoding == HS_ENCODING_UTF16BE, storage);
    }
    return encoding == HS_ENCODING_UTF8 ? bytes : hs_buffer_slice(storage);
}
