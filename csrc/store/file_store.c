#include "store/file_store.h"

#include "core/snapshot.h"
#include "store/backup.h"
#include "store/lost_rows.h"
#include "store/respelling.h"
#include "text/sink.h"
#include "text/writer.h"

typedef struct file_store {
    hs_store store;
    hs_text_options text;
    hs_file_options options;
    hs_layout layout;
    /* The bytes that the board stands for. Only content shows another writer's change: inodes are
     * used again, and times are coarse. */
    hs_buffer content;
    bool needs_backup;    /* writing the board would lose or respell something of `content` */
    bool is_as_written;   /* `content` is known to be spelled as the board would write it */
    bool was_unsorted;    /* the file's order was not the board's, and no backup was made since */
    bool is_unborn;       /* no file has been read or written yet, so the rows are the starters */
    bool is_blocked;      /* and a file that is no text is in the way, to be set aside */
    bool is_in_code_page; /* as the report on `content` said */
    hs_buffer orphaned;   /* earlier content, with rows that the file lost and no backup has yet */
    hs_claim *claim;      /* during a write; too large to keep between them */
    size_t size;
    const char *shown_path; /* as the caller spelled it, for messages */
    char path[];            /* absolute */
} file_store;

static void abort_file_write(hs_store *store) {
    file_store *file = (file_store *)store;
    hs_release_claim(file->claim);
    hs_release(file->content.heap, file->claim, sizeof *file->claim);
    file->claim = NULL;
}

static hs_status claim_for_write(file_store *file, hs_heap *heap, hs_error *error) {
    hs_claim *claim = hs_allocate(heap, sizeof *claim);
    hs_status status =
        claim ? hs_claim_file(file->path, file->options, claim, error) : hs_fail_memory(error);
    if (status == HS_OK) {
        file->claim = claim;
    } else {
        hs_release(heap, claim, sizeof *claim);
    }
    return status;
}

/* Outside a write it takes the lock itself. On failure the rows wait for the next try. */
static hs_status back_up_orphaned(file_store *file, hs_error *error) {
    if (file->orphaned.length == 0) {
        return HS_OK;
    }
    bool in_write = file->claim != NULL;
    hs_status status = in_write ? HS_OK : claim_for_write(file, file->content.heap, error);
    if (status != HS_OK) {
        return status;
    }
    hs_path backup;
    status = hs_back_up(file->claim, &file->orphaned, &backup, error);
    if (status == HS_OK) {
        hs_buffer_free(&file->orphaned);
    }
    if (!in_write) {
        abort_file_write(&file->store);
    }
    return status;
}

/* A reader may have no right to write, so a backup that fails does not fail the read. Only the
 * first loss can wait in memory, or such a reader would grow without end. */
static void orphan_content(file_store *file) {
    hs_error ignored;
    if (back_up_orphaned(file, &ignored) != HS_OK) {
        return;
    }
    file->orphaned = file->content;
    file->content = (hs_buffer){.heap = file->orphaned.heap};
    if (!file->claim) {
        back_up_orphaned(file, &ignored);
    }
}

/* Of a board that has just been read, whose rows arrived in the order of their lines. */
static bool was_read_in_order(const hs_board *board) {
    hs_word latest = 0;
    hs_walk walk;
    for (bool more = hs_walk_start(&walk, board, 1); more; more = hs_walk_next(&walk, board)) {
        hs_word arrival = walk.run.entry[board->schema->key_count];
        if (arrival < latest) {
            return false;
        }
        latest = arrival;
    }
    return true;
}

/* Makes the board that of the `content`, and swaps that for the earlier content. */
static hs_status adopt_content(file_store *file, hs_board *board, hs_board *fresh,
                               hs_buffer *content, const hs_report *report, hs_error *error) {
    bool loses_rows = false;
    hs_status status = file->is_unborn ? HS_OK : hs_loses_rows(board, fresh, &loses_rows, error);
    if (status != HS_OK) {
        return status;
    }
    if (loses_rows) {
        orphan_content(file);
    }
    hs_buffer old = file->content;
    file->content = *content;
    *content = old;
    file->layout = report->layout;
    /* Another copy's submits leave such doubts, so they only keep a backup pending. */
    file->needs_backup =
        report->is_only_in_doubt ? file->needs_backup || loses_rows : report->lossy;
    file->is_as_written = false;
    file->is_in_code_page = report->is_in_code_page;
    file->was_unsorted |= !was_read_in_order(fresh);
    hs_board_swap(board, fresh);
    hs_retire_rows(board, fresh);
    return HS_OK;
}

