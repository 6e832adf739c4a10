#ifndef _WIN32

/* As in posix_shared.h. `make amalgam` finds them here, and puts them before all else. */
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

#include "os/posix_shared.h"

#include <dirent.h>
#include <stdio.h>

enum { MAX_SYMLINKS = 40, LONGEST_TRANSFER = 1 << 30 };

hs_status hs_os_absolute(const char *path, hs_path *absolute, hs_error *error) {
    absolute->text[0] = '\0';
    if (path[0] != '/') {
        if (!getcwd(absolute->text, sizeof absolute->text - 1)) {
            return fail_errno(error, "find", path);
        }
        hs_path_join(absolute, absolute->text, absolute->text[1] ? "/" : "", error);
    }
    return hs_path_join(absolute, absolute->text, path, error);
}

hs_status hs_os_target(const char *path, const char *verb, hs_path *target, hs_error *error) {
    hs_status status = path[strlen(path) - 1] == '/'
                           ? hs_fail(error, HS_IO, "cannot %s %s: it names a folder", verb, path)
                           : hs_path_join(target, path, "", error);
    for (int links = 0; status == HS_OK && links < MAX_SYMLINKS; links++) {
        struct stat found;
        if (lstat(target->text, &found) != 0) {
            return errno == ENOENT ? HS_OK : fail_errno(error, verb, path);
        }
        if (!S_ISLNK(found.st_mode)) {
            return S_ISREG(found.st_mode)
                       ? HS_OK
                       : hs_fail(error, HS_IO, "cannot %s %s: it is not a plain file", verb, path);
        }
        hs_path link;
        ssize_t length = readlink(target->text, link.text, sizeof link.text - 1);
        if (length < 0) {
            return fail_errno(error, "follow", path);
        }
        link.text[length] = '\0';
        status = hs_path_join(target, link.text[0] == '/' ? "" : folder_of(target->text, target),
                              link.text, error);
    }
    errno = ELOOP;
    return status == HS_OK ? fail_errno(error, "follow", path) : status;
}

bool hs_os_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && is_same_inode(&first, &second);
}

hs_status hs_os_kind(const char *path, hs_entry_kind *kind, hs_error *error) {
    struct stat found;
    *kind = HS_ENTRY_NONE;
    if (stat(path, &found) != 0) {
        return errno == ENOENT ? HS_OK : fail_errno(error, "find", path);
    }
    *kind = S_ISREG(found.st_mode)   ? HS_ENTRY_FILE
            : S_ISDIR(found.st_mode) ? HS_ENTRY_FOLDER
                                     : HS_ENTRY_OTHER;
    return HS_OK;
}

hs_status hs_os_list(const char *path, hs_entry_visitor *visit, void *context, hs_error *error) {
    DIR *folder = opendir(path);
    if (!folder) {
        return errno == ENOENT ? HS_OK : fail_errno(error, "list", path);
    }
    hs_status status = HS_OK;
    while (status == HS_OK) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry) {
            status = errno == 0 ? HS_OK : fail_errno(error, "list", path);
            break;
        }
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            status = visit(context, entry->d_name, error);
        }
    }
    closedir(folder);
    return status;
}

hs_status hs_os_open(const char *path, double timeout, hs_file *file, hs_error *error) {
    (void)timeout; /* no program can keep a reader out */
    *file = open_patiently(path, O_RDONLY, 0);
    return *file < 0 ? fail_maybe_missing(error, "read", path) : HS_OK;
}

hs_status hs_os_read(hs_file file, const char *path, char *bytes, size_t *size, hs_error *error) {
    ssize_t got = -1;
    do {
        got = read((int)file, bytes, *size < LONGEST_TRANSFER ? *size : LONGEST_TRANSFER);
    } while (got < 0 && errno == EINTR);
    *size = got < 0 ? 0 : (size_t)got;
    return got < 0 ? fail_errno(error, "read", path) : HS_OK;
}

void hs_os_close(hs_file file) {
    close((int)file);
}

static bool flush_to_disk(int file) {
#ifdef F_FULLFSYNC
    /* On macOS fsync stops at the drive's cache. Not every file system offers the full flush. */
    if (fcntl(file, F_FULLFSYNC) == 0) {
        return true;
    }
    if (errno == EIO || errno == ENOSPC) {
        return false;
    }
#endif
    int result = -1;
    do {
        result = fsync(file);
    } while (result != 0 && errno == EINTR);
    return result == 0;
}

/* A new name is durable only once its folder is flushed. Some file systems cannot flush one, and a
 * folder may be writable but not readable; neither stops a save. */
