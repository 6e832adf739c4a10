/* The actions that edit and remove rows. Each hands an edit to the one write path. */
#include "binding/actions.h"

/* A call, and what its edit has done. */
typedef struct write_call {
    hs_call *call;
    size_t rank, count;
    hs_buffer *listing; /* of the row to remove, if the board has left `listed_version` */
    uint64_t listed_version;
} write_call;

/* A player's best row, or the row at a position. NULL if there is none. */
static const hs_row *selected_row(const hs_board *board, const hs_selection *selection) {
    if (selection->by == HS_BY_PLAYER) {
        return hs_find_player(board, selection->id);
    }
    hs_range range = hs_select(board, selection);
    return hs_range_count(range) ? hs_board_at(board, range.first) : NULL;
}

static hs_status update_edit(hs_journal *journal, void *context, hs_error *error) {
    write_call *write = context;
    const hs_selection *selection = &write->call->selection;
    const hs_row *row = selected_row(journal->board, selection);
    return row ? hs_update(journal, row, write->call->rows, selection->by == HS_BY_PLAYER,
                           &write->rank, error)
               : HS_OK;
}

int hs_do_update(lua_State *L, hs_call *call) {
    write_call write = {.call = call};
    hs_error error;
    hs_status status = hs_run_write(L, call->handle, update_edit, &write, &error);
    if (status != HS_OK) {
        return hs_return_failure(L, status, &error);
    }
    hs_push_rank(L, write.rank);
    return 1;
}

static hs_status remove_edit(hs_journal *journal, void *context, hs_error *error) {
    write_call *write = context;
    const hs_row *row = selected_row(journal->board, &write->call->selection);
    hs_status status = row ? hs_remove_player(journal, row, error) : HS_OK;
    write->count = journal->count;
    return status;
}

int hs_do_remove(lua_State *L, hs_call *call) {
    write_call write = {.call = call};
    hs_error error;
    hs_status status = hs_run_write(L, call->handle, remove_edit, &write, &error);
    return hs_return_count(L, status, write.count, &error);
}

static hs_status remove_range_edit(hs_journal *journal, void *context, hs_error *error) {
    write_call *write = context;
    hs_range range = hs_select(journal->board, &write->call->selection);
    write->count = hs_range_count(range);
    return hs_remove_range(journal, range, error);
}

int hs_do_remove_range(lua_State *L, hs_call *call) {
    write_call write = {.call = call};
    hs_error error;
    hs_status status = hs_run_write(L, call->handle, remove_range_edit, &write, &error);
    return hs_return_count(L, status, write.count, &error);
}

static hs_status remove_at_edit(hs_journal *journal, void *context, hs_error *error) {
    write_call *write = context;
    const hs_board *board = journal->board;
    const hs_row *row = selected_row(board, &write->call->selection);
    if (!row) {
        return HS_OK;
    }
    if (board->version != write->listed_version) {
        hs_list_range(board, write->call->selection.positions, write->listing);
    }
    write->count = 1;
    return write->listing->failed ? hs_fail_memory(error) : hs_remove_row(journal, row, error);
}

int hs_do_remove_at(lua_State *L, hs_call *call) {
    hs_scratch *scratch = hs_push_scratch(L);
    const hs_board *board = &call->handle->board;
    write_call write = {.call = call, .listing = &scratch->bytes, .listed_version = board->version};
    /* The result is built first, so that a row is not gone when there is no memory to return it. */
    hs_list_range(board, hs_select(board, &call->selection), write.listing);
    hs_push_only_row(L, board->schema, scratch);
    hs_error error;
    hs_status status = hs_run_write(L, call->handle, remove_at_edit, &write, &error);
    if (status != HS_OK) {
        hs_free_scratch(scratch);
        return hs_return_failure(L, status, &error);
    }
    if (write.count == 0) {
        lua_pushboolean(L, false);
    } else if (write.listing->length > 0) {
        hs_push_only_row(L, board->schema, scratch);
    }
    return 1;
}

static hs_status clear_edit(hs_journal *journal, void *context, hs_error *error) {
    (void)context;
    (void)error;
    hs_journal_clear(journal);
    return HS_OK;
}

int hs_do_clear(lua_State *L, hs_call *call) {
    hs_error error;
    return hs_return_status(L, hs_run_write(L, call->handle, clear_edit, NULL, &error), &error);
}
