/* Watches the three files of an open database: the main one, its WAL and the WAL's index (-shm).
 *
 * SQLite counts on POSIX locks, which a process loses when it closes any descriptor of the file and
 * which a forked child never has. It also counts on nobody removing or replacing the files. Windows
 * has neither problem with locks and names, so these calls do nothing there. */
#ifndef HS_SQLITE_FILES_H
#define HS_SQLITE_FILES_H

#include <sqlite3.h>

#include "base/base.h"

enum { HS_MAIN_FILE, HS_WAL_FILE, HS_INDEX_FILE, HS_FILE_COUNT };

/* All zero for a name that leads nowhere. */
typedef struct hs_file_id {
    uint64_t device, inode;
} hs_file_id;

/* Only a checkpoint may change the header of the main file. */
typedef struct hs_main_header {
    unsigned char bytes[100];
    uint32_t checkpoints[4]; /* the WAL's two salts, then its frames copied and being copied */
    bool is_settled;         /* no checkpoint was running */
} hs_main_header;

typedef struct hs_files {
    const char *names[HS_FILE_COUNT];
    hs_file_id ids[HS_FILE_COUNT];
    uint32_t application; /* the id in the header of a main file that is ours */
    sqlite3_file *main;
    hs_main_header header;
    bool is_watched;
    int folder_lock;      /* from hs_files_start until hs_files_watch; or -1 */
    int index_descriptor; /* SQLite's own, if the locks are pinned; or -1 */
} hs_files;

typedef enum hs_files_state {
    HS_FILES_INTACT,
    HS_FILES_OVERWRITTEN, /* something was copied over the main file */
    HS_FILES_MAIN_LOST,   /* its name leads elsewhere or nowhere */
    HS_FILES_WAL_LOST,
    HS_FILES_INDEX_LOST
} hs_files_state;

/* Call before the first read, and follow with hs_files_watch. Removes a WAL that cannot belong to
 * the main file, if that is ours: SQLite would mix their pages. */
HS_INTERNAL void hs_files_start(hs_files *files, sqlite3 *database);

/* Call after a read in WAL mode, which may have failed: then `is_sound` is false and nothing is
 * watched. On Linux it pins SQLite's shared locks until its descriptors close. False if the files
 * that SQLite opened do not belong together; close them without a checkpoint and try again. */
HS_INTERNAL bool hs_files_watch(hs_files *files, sqlite3 *database, bool is_sound);

/* Looks at the two files that hold rows, and at the index too if `all`. */
HS_INTERNAL hs_files_state hs_files_check(hs_files *files, bool all);

/* Whether the WAL has been started again or checkpointed since the last check, which then no longer
 * knows the main file's header. Makes no system call. */
HS_INTERNAL bool hs_files_have_advanced(const hs_files *files);

/* Whether the main file's name still leads to it. Works after the database has closed. */
HS_INTERNAL bool hs_files_have_name(const hs_files *files);

/* False if the open write transaction is known to have lost its lock. */
HS_INTERNAL bool hs_files_hold_write_lock(const hs_files *files);

/* Call before closing files that are not intact. Saves the WAL into the file that it belongs to,
 * where that is safe, and keeps it from any file that has taken that one's place. */
HS_INTERNAL void hs_files_retire(hs_files *files, sqlite3 *database, hs_files_state state);

#endif