/* Reads the file, and rebuilds the board if it changed. On failure the board stays as it was. */
static hs_status reload(file_store *file, hs_board *board, hs_report *report, bool *changed,
                        hs_error *error) {
    hs_buffer content = {.heap = board->heap};
    hs_reading reading = {board, &file->text, file->shown_path};
    hs_status status = hs_read_file(file->path, file->options, reading, &content, error);
    bool is_found = status != HS_NOT_FOUND;
    status = is_found ? status : HS_OK;
    *changed = !hs_slice_equal(hs_buffer_slice(&content), hs_buffer_slice(&file->content));
    hs_board fresh;
    hs_board_init(&fresh, board->schema, board->heap, board->seed);
    if (status == HS_OK && *changed) {
        status = hs_read_board(&fresh, hs_buffer_slice(&content), file->shown_path, &file->text,
                               report, error);
    }
    file->is_blocked = false;
    if (file->is_unborn && file->text.on_error == HS_RECOVER_ON_ERROR &&
        (status == HS_PARSE || (status == HS_OK && report->rows == 0)) &&
        hs_is_binary(&content, &file->text, &file->is_blocked, error) != HS_OK) {
        status = HS_MEMORY;
    } else if (file->is_blocked) {
        hs_report_free(report);
        hs_report_init(report, board->heap);
        status = HS_OK;
        is_found = *changed = false;
    }
    if (status == HS_OK && *changed) {
        status = adopt_content(file, board, &fresh, &content, report, error);
    } else if (status == HS_OK && is_found && file->is_unborn) { /* the file is empty */
        *changed = hs_board_count(board) > 0;
        hs_board_swap(board, &fresh);
        hs_retire_rows(board, &fresh);
    }
    file->is_unborn &= status != HS_OK || !is_found;
    file->store.is_gone = !is_found && (file->options.missing_is_dropped || !file->is_unborn);
    hs_board_empty(&fresh);
    hs_buffer_free(&content);
    return status;
}

static hs_status replace_content(const file_store *file, hs_slice content, hs_error *error) {
    hs_path backup;
    backup.text[0] = '\0';
    hs_status status =
        file->needs_backup ? hs_back_up(file->claim, &file->content, &backup, error) : HS_OK;
    if (status == HS_OK) {
        status = hs_put_file(file->claim, file->claim->target.text, content, error);
    }
    if (backup.text[0] && status != HS_OK && status != HS_UNCERTAIN) {
        hs_error ignored;
        hs_os_remove(backup.text, false, &ignored);
    }
    return status;
}

/* Replaces the claimed file with the text of `board`, or with none if that is NULL. */
static hs_status write_to_file(file_store *file, const hs_board *board, hs_error *error) {
    hs_buffer content = {.heap = file->content.heap};
    hs_status status = board ? hs_write_board(board, &file->layout, &content, error) : HS_OK;
    if (status == HS_OK) {
        status = replace_content(file, hs_buffer_slice(&content), error);
    }
    if (status == HS_OK) {
        hs_buffer_free(&file->content);
        file->content = content;
        file->was_unsorted &= !file->needs_backup;
        file->needs_backup = file->is_unborn = file->store.is_gone = false;
        file->is_as_written = true;
    } else {
        hs_buffer_free(&content);
    }
    return status;
}

/* Follows a reload under the claim. A folder's board exists by its file, so that is made at once.
 */
static hs_status make_way(file_store *file, const hs_board *board, hs_path *set_aside,
                          hs_error *error) {
    hs_status status = file->is_blocked ? hs_set_file_aside(file->claim, set_aside, error) : HS_OK;
    file->is_blocked &= status != HS_OK;
    if (status == HS_OK && file->is_unborn && file->options.missing_is_dropped) {
        status = write_to_file(file, hs_board_count(board) > 0 ? board : NULL, error);
    }
    return status;
}

