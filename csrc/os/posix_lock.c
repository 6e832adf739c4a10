/* The lock of a file, on POSIX systems.
 *
 * It is flock on `<file>.lock`, in every release. flock belongs to the open file, so it also keeps
 * threads apart, and no forked child inherits it between writes. The holder deletes the file, so a
 * lock counts only if the path still leads to it.
 *
 * Where the file system has no flock, a writer makes a ticket of its own in `<file>.lock.d`, and
 * holds the lock if it then sees no other. Of two writers, the later always sees the earlier. No
 * name is used twice, so clearing the ticket of a crashed writer cannot hit a live one. */
#ifndef _WIN32

#include "os/posix_shared.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>

#define TICKETS_SUFFIX ".d/"

/* A ticket of this age is abandoned, whichever machine and process it names. */
enum { TICKET_LIFE_SECONDS = 60 };

/* Sleeps for up to a millisecond, unevenly, so that waiters do not fall into step. False if
 * `timeout` seconds have passed since `start`. */
static bool pause_within(struct timespec start, double timeout) {
    struct timespec now = steady_time();
    if ((double)(now.tv_sec - start.tv_sec) + (double)(now.tv_nsec - start.tv_nsec) / 1e9 >=
        timeout) {
        return false;
    }
    nanosleep(&(struct timespec){.tv_nsec = now.tv_nsec % 997 * 1000}, NULL);
    return true;
}

static hs_status fail_lock_held(hs_error *error, const char *path) {
    return hs_fail(error, HS_BUSY, "another writer held %s for longer than the timeout", path);
}

static mode_t mode_of_folder_of(const char *path) {
    hs_path folder;
    struct stat found;
    return stat(folder_of(path, &folder), &found) == 0 ? found.st_mode & 07777 : 0700;
}

/* Stands for the processes whose ids mean the same here: this host's, outside other containers. */
static unsigned long machine_number(void) {
    char host[256] = "";
    struct stat space;
    uint32_t number = stat("/proc/self/ns/pid", &space) == 0 ? (uint32_t)space.st_ino : 0;
    (void)gethostname(host, sizeof host - 1);
    for (const char *at = host; *at; at++) {
        number = number * 16777619U ^ (unsigned char)*at;
    }
    return number;
}

typedef struct lock_ticket {
    hs_path folder, path;
    char name[64]; /* the machine, the process and a random number */
    time_t made;   /* by the file system's clock, which may not be this machine's */
} lock_ticket;

/* A lock that is a ticket is negative, unlike any descriptor. */
static hs_status name_ticket(const char *path, hs_file lock, lock_ticket *ticket, hs_error *error) {
    (void)snprintf(ticket->name, sizeof ticket->name, "%lx-%lx-%lx", machine_number(),
                   (unsigned long)getpid(), (unsigned long)-lock);
    return hs_path_join(&ticket->folder, path, TICKETS_SUFFIX, error) == HS_OK
               ? hs_path_join(&ticket->path, ticket->folder.text, ticket->name, error)
               : HS_IO;
}

/* HS_BUSY if `name` is the ticket of another writer who may be alive. */
static hs_status yield_to_ticket(void *context, const char *name, hs_error *error) {
    const lock_ticket *own = context;
    char *end = NULL;
    unsigned long machine = strtoul(name, &end, 16);
    pid_t process = *end == '-' ? (pid_t)strtol(end + 1, &end, 16) : 0;
    if (process <= 0 || *end != '-' || strcmp(name, own->name) == 0) {
        return HS_OK;
    }
    hs_path path;
    struct stat found;
    if (hs_path_join(&path, own->folder.text, name, error) != HS_OK) {
        return HS_IO;
    }
    if ((machine == machine_number() && kill(process, 0) != 0 && errno == ESRCH) ||
        (stat(path.text, &found) == 0 && own->made - found.st_mtime > TICKET_LIFE_SECONDS)) {
        rmdir(path.text);
        return HS_OK;
    }
    return HS_BUSY;
}

