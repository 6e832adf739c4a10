/* The shape of a score file: what a write needs in order to keep it. */
#ifndef HS_LAYOUT_H
#define HS_LAYOUT_H

#include "text/field.h"
#include "text/options.h"

enum { HS_MAX_HEADING_BYTES = 1024 };

/* How a file's header spells the columns, where that is not as a board would. */
typedef struct hs_headings {
    uint32_t respelled, quoted;    /* a bit for each column */
    uint16_t ends[HS_MAX_COLUMNS]; /* in `text`; a heading starts where the one before it ends */
    char text[HS_MAX_HEADING_BYTES];
} hs_headings;

/* Plain data: copy it freely. */
typedef struct hs_layout {
    uint8_t format;  /* hs_format, never unset */
    char separator;  /* between the fields of TSV and CSV */
    uint8_t numbers; /* hs_number_style */
    bool bom;
    bool names_separator;          /* whether a line such as "sep=;" comes before all */
    bool header;                   /* whether a row of labels comes first */
    bool crlf;                     /* whether lines end in CR LF rather than LF */
    uint8_t order[HS_MAX_COLUMNS]; /* every column of the schema once, in file order */
    hs_headings headings;
    hs_text_options options; /* under which the text will be read again */
    bool has_csv_name;
} hs_layout;

/* The layout of a fresh write. `path` is NULL for text that is no file. */
HS_INTERNAL hs_layout hs_layout_for(const hs_schema *schema, const hs_text_options *options,
                                    const char *path);

/* Whether a program always reads the file as tabs without a header, as the arcade table does. */
static inline bool hs_has_fixed_tabs(const hs_layout *layout) {
    return layout->options.hides_advice && layout->options.format == HS_FORMAT_TSV &&
           layout->options.header == HS_HEADER_ABSENT && layout->separator == '\t';
}

static inline hs_slice hs_layout_line_end(const hs_layout *layout) {
    return hs_slice_of(layout->crlf ? "\r\n" : "\n");
}

#endif
