/* How one file lays out its rows, worked out from its first lines. */
#ifndef HS_DIALECT_H
#define HS_DIALECT_H

#include "text/sink.h"
#include "text/tolerant/splitter.h"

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
HS_INTERNAL hs_status hs_choose_dialect(hs_sink *sink, hs_cursor cursor, hs_record *record,
                                        hs_dialect *dialect);

#endif
