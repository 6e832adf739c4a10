/* Fits one record to a file's columns. */
#ifndef HS_FIT_H
#define HS_FIT_H

#include "text/header.h"
#include "text/tolerant/splitter.h"

/* Gives the record one field for each of the map's, or fewer where it may leave some out: drops
 * empty ones at its end, and joins the words of a name or the parts of a time. Fails with HS_PARSE.
 */
HS_INTERNAL hs_status hs_fit_record(const hs_schema *schema, const hs_splitter *splitter,
                                    const hs_column_map *map, hs_record *record, hs_error *error);

HS_INTERNAL bool hs_record_is_empty(const hs_record *record);
/* Whether a bare string holds what looks like a separator and the next field. */
HS_INTERNAL bool hs_swallows_separator(hs_slice text, const hs_splitter *splitter);

#endif
