/* The start of the WAL's index (-shm), which every process has in shared memory. SQLite's
 * "WAL-mode File Format" describes it. */
#ifndef HS_SQLITE_WAL_INDEX_H
#define HS_SQLITE_WAL_INDEX_H

#include <sqlite3.h>

#include "sqlite/queue.h"

/* Every commit changes it, and SQLite trusts its own cache for as long as it stays the same. Both
 * copies count: a writer that was killed between them leaves a commit for readers to recover. */
typedef struct hs_wal_header {
    uint64_t words[12];
} hs_wal_header;

typedef struct hs_wal_index {
    hs_wal_header header;
    uint32_t checkpoint[6];
    hs_queue_counters queue; /* within 8 bytes that SQLite locks, but never reads or writes */
} hs_wal_index;
_Static_assert(sizeof(hs_wal_index) <= 128, "the queue must lie within the lock bytes");

/* Call after a read in WAL mode. Valid until the database closes. NULL for an index of an unknown
 * format, or one that this process may not write to, since SQLite may then use a private copy. */
static inline volatile hs_wal_index *hs_map_wal_index(sqlite3 *database) {
    enum { REGION_BYTES = 32768, KNOWN_FORMAT = 3007000 };
    sqlite3_file *file = NULL;
    volatile void *region = NULL;
    sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    bool is_mapped = file->pMethods->iVersion >= 2 && file->pMethods->xShmMap &&
                     file->pMethods->xShmMap(file, 0, REGION_BYTES, 0, &region) == SQLITE_OK;
    return is_mapped && region && *(volatile uint32_t *)region == KNOWN_FORMAT ? region : NULL;
}

static inline bool hs_wal_header_is(const volatile hs_wal_index *index,
                                    const hs_wal_header *known) {
    uint64_t difference = 0;
    for (size_t i = 0; i < sizeof known->words / sizeof *known->words; i++) {
        difference |= index->header.words[i] ^ known->words[i];
    }
    return difference == 0;
}

#endif
