/* The one table of a board's methods: each has a name, a reader of its arguments, an action, and a
 * mark that says whether a group's view has it too.
 *
 * A Redis board borrows the reader, so it refuses the same mistakes in the same words. Its actions
 * are in Lua, under the same names less `hs_do_`. So a new method with a known action works on
 * every kind of board at once. `close` is not here, since it also takes a closed board. */
#include "binding/methods.h"

#include "binding/actions.h"
#include "binding/arguments.h"
#include "binding/codec.h"
#include "binding/snapshots.h"

/* On a view, a method raises, reads the group, or is answered by the whole board. */
enum { BOARD_ONLY, ON_VIEWS, OF_WHOLE };

// clang-format off
#define METHODS(X)                                                          \
    X(submit,       hs_read_submit,       hs_do_submit,       BOARD_ONLY)   \
    X(submit_once,  hs_read_submit_once,  hs_do_submit_once,  BOARD_ONLY)   \
    X(preview,      hs_read_submit,       hs_do_preview,      BOARD_ONLY)   \
    X(submit_all,   hs_read_rows,         hs_do_submit_all,   BOARD_ONLY)   \
    X(merge,        hs_read_merge,        hs_do_merge,        BOARD_ONLY)   \
    X(modify,       hs_read_modify,       hs_do_modify,       BOARD_ONLY)   \
    X(update,       hs_read_update,       hs_do_update,       BOARD_ONLY)   \
    X(update_at,    hs_read_update_at,    hs_do_update,       BOARD_ONLY)   \
    X(remove,       hs_read_player,       hs_do_remove,       BOARD_ONLY)   \
    X(remove_at,    hs_read_position,     hs_do_remove_at,    BOARD_ONLY)   \
    X(remove_range, hs_read_removal,      hs_do_remove_range, BOARD_ONLY)   \
    X(clear,        hs_read_nothing,      hs_do_clear,        BOARD_ONLY)   \
    X(seal,         hs_read_seal,         hs_do_seal,         BOARD_ONLY)   \
    X(is_sealed,    hs_read_nothing,      hs_do_is_sealed,    OF_WHOLE)     \
    X(qualifies,    hs_read_keys,         hs_do_qualifies,    ON_VIEWS)     \
    X(rank,         hs_read_player,       hs_do_rank,         ON_VIEWS)     \
    X(score,        hs_read_player,       hs_do_score,        ON_VIEWS)     \
    X(percentile,   hs_read_player,       hs_do_percentile,   ON_VIEWS)     \
    X(get,          hs_read_player,       hs_do_row,          ON_VIEWS)     \
    X(at,           hs_read_position,     hs_do_row,          ON_VIEWS)     \
    X(top,          hs_read_top,          hs_do_rows,         ON_VIEWS)     \
    X(range,        hs_read_range,        hs_do_rows,         ON_VIEWS)     \
    X(around,       hs_read_around,       hs_do_rows,         ON_VIEWS)     \
    X(between,      hs_read_between,      hs_do_rows,         ON_VIEWS)     \
    X(page,         hs_read_page,         hs_do_page,         ON_VIEWS)     \
    X(count,        hs_read_count,        hs_do_count,        ON_VIEWS)     \
    X(each,         hs_read_range,        hs_do_each,         ON_VIEWS)     \
    X(among,        hs_read_ids,          hs_do_among,        ON_VIEWS)     \
    X(sorted,       hs_read_sorted,       hs_do_sorted,       ON_VIEWS)     \
    X(format,       hs_read_format,       hs_do_format,       ON_VIEWS)     \
    X(serialize,    hs_read_serialize,    hs_do_serialize,    ON_VIEWS)     \
    X(save,         hs_read_save,         hs_do_save,         ON_VIEWS)     \
    X(refresh,      hs_read_nothing,      hs_do_refresh,      OF_WHOLE)     \
    X(options,      hs_read_nothing,      hs_do_options,      OF_WHOLE)     \
    X(group,        hs_read_group,        hs_do_group,        BOARD_ONLY)   \
    X(groups,       hs_read_group_column, hs_do_groups,       BOARD_ONLY)
// clang-format on

/* A function for each method, so that a call needs no lookup in the table. */
#define DEFINE_METHOD(name, reader, action, scope)                                                 \
    static int name##_method(lua_State *L) {                                                       \
        hs_call call;                                                                              \
        call.handle = hs_check_handle(L, hs_close_board);                                          \
        reader(L, &call);                                                                          \
        return action(L, &call);                                                                   \
    }
