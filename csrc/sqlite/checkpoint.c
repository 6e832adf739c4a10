#include "sqlite/checkpoint.h"

/* Locks of the WAL's index, as "WAL-mode File Format" numbers them. A checkpoint must have the
 * second to itself to copy a frame. */
enum { WAL_WRITE_LOCK = 0, WAL_MAIN_FILE_READ_LOCK = 3 };

/* Twice SQLite's default, some 8 MB, since the other writers wait for each checkpoint. A held
 * transaction may be a server's, whose readers wait too, so it makes shorter ones. */
enum { FRAMES_WORTH_A_CHECKPOINT = 2000, FRAMES_AFTER_A_HOLD = 1000 };

static int checkpoint_under_lock(sqlite3 *database, int mode, int lock, int sharing) {
    sqlite3_file *file = NULL;
    sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    int result = file->pMethods->xShmLock(file, lock, 1, SQLITE_SHM_LOCK | sharing);
    if (result != SQLITE_OK) {
        return result;
    }
    int frames = 0;
    int copied = 0;
    result = sqlite3_wal_checkpoint_v2(database, "main", mode, &frames, &copied);
    file->pMethods->xShmLock(file, lock, 1, SQLITE_SHM_UNLOCK | sharing);
    return result == SQLITE_OK && copied < frames ? SQLITE_BUSY : result;
}

int hs_checkpoint(sqlite3 *database) {
    return checkpoint_under_lock(database, SQLITE_CHECKPOINT_PASSIVE, WAL_WRITE_LOCK,
                                 SQLITE_SHM_EXCLUSIVE);
}

/* Truncating takes the write lock itself. In case it cannot, it is kept from copying anything. */
int hs_checkpoint_and_truncate(sqlite3 *database) {
    int result = hs_checkpoint(database);
    return result == SQLITE_OK ? checkpoint_under_lock(database, SQLITE_CHECKPOINT_TRUNCATE,
                                                       WAL_MAIN_FILE_READ_LOCK, SQLITE_SHM_SHARED)
                               : result;
}

/* The commit stands whatever happens here, and the next one tries again. */
void hs_checkpoint_if_due(sqlite3 *database, int frames, bool is_held) {
    if (frames >= (is_held ? FRAMES_AFTER_A_HOLD : FRAMES_WORTH_A_CHECKPOINT)) {
        hs_checkpoint(database);
    }
}
