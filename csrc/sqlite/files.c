#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64 /* NOLINT(bugprone-reserved-identifier) */
#endif

#include "sqlite/files.h"

#include "sqlite/checkpoint.h"

#ifdef _WIN32

bool hs_files_start(hs_files *files, sqlite3 *database) {
    (void)files, (void)database;
    return true;
}

bool hs_files_watch(hs_files *files, sqlite3 *database, bool is_sound) {
    (void)database;
    files->index_descriptor = -1;
    files->is_watched = is_sound;
    return true;
}

hs_files_state hs_files_check(const hs_files *files) {
    (void)files;
    return HS_FILES_INTACT;
}

bool hs_files_have_names(const hs_files *files) {
    (void)files;
    return true;
}

bool hs_files_seem_unshared(const hs_files *files) {
    (void)files;
    return false;
}

bool hs_files_hold_write_lock(const hs_files *files) {
    (void)files;
    return true;
}

bool hs_files_retire(const hs_files *files, sqlite3 *database) {
    (void)files, (void)database;
    return true;
}

#else

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef STATX_INO
#include <sys/sysmacros.h>
#endif

/* Places that SQLite's file formats fix. */
enum {
    HEADER_MODE = 18,
    MODE_ROLLBACK = 1,
    MODE_WAL = 2,
    HEADER_APPLICATION = 68,
    MAIN_SHARED_LOCK = 0x40000002,
    INDEX_WRITE_LOCK = 120,
    INDEX_IN_USE_LOCK = 128
};

static hs_file_id id_of_name(const char *name) {
#ifdef STATX_INO
    /* Once asked for a file's times, Linux stores new ones at the next write, which is slow. */
    struct statx brief;
    if (statx(AT_FDCWD, name, 0, STATX_INO, &brief) == 0) {
        return (hs_file_id){makedev(brief.stx_dev_major, brief.stx_dev_minor), brief.stx_ino};
    }
#endif
    struct stat facts;
    return stat(name, &facts) == 0 ? (hs_file_id){(uint64_t)facts.st_dev, (uint64_t)facts.st_ino}
                                   : (hs_file_id){0, 0};
}

/* A process that has given up the right to look, say, is given the benefit of the doubt. */
static bool has_its_name(const hs_files *files, int which) {
    errno = ENOENT;
    hs_file_id now = id_of_name(files->names[which]);
    return (now.inode == files->ids[which].inode && now.device == files->ids[which].device) ||
           (!now.inode && errno != ENOENT && errno != ENOTDIR);
}

static void note_ids(hs_files *files) {
    for (int which = 0; which < HS_FILE_COUNT; which++) {
        files->ids[which] = id_of_name(files->names[which]);
    }
}

static bool has_content(const char *name) {
    struct stat facts;
    return stat(name, &facts) == 0 && facts.st_size > 0;
}

static sqlite3_file *main_file_of(sqlite3 *database) {
    sqlite3_file *file = NULL;
    sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    return file;
}

static bool has_moved(sqlite3 *database) {
    int moved = 0;
    sqlite3_file_control(database, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved != 0;
}

/* Gives SQLITE_BUSY while any other connection has the file open in WAL mode. */
static int lock_alone(sqlite3_file *file) {
    int result = file->pMethods->xLock(file, SQLITE_LOCK_SHARED);
    return result == SQLITE_OK ? file->pMethods->xLock(file, SQLITE_LOCK_EXCLUSIVE) : result;
}

/* A big-endian number in the main file's header, or 0 past the end of the file. */
static uint32_t header_field(const hs_files *files, int place, int size) {
    unsigned char bytes[4] = {0};
    files->main->pMethods->xRead(files->main, bytes, size, place);
    uint32_t field = 0;
    for (int i = 0; i < size; i++) {
        field = field << 8 | bytes[i];
    }
    return field;
}

/* Frees the names of the WAL and the index for another main file, which the caller has locked. The
 * WAL may hold the only copy of a moved file's last writes, so it is kept. */
static void set_wal_aside(const hs_files *files) {
    const char *wal = files->names[HS_WAL_FILE];
    if (has_its_name(files, HS_WAL_FILE)) {
        char *aside =
            sqlite3_mprintf("%s.old-%llu", wal, (unsigned long long)files->ids[HS_WAL_FILE].inode);
        bool failed = !aside || (has_content(wal) ? rename(wal, aside) : unlink(wal)) != 0;
        sqlite3_free(aside);
        if (failed && errno != ENOENT) {
            return;
        }
    }
    if (has_its_name(files, HS_INDEX_FILE)) {
        unlink(files->names[HS_INDEX_FILE]);
    }
}

#ifdef F_OFD_SETLK

/* The index is locked at two places past SQLite's own, which tell the main file and the WAL that it
 * serves. Each of the two has a range of this many places. */
enum { MARK_RANGE = 1 << 29 };

/* We open no descriptor of our own, because closing it would drop the locks of every other
 * connection in the process. SQLite keeps its own open until the last of those has closed. It opens
 * them with O_NOFOLLOW, which tells them from those of a program that is copying the file. */
static void find_descriptors(const hs_files *files, int found[HS_FILE_COUNT]) {
    DIR *listing = opendir("/proc/self/fd");
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        int flags = fcntl(descriptor, F_GETFL);
        struct stat facts;
        if (flags < 0 || !(flags & O_NOFOLLOW) || fstat(descriptor, &facts) != 0) {
            continue;
        }
        for (int which = 0; which < HS_FILE_COUNT; which++) {
            if (facts.st_ino == files->ids[which].inode &&
                facts.st_dev == files->ids[which].device) {
                found[which] = descriptor;
            }
        }
    }
    if (listing) {
        closedir(listing);
    }
}

