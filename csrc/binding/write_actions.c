/* The actions that change a board. Each hands an edit to the one write path. */
#include "binding/actions.h"
#include "binding/rows.h"
#include "core/writes.h"

/* A call, and what its edit has done. */
typedef struct write_call {
    hs_call *call;
    hs_outcome outcome;
    hs_standing standing;
    size_t count;
    hs_buffer *listing; /* of the row to remove, if the board has left `listed_version` */
    uint64_t listed_version;
} write_call;

void hs_push_outcomes(lua_State *L) {
    static const char *const names[] = {[HS_ADDED] = "added",
                                        [HS_UPDATED] = "updated",
                                        [HS_UNCHANGED] = "unchanged",
                                        [HS_MISSED] = "missed"};
    for (size_t i = 0; i < HS_COUNT_OF(names); i++) {
        lua_pushstring(L, names[i]);
    }
}

static hs_status submit_edit(hs_journal *journal, void *context, hs_error *error) {
    write_call *write = context;
    return hs_submit(journal, write->call->rows, &write->outcome, &write->standing, error);
}

int hs_do_submit(lua_State *L, hs_call *call) {
    write_call write = {.call = call};
    hs_error error;
    /* A bad value should not wait for a lock. */
    hs_status status =
        call->handle->store ? hs_check_submit(hs_schema_of(call), call->rows, &error) : HS_OK;
    if (status == HS_OK) {
        status = hs_run_write(L, call->handle, submit_edit, &write, &error);
    }
    if (status != HS_OK) {
        return hs_return_failure(L, status, &error);
    }
    hs_push_rank(L, write.standing.rank);
    lua_pushvalue(L, lua_upvalueindex(HS_FIRST_OUTCOME_UPVALUE + (int)write.outcome));
    if (write.outcome == HS_MISSED) {
        return 2;
    }
    if (write.outcome == HS_ADDED) {
        lua_pushnil(L);
    } else {
        hs_push_count(L, write.standing.previous_rank);
    }
    hs_push_count(L, write.standing.position);
    return 4;
}

static int return_count(lua_State *L, hs_status status, size_t count, const hs_error *error) {
    if (status != HS_OK) {
        return hs_return_failure(L, status, error);
    }
    hs_push_count(L, count);
    return 1;
}

static hs_status submit_all_edit(hs_journal *journal, void *context, hs_error *error) {
    write_call *write = context;
    for (size_t row = 0; row < write->call->count; row++) {
        hs_value *values = write->call->rows + row * journal->board->schema->column_count;
        hs_status status = hs_submit(journal, values, &write->outcome, NULL, error);
        if (status == HS_INVALID) {
            hs_error_prefix(error, "row %lu: ", (unsigned long)row + 1);
        }
        if (status != HS_OK) {
            return status;
        }
        write->count += write->outcome == HS_ADDED || write->outcome == HS_UPDATED;
    }
    return HS_OK;
}

int hs_do_submit_all(lua_State *L, hs_call *call) {
    write_call write = {.call = call};
    hs_error error;
    hs_status status = hs_run_write(L, call->handle, submit_all_edit, &write, &error);
    hs_free_scratch(call->staged);
    return return_count(L, status, write.count, &error);
}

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
                           &write->standing.rank, error)
               : HS_OK;
}

int hs_do_update(lua_State *L, hs_call *call) {
    write_call write = {.call = call};
    hs_error error;
    hs_status status = hs_run_write(L, call->handle, update_edit, &write, &error);
    if (status != HS_OK) {
        return hs_return_failure(L, status, &error);
    }
    hs_push_rank(L, write.standing.rank);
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
    return return_count(L, status, write.count, &error);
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
