/* The actions that submit scores. Each hands an edit to the one write path. */
#include "binding/actions.h"
#include "core/merge.h"

void hs_push_outcomes(lua_State *L) {
    static const char *const names[] = {
        [HS_ADDED] = "added",   [HS_UPDATED] = "updated",     [HS_UNCHANGED] = "unchanged",
        [HS_MISSED] = "missed", [HS_DUPLICATE] = "duplicate", [HS_REMOVED] = "removed"};
    for (size_t i = 0; i < HS_COUNT_OF(names); i++) {
        lua_pushstring(L, names[i]);
    }
}

int hs_return_submitted(lua_State *L, hs_status status, const hs_submitted *submit,
                        const hs_error *error) {
    if (status != HS_OK) {
        return hs_return_failure(L, status, error);
    }
    hs_push_rank(L, submit->standing.rank);
    lua_pushvalue(L, lua_upvalueindex(HS_FIRST_OUTCOME_UPVALUE + (int)submit->outcome));
    if (submit->standing.position == 0) {
        return 2;
    }
    if (submit->outcome == HS_ADDED) {
        lua_pushnil(L);
    } else {
        hs_push_count(L, submit->standing.previous_rank);
    }
    hs_push_count(L, submit->standing.position);
    return 4;
}

hs_status hs_submit_edit(hs_journal *journal, void *context, hs_error *error) {
    hs_submitted *submit = context;
    return hs_check_unsealed(submit->call->handle->store, error) != HS_OK
               ? HS_SEALED
               : hs_submit(journal, submit->call->rows, &submit->outcome, &submit->standing, error);
}

/* A bad value should not wait for a lock. But the bounds that refuse it may have been altered. */
static hs_status check_before_locking(lua_State *L, const hs_call *call, hs_error *error) {
    hs_status status = hs_check_submit(hs_schema_of(call), call->rows, error);
    if (status != HS_OK && call->handle->store->always_current) {
        hs_update_handle(L, call->handle, error);
        status = hs_check_submit(hs_schema_of(call), call->rows, error);
    }
    return status;
}

int hs_do_submit(lua_State *L, hs_call *call) {
    hs_submitted submit = {.call = call};
    hs_error error;
    hs_status status = call->handle->store ? check_before_locking(L, call, &error) : HS_OK;
    if (status == HS_OK) {
        status = hs_run_write(L, call->handle, hs_submit_edit, &submit, &error);
    }
    return hs_return_submitted(L, status, &submit, &error);
}

/* Submits to the rows in memory, and takes it back. */
int hs_do_preview(lua_State *L, hs_call *call) {
    hs_submitted submit = {.call = call};
    hs_board *board = &call->handle->board;
    hs_error error;
    hs_status status = hs_update_handle(L, call->handle, &error);
    if (status == HS_OK) {
        status = hs_check_submit(board->schema, call->rows, &error);
    }
    if (status == HS_OK) {
        hs_word next_arrival = board->next_arrival;
        hs_journal journal;
        hs_journal_begin(&journal, board);
        status = hs_submit_edit(&journal, &submit, &error);
        hs_journal_undo(&journal);
        board->next_arrival = next_arrival;
    }
    return hs_return_submitted(L, status, &submit, &error);
}

typedef struct batch {
    const hs_call *call;
    size_t written;
} batch;

/* `numbers` chooses the rows, and is NULL for all of them. */
static hs_status submit_rows(hs_journal *journal, batch *rows, const uint32_t *numbers,
                             size_t count, hs_error *error) {
    hs_status status = hs_check_unsealed(rows->call->handle->store, error);
    for (size_t i = 0; status == HS_OK && i < count; i++) {
        size_t row = numbers ? numbers[i] : i;
        hs_outcome outcome = HS_MISSED;
        hs_value *values = rows->call->rows + row * journal->board->schema->column_count;
        status = hs_submit(journal, values, &outcome, NULL, error);
        if (status == HS_INVALID) {
            hs_error_prefix(error, "row %lu: ", (unsigned long)row + 1);
        }
        rows->written += outcome == HS_ADDED || outcome == HS_UPDATED;
    }
    return status;
}

static hs_status submit_all_edit(hs_journal *journal, void *context, hs_error *error) {
    batch *rows = context;
    return submit_rows(journal, rows, NULL, rows->call->count, error);
}

static hs_status merge_edit(hs_journal *journal, void *context, hs_error *error) {
    batch *rows = context;
    hs_buffer plan = {.heap = journal->board->heap};
    hs_status status =
        hs_plan_merge(journal->board, rows->call->rows, rows->call->count, &plan, error);
    if (status == HS_OK) {
        status = submit_rows(journal, rows, (const uint32_t *)(const void *)plan.bytes,
                             plan.length / sizeof(uint32_t), error);
    }
    hs_buffer_free(&plan);
    return status;
}

static int run_batch(lua_State *L, hs_call *call, hs_edit *edit) {
    batch rows = {call, 0};
    hs_error error;
    hs_status status = hs_run_write(L, call->handle, edit, &rows, &error);
    hs_free_scratch(call->staged);
    return hs_return_count(L, status, rows.written, &error);
}

int hs_do_submit_all(lua_State *L, hs_call *call) {
    return run_batch(L, call, submit_all_edit);
}

int hs_do_merge(lua_State *L, hs_call *call) {
    hs_error error;
    return call->is_source_gone
               ? hs_return_failure(L, hs_fail_gone(&error, "the other board"), &error)
               : run_batch(L, call, merge_edit);
}
