/* The one table of a board's methods: each has a name, a reader of its arguments, and an action.
 *
 * A Redis board borrows the reader, so it refuses the same mistakes in the same words. Its actions
 * are in Lua, under the same names less `hs_do_`. So a new method with a known action works on
 * every kind of board at once. `close` is not here, since it also takes a closed board. */
#include "binding/methods.h"

#include "binding/actions.h"
#include "binding/arguments.h"
#include "binding/codec.h"

// clang-format off
#define METHODS(X)                                              \
    X(submit,       hs_read_submit,      hs_do_submit)          \
    X(submit_once,  hs_read_submit_once, hs_do_submit_once)     \
    X(preview,      hs_read_submit,      hs_do_preview)         \
    X(submit_all,   hs_read_rows,        hs_do_submit_all)      \
    X(merge,        hs_read_merge,       hs_do_merge)           \
    X(modify,       hs_read_modify,      hs_do_modify)          \
    X(update,       hs_read_update,      hs_do_update)          \
    X(update_at,    hs_read_update_at,   hs_do_update)          \
    X(remove,       hs_read_player,      hs_do_remove)          \
    X(remove_at,    hs_read_position,    hs_do_remove_at)       \
    X(remove_range, hs_read_removal,     hs_do_remove_range)    \
    X(clear,        hs_read_nothing,     hs_do_clear)           \
    X(seal,         hs_read_seal,        hs_do_seal)            \
    X(is_sealed,    hs_read_nothing,     hs_do_is_sealed)       \
    X(qualifies,    hs_read_keys,        hs_do_qualifies)       \
    X(rank,         hs_read_player,      hs_do_rank)            \
    X(score,        hs_read_player,      hs_do_score)           \
    X(percentile,   hs_read_player,      hs_do_percentile)      \
    X(get,          hs_read_player,      hs_do_row)             \
    X(at,           hs_read_position,    hs_do_row)             \
    X(top,          hs_read_top,         hs_do_rows)            \
    X(range,        hs_read_range,       hs_do_rows)            \
    X(around,       hs_read_around,      hs_do_rows)            \
    X(between,      hs_read_between,     hs_do_rows)            \
    X(page,         hs_read_page,        hs_do_page)            \
    X(count,        hs_read_count,       hs_do_count)           \
    X(each,         hs_read_range,       hs_do_each)            \
    X(among,        hs_read_ids,         hs_do_among)           \
    X(sorted,       hs_read_sorted,      hs_do_sorted)          \
    X(format,       hs_read_format,      hs_do_format)          \
    X(serialize,    hs_read_serialize,   hs_do_serialize)       \
    X(save,         hs_read_save,        hs_do_save)            \
    X(refresh,      hs_read_nothing,     hs_do_refresh)         \
    X(options,      hs_read_nothing,     hs_do_options)
// clang-format on

/* A function for each method, so that a call needs no lookup in the table. */
#define DEFINE_METHOD(name, reader, action)                                                        \
    static int name##_method(lua_State *L) {                                                       \
        hs_call call;                                                                              \
        call.handle = hs_check_handle(L, hs_close_board);                                          \
        reader(L, &call);                                                                          \
        return action(L, &call);                                                                   \
    }
METHODS(DEFINE_METHOD)

#define LIST_METHOD(name, reader, action) {#name, name##_method, reader, #action},
static const struct board_method {
    const char *name;
    lua_CFunction function;
    hs_reader *read;
    const char *action;
} board_methods[] = {METHODS(LIST_METHOD)};

static int length_metamethod(lua_State *L) {
    hs_push_count(L, hs_board_count(hs_readable(L, hs_to_handle(L, hs_close_board))));
    return 1;
}

static int tostring_metamethod(lua_State *L) {
    hs_handle *handle = hs_to_handle(L, hs_close_board);
    lua_pushfstring(L, HS_BOARD_CLASS " (%s%p)", handle->closed ? "closed, " : "", (void *)handle);
    return 1;
}

void hs_register_board_class(lua_State *L) {
    static const luaL_Reg metamethods[] = {{"__gc", hs_close_board},
                                           {"__close", hs_close_board},
                                           {"__len", length_metamethod},
                                           {"__tostring", tostring_metamethod},
                                           {NULL, NULL}};
    luaL_checkstack(L, 2 * LUA_MINSTACK, "not enough memory");
    hs_new_class(L, HS_BOARD_CLASS, metamethods);
    lua_newtable(L);
    int methods = lua_gettop(L);
    hs_push_name_cache(L);
    hs_push_outcomes(L);
    int shared = lua_gettop(L) - methods;
    for (size_t i = 0; i < HS_COUNT_OF(board_methods); i++) {
        hs_push_blame(L, board_methods[i].name, HS_BLAME_CALLER);
        for (int upvalue = 1; upvalue <= shared; upvalue++) {
            lua_pushvalue(L, methods + upvalue);
        }
        lua_pushcclosure(L, board_methods[i].function, 2 + shared);
        lua_setfield(L, methods, board_methods[i].name);
    }
    lua_settop(L, methods);
    hs_push_blame(L, "close", HS_BLAME_CALLER);
    lua_pushcclosure(L, hs_close_board, 2);
    lua_setfield(L, methods, "close");
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
}

static int read_for_codec(lua_State *L) {
    hs_call call = {.handle = hs_check_handle(L, hs_close_codec)};
    board_methods[lua_tointeger(L, lua_upvalueindex(3))].read(L, &call);
    hs_push_request(L, &call);
    return 1;
}

void hs_push_borrowed_methods(lua_State *L) {
    lua_newtable(L);
    for (size_t i = 0; i < HS_COUNT_OF(board_methods); i++) {
        lua_newtable(L);
        hs_push_blame(L, board_methods[i].name, HS_BLAME_CALLERS_CALLER);
        hs_push_count(L, i);
        lua_pushcclosure(L, read_for_codec, 3);
        lua_setfield(L, -2, "read");
        hs_set_string(L, "action", board_methods[i].action + strlen("hs_do_"));
        lua_setfield(L, -2, board_methods[i].name);
    }
}