hs_status hs_refuse_code_page(const char *path, hs_error *error) {
    hs_fail_encoding(error);
    hs_error_prefix(error, "a write would drop rows of %s: ", path);
    return HS_PARSE;
}

static hs_status catch_up_with_file(file_store *file, hs_board *board, bool *changed,
                                    hs_error *error) {
    hs_report report;
    hs_report_init(&report, board->heap);
    hs_status status = reload(file, board, &report, changed, error);
    hs_report_free(&report);
    bool would_drop = status == HS_OK && file->claim && file->is_in_code_page;
    return would_drop ? hs_refuse_code_page(file->shown_path, error) : status;
}

/* A drop cannot be told from a file that was deleted by mistake, so the rows are backed up. */
static hs_status refuse_if_dropped(const file_store *file, const hs_board *board, hs_error *error) {
    hs_status status = hs_find_file(file->path, error);
    if (status == HS_NOT_FOUND) {
        hs_error_prefix(error, "the board was dropped: ");
        if (hs_board_count(board) > 0 && !file->is_unborn) {
            hs_path backup;
            hs_error ignored; /* the board keeps its rows, and the next write tries again */
            hs_back_up(file->claim, &file->content, &backup, &ignored);
        }
    }
    return status;
}

/* This must come before the edit, while the board is what the content was read as. */
static hs_status check_spelling(file_store *file, const hs_board *board, hs_error *error) {
    if (file->needs_backup || file->is_as_written || file->content.length == 0) {
        return HS_OK;
    }
    hs_status status = hs_respells(board, &file->layout, hs_buffer_slice(&file->content),
                                   &file->needs_backup, error);
    file->is_as_written = status == HS_OK && !file->needs_backup;
    return status;
}

static hs_status begin_file_call(hs_store *store, hs_board *board, bool to_write, bool *changed,
                                 hs_error *error) {
    file_store *file = (file_store *)store;
    if (!to_write) {
        return catch_up_with_file(file, board, changed, error);
    }
    hs_status status = claim_for_write(file, board->heap, error);
    if (status != HS_OK) {
        return status;
    }
    status = back_up_orphaned(file, error);
    if (status == HS_OK && file->options.missing_is_dropped) {
        status = refuse_if_dropped(file, board, error);
    }
    if (status == HS_OK) {
        status = catch_up_with_file(file, board, changed, error);
    }
    if (status == HS_OK) {
        hs_path set_aside;
        status = make_way(file, board, &set_aside, error);
    }
    if (status == HS_OK) {
        status = back_up_orphaned(file, error);
    }
    if (status == HS_OK) {
        status = check_spelling(file, board, error);
    }
    if (status != HS_OK) {
        abort_file_write(store);
    }
    return status;
}

/* A file in another order may have been opened with the wrong `order`, so that its best rows look
 * like its worst. A write sorts the file, and so leaves later processes no sign of that. So it is
 * enough that the board's rules could drop such a row in a later write. */
static bool may_drop_rows(const hs_journal *journal) {
    const hs_schema *schema = journal->board->schema;
    bool drops = journal->cleared || schema->rules.capacity || schema->rules.keep == HS_KEEP_BEST;
    for (size_t i = 0; !drops && i < journal->count; i++) {
        drops = !hs_journal_at(journal, i).added;
    }
    return drops;
}

static hs_status commit_to_file(hs_store *store, const hs_journal *journal, hs_error *error) {
    file_store *file = (file_store *)store;
    file->needs_backup |= file->was_unsorted && file->content.length > 0 && may_drop_rows(journal);
    hs_status status = write_to_file(file, journal->board, error);
    abort_file_write(store);
    return status;
}

static void close_file_store(hs_store *store) {
    file_store *file = (file_store *)store;
    hs_buffer_free(&file->content);
    hs_buffer_free(&file->orphaned);
    hs_release(file->content.heap, file, file->size);
}

static const hs_store_calls file_store_calls = {begin_file_call,  commit_to_file, abort_file_write,
                                                close_file_store, NULL,           NULL};

