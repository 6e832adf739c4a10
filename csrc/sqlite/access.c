#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#endif

#include "sqlite/access.h"

#ifdef _WIN32

bool hs_create_like(const char *path, const char *model, const char *replaced, bool is_folder) {
    (void)path, (void)model, (void)replaced, (void)is_folder;
    return true;
}

bool hs_flush_names(const char *folder) {
    (void)folder;
    return true;
}

#else

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

bool hs_create_like(const char *path, const char *model, const char *replaced, bool is_folder) {
    if (is_folder && mkdir(path, S_IRWXU) != 0) {
        return false;
    }
    int flags = is_folder ? O_RDONLY : O_WRONLY | O_CREAT | O_EXCL;
    int file = open(path, flags | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    struct stat facts;
    if (file >= 0 && stat(model, &facts) == 0) {
        struct stat old;
        mode_t allowed = stat(replaced, &old) == 0 ? old.st_mode : 0777;
        mode_t mode = (facts.st_mode & allowed & (S_ISGID | 0777)) | S_IRUSR | S_IWUSR;
        if (fchown(file, facts.st_uid, facts.st_gid) != 0 &&
            fchown(file, (uid_t)-1, facts.st_gid) != 0) {
            mode &= ~(mode_t)S_IRWXG | mode << 3; /* our group gets no more than anyone */
        }
        /* Whoever may read a folder may enter it. A failure leaves it private. */
        (void)fchmod(file, is_folder ? mode | (mode & 0444) >> 2 : mode);
    }
    return file >= 0 && close(file) == 0;
}

bool hs_flush_names(const char *folder) {
    int file = open(folder, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return errno == EACCES; /* one may be allowed to write to a folder, yet not to open it */
    }
    bool is_flushed = fsync(file) == 0 || errno == EINVAL; /* some file systems cannot */
    return close(file) == 0 && is_flushed;
}

#endif
