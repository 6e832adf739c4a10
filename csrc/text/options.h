/* How a caller wants a board read from text or written as text. */
#ifndef HS_TEXT_OPTIONS_H
#define HS_TEXT_OPTIONS_H

#include "base/base.h"

typedef enum hs_format {
    HS_FORMAT_UNSET,
    HS_FORMAT_TSV,
    HS_FORMAT_CSV,
    HS_FORMAT_TEMPLATE
} hs_format;
typedef enum hs_header { HS_HEADER_UNSET, HS_HEADER_PRESENT, HS_HEADER_ABSENT } hs_header;
typedef enum hs_encoding {
    HS_ENCODING_UNSET,
    HS_ENCODING_UTF8,
    HS_ENCODING_UTF16LE,
    HS_ENCODING_UTF16BE,
    HS_ENCODING_WINDOWS_1252
} hs_encoding;
typedef enum hs_decimal { HS_DECIMAL_UNSET, HS_DECIMAL_POINT, HS_DECIMAL_COMMA } hs_decimal;
typedef enum hs_on_error { HS_FAIL_ON_ERROR, HS_SKIP_ON_ERROR, HS_RECOVER_ON_ERROR } hs_on_error;

/* All zero means that nothing was asked for. */
typedef struct hs_text_options {
    const char *pattern; /* the template of HS_FORMAT_TEMPLATE, borrowed */
    uint8_t format;      /* hs_format */
    uint8_t header;      /* hs_header */
    uint8_t encoding;    /* hs_encoding */
    uint8_t decimal;     /* hs_decimal */
    uint8_t on_error;    /* hs_on_error */
    bool hides_advice;   /* a program has chosen the options, so its user cannot change them */
} hs_text_options;

static inline char hs_decimal_mark(const hs_text_options *options) {
    return options->decimal == HS_DECIMAL_COMMA ? ',' : '.';
}

#endif
