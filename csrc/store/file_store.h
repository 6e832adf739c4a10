/* A board that lives in a text file, which every write replaces whole.
 *
 * The file always wins over memory. But a backup comes first whenever rows would be gone for good:
 * those that the file has lost since it was last read, and those that a write would drop or
 * respell.
 */
#ifndef HS_FILE_STORE_H
#define HS_FILE_STORE_H

#include "store/file.h"
#include "store/store.h"
#include "text/reader.h"

/* Fills the empty `board` from the file, if there is one, and makes its store. The store borrows
 * the pattern of `text`. */
HS_INTERNAL hs_status hs_open_file_store(hs_board *board, const char *path,
                                         const hs_text_options *text, hs_file_options options,
                                         hs_report *report, hs_store **store, hs_error *error);

#endif
