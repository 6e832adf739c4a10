/* Cuts text into records with any separator, padding and careless quotes. */
#ifndef HS_SPLITTER_H
#define HS_SPLITTER_H

#include "text/scanner.h"

typedef struct hs_splitter {
    char separator;
    /* Whether a run of blanks is one separator: any run if `separator` is a space, and if it is a
     * tab, a run that has a tab or two spaces. */
    bool runs;
    const char *name;
} hs_splitter;

/* Moves past lines that are blank, bare separators or a rule. True if there was a rule. */
HS_INTERNAL bool hs_skip_blanks_and_rules(hs_cursor *cursor);

/* Like hs_scan_record. Bare fields are trimmed, and quotes that do not enclose a field are text. */
HS_INTERNAL hs_scan hs_split_record(hs_cursor *cursor, const hs_splitter *splitter,
                                    hs_record *record, hs_error *error);

#endif
