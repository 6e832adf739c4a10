/* Notices a column whose points may group thousands, such as 90, 1.200 and 12.345.
 *
 * As fractions these fit no one style: a writer that pads 1.200 would also pad 90.000, and a board
 * pads nothing. Any number that thousands would be spelled otherwise, such as 1.5 or 1200, clears
 * its column. */
#ifndef HS_THOUSANDS_H
#define HS_THOUSANDS_H

#include "text/field.h"

/* Starts all zero. Each mask has a bit for each column. */
typedef struct hs_thousands {
    uint32_t cleared, has_bare, has_padded;
    struct {
        size_t line;
        char text[sizeof "-100.500"];
    } first_padded[HS_MAX_COLUMNS];
} hs_thousands;

/* Takes note of `text`, which was read as a number of that column. */
HS_INTERNAL void hs_thousands_note(hs_thousands *seen, int column, hs_slice text, size_t line);
/* Fails with HS_PARSE, and sets `line`, if some column is in doubt. */
HS_INTERNAL hs_status hs_thousands_check(const hs_thousands *seen, const hs_schema *schema,
                                         size_t *line, hs_error *error);
/* Says that one number could be either, and returns HS_PARSE. */
HS_INTERNAL hs_status hs_fail_thousands(const hs_column *column, hs_slice text, hs_error *error);

#endif
