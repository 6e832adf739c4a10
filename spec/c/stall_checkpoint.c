/* A Lua module that gets between SQLite and the files of every database opened afterwards.
 *
 * It prints "unguarded" whenever a checkpoint starts to copy frames without the write lock.
 * With MEANWHILE set, the first checkpoint runs that command twice: before it begins, and once it
 * has read the WAL's header. With CONTENDED set, each finds the write lock taken. */
#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { WRITE_LOCK = 0, CHECKPOINT_LOCK = 1, COPYING_LOCK = 3 };

/* The process has one connection at a time. */
static const sqlite3_io_methods *real;
static sqlite3_io_methods watched;
static bool holds[SQLITE_SHM_NLOCK];
static int checkpoints;

static void let_other_write(void) {
    const char *command = getenv("MEANWHILE");
    if (command && checkpoints == 1 && system(command) != 0) { /* NOLINT(cert-env33-c) */
        abort();
    }
}

static int lock_index(sqlite3_file *file, int lock, int count, int flags) {
    bool takes = flags == (SQLITE_SHM_LOCK | SQLITE_SHM_EXCLUSIVE);
    if (takes && lock == CHECKPOINT_LOCK && count == 1) {
        checkpoints++;
        let_other_write();
    }
    if (takes && lock == WRITE_LOCK && holds[CHECKPOINT_LOCK] && getenv("CONTENDED")) {
        return SQLITE_BUSY;
    }
    int result = real->xShmLock(file, lock, count, flags);
    if (result == SQLITE_OK && count == 1) {
        holds[lock] = takes;
        if (takes && lock == COPYING_LOCK && holds[CHECKPOINT_LOCK] && !holds[WRITE_LOCK]) {
            puts("unguarded");
        }
    }
    return result;
}

/* A checkpoint calls this on finding that the header has changed. */
static int unfetch(sqlite3_file *file, sqlite3_int64 offset, void *page) {
    if (holds[CHECKPOINT_LOCK]) {
        let_other_write();
    }
    return real->xUnfetch(file, offset, page);
}

static int watch(sqlite3 *database) {
    sqlite3_file *file = NULL;
    sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    real = file->pMethods;
    watched = *real;
    watched.xShmLock = lock_index;
    watched.xUnfetch = unfetch;
    file->pMethods = &watched;
    return SQLITE_OK;
}

int luaopen_stall_checkpoint(void *state);

int luaopen_stall_checkpoint(void *state) {
    (void)state;
    sqlite3_auto_extension((void (*)(void))watch);
    return 0;
}
