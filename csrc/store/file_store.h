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

/* What opening a file found. */
typedef struct hs_opening {
    hs_report *report;
    hs_path set_aside; /* where a file that was no text is now, or "" */
} hs_opening;

/* Makes the store of `board`. The rows that it comes with are its starters, which stand until there
 * is a file; HS_MISUSE if they could not be written. With `missing_is_dropped`, opening makes the
 * file. The store borrows the pattern of `text`. */
HS_INTERNAL hs_status hs_open_file_store(hs_board *board, const char *path,
                                         const hs_text_options *text, hs_file_options options,
                                         hs_opening *opening, hs_store **store, hs_error *error);

/* Precedes a save over the claimed file. If that is the board's own, it takes in what others wrote,
 * and backs up what the save would lose. `is_partial` says that only some rows will be saved.
 * `store` may be of any kind, or NULL. */
HS_INTERNAL hs_status hs_prepare_save(hs_store *store, hs_board *board, hs_claim *claim,
                                      bool is_partial, hs_error *error);

HS_INTERNAL hs_status hs_refuse_code_page(const char *path, hs_error *error);

#endif
