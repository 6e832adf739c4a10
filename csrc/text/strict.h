/* Reads text in just the formats that a board writes, and guesses nothing. */
#ifndef HS_STRICT_H
#define HS_STRICT_H

#include "text/sink.h"

/* Both read in the format of the report's layout, and add to that layout what they find. HS_PARSE
 * only means that the text is not ours, and comes without a message. */
HS_INTERNAL hs_status hs_read_delimited(hs_sink *sink, hs_cursor cursor);
HS_INTERNAL hs_status hs_read_templated(hs_sink *sink, hs_cursor cursor);

#endif
