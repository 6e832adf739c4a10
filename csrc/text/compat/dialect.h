/* How one file lays out its rows, worked out from its first lines. */
#ifndef HS_DIALECT_H
#define HS_DIALECT_H

#include "text/compat/splitter.h"
#include "text/header.h"
#include "text/loader.h"

typedef struct hs_dialect {
    const hs_splitter *splitter;
    hs_column_map map;
    bool names_separator; /* in a first line such as "sep=;" */
    bool has_header;
    bool has_own_labels;  /* a header that was matched by position */
    bool has_titles;      /* lines above the rows that a write would not keep */
    bool may_be_lined_up; /* single tabs separate, but some rows also read with runs of them */
    size_t doubtful_line; /* reads as a row and looks like a title; 0 if none does */
    hs_cursor header;     /* only if `has_header` */
    hs_cursor rows;
} hs_dialect;

/* Fails if the header is faulty, or the rows read equally well in two ways. `record` is scratch. */
HS_INTERNAL hs_status hs_choose_dialect(hs_loader *loader, hs_cursor cursor, hs_record *record,
                                        hs_dialect *dialect);

/* Gives the record one field for each of the map's, or fewer where it may leave some out: drops
 * empty ones at its end, and joins the words of a name or the parts of a time. Fails with HS_PARSE.
 */
HS_INTERNAL hs_status hs_fit_record(const hs_schema *schema, const hs_dialect *dialect,
                                    hs_record *record, hs_error *error);

HS_INTERNAL bool hs_record_is_empty(const hs_record *record);
/* Whether a bare string holds what looks like a separator and the next field. */
HS_INTERNAL bool hs_swallows_separator(hs_slice text, const hs_splitter *splitter);

#endif
