#include "store/database_store.h"

#include "core/bulk.h"
#include "core/snapshot.h"
#include "core/writes.h"

/* What a column points to once it has followed the stored options. */
typedef struct altered_column {
    hs_limits limits;
    char label[HS_MAX_ID_BYTES + 1];
} altered_column;

typedef struct database_store {
    hs_store store;
    hs_backend *backend;
    hs_line_format format;
    hs_schema *schema;
    hs_heap *heap;
    altered_column *altered; /* one a column, or NULL */
    int64_t options_version; /* that the schema agrees with */
    int follower;
    bool is_current;  /* The board lacks only the backend's news. If not, all is read again. */
    bool has_unknown; /* some stored line has a field that this game lacks */
} database_store;

static hs_status backend_failure(const hs_backend *backend, hs_error *error) {
    return hs_fail(error, backend->failure->status, "%s", backend->failure->message);
}

/* Where stored rows go: to the bulk when a whole board is read, and otherwise to the journal. */
typedef struct replay {
    hs_bulk *bulk;
    hs_journal *journal;
    hs_line_reader reader;
} replay;

static hs_status replay_row(replay *into, hs_stored_row row, bool is_added, hs_error *error) {
    hs_value values[HS_MAX_COLUMNS];
    hs_word arrival = (hs_word)row.arrival;
    hs_status status = hs_read_stored_row(&into->reader, row.arrival, row.line, values, error);
    if (status == HS_OK) {
        status = into->bulk ? hs_check_stored_row(into->bulk->board->schema, values, error) : HS_OK;
    }
    if (status == HS_OK) {
        status = into->bulk ? hs_bulk_add(into->bulk, values, arrival, error)
                 : is_added ? hs_restore_row(into->journal, values, arrival, error)
                            : hs_forget_row(into->journal, values, arrival, error);
    }
    return hs_blame_stored_row(status, row.arrival, error);
}

static hs_status replay_news(database_store *self, hs_bulk *bulk, hs_journal *journal,
                             hs_error *error) {
    hs_backend *backend = self->backend;
    replay into;
    into.bulk = bulk;
    into.journal = journal;
    hs_start_line_reader(&into.reader, &self->format, self->heap);
    hs_status status = HS_OK;
    bool is_readable = true;
    for (bool has_more = true; status == HS_OK && is_readable && has_more;) {
        hs_stored_change change = {0};
        is_readable = backend->calls->next(backend, &change, &has_more);
        if (change.removed.arrival) {
            status = replay_row(&into, change.removed, false, error);
        }
        if (status == HS_OK && (change.added.arrival || (bulk && is_readable && has_more))) {
            status = replay_row(&into, change.added, true, error);
        }
    }
    self->has_unknown |= into.reader.has_unknown;
    hs_free_line_reader(&into.reader);
    if (!is_readable) {
        return backend_failure(backend, error);
    }
    status = status == HS_OK && bulk ? hs_bulk_finish(bulk, error) : status;
    if (status == HS_CORRUPT) {
        hs_error_prefix(error, "%s is damaged: ", backend->path);
    }
    return status;
}

static hs_status reload_all_rows(database_store *self, hs_board *board, hs_error *error) {
    hs_board fresh;
    hs_board_init(&fresh, board->schema, board->heap, board->seed);
    hs_bulk bulk = hs_bulk_start(&fresh);
    hs_status status = replay_news(self, &bulk, NULL, error);
    self->is_current = status == HS_OK;
    if (status == HS_OK) {
        hs_board_swap(board, &fresh);
        hs_retire_rows(board, &fresh);
    }
    hs_bulk_free(&bulk);
    hs_board_empty(&fresh);
    return status;
}

static hs_slice take_player(hs_slice *players) {
    hs_slice player = {players->bytes + 1, (unsigned char)players->bytes[0]};
    *players = hs_slice_after(*players, 1 + player.length);
    return player;
}

/* All are forgotten first, since one's arrival number may have passed to another. */
static hs_status replay_players(database_store *self, hs_journal *journal, hs_error *error) {
    hs_backend *backend = self->backend;
    hs_status status = HS_OK;
    for (hs_slice rest = backend->players; status == HS_OK && rest.length > 0;) {
        const hs_row *row = hs_board_best(journal->board, take_player(&rest));
        status = row ? hs_remove_player(journal, row, error) : HS_OK;
    }
    for (hs_slice rest = backend->players; status == HS_OK && rest.length > 0;) {
        hs_slice player = take_player(&rest);
        if (!hs_board_best(journal->board, player)) {
            status = backend->calls->select(backend, player)
                         ? replay_news(self, NULL, journal, error)
                         : backend_failure(backend, error);
        }
    }
    if (status == HS_OK && backend->has_slice) {
        status = backend->calls->select_slice(backend) ? replay_news(self, NULL, journal, error)
                                                       : backend_failure(backend, error);
    }
    return status;
}