METHODS(DEFINE_METHOD)

#define LIST_METHOD(name, reader, action, scope)                                                   \
    {#name, name##_method, reader, action, #action, scope},
static const struct board_method {
    const char *name;
    lua_CFunction function;
    hs_reader *read;
    hs_action *act;
    const char *action;
    int scope;
} board_methods[] = {METHODS(LIST_METHOD)};

static int refuse_on_view(lua_State *L) {
    hs_refuse_on_view(L, lua_tostring(L, lua_upvalueindex(1)));
}

/* Pushes what a view has in place of the board's method `name`. */
static void push_view_refusal(lua_State *L, const char *name, hs_blame blame) {
    hs_push_blame(L, name, blame);
    lua_pushcclosure(L, refuse_on_view, 2);
}

/* The upvalue of a view's method that has its line in the table. Reads report no outcomes. */
enum { METHOD_UPVALUE = HS_FIRST_OUTCOME_UPVALUE };

static int view_method(lua_State *L) {
    const struct board_method *method =
        &board_methods[lua_tointeger(L, lua_upvalueindex(METHOD_UPVALUE))];
    hs_handle *view = hs_to_handle(L, hs_close_view);
    hs_check_open(L, hs_whole_of(view));
    hs_call call;
    call.handle = method->scope == OF_WHOLE ? hs_whole_of(view) : view;
    method->read(L, &call);
    return method->act(L, &call);
}

static int push_length(lua_State *L, lua_CFunction mark) {
    hs_push_count(L, hs_board_count(hs_readable(L, hs_to_handle(L, mark))));
    return 1;
}

static int length_metamethod(lua_State *L) {
    return push_length(L, hs_close_board);
}

static int view_length_metamethod(lua_State *L) {
    return push_length(L, hs_close_view);
}

static int push_description(lua_State *L, const char *class, lua_CFunction mark) {
    hs_handle *handle = hs_to_handle(L, mark);
    lua_pushfstring(L, "%s (%s%p)", class, hs_whole_of(handle)->closed ? "closed, " : "",
                    (void *)handle);
    return 1;
}

static int tostring_metamethod(lua_State *L) {
    return push_description(L, HS_BOARD_CLASS, hs_close_board);
}

static int view_tostring_metamethod(lua_State *L) {
    return push_description(L, HS_VIEW_CLASS, hs_close_view);
}

/* Gives the class on top of the stack the table of methods above it, with `close`, and pops both.
 */
static void finish_class(lua_State *L, lua_CFunction close) {
    hs_push_blame(L, "close", HS_BLAME_CALLER);
    lua_pushcclosure(L, close, 2);
    lua_setfield(L, -2, "close");
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
}

/* `names` is where the two values of the name cache are, followed by the cache of snapshots. */
static void register_view_class(lua_State *L, int names) {
    static const luaL_Reg metamethods[] = {
        {"__len", view_length_metamethod}, {"__tostring", view_tostring_metamethod}, {NULL, NULL}};
    hs_new_class(L, HS_VIEW_CLASS, metamethods);
    lua_newtable(L);
    for (size_t i = 0; i < HS_COUNT_OF(board_methods); i++) {
        if (board_methods[i].scope == BOARD_ONLY) {
            push_view_refusal(L, board_methods[i].name, HS_BLAME_CALLER);
        } else {
            hs_push_blame(L, board_methods[i].name, HS_BLAME_CALLER);
            lua_pushvalue(L, names);
            lua_pushvalue(L, names + 1);
            lua_pushvalue(L, names + 2);
            hs_push_count(L, i);
            lua_pushcclosure(L, view_method, METHOD_UPVALUE);
        }
        lua_setfield(L, -2, board_methods[i].name);
    }
    finish_class(L, hs_close_view);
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
    hs_push_snapshot_cache(L);
    register_view_class(L, methods + 1);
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
    finish_class(L, hs_close_board);
}

static int read_for_codec(lua_State *L) {
    hs_call call = {.handle = hs_check_handle(L, hs_close_codec)};
    board_methods[lua_tointeger(L, lua_upvalueindex(3))].read(L, &call);
    if (call.is_source_gone) {
        return hs_do_merge(L, &call);
    }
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
        lua_pushboolean(L, board_methods[i].scope != BOARD_ONLY);
        lua_setfield(L, -2, "is_on_views");
        push_view_refusal(L, board_methods[i].name, HS_BLAME_CALLERS_CALLER);
        lua_setfield(L, -2, "refuse");
        lua_setfield(L, -2, board_methods[i].name);
    }
}
