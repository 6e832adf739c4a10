/* What one pass over a text finds out about its columns, for a caller who has no schema. */
#ifndef HS_FINDINGS_H
#define HS_FINDINGS_H

#include "core/schema.h"
#include "text/report.h"

/* Each count is of the column's values. */
typedef struct hs_found_column {
    hs_span label;         /* in the report's `strings`; empty if there is none */
    size_t values;         /* that are not nil */
    size_t numbers;        /* in any spelling that the reader takes */
    size_t clocks;         /* such as 1:06.03 */
    size_t times;          /* timestamps */
    size_t inexact;        /* integers that no double holds */
    size_t integers;       /* spelled as a board would */
    size_t long_integers;  /* of those, with more digits than every double has */
    size_t decimals;       /* plain ones, short enough for a double, such as 2.50 */
    size_t doubles;        /* any others that are spelled as a board would, such as 1e-07 */
    size_t places;         /* such as "2", "2." or "2nd" */
    size_t last_place;     /* the highest of those */
    size_t rises, falls;   /* from one number, clock or place to the next */
    bool may_be_thousands; /* so that the reader would refuse its numbers */
    double last;
} hs_found_column;

typedef struct hs_findings {
    const char *language; /* such as "JSON", if the text does not look like rows; else NULL */
    char separator[2];    /* as a string; empty for a template */
    bool has_header;
    bool has_quoted_header; /* whose labels alone do not show the reader that it is one */
    /* If titles stand above the header, `strings` starts with this many bytes of the text, in which
     * their lines are empty. A list that needs no column would take a title for a row. */
    size_t untitled;
    size_t rows;
    size_t width; /* fields in the header or the first row, which may be more than a board has */
    size_t count;
    hs_found_column columns[HS_MAX_COLUMNS];
} hs_findings;

#endif
