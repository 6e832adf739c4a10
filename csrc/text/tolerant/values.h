/* Fields as people spell them: padded, and with thousands grouped or a decimal comma. */
#ifndef HS_TOLERANT_VALUES_H
#define HS_TOLERANT_VALUES_H

#include "text/field.h"

/* Whether `text` is a number, plain or with that decimal mark. */
HS_INTERNAL bool hs_is_number_with(hs_slice text, char mark, hs_type type);
/* Whether `text`, blanks aside, is a number under either decimal mark. */
HS_INTERNAL bool hs_resembles_number(hs_slice text, hs_type type);
/* As hs_parse_real, for any of those spellings. Where both marks fit, `mark` decides. */
HS_INTERNAL hs_number_result hs_parse_loosely(hs_slice text, char mark, double *real);

/* Rewrites a file's numbers as the strict reader spells them. */
typedef struct hs_respeller {
    char decimal;   /* '.' or ',', or 0 where the file could mean either */
    bool saw_comma; /* as a decimal mark */
    hs_numeral numerals[HS_MAX_COLUMNS];
} hs_respeller;

/* Changes the numeric `fields` to borrow from the respeller. `columns` is as for hs_sink_submit.
 * Fails with HS_PARSE where a number needs the option `decimal`. */
HS_INTERNAL hs_status hs_respell_numbers(hs_respeller *respeller, const hs_schema *schema,
                                         hs_field fields[], const int8_t columns[], size_t count,
                                         hs_error *error);

/* Like hs_parse_value in reader.h. */
HS_INTERNAL hs_status hs_tolerate_value(const hs_column *column, hs_slice text, hs_value *value,
                                        hs_error *error);

#endif
