/* The option `starters`: the rows that a new board begins with. */
#include "binding/arguments.h"
#include "binding/functions.h"
#include "core/writes.h"

/* (board, rows) */
static int submit_starters(lua_State *L) {
    hs_call call = {.handle = lua_touserdata(L, 1)};
    hs_read_rows(L, &call);
    hs_board *board = &call.handle->board;
    for (size_t row = 0; row < call.count; row++) {
        hs_error error;
        hs_status status =
            hs_board_load_row(board, call.rows + row * board->schema->column_count, &error);
        if (status == HS_INVALID) {
            hs_raise_argument(L, 2, "row %d: %s", (int)row + 1, error.message);
        } else if (status != HS_OK) {
            hs_raise(L, error.message);
        }
    }
    hs_free_scratch(call.staged);
    return 0;
}

hs_handle *hs_push_started_board(lua_State *L, int argument, const hs_settings *settings) {
    bool has_options = lua_istable(L, argument);
    hs_handle *handle = hs_push_board(L, argument, settings);
    if (!has_options) {
        return handle;
    }
    int board = lua_gettop(L);
    luaL_checkstack(L, LUA_MINSTACK, "not enough memory");
    lua_getfield(L, argument, "starters");
    if (!lua_isnil(L, -1)) {
        /* The call is protected so that a mistake in a row can be laid to the option. */
        hs_push_blame(L, "starters", HS_BLAME_NOBODY);
        lua_pushcclosure(L, submit_starters, 2);
        lua_pushvalue(L, board);
        lua_pushvalue(L, board + 1);
        if (lua_pcall(L, 2, 0, 0) != 0) {
            if (lua_istable(L, -1)) {
                lua_getfield(L, -1, "mistake");
                if (lua_isstring(L, -1)) {
                    hs_raise_argument(L, argument, "option 'starters': %s", lua_tostring(L, -1));
                }
                lua_pop(L, 1);
            }
            lua_error(L);
        }
    }
    lua_settop(L, board);
    return handle;
}
