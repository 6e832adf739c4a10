/* Input: the spelling of a number. Its first eight bytes also serve as an integer and a double.
 * The C library, in the C locale, gives the second opinion. */
#include <math.h>
#include <time.h>

#include "base/timestamp.h"
#include "fuzz.h"

static hs_slice numeral_text(const hs_numeral *numeral) {
    hs_fuzz_require(strlen(numeral->text) == numeral->length, "a numeral knows its length", "");
    return (hs_slice){numeral->text, numeral->length};
}

static void check_integer(int64_t integer) {
    hs_numeral numeral = hs_format_integer(integer);
    int64_t back = 0;
    hs_fuzz_require(hs_parse_integer(numeral_text(&numeral), &back) == HS_NUMBER_OK &&
                        back == integer && strtoll(numeral.text, NULL, 10) == integer,
                    "an integer reads back", numeral.text);
}

static void check_time(int64_t seconds) {
    if (seconds < HS_FIRST_TIME || seconds > HS_LAST_TIME) {
        return;
    }
    hs_numeral numeral = hs_format_time(seconds);
    const struct tm *parts = gmtime(&(time_t){seconds});
    char expected[80];
    (void)snprintf(expected, sizeof expected, "%04d-%02d-%02dT%02d:%02d:%02dZ",
                   parts->tm_year + 1900, parts->tm_mon + 1, parts->tm_mday, parts->tm_hour,
                   parts->tm_min, parts->tm_sec);
    int64_t back = 0;
    hs_fuzz_require(strcmp(numeral.text, expected) == 0 &&
                        hs_parse_time(numeral_text(&numeral), &back) == HS_NUMBER_OK &&
                        back == seconds,
                    "a time is the right date, and reads back", numeral.text);
}

static void check_rounding(double real, int places) {
    double rounded = hs_round_real(real, places);
    hs_numeral numeral = hs_format_fixed(real, places);
    const char *point = strchr(numeral_text(&numeral).bytes, '.');
    hs_fuzz_require(fabs(rounded - real) <= 0.5 * pow(10, -places) + fabs(real) * 0x1p-51,
                    "rounding moves a number by half a place at most", numeral.text);
    hs_fuzz_require(hs_round_real(rounded, places) == rounded, "a rounded number stays as it is",
                    numeral.text);
    hs_fuzz_require(
        strtod(numeral.text, NULL) == rounded &&
            (strchr(numeral.text, 'e') || (point ? (int)strlen(point) - 1 : 0) == places),
        "a rounded number is shown with its places", numeral.text);
}

static void check_real(double real) {
    for (int places = 0; places <= 9; places++) {
        check_rounding(real, places);
    }
    hs_numeral numeral = hs_format_real(real);
    double back = 0;
    hs_fuzz_require(hs_parse_real(numeral_text(&numeral), &back) == HS_NUMBER_OK && back == real &&
                        strtod(numeral.text, NULL) == real,
                    "a real reads back", numeral.text);
    hs_fuzz_require(hs_parse_duration(numeral_text(&numeral), &back) == HS_NUMBER_OK &&
                        back == real,
                    "plain seconds read back", numeral.text);
    hs_numeral clock = hs_format_duration(real, HS_DURATION_PLACES);
    hs_slice shown = numeral_text(&clock);
    if (fabs(real) < 1e9) { /* where a double is far finer than a millisecond */
        hs_fuzz_require(hs_parse_duration(shown, &back) == HS_NUMBER_OK &&
                            fabs(back - real) < 0.000501,
                        "a duration reads back to the millisecond", clock.text);
    }
}

static void check_spelling(hs_slice text, const char *terminated) {
    double real = 0;
    int64_t integer = 0;
    if (hs_parse_real(text, &real) == HS_NUMBER_OK) {
        char *end = NULL;
        hs_fuzz_require(isfinite(real) && strtod(terminated, &end) == real &&
                            end == terminated + text.length,
                        "a real is read whole and correctly rounded", terminated);
        check_real(real);
    }
    if (hs_parse_integer(text, &integer) == HS_NUMBER_OK) {
        hs_fuzz_require(strtod(terminated, NULL) == (double)integer, "an integer keeps its value",
                        terminated);
        check_integer(integer);
    }
    if (hs_parse_time(text, &integer) == HS_NUMBER_OK) {
        hs_fuzz_require(!strchr(terminated, 'T') ||
                            strcmp(hs_format_time(integer).text, terminated) == 0,
                        "only a date that exists is read", terminated);
        check_time(integer);
    }
    if (hs_parse_duration(text, &real) == HS_NUMBER_OK) {
        hs_fuzz_require(isfinite(real), "a duration is finite", terminated);
        check_real(real);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *terminated = calloc(size + 1, 1);
    if (!terminated) {
        abort();
    }
    check_spelling((hs_slice){(const char *)data, size}, memcpy(terminated, data, size));
    free(terminated);
    if (size >= sizeof(int64_t)) {
        int64_t integer = 0;
        double real = 0;
        memcpy(&integer, data, sizeof integer);
        memcpy(&real, data, sizeof real);
        check_integer(integer);
        check_time(integer % HS_LAST_TIME);
        if (isfinite(real)) {
            check_real(real);
        }
    }
    return 0;
}
