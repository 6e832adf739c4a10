#include "base/timestamp.h"

#define TIME_SHAPE "0000-00-00T00:00:00Z"

enum { SECONDS_A_DAY = 24 * 60 * 60, DATE_LENGTH = 10 };
enum { TIME_YEAR, TIME_MONTH, TIME_DAY, TIME_HOUR, TIME_MINUTE, TIME_SECOND, TIME_PARTS };

/* Where the mark after each part stands in TIME_SHAPE. */
static const unsigned char time_part_ends[TIME_PARTS] = {4, 7, 10, 13, 16, 19};

static bool has_time_shape(const char *bytes) {
    for (size_t i = 0; TIME_SHAPE[i]; i++) {
        if (TIME_SHAPE[i] == '0' ? bytes[i] < '0' || bytes[i] > '9' : bytes[i] != TIME_SHAPE[i]) {
            return false;
        }
    }
    return true;
}

/* Counted from the start of the year 1. Month 13 gives the end of the year. */
static int days_before_month(int year, int month) {
    static const short in_year[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    int last = month > 2 ? year : year - 1; /* the last year whose February is over */
    return (year - 1) * 365 + last / 4 - last / 100 + last / 400 + in_year[month - 1];
}

static hs_number_result parse_date_and_time(const char *bytes, int64_t *seconds) {
    int parts[TIME_PARTS] = {0};
    for (int part = 0, at = 0; part < TIME_PARTS; part++, at++) {
        for (; at < time_part_ends[part]; at++) {
            parts[part] = parts[part] * 10 + (bytes[at] - '0');
        }
    }
    int year = parts[TIME_YEAR];
    int month = parts[TIME_MONTH];
    if (year < 1 || month < 1 || month > 12 || parts[TIME_DAY] < 1 || parts[TIME_HOUR] > 23 ||
        parts[TIME_MINUTE] > 59 || parts[TIME_SECOND] > 59) {
        return HS_NUMBER_RANGE;
    }
    int days = days_before_month(year, month) + parts[TIME_DAY] - 1;
    int clock = (parts[TIME_HOUR] * 60 + parts[TIME_MINUTE]) * 60 + parts[TIME_SECOND];
    *seconds = HS_FIRST_TIME + (int64_t)days * SECONDS_A_DAY + clock;
    return days < days_before_month(year, month + 1) ? HS_NUMBER_OK : HS_NUMBER_RANGE;
}

hs_number_result hs_parse_time(hs_slice text, int64_t *seconds) {
    if (text.length == strlen(TIME_SHAPE) && has_time_shape(text.bytes)) {
        return parse_date_and_time(text.bytes, seconds);
    }
    hs_number_result result = hs_parse_integer(text, seconds);
    /* A spreadsheet saves seconds as 1.77498E+09, which is an hour off. */
    bool is_rounded = result == HS_NUMBER_OK && (memchr(text.bytes, 'e', text.length) ||
                                                 memchr(text.bytes, 'E', text.length));
    return is_rounded ? HS_NUMBER_INEXACT : result;
}

hs_numeral hs_format_time(int64_t seconds) {
    int days = (int)((seconds - HS_FIRST_TIME) / SECONDS_A_DAY);
    int clock = (int)((seconds - HS_FIRST_TIME) % SECONDS_A_DAY);
    int year = days / 365 + 1; /* never too early */
    int month = 12;
    while (days_before_month(year, 1) > days) {
        year--;
    }
    while (month > 1 && days_before_month(year, month) > days) {
        month--;
    }
    int day = days - days_before_month(year, month) + 1;
    const int parts[TIME_PARTS] = {year, month, day, clock / 3600, clock / 60 % 60, clock % 60};
    hs_numeral numeral = {TIME_SHAPE, sizeof TIME_SHAPE - 1};
    for (int part = 0; part < TIME_PARTS; part++) {
        for (int rest = parts[part], at = time_part_ends[part]; rest > 0; rest /= 10) {
            numeral.text[--at] = (char)('0' + rest % 10);
        }
    }
    return numeral;
}

hs_numeral hs_format_minute(int64_t seconds) {
    hs_numeral numeral = hs_format_time(seconds);
    numeral.text[DATE_LENGTH] = ' ';
    numeral.length = time_part_ends[TIME_MINUTE];
    numeral.text[numeral.length] = '\0';
    return numeral;
}
