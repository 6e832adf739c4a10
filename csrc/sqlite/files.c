#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64 /* NOLINT(bugprone-reserved-identifier) */
#endif

#include "sqlite/files.h"

#ifdef _WIN32

void hs_files_start(hs_files *files, sqlite3 *database) {
    (void)files, (void)database;
}

bool hs_files_watch(hs_files *files, sqlite3 *database, bool is_sound) {
    (void)database;
    files->index_descriptor = -1;
    files->is_watched = is_sound;
    return true;
}

hs_files_state hs_files_check(hs_files *files, bool all) {
    (void)files, (void)all;
    return HS_FILES_INTACT;
}

bool hs_files_have_advanced(const hs_files *files) {
    (void)files;
    return false;
}

bool hs_files_have_name(const hs_files *files) {
    (void)files;
    return true;
}

bool hs_files_hold_write_lock(const hs_files *files) {
    (void)files;
    return true;
}

void hs_files_retire(hs_files *files, sqlite3 *database, hs_files_state state) {
    (void)files, (void)database, (void)state;
}

#else

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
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
    INDEX_REGION_SIZE = 32768,
    INDEX_SALTS = 32,
    INDEX_COPIED = 96,
    INDEX_BEING_COPIED = 128,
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

/* Opening the WAL and its index takes a shared lock, and removing them an exclusive one. Otherwise
 * a process might pair an old one with a new one, or remove the new. Another program may lock the
 * folder for its own reasons, so this goes on without the lock after a second. */
static int lock_folder(const hs_files *files, int kind) {
    const char *name = files->names[HS_MAIN_FILE];
    const char *slash = strrchr(name, '/');
    char *folder = slash ? strndup(name, (size_t)(slash - name) + 1) : NULL;
    int lock = folder ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    free(folder);
    for (int tries = 0; lock >= 0 && tries < 1000; tries++) {
        if (flock(lock, kind | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
            break;
        }
        sqlite3_sleep(1);
    }
    return lock;
}

static void unlock_folder(int lock) {
    if (lock >= 0) {
        flock(lock, LOCK_UN); /* a fork may share the descriptor */
        close(lock);
    }
}

static void remove_wal(const hs_files *files, bool empties) {
    int lock = lock_folder(files, LOCK_EX);
    /* Once it is empty, those who still have it open cannot copy it into the main file. */
    if (has_its_name(files, HS_WAL_FILE) &&
        (!empties || truncate(files->names[HS_WAL_FILE], 0) == 0)) {
        unlink(files->names[HS_WAL_FILE]);
    }
    if (has_its_name(files, HS_INDEX_FILE)) {
        unlink(files->names[HS_INDEX_FILE]);
    }
    unlock_folder(lock);
}

static bool read_header(const hs_files *files, hs_main_header *header) {
    int result = files->main->pMethods->xRead(files->main, header->bytes, sizeof header->bytes, 0);
    return result == SQLITE_OK || result == SQLITE_IOERR_SHORT_READ; /* which pads with zeros */
}

/* VACUUM INTO makes such files. */
static bool is_ours_without_wal(const hs_files *files) {
    hs_main_header header;
    if (!read_header(files, &header) || header.bytes[HEADER_MODE] != MODE_ROLLBACK) {
        return false;
    }
    uint32_t application = 0;
    for (int i = 0; i < 4; i++) {
        application = application << 8 | header.bytes[HEADER_APPLICATION + i];
    }
    return application == files->application;
}

/* SQLite enters WAL mode only when it has the file to itself, and idle connections to what was
 * overwritten would keep it waiting for good. */
static void adopt_overwritten(const hs_files *files) {
    static const unsigned char modes[] = {MODE_WAL, MODE_WAL};
    remove_wal(files, true);
    if (is_ours_without_wal(files)) {
        files->main->pMethods->xWrite(files->main, modes, sizeof modes, HEADER_MODE);
    }
}

static bool is_in_use(sqlite3_file *file) {
    int result = file->pMethods->xLock(file, SQLITE_LOCK_SHARED);
    result = result == SQLITE_OK ? file->pMethods->xLock(file, SQLITE_LOCK_EXCLUSIVE) : result;
    file->pMethods->xUnlock(file, SQLITE_LOCK_NONE);
    return result == SQLITE_BUSY;
}

static bool read_checkpoints(const hs_files *files, uint32_t checkpoints[4]) {
    static const size_t places[] = {INDEX_SALTS, INDEX_SALTS + 4, INDEX_COPIED, INDEX_BEING_COPIED};
    volatile void *index = NULL;
    files->main->pMethods->xShmMap(files->main, 0, INDEX_REGION_SIZE, 0, &index);
    for (int i = 0; index && i < 4; i++) {
        checkpoints[i] = ((volatile uint32_t *)index)[places[i] / 4];
    }
    return index != NULL;
}

static bool is_overwritten(hs_files *files) {
    hs_main_header now = {0};
    uint32_t before[4];
    if (!read_checkpoints(files, before) || !read_header(files, &now) ||
        !read_checkpoints(files, now.checkpoints)) {
        return false;
    }
    now.is_settled = before[2] == before[3] && memcmp(before, now.checkpoints, sizeof before) == 0;
    const hs_main_header *last = &files->header;
    if (now.bytes[HEADER_MODE] != MODE_WAL ||
        (now.is_settled && last->is_settled &&
         memcmp(before, last->checkpoints, sizeof before) == 0 &&
         memcmp(now.bytes, last->bytes, sizeof now.bytes) != 0)) {
        return true;
    }
    files->header = now;
    return false;
}

#ifdef F_OFD_SETLK

/* The index is locked at a place past SQLite's own that tells which main file it serves. */
enum { FIRST_MARK = 1024, MARK_COUNT = 1 << 30 };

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

/* A `length` of 0 has no end. */
static bool is_marked(int descriptor, off_t start, off_t length) {
    struct flock lock = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    return fcntl(descriptor, F_GETLK, &lock) == 0 && lock.l_type == F_RDLCK && lock.l_len == 1;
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
    off_t mark = FIRST_MARK + 1 + (off_t)(files->ids[HS_MAIN_FILE].inode % MARK_COUNT);
    if (is_marked(index, FIRST_MARK, mark - FIRST_MARK) || is_marked(index, mark + 1, 0)) {
        remove_wal(files, false);
        return false;
    }
    if (is_sound && pin(found[HS_MAIN_FILE], MAIN_SHARED_LOCK) && pin(index, INDEX_IN_USE_LOCK) &&
        pin(index, mark)) {
        files->index_descriptor = index;
    }
    return true;
}

bool hs_files_hold_write_lock(const hs_files *files) {
    struct flock lock = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = INDEX_WRITE_LOCK, .l_len = 1};
    return files->index_descriptor < 0 || fcntl(files->index_descriptor, F_OFD_GETLK, &lock) != 0 ||
           (lock.l_type == F_WRLCK && lock.l_pid == getpid());
}

