/* The actions that need more than rows: tokens and the seal. */
#include "binding/actions.h"
#include "store/memory_store.h"

static void refuse_on_file(lua_State *L, const hs_store *store) {
    if (store && !store->calls->seal) {
        hs_raise(
            L, "a text file holds nothing but rows, so it has no retry keys and no seal; keep the "
               "board in SQLite, with hiscore.sqlite");
    }
}

static hs_status run_with_store(lua_State *L, hs_handle *handle, hs_edit *edit, void *context,
                                hs_error *error) {
    hs_check_open(L, handle);
    refuse_on_file(L, handle->store);
    if (!handle->store) {
        handle->store = hs_new_memory_store(&handle->board);
    }
    return handle->store ? hs_run_write(L, handle, edit, context, error) : hs_fail_memory(error);
}

/* The token comes first, so that a repeat is a duplicate whatever has changed since. */
static hs_status submit_once_edit(hs_journal *journal, void *context, hs_error *error) {
    hs_submitted *submit = context;
    const hs_call *call = submit->call;
    const hs_board *board = journal->board;
    const hs_schema *schema = board->schema;
    bool is_new = false;
    hs_status status = hs_spend_token(call->handle->store, schema, call->token, &is_new, error);
    if (status == HS_OK && is_new) {
        status = hs_check_submit(schema, call->rows, error);
        return status == HS_OK ? hs_submit_edit(journal, submit, error) : status;
    }
    hs_value id = {.kind = HS_NIL};
    if (schema->id != HS_NONE) {
        id = call->rows[schema->id];
        id = id.kind != HS_NIL ? id : hs_column_fallback(&schema->columns[schema->id]);
    }
    const hs_row *row = id.kind != HS_NIL ? hs_find_player(board, id) : NULL;
    submit->outcome = HS_DUPLICATE;
    submit->standing.rank = row ? hs_rank_of(board, hs_row_order_key(row)) : 0;
    return status;
}

int hs_do_submit_once(lua_State *L, hs_call *call) {
    hs_submitted submit = {.call = call};
    hs_error error;
    hs_status status = run_with_store(L, call->handle, submit_once_edit, &submit, &error);
    return hs_return_submitted(L, status, &submit, &error);
}

static hs_status seal_edit(hs_journal *journal, void *context, hs_error *error) {
    const hs_call *call = context;
    (void)journal;
    return hs_set_seal(call->handle->store, call->is_sealed, error);
}

int hs_do_seal(lua_State *L, hs_call *call) {
    hs_error error;
    return hs_return_status(L, run_with_store(L, call->handle, seal_edit, call, &error), &error);
}

int hs_do_is_sealed(lua_State *L, hs_call *call) {
    refuse_on_file(L, call->handle->store);
    hs_readable(L, call->handle);
    lua_pushboolean(L, call->handle->store && call->handle->store->is_sealed);
    return 1;
}
