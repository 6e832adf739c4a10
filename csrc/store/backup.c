#include "store/backup.h"

static const char *const backup_suffixes[] = {".bak",      ".bak.1",    ".bak.2",    ".bak.3",
                                              ".bak.4",    ".bak.new1", ".bak.new2", ".bak.new3",
                                              ".bak.new4", ".bak.new5"};

enum { LASTING_BACKUPS = 5, MAX_BACKUPS = HS_COUNT_OF(backup_suffixes) };

static hs_status name_backup(const hs_claim *claim, size_t slot, hs_path *path, hs_error *error) {
    return hs_path_join(path, claim->target.text, backup_suffixes[slot], error);
}

/* Finds what has each name, until a backup turns out to hold `content`. One that cannot be read
 * only counts as taken. */
static hs_status survey_backups(const hs_claim *claim, const hs_buffer *content,
                                hs_entry_kind kinds[], bool *is_kept, hs_error *error) {
    for (size_t slot = 0; slot < MAX_BACKUPS && !*is_kept; slot++) {
        hs_path path;
        if (name_backup(claim, slot, &path, error) != HS_OK ||
            hs_os_kind(path.text, &kinds[slot], error) != HS_OK) {
            kinds[slot] = HS_ENTRY_OTHER;
        } else if (kinds[slot] == HS_ENTRY_FILE) {
            hs_buffer held = {.heap = content->heap};
            hs_status status =
                hs_read_file(path.text, claim->options, (hs_reading){0}, &held, error);
            *is_kept =
                status == HS_OK && hs_slice_equal(hs_buffer_slice(&held), hs_buffer_slice(content));
            hs_buffer_free(&held);
            if (status == HS_MEMORY) {
                return status;
            }
        }
    }
    return HS_OK;
}

/* Sets `path` to the name for a new backup. Once the lasting names are taken, the later backups
 * each move up, as far as a gap or over the oldest. A folder or the like is stepped over. */
static hs_status free_backup_name(const hs_claim *claim, const hs_entry_kind kinds[], hs_path *path,
                                  hs_error *error) {
    size_t chain[MAX_BACKUPS];
    size_t count = 0;
    for (size_t slot = 0; slot < MAX_BACKUPS; slot++) {
        if (kinds[slot] == HS_ENTRY_NONE) {
            chain[count++] = slot;
            break;
        }
        if (kinds[slot] == HS_ENTRY_FILE && slot >= LASTING_BACKUPS) {
            chain[count++] = slot;
        }
    }
    hs_status status = name_backup(claim, count ? chain[count - 1] : LASTING_BACKUPS, path, error);
    for (; status == HS_OK && count > 1; count--) {
        hs_path older = *path;
        status = name_backup(claim, chain[count - 2], path, error);
        if (status == HS_OK) { /* the new backup's flush of the folder covers this */
            status = hs_os_replace(path->text, older.text, false, claim->options.timeout, error);
        }
    }
    return status;
}

hs_status hs_back_up(const hs_claim *claim, const hs_buffer *content, hs_path *made,
                     hs_error *error) {
    hs_entry_kind kinds[MAX_BACKUPS];
    bool is_kept = false;
    hs_status status = survey_backups(claim, content, kinds, &is_kept, error);
    if (status == HS_OK && !is_kept) {
        status = free_backup_name(claim, kinds, made, error);
    }
    if (status == HS_OK && !is_kept) {
        status = hs_put_file(claim, made->text, hs_buffer_slice(content), error);
    }
    if (status == HS_UNCERTAIN) { /* a later write must not rely on it */
        hs_error ignored;
        hs_os_remove(made->text, false, &ignored);
        status = HS_IO;
    }
    if (status != HS_OK || is_kept) {
        made->text[0] = '\0';
    }
    return status;
}
