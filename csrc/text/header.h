/* Which field of a record belongs to which column, and whether a record is a header. */
#ifndef HS_HEADER_H
#define HS_HEADER_H

#include "text/layout.h"
#include "text/scanner.h"

typedef struct hs_column_map {
    size_t least, most;            /* fields in a record, trailing nil ones aside */
    int8_t columns[HS_MAX_FIELDS]; /* of each field; HS_NONE if it is ignored */
    size_t gaps;                   /* how many fields of the header are nil */
    bool is_gap[HS_MAX_FIELDS];    /* set only if there are any */
} hs_column_map;

/* Whether `text` could be taken for the heading of some column. */
HS_INTERNAL bool hs_names_a_column(const hs_schema *schema, hs_slice text);
/* Whether a label must be quoted. No other is, as bare labels are what mark a header. */
HS_INTERNAL bool hs_label_needs_quotes(hs_slice label);

/* Whether the first record of a file is a header rather than a row. */
HS_INTERNAL bool hs_is_header(const hs_schema *schema, const hs_record *record);

/* Columns in schema order. Those after the id and the keys may be absent, as in a file from before
 * they were added. */
HS_INTERNAL void hs_map_by_position(const hs_schema *schema, hs_column_map *map);
/* Fails with HS_PARSE if the id or a key has no heading, or a column has two. */
HS_INTERNAL hs_status hs_map_by_header(const hs_schema *schema, const hs_record *header,
                                       hs_column_map *map, hs_error *error);
/* Whether a row has a value under no heading, and none under some heading. Between tabs, that
 * suggests that runs of them line the columns up on a screen. */
HS_INTERNAL bool hs_is_out_of_line(const hs_column_map *map, const hs_record *record);
/* Gives `layout` the file's order of columns, followed by those that the file lacks. */
HS_INTERNAL void hs_keep_column_order(const hs_schema *schema, const hs_column_map *map,
                                      hs_layout *layout);
/* Gives `layout` the header's spelling of each column. False if that is too long to keep. */
HS_INTERNAL bool hs_keep_headings(const hs_schema *schema, const hs_record *header,
                                  const hs_column_map *map, hs_layout *layout);

#endif