static hs_status try_ticket(const char *path, lock_ticket *ticket, hs_error *error) {
    if (mkdir(ticket->folder.text, 0777) == 0) {
        (void)chmod(ticket->folder.text, mode_of_folder_of(path)); /* whatever the umask */
    } else if (errno != EEXIST) {
        return fail_in_folder(error, "make the lock", ticket->folder.text);
    }
    struct stat made;
    hs_status status = HS_BUSY; /* the folder may be gone again, or not yet open to this user */
    if (mkdir(ticket->path.text, 0777) == 0 && stat(ticket->path.text, &made) == 0) {
        ticket->made = made.st_mtime;
        status = hs_os_list(ticket->folder.text, yield_to_ticket, ticket, error);
    } else if (errno != ENOENT && errno != EACCES && errno != ESTALE) {
        status = fail_errno(error, "make the lock", ticket->path.text);
    }
    if (status != HS_OK) {
        rmdir(ticket->path.text);
        rmdir(ticket->folder.text);
    }
    return status;
}

static hs_status lock_by_ticket(const char *path, struct timespec start, double timeout,
                                hs_file *lock, hs_error *error) {
    lock_ticket ticket;
    *lock = -1 - (hs_file)(hs_os_seed() >> 34);
    if (name_ticket(path, *lock, &ticket, error) != HS_OK) {
        return HS_IO;
    }
    hs_status status = HS_BUSY;
    do {
        status = try_ticket(path, &ticket, error);
    } while (status == HS_BUSY && pause_within(start, timeout));
    return status == HS_BUSY ? fail_lock_held(error, path) : status;
}

/* Other users must be able to open the lock, whatever this process's umask. Over NFS they must open
 * it for writing. A file that is more than a lock is left alone. */
static void share_lock(int file, const char *path) {
    struct stat found;
    mode_t mode = 0644 | (mode_of_folder_of(path) & 0022);
    if (fstat(file, &found) == 0 && (found.st_mode & mode) != mode && found.st_nlink == 1 &&
        found.st_size == 0) {
        (void)fchmod(file, mode);
    }
}

/* HS_BUSY if the lock is there but closed to this user, as it is just after another has made it. */
static hs_status open_lock(const char *path, int *file, hs_error *error) {
    *file = open_patiently(path, O_RDWR | O_CREAT | O_NOFOLLOW, 0666);
    if (*file >= 0) {
        share_lock(*file, path);
        return HS_OK;
    }
    if (errno != EACCES) {
        return fail_maybe_missing(error, "make the lock", path);
    }
    *file = open_patiently(path, O_RDONLY | O_NOFOLLOW, 0); /* another user's */
    if (*file >= 0) {
        return HS_OK;
    }
    hs_path folder;
    bool is_closed = errno == EACCES;
    if ((!is_closed && errno != ENOENT) ||
        faccessat(AT_FDCWD, folder_of(path, &folder), W_OK | X_OK, AT_EACCESS) != 0) {
        return fail_in_folder(error, "make the lock", path);
    }
    return hs_fail(error, HS_BUSY,
                   is_closed
                       ? "cannot open %s, another user's lock: delete it if no writer is running"
                       : "cannot make the lock %s: permission was denied until the timeout",
                   path);
}

hs_status hs_os_lock(const char *path, double timeout, hs_file *lock, hs_error *error) {
    struct timespec start = steady_time();
    hs_status status = HS_BUSY;
    do {
        int file = -1;
        status = open_lock(path, &file, error);
        if (status != HS_OK) {
            continue;
        }
        bool locked = flock(file, LOCK_EX | LOCK_NB) == 0;
        if (!locked && (errno == ENOLCK || was_not_offered())) {
            close(file);
            return lock_by_ticket(path, start, timeout, lock, error);
        }
        struct stat held;
        struct stat named;
        locked = locked && fstat(file, &held) == 0 && stat(path, &named) == 0;
        if (locked && is_same_inode(&held, &named)) {
            *lock = file;
            return HS_OK;
        }
        bool failed = !locked && errno != EWOULDBLOCK && errno != EINTR && errno != ENOENT;
        /* The file stays even then: deleting it unlocked could let two writers in. */
        status = failed ? fail_errno(error, "lock", path) : fail_lock_held(error, path);
        close(file);
    } while (status == HS_BUSY && pause_within(start, timeout));
    return status;
}

void hs_os_unlock(const char *path, hs_file lock) {
    unlink(path);
    if (lock >= 0) {
        flock((int)lock, LOCK_UN); /* closing is not enough if another thread has just forked */
        close((int)lock);
        return;
    }
    lock_ticket ticket;
    hs_error impossible; /* the same name was made to take the lock */
    if (name_ticket(path, lock, &ticket, &impossible) == HS_OK) {
        rmdir(ticket.path.text);
        rmdir(ticket.folder.text);
    }
}

#else
typedef int hs_posix_lock_is_not_used; /* C wants something in every file */
#endif
