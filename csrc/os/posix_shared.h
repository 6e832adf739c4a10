/* What the POSIX sources share. Include it first, since it selects the system's features. */
#ifndef HS_POSIX_SHARED_H
#define HS_POSIX_SHARED_H

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#ifndef _DARWIN_C_SOURCE
#define _DARWIN_C_SOURCE
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif
/* NOLINTEND(bugprone-reserved-identifier) */

#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static inline hs_status fail_errno(hs_error *error, const char *action, const char *path) {
    return hs_fail(error, HS_IO, "cannot %s %s: %s", action, path, strerror(errno));
}

static inline hs_status fail_maybe_missing(hs_error *error, const char *action, const char *path) {
    bool missing = errno == ENOENT;
    fail_errno(error, action, path);
    return missing ? HS_NOT_FOUND : HS_IO;
}

static inline int open_patiently(const char *path, int flags, mode_t mode) {
    int file = -1;
    do {
        file = open(path, flags | O_CLOEXEC, mode);
    } while (file < 0 && errno == EINTR);
    return file;
}

static inline bool is_same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Sets `folder` to the absolute `path` up to its last slash, and returns that. They may overlap. */
static inline const char *folder_of(const char *path, hs_path *folder) {
    size_t length = (size_t)(strrchr(path, '/') - path) + 1;
    folder->text[length] = '\0';
    return memmove(folder->text, path, length);
}

static inline struct timespec steady_time(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now;
}

/* After a failure to make something at `path`. May give HS_NOT_FOUND. */
static inline hs_status fail_in_folder(hs_error *error, const char *action, const char *path) {
    return errno == EACCES ? hs_fail(error, HS_IO, "cannot %s %s: %s (" HS_FOLDER_ADVICE ")",
                                     action, path, strerror(errno))
                           : fail_maybe_missing(error, action, path);
}

/* Whether a call failed because the file system does not offer it. */
static inline bool was_not_offered(void) {
    /* NOLINTNEXTLINE(misc-redundant-expression): the last two differ on some systems */
    return errno == ENOSYS || errno == EINVAL || errno == ENOTSUP || errno == EOPNOTSUPP;
}

/* Gives the new `file` the owner, group, mode and access list of `model`, whose status is `old`.
 * Where that cannot be done in full, nobody gains access. On failure it sets errno. */
HS_INTERNAL bool hs_copy_access(int file, const char *model, const struct stat *old);

#endif