/* This kind of lock belongs to the open file: it outlasts other descriptors, and a fork shares it.
 */
static bool pin(int descriptor, off_t place) {
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = place, .l_len = 1};
    return fcntl(descriptor, F_OFD_SETLK, &lock) == 0;
}

static off_t first_mark(int which) {
    return (off_t)(which + 1) * MARK_RANGE;
}

/* Never at either end of the range, since a lock of no length would reach past it. */
static off_t mark_of(const hs_files *files, int which) {
    return first_mark(which) + 1 + (off_t)(files->ids[which].inode % (MARK_RANGE - 2));
}

static bool is_marked(int index, off_t start, off_t end) {
    struct flock lock = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = end - start};
    return fcntl(index, F_GETLK, &lock) == 0 && lock.l_type == F_RDLCK && lock.l_len == 1;
}

static bool serves_another(const hs_files *files, int index, int which) {
    off_t mark = mark_of(files, which);
    return is_marked(index, first_mark(which), mark) ||
           is_marked(index, mark + 1, first_mark(which + 1));
}

/* Only for one who is alone with the main file, and so has no locks on its index to drop. */
static bool index_serves_another_main(const hs_files *files) {
    int index = open(files->names[HS_INDEX_FILE], O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (index < 0) {
        return false;
    }
    bool serves = serves_another(files, index, HS_MAIN_FILE);
    close(index);
    return serves;
}

static bool pin_locks(hs_files *files, bool is_sound) {
    int found[HS_FILE_COUNT] = {-1, -1, -1};
    find_descriptors(files, found);
    int index = found[HS_INDEX_FILE];
    if (found[HS_MAIN_FILE] < 0) { /* there is no /proc */
        return true;
    }
    if (index < 0) { /* another connection of this process keeps SQLite on a removed index */
        return !is_sound;
    }
    if (serves_another(files, index, HS_MAIN_FILE) || serves_another(files, index, HS_WAL_FILE)) {
        return false;
    }
    if (is_sound && pin(found[HS_MAIN_FILE], MAIN_SHARED_LOCK) && pin(index, INDEX_IN_USE_LOCK) &&
        pin(index, mark_of(files, HS_MAIN_FILE)) && pin(index, mark_of(files, HS_WAL_FILE))) {
        files->index_descriptor = index;
    }
    return true;
}

bool hs_files_seem_unshared(const hs_files *files) {
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = MARK_RANGE};
    return fcntl(files->index_descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
}

bool hs_files_hold_write_lock(const hs_files *files) {
    struct flock lock = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = INDEX_WRITE_LOCK, .l_len = 1};
    return files->index_descriptor < 0 || fcntl(files->index_descriptor, F_OFD_GETLK, &lock) != 0 ||
           (lock.l_type == F_WRLCK && lock.l_pid == getpid());
}

#else

static bool index_serves_another_main(const hs_files *files) {
    (void)files;
    return false;
}

static bool pin_locks(hs_files *files, bool is_sound) {
    (void)files, (void)is_sound;
    return true;
}

bool hs_files_seem_unshared(const hs_files *files) {
    (void)files;
    return false;
}

bool hs_files_hold_write_lock(const hs_files *files) {
    (void)files;
    return true;
}

