/* Turns UTF-16 and Windows-1252 into UTF-8. */
#include "base/unicode.h"
#include "text/compat/tolerant.h"

enum { ENCODING_SAMPLE_BYTES = 64 };

static void append_code_point(hs_buffer *out, uint32_t code_point) {
    char bytes[4];
    hs_buffer_append(out, bytes, hs_utf8_encode(code_point, bytes));
}

static void decode_windows_1252(hs_slice bytes, hs_buffer *out) {
    /* 0x80 to 0x9F; the other bytes are their own code points, as are the five left unassigned. */
    static const uint16_t specials[32] = {
        0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
        0x2039, 0x0152, 0x008D, 0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};
    for (size_t i = 0; i < bytes.length; i++) {
        unsigned char byte = (unsigned char)bytes.bytes[i];
        append_code_point(out, byte >= 0x80 && byte < 0xA0 ? specials[byte - 0x80] : byte);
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
            append_code_point(out, 0x10000 + ((unit & 0x3FF) << 10 | (next & 0x3FF)));
            at += 2;
        } else if ((unit & 0xF800) == 0xD800) {
            hs_buffer_append(out, "\xFF", 1);
        } else {
            append_code_point(out, unit);
        }
    }
    hs_buffer_append(out, "\xFF", bytes.length % 2);
}

/* One well-formed multibyte character shows that the text is meant as UTF-8, however damaged. */
static bool is_windows_1252(hs_slice bytes) {
    size_t at = 0;
    while (at + sizeof(uint64_t) <= bytes.length &&
           !(hs_load_64(bytes.bytes + at) & UINT64_C(0x8080808080808080))) {
        at += sizeof(uint64_t);
    }
    bool has_stray_byte = false;
    for (; at < bytes.length; at++) {
        uint32_t code_point = 0;
        if ((unsigned char)bytes.bytes[at] >= 0x80) {
            if (hs_utf8_decode((hs_slice){bytes.bytes + at, bytes.length - at}, &code_point)) {
                return false;
            }
            has_stray_byte = true;
        }
    }
    return has_stray_byte;
}

static bool take_prefix(hs_slice *bytes, const char *prefix) {
    size_t length = strlen(prefix);
    if (!hs_starts_with(*bytes, (hs_slice){prefix, length})) {
        return false;
    }
    *bytes = (hs_slice){bytes->bytes + length, bytes->length - length};
    return true;
}

/* Skipping every line of such a text would make it look like an empty board. */
static bool is_largely_nul(hs_slice text) {
    size_t sample = text.length < ENCODING_SAMPLE_BYTES ? text.length : ENCODING_SAMPLE_BYTES;
    size_t nuls = 0;
    for (size_t i = 0; i < sample; i++) {
        nuls += text.bytes[i] == '\0';
    }
    return nuls > 0 && nuls * 3 >= sample;
}

hs_status hs_decode(hs_loader *loader, hs_slice bytes, hs_buffer *storage, hs_decoded *decoded) {
    bool has_utf8_bom = take_prefix(&bytes, HS_BOM);
    hs_encoding encoding = has_utf8_bom                      ? HS_ENCODING_UTF8
                           : take_prefix(&bytes, "\xFF\xFE") ? HS_ENCODING_UTF16LE
                           : take_prefix(&bytes, "\xFE\xFF") ? HS_ENCODING_UTF16BE
                                                             : loader->options->encoding;
    if (encoding == HS_ENCODING_UNSET) {
        encoding = is_windows_1252(bytes) ? HS_ENCODING_WINDOWS_1252 : HS_ENCODING_UTF8;
    }
    if (encoding == HS_ENCODING_WINDOWS_1252) {
        decode_windows_1252(bytes, storage);
    } else if (encoding != HS_ENCODING_UTF8) {
        decode_utf16(bytes, encoding == HS_ENCODING_UTF16BE, storage);
    }
    if (storage->failed) {
        return hs_fail_memory(loader->error);
    }
    hs_slice text = encoding == HS_ENCODING_UTF8 ? bytes : hs_buffer_slice(storage);
    *decoded = (hs_decoded){text, has_utf8_bom,
                            text.length != bytes.length || encoding == HS_ENCODING_UTF16LE ||
                                encoding == HS_ENCODING_UTF16BE};
    if (is_largely_nul(text)) {
        hs_fail(loader->error, HS_PARSE,
                "the text is full of NUL bytes: it is damaged, or it is UTF-16 without a BOM");
        hs_error_advise(loader->error, HS_PARSE,
                        " and needs encoding = \"utf-16le\" or \"utf-16be\"");
        return hs_loader_fail(loader, 1);
    }
    return HS_OK;
}