static hs_status replay_changes(database_store *self, hs_board *board, hs_news news,
                                hs_error *error) {
    hs_journal journal;
    hs_journal_begin(&journal, board);
    hs_status status = news == HS_PLAYERS_FOLLOW ? replay_players(self, &journal, error)
                                                 : replay_news(self, NULL, &journal, error);
    self->is_current = status != HS_CORRUPT; /* the log may be at fault, and the rows sound */
    (status == HS_OK ? hs_journal_keep : hs_journal_undo)(&journal);
    return status;
}

static void end_database_call(hs_store *store) {
    hs_backend *backend = ((database_store *)store)->backend;
    backend->calls->end(backend);
}

static hs_status take_in_news(hs_store *store, hs_board *board, bool to_write, bool *changed,
                              hs_error *error) {
    database_store *self = (database_store *)store;
    hs_backend *backend = self->backend;
    hs_news news = HS_NO_NEWS;
    hs_status status = backend->calls->begin(backend, to_write, !self->is_current, &news)
                           ? HS_OK
                           : backend_failure(backend, error);
    store->is_gone = backend->is_gone;
    bool has_capacity = backend->capacity >= 1 && backend->capacity <= HS_MAX_ROWS;
    self->schema->rules.capacity = has_capacity ? (uint32_t)backend->capacity : 0;
    if (status == HS_OK && backend->options_version != self->options_version) {
        status = hs_fail(error, HS_OUTDATED, "the board's stored options have changed");
    }
    if (status == HS_OK) {
        *changed |= store->is_sealed != backend->is_sealed;
        store->is_sealed = backend->is_sealed;
    }
    if (status == HS_OK && news != HS_NO_NEWS) {
        status = news == HS_ALL_ROWS_FOLLOW ? reload_all_rows(self, board, error)
                                            : replay_changes(self, board, news, error);
        *changed = status == HS_OK;
        if (status == HS_OK) {
            backend->calls->caught_up(backend);
            hs_word last = (hs_word)backend->last_arrival;
            board->next_arrival = board->next_arrival > last ? board->next_arrival : last + 1;
        }
    }
    return status;
}

static hs_status begin_database_call(hs_store *store, hs_board *board, bool to_write, bool *changed,
                                     hs_error *error) {
    hs_status status = HS_OK;
    do {
        status = take_in_news(store, board, to_write, changed, error);
    } while (status == HS_OK && to_write && !((database_store *)store)->backend->holds_lock);
    if (status != HS_OK || !to_write) {
        end_database_call(store);
    }
    return status;
}

/* Appends the line of `row`, if there is one, and gives its arrival number and player. */
static hs_status append_row(const database_store *self, const hs_row *row, hs_slice inherited,
                            hs_buffer *lines, hs_stored_row *stored, hs_error *error) {
    hs_value values[HS_MAX_COLUMNS];
    stored->arrival = row ? (int64_t)hs_row_arrival(self->schema, row) : 0;
    stored->player = row ? hs_row_id(self->schema, row) : hs_slice_of("");
    return row ? hs_write_stored_row(&self->format, hs_row_values(self->schema, row, values),
                                     inherited, lines, error)
               : HS_OK;
}

/* A dry run only finds out whether the lines can be stored. */
static hs_status store_change(const database_store *self, hs_change change, bool is_dry_run,
                              hs_buffer *lines, hs_error *error) {
    hs_backend *backend = self->backend;
    hs_stored_change stored = {0};
    lines->length = 0;
    hs_status status =
        append_row(self, change.removed, hs_slice_of(""), lines, &stored.removed, error);
    size_t split = lines->length;
    hs_stored_row held = {.arrival = stored.removed.arrival, .line = hs_slice_of("")};
    if (self->has_unknown && change.removed && change.added && !change.evicts &&
        !backend->calls->find(backend, &held)) {
        return backend_failure(backend, error);
    }
    if (status == HS_OK) {
        status = append_row(self, change.added, held.line, lines, &stored.added, error);
    }
    hs_slice both = hs_buffer_slice(lines);
    stored.removed.line = (hs_slice){both.bytes, split};
    stored.added.line = hs_slice_after(both, split);
    return status != HS_OK || is_dry_run || backend->calls->change(backend, stored)
               ? status
               : backend_failure(backend, error);
}