static bool flush_folder_of(const char *path) {
    hs_path folder;
    int file = open_patiently(folder_of(path, &folder), O_RDONLY | O_DIRECTORY, 0);
    if (file < 0) {
        return errno == EACCES;
    }
    bool flushed = flush_to_disk(file) || was_not_offered();
    int cause = errno;
    close(file);
    errno = cause;
    return flushed;
}

hs_status hs_os_make_folders(const char *path, bool sync, size_t *made, hs_error *error) {
    hs_path folder;
    size_t count = 0;
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        struct stat found;
        memcpy(folder.text, path, (size_t)(slash - path));
        folder.text[slash - path] = '\0';
        if (stat(folder.text, &found) == 0) {
            continue;
        }
        bool is_new = mkdir(folder.text, 0777) == 0;
        count += is_new;
        if ((!is_new && errno != EEXIST) || (sync && !flush_folder_of(folder.text))) {
            hs_status status = fail_in_folder(error, "make the folder", folder.text);
            hs_path_join(&folder, folder.text, is_new ? "/" : "", error); /* shorter than `path` */
            hs_os_remove_folders(folder.text, count);
            return status;
        }
    }
    *made = count > *made ? count : *made;
    return HS_OK;
}

void hs_os_remove_folders(const char *path, size_t count) {
    hs_path folder;
    memcpy(folder.text, path, strlen(path) + 1);
    for (char *slash = NULL; count > 0 && (slash = strrchr(folder.text, '/')); count--) {
        *slash = '\0';
        if (rmdir(folder.text) != 0) {
            break;
        }
    }
}

static bool write_all(int file, hs_slice bytes) {
    while (bytes.length > 0) {
        ssize_t written = write(file, bytes.bytes,
                                bytes.length < LONGEST_TRANSFER ? bytes.length : LONGEST_TRANSFER);
        if (written > 0) {
            bytes = hs_slice_after(bytes, (size_t)written);
        } else if (written == 0 || errno != EINTR) {
            errno = written == 0 ? ENOSPC : errno;
            return false;
        }
    }
    return true;
}

hs_status hs_os_write_new(const char *path, hs_slice bytes, const char *model, bool is_copy,
                          bool sync, hs_error *error) {
    struct stat old;
    bool has_model = stat(model, &old) == 0;
    if (has_model ? faccessat(AT_FDCWD, model, W_OK, AT_EACCESS) != 0 && errno == EACCES
                  : errno != ENOENT) {
        return fail_errno(error, "write", model);
    }
    unlink(path); /* left by a crash, perhaps by another user */
    int file =
        open_patiently(path, O_WRONLY | O_CREAT | O_EXCL, has_model || is_copy ? 0600 : 0666);
    if (file < 0) {
        fail_in_folder(error, "write", errno == EEXIST ? path : model);
        return HS_IO;
    }
    bool written = (!has_model || hs_copy_access(file, model, &old)) && write_all(file, bytes) &&
                   (!sync || flush_to_disk(file));
    hs_status status = written ? HS_OK : fail_errno(error, "write", model);
    if (close(file) != 0 && errno != EINTR && written) {
        status = fail_errno(error, "write", model);
    }
    return status;
}

hs_status hs_os_replace(const char *from, const char *to, bool sync, double timeout,
                        hs_error *error) {
    (void)timeout; /* no program can hold a name */
    if (rename(from, to) != 0) {
        return fail_errno(error, "replace", to);
    }
    if (sync && !flush_folder_of(to)) {
        return hs_fail(error, HS_UNCERTAIN, "%s was written, but may not survive a power cut: %s",
                       to, strerror(errno));
    }
    return HS_OK;
}

hs_status hs_os_remove(const char *path, bool sync, hs_error *error) {
    if (unlink(path) != 0) {
        return fail_maybe_missing(error, "remove", path);
    }
    if (sync && !flush_folder_of(path)) {
        return hs_fail(error, HS_UNCERTAIN, "%s was removed, but may be back after a power cut: %s",
                       path, strerror(errno));
    }
    return HS_OK;
}

double hs_os_steady_seconds(void) {
    struct timespec now = steady_time();
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

uint64_t hs_os_seed(void) {
    uint64_t seed = 0;
    int file = open_patiently("/dev/urandom", O_RDONLY, 0);
    if (file < 0 || read(file, &seed, sizeof seed) != sizeof seed) {
        seed = (uint64_t)steady_time().tv_nsec << 32 ^ (uintptr_t)&seed;
    }
    if (file >= 0) {
        close(file);
    }
    return seed;
}

size_t hs_os_process_id(void) {
    return (size_t)getpid();
}

#else
typedef int hs_posix_is_not_used; /* C wants something in every file */
#endif
