/* Guesses the format of a text whose caller names none. */
#include "text/tolerant/tolerant.h"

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
