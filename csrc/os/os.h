/* The calls that differ between operating systems; posix.c and win32.c are where each starts.
 * Paths are UTF-8. A missing file is HS_NOT_FOUND where said; any other failure is HS_IO, naming
 * the path. */
#ifndef HS_OS_H
#define HS_OS_H

#include "base/error.h"

enum { HS_MAX_PATH_BYTES = 4096 };

typedef struct hs_path {
    char text[HS_MAX_PATH_BYTES];
} hs_path;

/* Ends the message of a write that its folder refused. */
#define HS_FOLDER_ADVICE "the folder must be writable, since a write makes new files in it"

/* A descriptor or a handle. */
typedef intptr_t hs_file;

/* `head` followed by `tail`. The one call here that is the same everywhere. */
static inline hs_status hs_path_join(hs_path *path, const char *head, const char *tail,
                                     hs_error *error) {
    size_t head_length = strlen(head);
    size_t tail_length = strlen(tail);
    if (head_length + tail_length >= sizeof path->text) {
        return hs_fail(error, HS_IO, "the path %s is too long", hs_quote(hs_slice_of(head)).text);
    }
    memmove(path->text, head, head_length);
    memcpy(path->text + head_length, tail, tail_length + 1);
    return HS_OK;
}

/* `path` from the root, so that it means the same after the process changes folder. */
HS_INTERNAL hs_status hs_os_absolute(const char *path, hs_path *absolute, hs_error *error);
/* The file that a write to the absolute `path` must replace: where its symlinks lead, whether or
 * not that exists. Fails if it exists and is not a plain file, and says that it cannot `verb` it.
 */
HS_INTERNAL hs_status hs_os_target(const char *path, const char *verb, hs_path *target,
                                   hs_error *error);
HS_INTERNAL bool hs_os_same_file(const char *a, const char *b);

typedef enum hs_entry_kind {
    HS_ENTRY_NONE,
    HS_ENTRY_FILE,
    HS_ENTRY_FOLDER,
    HS_ENTRY_OTHER
} hs_entry_kind;
/* What `path` leads to, past any symlinks. */
HS_INTERNAL hs_status hs_os_kind(const char *path, hs_entry_kind *kind, hs_error *error);
typedef hs_status hs_entry_visitor(void *context, const char *name, hs_error *error);
/* Visits each name in a folder but `.` and `..`, until a visit fails. A missing folder has none. */
HS_INTERNAL hs_status hs_os_list(const char *path, hs_entry_visitor *visit, void *context,
                                 hs_error *error);

/* May give HS_NOT_FOUND. `timeout` bounds waiting for another program, here and below. */
HS_INTERNAL hs_status hs_os_open(const char *path, double timeout, hs_file *file, hs_error *error);
/* Reads up to `*size` bytes and sets how many; 0 at the end. */
HS_INTERNAL hs_status hs_os_read(hs_file file, const char *path, char *bytes, size_t *size,
                                 hs_error *error);
HS_INTERNAL void hs_os_close(hs_file file);

/* Makes the folders that lead to the absolute `path`, all or none, and raises `*made` to how many.
 * Gives HS_NOT_FOUND if another process removes one meanwhile. */
HS_INTERNAL hs_status hs_os_make_folders(const char *path, bool sync, size_t *made,
                                         hs_error *error);
/* Removes the last `count` folders that lead to `path`, as far as they are empty. */
HS_INTERNAL void hs_os_remove_folders(const char *path, size_t count);
/* Makes `path` anew with `bytes`, and with the permissions of `model` if that exists. If it does
 * not, a file that `is_copy` of it is for its owner alone, where files have modes. Fails if `model`
 * is read-only. A failure may leave `path` behind. */
HS_INTERNAL hs_status hs_os_write_new(const char *path, hs_slice bytes, const char *model,
                                      bool is_copy, bool sync, hs_error *error);
/* Renames atomically, within one folder. HS_UNCERTAIN if it was done but may not survive a crash.
 */
HS_INTERNAL hs_status hs_os_replace(const char *from, const char *to, bool sync, double timeout,
                                    hs_error *error);
/* May give HS_NOT_FOUND, and with `sync` HS_UNCERTAIN. */
HS_INTERNAL hs_status hs_os_remove(const char *path, bool sync, hs_error *error);

/* Takes an exclusive lock against other processes and threads, on a file at `path` that exists only
 * while it is held or after a crash. HS_BUSY past `timeout` seconds; HS_NOT_FOUND with no folder.
 */
HS_INTERNAL hs_status hs_os_lock(const char *path, double timeout, hs_file *lock, hs_error *error);
HS_INTERNAL void hs_os_unlock(const char *path, hs_file lock);

/* Seconds on a clock that nobody sets. */
HS_INTERNAL double hs_os_steady_seconds(void);

/* A number that nobody outside the process can guess. */
HS_INTERNAL uint64_t hs_os_seed(void);

/* A number that differs between a process and the children that it forks. */
HS_INTERNAL size_t hs_os_process_id(void);

#endif