static hs_status commit_to_database(hs_store *store, const hs_journal *journal, hs_error *error) {
    database_store *self = (database_store *)store;
    hs_backend *backend = self->backend;
    hs_buffer lines = {.heap = self->heap};
    hs_status status = HS_OK;
    backend->calls->expect(backend, journal->count, hs_board_count(journal->board));
    /* In a held transaction, a row that is too long must be refused before anything is written. */
    bool needs_dry_run = backend->is_held && journal->count + journal->cleared > 1;
    for (size_t i = 0; needs_dry_run && status == HS_OK && i < journal->count; i++) {
        status = store_change(self, hs_journal_at(journal, i), true, &lines, error);
    }
    if (status == HS_OK && journal->cleared && !backend->calls->clear(backend)) {
        status = backend_failure(backend, error);
    }
    for (size_t i = 0; status == HS_OK && i < journal->count; i++) {
        status = store_change(self, hs_journal_at(journal, i), false, &lines, error);
    }
    hs_buffer_free(&lines);
    if (status == HS_OK && !backend->calls->commit(backend)) {
        status = backend_failure(backend, error);
    }
    end_database_call(store);
    return status;
}

static hs_status spend_in_database(hs_store *store, hs_token token, bool *is_new, hs_error *error) {
    hs_backend *backend = ((database_store *)store)->backend;
    return backend->calls->spend(backend, token, is_new) ? HS_OK : backend_failure(backend, error);
}

static hs_status seal_in_database(hs_store *store, bool is_sealed, hs_error *error) {
    hs_backend *backend = ((database_store *)store)->backend;
    store->is_sealed = is_sealed; /* the next `begin` mends this if the write fails */
    return backend->calls->seal(backend, is_sealed) ? HS_OK : backend_failure(backend, error);
}

hs_slice hs_newer_options(const hs_store *store, int64_t *version) {
    const hs_backend *backend = ((const database_store *)store)->backend;
    *version = backend->options_version;
    return backend->options;
}

hs_status hs_follow_options(hs_store *store, const hs_schema *newer, int64_t version,
                            hs_error *error) {
    database_store *self = (database_store *)store;
    hs_schema *schema = self->schema;
    if (!self->altered) {
        self->altered = hs_allocate(self->heap, schema->column_count * sizeof *self->altered);
    }
    if (!self->altered) {
        return hs_fail_memory(error);
    }
    for (int i = 0; i < schema->column_count; i++) {
        const hs_column *given = &newer->columns[i];
        altered_column *own = &self->altered[i];
        hs_value fallback = hs_column_fallback(&schema->columns[i]);
        own->limits = given->limits ? *given->limits : (hs_limits){0};
        own->limits.fallback = fallback; /* it may be a string, which `newer` only lends */
        schema->columns[i].limits = &own->limits;
        schema->columns[i].label = memcpy(own->label, given->label, strlen(given->label) + 1);
    }
    schema->rules.remember = newer->rules.remember;
    self->options_version = version;
    return HS_OK;
}

int *hs_follower_of(hs_store *store) {
    return &((database_store *)store)->follower;
}

static void close_database_store(hs_store *store) {
    database_store *self = (database_store *)store;
    /* A call that a finalizer has interrupted may still look at the schema. */
    for (int i = 0; self->altered && i < self->schema->column_count; i++) {
        self->schema->columns[i].limits = NULL;
        self->schema->columns[i].label = self->schema->columns[i].name;
    }
    hs_release(self->heap, self->altered, self->schema->column_count * sizeof *self->altered);
    self->backend->calls->close(self->backend);
    hs_release(self->heap, self, sizeof *self);
}

hs_store *hs_new_database_store(hs_backend *backend, hs_schema *schema, hs_field_order order,
                                hs_heap *heap) {
    static const hs_store_calls calls = {begin_database_call, commit_to_database,
                                         end_database_call,   close_database_store,
                                         spend_in_database,   seal_in_database};
    database_store *self = hs_allocate(heap, sizeof *self);
    if (self) {
        *self = (database_store){.store = {.calls = &calls, .always_current = true},
                                 .backend = backend,
                                 .format = {schema, order},
                                 .schema = schema,
                                 .heap = heap};
    }
    return (hs_store *)self;
}
