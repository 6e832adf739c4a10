/* Which strings a board writes in quotes.
 *
 * The program that owns a file may know no quotes, so a string that only might be misread stands
 * bare as long as the whole text reads back. The strict reader takes no such string without a
 * header, and leaves it to the tolerant one, which weighs the other readings. */
#ifndef HS_QUOTING_H
#define HS_QUOTING_H

#include "text/layout.h"

typedef enum hs_quoting {
    HS_QUOTE_NEVER,
    HS_QUOTE_IN_DOUBT, /* it might pass for a rule, part of a number, or more than one field */
    HS_QUOTE_ALWAYS    /* it would pass for nil, padding, a heading or a total, or split */
} hs_quoting;

HS_INTERNAL hs_quoting hs_string_quoting(const hs_schema *schema, const hs_layout *layout,
                                         hs_slice text);

#endif
