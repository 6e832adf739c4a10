#include "store/file.h"

#include "base/number.h"
#include "text/scanner.h"

#define LOCK_SUFFIX ".lock"
#define TEMPORARY_SUFFIX ".lock.tmp"

/* Probes are far apart, so that they add little to reading a sound file. */
enum { FIRST_PROBE_BYTES = 4 * HS_MAX_RECORD_BYTES, PROBE_GROWTH = 16 };
enum { FIRST_READ_BYTES = 4096, MAX_FOLDER_RACES = 100 };

hs_status hs_read_file(const char *path, hs_file_options options, hs_reading reading,
                       hs_buffer *content, hs_error *error) {
    hs_file file = 0;
    hs_status status = hs_os_open(path, options.timeout, &file, error);
    if (status != HS_OK) {
        return status;
    }
    uint64_t next_probe = FIRST_PROBE_BYTES;
    for (size_t size = 1; status == HS_OK && size > 0;) {
        size_t spare = content->capacity - content->length;
        size_t room = spare ? spare : FIRST_READ_BYTES;
        char *bytes = hs_buffer_extend(content, room);
        if (!bytes) {
            status = hs_fail_memory(error);
            break;
        }
        size = room;
        status = hs_os_read(file, path, bytes, &size, error);
        content->length -= room - size;
        if (status == HS_OK && reading.board && content->length >= next_probe) {
            next_probe *= PROBE_GROWTH;
            status = hs_probe_text(reading.board, hs_buffer_slice(content), reading.shown_path,
                                   reading.text, error);
        }
    }
    hs_os_close(file);
    return status;
}

static hs_status starts_as_database(const char *path, hs_file_options options, bool *is_database,
                                    hs_error *error) {
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic];
    size_t length = 0;
    hs_file file = 0;
    hs_status status = hs_find_file(path, error);
    if (status == HS_OK) {
        status = hs_os_open(path, options.timeout, &file, error);
    }
    if (status == HS_OK) {
        for (size_t size = 1; status == HS_OK && size > 0 && length < sizeof start;
             length += size) {
            size = sizeof start - length;
            status = hs_os_read(file, path, start + length, &size, error);
        }
        hs_os_close(file);
    }
    *is_database = status == HS_OK && length == sizeof magic && memcmp(start, magic, length) == 0;
    return status == HS_NOT_FOUND ? HS_OK : status;
}

hs_status hs_refuse_database(const char *path, hs_file_options options, hs_error *error) {
    static const char *const suffixes[] = {"-wal", "-shm", "-journal", ""};
    size_t length = strlen(path);
    hs_status status = HS_OK;
    for (size_t i = 0; status == HS_OK && i < HS_COUNT_OF(suffixes); i++) {
        size_t suffix = strlen(suffixes[i]);
        hs_path database;
        bool is_database = false;
        if (suffix < length && strcmp(path + length - suffix, suffixes[i]) == 0 &&
            (status = hs_path_join(&database, path, "", error)) == HS_OK) {
            database.text[length - suffix] = '\0';
            status = starts_as_database(database.text, options, &is_database, error);
        }
        if (is_database) {
            status = hs_fail(error, HS_IO, "%s is %san SQLite database, not a score file", path,
                             suffix ? "part of " : "");
        }
    }
    return status;
}

hs_status hs_claim_file(const char *path, hs_file_options options, hs_claim *claim,
                        hs_error *error) {
    hs_path scratch;
    claim->options = options;
    claim->folders_made = 0;
    if (hs_os_absolute(path, &scratch, error) != HS_OK ||
        hs_os_target(scratch.text, "write", &claim->target, error) != HS_OK ||
        hs_refuse_database(claim->target.text, options, error) != HS_OK ||
        hs_path_join(&scratch, claim->target.text, LOCK_SUFFIX, error) != HS_OK) {
        return HS_IO;
    }
    hs_status status = hs_os_lock(scratch.text, options.timeout, &claim->lock, error);
    for (int race = 0; status == HS_NOT_FOUND && race < MAX_FOLDER_RACES; race++) {
        status = hs_os_make_folders(scratch.text, options.sync, &claim->folders_made, error);
        if (status == HS_OK) {
            status = hs_os_lock(scratch.text, options.timeout, &claim->lock, error);
        }
    }
    if (status != HS_OK) {
        hs_os_remove_folders(claim->target.text, claim->folders_made);
    }
    return status == HS_NOT_FOUND ? HS_IO : status;
}

void hs_release_claim(const hs_claim *claim) {
    hs_path lock;
    hs_error impossible; /* the same path was joined to take the lock */
    hs_path_join(&lock, claim->target.text, LOCK_SUFFIX, &impossible);
    hs_os_unlock(lock.text, claim->lock);
    hs_os_remove_folders(claim->target.text, claim->folders_made);
}

hs_status hs_put_file(const hs_claim *claim, const char *path, hs_slice content, hs_error *error) {
    hs_path temporary;
    if (hs_path_join(&temporary, claim->target.text, TEMPORARY_SUFFIX, error) != HS_OK) {
        return HS_IO;
    }
    hs_file_options options = claim->options;
    bool is_copy = strcmp(path, claim->target.text) != 0;
    hs_status status =
        hs_os_write_new(temporary.text, content, claim->target.text, is_copy, options.sync, error);
    if (status == HS_OK) {
        status = hs_os_replace(temporary.text, path, options.sync, options.timeout, error);
    }
    if (status != HS_OK) {
        hs_error ignored;
        hs_os_remove(temporary.text, false, &ignored);
    }
    return status;
}

hs_status hs_set_file_aside(const hs_claim *claim, hs_path *moved, hs_error *error) {
    hs_path path;
    hs_entry_kind kind = HS_ENTRY_FILE;
    for (int64_t taken = 0; kind != HS_ENTRY_NONE; taken++) {
        if (hs_path_join(&path, claim->target.text, taken ? ".bad." : ".bad", error) != HS_OK ||
            hs_path_join(&path, path.text, taken ? hs_format_integer(taken).text : "", error) !=
                HS_OK ||
            hs_os_kind(path.text, &kind, error) != HS_OK) {
            return HS_IO;
        }
    }
    hs_file_options options = claim->options;
    hs_status status =
        hs_os_replace(claim->target.text, path.text, options.sync, options.timeout, error);
    if (status != HS_OK && status != HS_UNCERTAIN) { /* if a crash undoes it, it is done again */
        return status;
    }
    *moved = path;
    return HS_OK;
}

hs_status hs_find_file(const char *path, hs_error *error) {
    hs_entry_kind kind = HS_ENTRY_NONE;
    hs_status status = hs_os_kind(path, &kind, error);
    return status == HS_OK && kind != HS_ENTRY_FILE
               ? hs_fail(error, HS_NOT_FOUND, "there is no file %s", path)
               : status;
}

hs_status hs_delete_file(const char *path, hs_file_options options, hs_error *error) {
    hs_claim claim;
    hs_status status = hs_find_file(path, error);
    if (status == HS_OK) {
        status = hs_claim_file(path, options, &claim, error);
    }
    if (status == HS_OK) {
        hs_path temporary; /* a crash may have left one, which no later write would clear */
        if (hs_path_join(&temporary, claim.target.text, TEMPORARY_SUFFIX, error) == HS_OK) {
            hs_os_remove(temporary.text, false, error);
        }
        status = hs_os_remove(path, options.sync, error);
        hs_release_claim(&claim);
    }
    return status;
}