#endif

bool hs_files_start(hs_files *files, sqlite3 *database) {
    files->main = main_file_of(database);
    int lock = lock_alone(files->main);
    note_ids(files); /* first, since a database enters WAL mode before it has a WAL */
    uint32_t mode = header_field(files, HEADER_MODE, 1);
    bool has_wal = files->ids[HS_WAL_FILE].inode != 0;
    if (lock == SQLITE_OK) {
        sqlite3_int64 size = -1;
        files->main->pMethods->xFileSize(files->main, &size);
        /* Neither a new file nor one that VACUUM INTO has made can have a WAL. */
        bool cannot_have_wal =
            size == 0 || (mode == MODE_ROLLBACK &&
                          header_field(files, HEADER_APPLICATION, 4) == files->application);
        if (((has_wal && cannot_have_wal) || index_serves_another_main(files)) &&
            files->ids[HS_MAIN_FILE].inode && !has_moved(database)) {
            set_wal_aside(files);
        }
    }
    files->main->pMethods->xUnlock(files->main, SQLITE_LOCK_NONE);
    /* SQLite would make a second WAL or index beside the one that the others are still using. */
    return lock != SQLITE_BUSY ||
           (mode == MODE_WAL ? has_wal && files->ids[HS_INDEX_FILE].inode : !has_wal);
}

bool hs_files_watch(hs_files *files, sqlite3 *database, bool is_sound) {
    note_ids(files);
    files->index_descriptor = -1;
    files->is_read_only = sqlite3_db_readonly(database, "main") == 1;
    bool is_named = files->ids[HS_MAIN_FILE].inode && (!is_sound || files->ids[HS_WAL_FILE].inode);
    bool belong = is_named && !has_moved(database) && pin_locks(files, is_sound);
    files->is_watched = belong && is_sound;
    return belong;
}

bool hs_files_have_names(const hs_files *files) {
    return has_its_name(files, HS_MAIN_FILE) && has_its_name(files, HS_WAL_FILE) &&
           has_its_name(files, HS_INDEX_FILE);
}

hs_files_state hs_files_check(const hs_files *files) {
    const char *name = files->names[HS_MAIN_FILE];
    if (!has_its_name(files, HS_MAIN_FILE)) {
        hs_file_id now = id_of_name(name);
        bool is_back = memcmp(&now, &files->ids[HS_MAIN_FILE], sizeof now) == 0;
        return now.inode && !is_back ? HS_FILES_REPLACED : HS_FILES_MISSING;
    }
    if (header_field(files, HEADER_MODE, 1) != MODE_WAL) { /* it has been copied over */
        return HS_FILES_STALE;
    }
    if (!has_its_name(files, HS_WAL_FILE)) {
        return HS_FILES_WAL_LOST;
    }
    /* SQLite settles for reading if its first try fails, even as the file was away for a moment. */
    bool could_write = files->is_read_only && faccessat(AT_FDCWD, name, W_OK, AT_EACCESS) == 0;
    return could_write || !has_its_name(files, HS_INDEX_FILE) ? HS_FILES_STALE : HS_FILES_INTACT;
}

static bool make_way_for_successor(const hs_files *files) {
    sqlite3 *successor = NULL;
    if (sqlite3_open_v2(files->names[HS_MAIN_FILE], &successor, SQLITE_OPEN_READWRITE, NULL) ==
        SQLITE_OK) {
        sqlite3_file *file = main_file_of(successor);
        if (lock_alone(file) != SQLITE_BUSY && hs_files_check(files) == HS_FILES_REPLACED &&
            !has_moved(successor)) {
            set_wal_aside(files);
        }
        file->pMethods->xUnlock(file, SQLITE_LOCK_NONE);
    }
    sqlite3_close(successor);
    return !has_its_name(files, HS_WAL_FILE) && !has_its_name(files, HS_INDEX_FILE);
}

bool hs_files_retire(const hs_files *files, sqlite3 *database) {
    switch (hs_files_check(files)) {
    case HS_FILES_REPLACED:
        return (!has_its_name(files, HS_WAL_FILE) && !has_its_name(files, HS_INDEX_FILE)) ||
               make_way_for_successor(files);
    case HS_FILES_WAL_LOST:
        /* If another program has written a new WAL, ours no longer fits the main file. */
        return has_content(files->names[HS_WAL_FILE]) || hs_checkpoint(database) == SQLITE_OK;
    default:
        return true;
    }
}

#endif
