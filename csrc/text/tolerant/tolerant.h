/* This folder holds all of the reader's guesses: dialects and thousands. Stored files rely on
 * what it accepts, so no guess may be added or changed.
 *
 * It reads what people, spreadsheets and other games save, once the strict reader has given up.
 * Nothing is guessed silently: a text that can be read in two ways fails, with the way out. */
#ifndef HS_TOLERANT_H
#define HS_TOLERANT_H

#include "text/findings.h"
#include "text/sink.h"

/* TSV if the first record has a tab outside quotes, else CSV if it has a comma, else unset. */
HS_INTERNAL hs_format hs_guess_format(hs_cursor cursor);

/* Like hs_read_delimited and hs_read_templated in strict.h. */
HS_INTERNAL hs_status hs_tolerate_delimited(hs_sink *sink, hs_cursor cursor);
HS_INTERNAL hs_status hs_tolerate_templated(hs_sink *sink, hs_cursor cursor);

/* Like hs_survey_text in reader.h, for a text that is decoded. */
HS_INTERNAL hs_status hs_survey_rows(hs_sink *sink, hs_cursor cursor, hs_findings *found);

#endif
