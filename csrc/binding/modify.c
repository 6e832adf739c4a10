/* `modify`: reads a row, has a script change it while no lock is held, and writes the result only
 * if the row is still as it was read. */
#include "binding/actions.h"
#include "binding/arguments.h"

typedef struct modification {
    hs_submitted submit;
    hs_buffer *seen; /* a listing of the row that the script got, or an empty one */
    bool removes, is_stale;
} modification;

static const hs_listed *seen_row(const modification *change) {
    return change->seen->length ? (const hs_listed *)(const void *)change->seen->bytes : NULL;
}

static bool is_as_seen(const hs_schema *schema, const hs_row *row, const hs_listed *seen) {
    if (!row || !seen) {
        return !row && !seen;
    }
    size_t size = hs_row_size(schema, row);
    return size == hs_row_size(schema, hs_listed_row(seen)) && memcmp(row, seen->row, size) == 0;
}

static hs_status modify_edit(hs_journal *journal, void *context, hs_error *error) {
    modification *change = context;
    const hs_call *call = change->submit.call;
    const hs_schema *schema = journal->board->schema;
    const hs_row *row = hs_find_player(journal->board, call->selection.id);
    hs_status status = hs_check_unsealed(call->handle->store, error);
    change->is_stale = status == HS_OK && !is_as_seen(schema, row, seen_row(change));
    if (status != HS_OK || change->is_stale) {
        return status;
    }
    if (change->removes) {
        change->submit.outcome = HS_REMOVED;
        return hs_remove_row(journal, row, error);
    }
    hs_value held[HS_MAX_COLUMNS];
    status = hs_check_modified(schema, call->selection.id,
                               row ? hs_row_values(schema, row, held) : NULL, call->rows, error);
    return status == HS_OK ? hs_put_row(journal, row, call->rows, &change->submit.outcome,
                                        &change->submit.standing, error)
                           : status;
}

static hs_status try_modify(lua_State *L, hs_call *call, modification *change, hs_error *error) {
    hs_scratch *listing = hs_push_scratch(L);
    hs_handle *handle = call->handle;
    hs_status status = hs_update_handle(L, handle, error);
    if (status != HS_OK || hs_check_unsealed(handle->store, error) != HS_OK) {
        return status != HS_OK ? status : HS_SEALED;
    }
    hs_range range = hs_select(&handle->board, &call->selection);
    change->seen->length = 0;
    hs_list_range(&handle->board, range, change->seen);
    hs_list_range(&handle->board, range, &listing->bytes);
    listing->bytes.failed |= change->seen->failed;
    lua_pushvalue(L, 3);
    hs_push_only_row(L, hs_schema_of(call), listing);
    lua_call(L, 1, 1);

    const hs_listed *seen = seen_row(change);
    hs_verdict verdict = hs_read_verdict(L, lua_gettop(L), call);
    change->removes = verdict == HS_REMOVE_ROW;
    if (verdict == HS_PUT_ROW || (change->removes && seen)) {
        return hs_run_write(L, handle, modify_edit, change, error);
    }
    change->submit.outcome = HS_UNCHANGED;
    if (seen) {
        change->submit.standing = (hs_standing){seen->rank, seen->rank, seen->position};
    }
    return HS_OK;
}

int hs_do_modify(lua_State *L, hs_call *call) {
    hs_scratch *seen = hs_push_scratch(L);
    int top = lua_gettop(L);
    double deadline = hs_os_steady_seconds() + call->handle->settings.file.timeout;
    modification change;
    hs_error error;
    hs_status status = HS_OK;
    int tries = 0;
    do {
        lua_settop(L, top);
        change = (modification){.submit.call = call, .seen = &seen->bytes};
        status = try_modify(L, call, &change, &error);
    } while (change.is_stale && (tries++ == 0 || hs_os_steady_seconds() < deadline));
    if (change.is_stale) {
        status = hs_fail(&error, HS_BUSY,
                         "other writers kept changing the row for longer than the timeout");
    }
    hs_free_scratch(seen);
    return hs_return_submitted(L, status, &change.submit, &error);
}
