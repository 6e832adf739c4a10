/* Watches the three files of an open database: the main one, its WAL and the WAL's index (-shm).
 *
 * SQLite counts on POSIX locks, which a process loses when it closes any descriptor of the file and
 * which a forked child never has. It also counts on nobody removing or replacing the files. Windows
 * has neither problem with locks and names, so these calls do nothing there.
 *
 * Two rules keep writes safe. No WAL or index is made while others use the main file with an older
 * one. And a WAL loses its name only to another main file, under that file's exclusive lock. */
#ifndef HS_SQLITE_FILES_H
#define HS_SQLITE_FILES_H

#include <sqlite3.h>

#include "base/base.h"

enum { HS_MAIN_FILE, HS_WAL_FILE, HS_INDEX_FILE, HS_FILE_COUNT };

/* All zero for a name that leads nowhere. */
typedef struct hs_file_id {
    uint64_t device, inode;
} hs_file_id;

typedef struct hs_files {
    const char *names[HS_FILE_COUNT];
    hs_file_id ids[HS_FILE_COUNT];
    uint32_t application; /* the id in the header of a main file that is ours */
    sqlite3_file *main;
    bool is_watched, is_read_only;
    int index_descriptor; /* SQLite's own, if the locks are pinned; or -1 */
} hs_files;

typedef enum hs_files_state {
    HS_FILES_INTACT,
    HS_FILES_MISSING,  /* the main file's name leads nowhere; it may yet come back */
    HS_FILES_REPLACED, /* that name leads to another file */
    HS_FILES_WAL_LOST,
    HS_FILES_STALE /* they must be opened again, and there is nothing to save first */
} hs_files_state;

/* Call before the first read. Sets aside a WAL that belongs to another main file: SQLite would mix
 * their pages. False if it is not safe to read yet; close the database and try again. */
HS_INTERNAL bool hs_files_start(hs_files *files, sqlite3 *database);

/* Call after a read in WAL mode, which may have failed: then `is_sound` is false and nothing is
 * watched. On Linux it pins SQLite's shared locks until its descriptors close. False if the files
 * that SQLite opened do not belong together; close them without a checkpoint and try again. */
HS_INTERNAL bool hs_files_watch(hs_files *files, sqlite3 *database, bool is_sound);

HS_INTERNAL hs_files_state hs_files_check(const hs_files *files);

/* Whether all three names still lead to their files. Works after the database has closed. */
HS_INTERNAL bool hs_files_have_names(const hs_files *files);

/* Whether this process has pinned the locks, and no other has. */
HS_INTERNAL bool hs_files_seem_unshared(const hs_files *files);

/* False if the open write transaction is known to have lost its lock. */
HS_INTERNAL bool hs_files_hold_write_lock(const hs_files *files);

/* Call before closing files that are not intact. Saves a removed WAL into the main file, or keeps
 * the WAL from a file that has taken the main one's place. False if that is still to be done. */
HS_INTERNAL bool hs_files_retire(const hs_files *files, sqlite3 *database);

#endif
