/* Whole files, read at once and replaced atomically.
 *
 * A writer holds `<file>.lock`, writes `<file>.lock.tmp`, flushes it and renames it over the file.
 * The lock is a file apart because a lock on the file itself would stay with the replaced one. The
 * temporary has one fixed name, so that crashes cannot pile them up. Readers need no lock. */
#ifndef HS_FILE_H
#define HS_FILE_H

#include "os/os.h"
#include "text/reader.h"

typedef struct hs_file_options {
    double timeout; /* seconds */
    bool sync;
    bool create;             /* opening may begin a board that is not there */
    bool missing_is_dropped; /* a stored board's write fails rather than make the file anew */
} hs_file_options;

/* What a file will be read as; all zero if its bytes are only wanted as such. */
typedef struct hs_reading {
    const hs_board *board;
    const hs_text_options *text;
    const char *shown_path;
} hs_reading;

/* Fills the empty `content` with the file's bytes. May give HS_NOT_FOUND. A long file is probed as
 * it comes, so that one which breaks a limit gives HS_PARSE before it has filled the memory. */
HS_INTERNAL hs_status hs_read_file(const char *path, hs_file_options options, hs_reading reading,
                                   hs_buffer *content, hs_error *error);

/* Fails if `path` is an SQLite database, or has a name that SQLite uses beside one. */
HS_INTERNAL hs_status hs_refuse_database(const char *path, hs_file_options options,
                                         hs_error *error);

/* The sole right to replace a file. */
typedef struct hs_claim {
    hs_file_options options;
    hs_file lock;
    size_t folders_made;
    hs_path target; /* the file, past any symlinks */
} hs_claim;

/* Makes the file's folders if need be; the release takes them away again if they stayed empty.
 * Refuses a database. */
HS_INTERNAL hs_status hs_claim_file(const char *path, hs_file_options options, hs_claim *claim,
                                    hs_error *error);
HS_INTERNAL void hs_release_claim(const hs_claim *claim);
/* Puts `content` at `path`, which is the claim's target or beside it, wholly or not at all. */
HS_INTERNAL hs_status hs_put_file(const hs_claim *claim, const char *path, hs_slice content,
                                  hs_error *error);

/* Renames the claimed file to the first free name of `<file>.bad`, `.bad.1`, `.bad.2` and so on,
 * and sets `moved` to that. Never gives HS_UNCERTAIN. */
HS_INTERNAL hs_status hs_set_file_aside(const hs_claim *claim, hs_path *moved, hs_error *error);

/* HS_NOT_FOUND unless `path` leads to a plain file. */
HS_INTERNAL hs_status hs_find_file(const char *path, hs_error *error);
/* Deletes the file, or the symlink to it, between writes. HS_NOT_FOUND if there is none. */
HS_INTERNAL hs_status hs_delete_file(const char *path, hs_file_options options, hs_error *error);

#endif
