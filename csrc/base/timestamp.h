/* Unix times to and from text, in UTC and the Gregorian calendar, whatever the machine's zone. */
#ifndef HS_TIMESTAMP_H
#define HS_TIMESTAMP_H

#include "base/number.h"

/* The first second of the year 1, and the last of 9999: a file gives a year four digits. */
#define HS_FIRST_TIME INT64_C(-62135596800)
#define HS_LAST_TIME INT64_C(253402300799)

#define HS_TIME_SPELLINGS "2026-03-31T17:00:00Z or as whole Unix seconds"

/* Reads either of those spellings. A date or an hour that does not exist is HS_NUMBER_RANGE. Plain
 * seconds may lie outside the years above. */
HS_INTERNAL hs_number_result hs_parse_time(hs_slice text, int64_t *seconds);

/* For both, `seconds` lies within those years. */

/* "2026-03-31T17:00:00Z" */
HS_INTERNAL hs_numeral hs_format_time(int64_t seconds);
/* "2026-03-31 17:00" */
HS_INTERNAL hs_numeral hs_format_minute(int64_t seconds);

#endif
