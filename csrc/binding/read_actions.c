/* The actions that read. Those that return rows push their scratch before they look at the board,
 * since making it may run a finalizer. */
#include "binding/actions.h"

int hs_do_count(lua_State *L, hs_call *call) {
    hs_push_count(L, hs_range_count(hs_select(hs_readable(L, call->handle), &call->selection)));
    return 1;
}

int hs_do_qualifies(lua_State *L, hs_call *call) {
    hs_error error;
    size_t rank = 0;
    const hs_board *board = hs_readable(L, call->handle);
    /* A newcomer to a group needs room on the whole board. */
    hs_status status = hs_qualify(&hs_whole_of(call->handle)->board, call->rows, &rank, &error);
    if (call->handle->is_view && rank > 0) {
        status = hs_qualify(board, call->rows, &rank, &error);
    }
    if (status != HS_OK) {
        return hs_return_failure(L, status, &error);
    }
    hs_push_rank(L, rank);
    return 1;
}

/* `count` is that of the board as it was listed. */
static hs_scratch *list_selection(lua_State *L, hs_call *call, size_t *count) {
    hs_scratch *scratch = hs_push_scratch(L);
    const hs_board *board = hs_readable(L, call->handle);
    hs_list_range(board, hs_select(board, &call->selection), &scratch->bytes);
    *count = hs_board_count(board);
    return scratch;
}

int hs_do_row(lua_State *L, hs_call *call) {
    size_t count = 0;
    hs_push_only_row(L, hs_schema_of(call), list_selection(L, call, &count));
    return 1;
}

int hs_do_rows(lua_State *L, hs_call *call) {
    size_t count = 0;
    hs_push_rows(L, hs_schema_of(call), list_selection(L, call, &count));
    return 1;
}

int hs_do_page(lua_State *L, hs_call *call) {
    size_t count = 0;
    hs_push_rows(L, hs_schema_of(call), list_selection(L, call, &count));
    hs_push_count(L, (count + call->page_size - 1) / call->page_size);
    return 2;
}

int hs_do_among(lua_State *L, hs_call *call) {
    hs_scratch *scratch = hs_push_scratch(L);
    hs_list_among(hs_readable(L, call->handle), call->ids, call->count, &scratch->bytes);
    hs_free_scratch(call->staged);
    hs_push_rows(L, hs_schema_of(call), scratch);
    return 1;
}

int hs_do_sorted(lua_State *L, hs_call *call) {
    hs_scratch *scratch = hs_push_scratch(L);
    const hs_board *board = hs_readable(L, call->handle);
    hs_list_sorted(board, call->order.terms, call->order.count, hs_select(board, &call->selection),
                   &scratch->bytes);
    hs_push_rows(L, board->schema, scratch);
    return 1;
}

int hs_do_refresh(lua_State *L, hs_call *call) {
    lua_pushboolean(L, hs_refresh(L, call->handle));
    return 1;
}

/* Another process may have altered them. If the store cannot say, the last known ones serve. */
int hs_do_options(lua_State *L, hs_call *call) {
    if (call->handle->store && call->handle->store->always_current) {
        hs_error ignored;
        hs_update_handle(L, call->handle, &ignored);
    }
    hs_push_options(L, hs_schema_of(call), &call->handle->settings);
    return 1;
}