hs_status hs_prepare_save(hs_store *store, hs_board *board, hs_claim *claim, bool is_partial,
                          hs_error *error) {
    file_store *file = (file_store *)store;
    if (!store || store->calls != &file_store_calls || hs_find_file(file->path, error) != HS_OK ||
        !hs_os_same_file(file->path, claim->target.text)) {
        return HS_OK;
    }
    bool changed = false;
    hs_path backup;
    file->claim = claim;
    hs_status status = catch_up_with_file(file, board, &changed, error);
    if (status == HS_OK) {
        status = back_up_orphaned(file, error);
    }
    bool may_lose = file->needs_backup || file->was_unsorted || is_partial;
    if (status == HS_OK && may_lose && file->content.length > 0) {
        status = hs_back_up(claim, &file->content, &backup, error);
    }
    file->claim = NULL;
    return status;
}

/* A starter that a template cannot hold would fail every write, and only on a first run. */
static hs_status check_starters_fit(const file_store *file, const hs_board *board,
                                    hs_error *error) {
    hs_buffer text = {.heap = board->heap};
    hs_status status =
        hs_board_count(board) > 0 ? hs_write_board(board, &file->layout, &text, error) : HS_OK;
    hs_buffer_free(&text);
    if (status == HS_INVALID) {
        hs_error_prefix(error, "option 'starters': ");
        return HS_MISUSE;
    }
    return status;
}

/* Reports the file as one skipped line, with the reason why it is still in the way. */
static hs_status report_blocked(hs_report *report, hs_error *error) {
    hs_error_prefix(error, "the file is not text, and could not be set aside: ");
    hs_skipped_line skipped = {1, {report->strings.length, strlen(error->message)}, {0, 0}};
    hs_buffer_append(&report->strings, error->message, skipped.reason.length);
    hs_buffer_append(&report->skipped, &skipped, sizeof skipped);
    return report->strings.failed || report->skipped.failed ? hs_fail_memory(error) : HS_OK;
}

static hs_status load_first(file_store *file, hs_board *board, hs_opening *opening,
                            hs_error *error) {
    bool changed = false;
    hs_status status = reload(file, board, opening->report, &changed, error);
    if (status != HS_OK || !file->is_unborn) {
        return status;
    }
    if (!file->is_blocked && !file->options.create) {
        return hs_fail(error, HS_NOT_FOUND, "there is no file %s", file->shown_path);
    }
    if (!file->is_blocked && !file->options.missing_is_dropped) {
        return HS_OK;
    }
    status = claim_for_write(file, board->heap, error);
    if (status == HS_OK) {
        status = reload(file, board, opening->report, &changed, error); /* another may be first */
        if (status == HS_OK) {
            status = make_way(file, board, &opening->set_aside, error);
        }
        abort_file_write(&file->store);
    }
    /* The game must start even where it cannot write. Each write tries again. */
    bool stays_blocked = file->is_blocked && (status == HS_IO || status == HS_BUSY);
    return stays_blocked ? report_blocked(opening->report, error) : status;
}

hs_status hs_open_file_store(hs_board *board, const char *path, const hs_text_options *text,
                             hs_file_options options, hs_opening *opening, hs_store **store,
                             hs_error *error) {
    hs_path absolute;
    hs_path target;
    if (hs_os_absolute(path, &absolute, error) != HS_OK ||
        hs_os_target(absolute.text, "read", &target, error) != HS_OK ||
        hs_refuse_database(target.text, options, error) != HS_OK) {
        return HS_IO;
    }
    size_t absolute_size = strlen(absolute.text) + 1;
    size_t size = sizeof(file_store) + absolute_size + strlen(path) + 1;
    file_store *file = hs_allocate(board->heap, size);
    if (!file) {
        return hs_fail_memory(error);
    }
    *file = (file_store){.store = {.calls = &file_store_calls},
                         .text = *text,
                         .options = options,
                         .layout = hs_layout_for(board->schema, text, path),
                         .content = {.heap = board->heap},
                         .is_unborn = true,
                         .orphaned = {.heap = board->heap},
                         .size = size};
    memcpy(file->path, absolute.text, absolute_size);
    file->shown_path = memcpy(file->path + absolute_size, path, strlen(path) + 1);
    hs_status status = check_starters_fit(file, board, error);
    if (status == HS_OK) {
        status = load_first(file, board, opening, error);
    }
    if (status == HS_OK) {
        file->needs_backup = file->content.length > 0 && opening->report->lossy;
        *store = &file->store;
    } else {
        close_file_store(&file->store);
    }
    return status;
}
