#include "store/store.h"

static hs_status begin_call(hs_board *board, hs_store *store, bool to_write, bool *changed,
                            hs_error *error) {
    hs_status status = store->calls->begin(store, board, to_write, changed, error);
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
    if (store && status == HS_OK && !hs_journal_is_empty(&journal)) {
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
