#include "store/store.h"

#include <time.h>

static hs_status begin_call(hs_board *board, hs_store *store, bool to_write, bool *changed,
                            hs_error *error) {
    hs_status status = store->calls->begin(store, board, to_write, changed, error);
    store->has_more_than_rows = false;
    store->in_doubt &= status != HS_OK;
    return status;
}

hs_status hs_write(hs_board *board, hs_store *store, hs_edit *edit, void *context,
                   hs_error *error) {
    bool changed = false;
    hs_status status = store ? begin_call(board, store, true, &changed, error) : HS_OK;
    if (status != HS_OK) {
        return status;
    }
    hs_journal journal;
    hs_journal_begin(&journal, board);
    status = edit(&journal, context, error);
    if (store && status == HS_OK && (store->has_more_than_rows || !hs_journal_is_empty(&journal))) {
        status = store->calls->commit(store, &journal, error);
        store->in_doubt = status == HS_UNCERTAIN;
    } else if (store) {
        store->calls->abort(store);
    }
    if (status == HS_OK) {
        hs_journal_keep(&journal);
    } else {
        hs_journal_undo(&journal);
    }
    return status;
}

hs_status hs_catch_up(hs_board *board, hs_store *store, bool *changed, hs_error *error) {
    *changed = false;
    return store ? begin_call(board, store, false, changed, error) : HS_OK;
}

hs_status hs_spend_token(hs_store *store, const hs_schema *schema, hs_slice token, bool *is_new,
                         hs_error *error) {
    int64_t now = (int64_t)time(NULL);
    int64_t remember = schema->rules.remember ? schema->rules.remember : HS_DEFAULT_REMEMBER;
    hs_status status =
        store->calls->spend(store, (hs_token){token, now, now - remember}, is_new, error);
    store->has_more_than_rows = *is_new;
    return status;
}

hs_status hs_set_seal(hs_store *store, bool is_sealed, hs_error *error) {
    store->has_more_than_rows = store->is_sealed != is_sealed;
    return store->has_more_than_rows ? store->calls->seal(store, is_sealed, error) : HS_OK;
}