#else

static bool pin_locks(hs_files *files, bool is_sound) {
    (void)files, (void)is_sound;
    return true;
}

bool hs_files_hold_write_lock(const hs_files *files) {
    (void)files;
    return true;
}

#endif

void hs_files_start(hs_files *files, sqlite3 *database) {
    sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&files->main);
    note_ids(files); /* first, since a database enters WAL mode before it has a WAL */
    if (files->ids[HS_WAL_FILE].inode && is_ours_without_wal(files)) {
        if (is_in_use(files->main)) {
            adopt_overwritten(files);
        } else {
            remove_wal(files, false);
        }
    }
    files->folder_lock = lock_folder(files, LOCK_SH);
}

bool hs_files_watch(hs_files *files, sqlite3 *database, bool is_sound) {
    int has_moved = 0;
    note_ids(files);
    unlock_folder(files->folder_lock);
    sqlite3_file_control(database, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    files->index_descriptor = -1;
    files->header.is_settled = false;
    if (has_moved || !pin_locks(files, is_sound)) {
        return false;
    }
    files->is_watched = is_sound && !is_overwritten(files);
    return files->is_watched == is_sound;
}

bool hs_files_have_advanced(const hs_files *files) {
    uint32_t now[4];
    return read_checkpoints(files, now) && memcmp(now, files->header.checkpoints, sizeof now) != 0;
}

bool hs_files_have_name(const hs_files *files) {
    return has_its_name(files, HS_MAIN_FILE);
}

hs_files_state hs_files_check(hs_files *files, bool all) {
    if (!hs_files_have_name(files)) {
        return HS_FILES_MAIN_LOST;
    }
    if (is_overwritten(files)) {
        return HS_FILES_OVERWRITTEN;
    }
    if (!has_its_name(files, HS_WAL_FILE)) {
        return HS_FILES_WAL_LOST;
    }
    return all && !has_its_name(files, HS_INDEX_FILE) ? HS_FILES_INDEX_LOST : HS_FILES_INTACT;
}

void hs_files_retire(hs_files *files, sqlite3 *database, hs_files_state state) {
    /* If others have written a new WAL for this main file, ours no longer fits it. */
    struct stat successor;
    if (state == HS_FILES_MAIN_LOST ||
        (state == HS_FILES_WAL_LOST &&
         (stat(files->names[HS_WAL_FILE], &successor) != 0 || successor.st_size == 0))) {
        sqlite3_wal_checkpoint_v2(database, "main", SQLITE_CHECKPOINT_FULL, NULL, NULL);
    }
    if (state == HS_FILES_OVERWRITTEN) {
        adopt_overwritten(files);
    } else if (state != HS_FILES_INDEX_LOST) { /* a new index is made from the WAL */
        remove_wal(files, false);
    }
}

#endif
