/* A library for LD_PRELOAD (Linux) that traces file calls and makes one of them go wrong.
 *
 * Each call is a line "name path" on stderr. FAULT_AT=N picks the Nth, whose line starts with "!".
 * FAULT says what happens to it: an errno's name, KILL, SHORT (five bytes pass), or FULL (five
 * bytes pass, and no later write does). Lua's own stdio does not come through here.
 *
 * With FAULT_EFFECTS set, each change to the disk is also a line "= name<TAB>path<TAB>detail".
 * With FAULT_ALWAYS set to the name of a call, every such call suffers FAULT, and nothing is
 * traced. FAULT_WHILE limits that to the time in which the file that it names exists.
 * With FAULT_USER="uid gid group", the process becomes that user at its first call. By then
 * it has loaded its code, which that user might not be able to read. */
#undef _FORTIFY_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

enum { SHORT_BYTES = 5 };

typedef enum verdict { PASS, FAIL, SHORTEN } verdict;

/* The functions replaced here take no context, so this is the only place for their state. */
static long calls;
static bool disk_is_full;
static bool started;

/* A sanitizer calls mkdir as it starts, when most of the C library cannot be used yet. */
__attribute__((constructor)) static void start_tracing(void) {
    started = true;
}

static bool fault_is(const char *name) {
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

static int errno_of_fault(void) {
    return fault_is("EINTR")     ? EINTR
           : fault_is("ENOSPC")  ? ENOSPC
           : fault_is("ENOSYS")  ? ENOSYS
           : fault_is("ENOLCK")  ? ENOLCK
           : fault_is("ENOTSUP") ? ENOTSUP
                                 : EIO;
}

static void become_user(void) {
    char *rest = getenv("FAULT_USER");
    if (rest && getuid() == 0) {
        uid_t user = (uid_t)strtol(rest, &rest, 10);
        gid_t own = (gid_t)strtol(rest, &rest, 10);
        gid_t other = (gid_t)strtol(rest, &rest, 10);
        if (setgroups(1, &other) != 0 || setgid(own) != 0 || setuid(user) != 0) {
            abort();
        }
        prctl(PR_SET_DUMPABLE, 1); /* or /proc/self would stay root's */
    }
}

static verdict judge(const char *call, const char *path) {
    if (!started || strncmp(path, "/dev/", 5) == 0) {
        return PASS;
    }
    become_user();
    const char *always = getenv("FAULT_ALWAYS");
    if (always) {
        const char *marker = getenv("FAULT_WHILE");
        bool is_on = !marker || access(marker, F_OK) == 0;
        errno = errno_of_fault();
        return is_on && strcmp(always, call) == 0 ? FAIL : PASS;
    }
    const char *at = getenv("FAULT_AT");
    bool chosen = ++calls == (at ? strtol(at, NULL, 10) : 0);
    (void)fprintf(stderr, "%s%s %s\n", chosen ? "!" : "", call, path);
    if (!chosen) {
        return PASS;
    }
    if (fault_is("KILL")) {
        _exit(128 + SIGKILL); /* as abrupt as the signal, which a shell would announce */
    }
    disk_is_full = fault_is("FULL");
    errno = errno_of_fault();
    return disk_is_full || fault_is("SHORT") ? SHORTEN : FAIL;
}

typedef struct found_path {
    char text[4096];
} found_path;

static found_path path_of(int file) {
    char link[64];
    found_path path = {""};
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path.text, sizeof path.text - 1) > 0 ? path : (found_path){""};
}

static verdict judge_descriptor(const char *call, int file) {
    found_path path = path_of(file);
    return path.text[0] ? judge(call, path.text) : PASS;
}

/* Notes a call that succeeded, with its detail in hexadecimal. Returns `result`. */
static int note(int result, const char *name, const char *path, const void *detail, size_t size) {
    if (result >= 0 && started && getenv("FAULT_EFFECTS") && path[0] == '/') {
        (void)fprintf(stderr, "= %s\t%s\t", name, path);
        for (size_t i = 0; i < size; i++) {
            (void)fprintf(stderr, "%02x", ((const unsigned char *)detail)[i]);
        }
        (void)fputc('\n', stderr);
    }
    return result;
}

static size_t allowed_size(verdict result, size_t size) {
    return result == SHORTEN && size > SHORT_BYTES ? SHORT_BYTES : size;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

int open64(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    int file = judge("open", path) == FAIL ? -1 : REAL(open64)(path, flags, mode);
    return flags & O_CREAT ? note(file, "create", path, NULL, 0) : file;
}

ssize_t read(int file, void *bytes, size_t size) {
    verdict result = judge_descriptor("read", file);
    return result == FAIL ? -1 : REAL(read)(file, bytes, allowed_size(result, size));
}

ssize_t write(int file, const void *bytes, size_t size) {
    if (disk_is_full) {
        errno = ENOSPC;
        return -1;
    }
    verdict result = judge_descriptor("write", file);
    ssize_t written = result == FAIL ? -1 : REAL(write)(file, bytes, allowed_size(result, size));
    if (written > 0) {
        note(0, "append", path_of(file).text, bytes, (size_t)written);
    }
    return written;
}

/* As on Linux, the descriptor is gone even if the call fails. */
/* SQLite writes with this. */
ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset) {
    verdict result = judge_descriptor("write", file);
    return result == FAIL ? -1 : REAL(pwrite64)(file, bytes, allowed_size(result, size), offset);
}

int close(int file) {
    verdict result = judge_descriptor("close", file);
    int cause = errno;
    int closed = REAL(close)(file);
    errno = result == FAIL ? cause : errno;
    return result == FAIL ? -1 : closed;
}

int fsync(int file) {
    found_path path = path_of(file);
    return judge("fsync", path.text) == FAIL ? -1
                                             : note(REAL(fsync)(file), "flush", path.text, NULL, 0);
}

int fdatasync(int file) {
    return fsync(file);
}

int fchmod(int file, mode_t mode) {
    return judge_descriptor("fchmod", file) == FAIL ? -1 : REAL(fchmod)(file, mode);
}

int flock(int file, int operation) {
    return judge_descriptor(operation == LOCK_UN ? "unlock" : "flock", file) == FAIL
               ? -1
               : REAL(flock)(file, operation);
}

int rename(const char *from, const char *to) {
    return judge("rename", to) == FAIL
               ? -1
               : note(REAL(rename)(from, to), "rename", to, from, strlen(from));
}

int mkdir(const char *path, mode_t mode) {
    return judge("mkdir", path) == FAIL ? -1
                                        : note(REAL(mkdir)(path, mode), "mkdir", path, NULL, 0);
}

int unlink(const char *path) {
    return note(REAL(unlink)(path), "remove", path, NULL, 0);
}

int rmdir(const char *path) {
    return note(REAL(rmdir)(path), "remove", path, NULL, 0);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
