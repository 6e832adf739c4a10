/* Recognises files that the reader does not take, so that a refusal can say what they are. A
 * diagnosis changes only the words of a refusal, never what is read. */
#ifndef HS_DIAGNOSIS_H
#define HS_DIAGNOSIS_H

#include "text/sink.h"

/* If the beginning of the text at `start` explains why `line` is its first fault, sets the sink's
 * error and way out to say so, and returns true. */
HS_INTERNAL bool hs_diagnose_text(hs_sink *sink, hs_cursor start, size_t line);
/* The same for the text of one record that did not fit the columns. */
HS_INTERNAL bool hs_diagnose_record(hs_sink *sink, hs_slice record);
/* Whether some word of `line` starts with a digit, as no label is likely to. */
HS_INTERNAL bool hs_has_numeral(hs_slice line);
/* "JSON", "Lua", "XML" or "INI" if the text starts as one of those does, else NULL. */
HS_INTERNAL const char *hs_language_of(hs_cursor start);

#endif
