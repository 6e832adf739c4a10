#include "binding/windows.h"

static void set_stamp(lua_State *L, hs_window *window, int64_t stamp) {
    window->stamp = stamp;
    lua_rawgeti(L, LUA_REGISTRYINDEX, window->table);
    lua_pushnumber(L, (lua_Number)stamp);
    lua_rawseti(L, -2, HS_STAMP_CELL);
    lua_pop(L, 1);
}

void hs_open_windows(lua_State *L, hs_windows *windows) {
    for (hs_window *window = windows->windows; window < windows->windows + HS_WINDOWS; window++) {
        lua_newtable(L);
        window->table = luaL_ref(L, LUA_REGISTRYINDEX);
        set_stamp(L, window, 0);
    }
}

static const void *group_shown_by(const hs_board *board) {
    return hs_board_is_view(board) ? board->view.group : NULL;
}

hs_window *hs_find_window(hs_windows *windows, const hs_board *whole, const hs_board *board,
                          hs_range rows) {
    const void *group = group_shown_by(board);
    for (hs_window *window = windows->windows; window < windows->windows + HS_WINDOWS; window++) {
        if (window->whole == whole && window->group == group && window->rows.first <= rows.first &&
            rows.last <= window->rows.last) {
            return window;
        }
    }
    return NULL;
}

hs_window *hs_stamped_window(hs_windows *windows, int64_t stamp) {
    for (hs_window *window = windows->windows; window < windows->windows + HS_WINDOWS; window++) {
        if (window->stamp == stamp) {
            return window;
        }
    }
    return NULL;
}

hs_window *hs_take_window(lua_State *L, hs_windows *windows, hs_window *window,
                          const hs_board *whole, const hs_board *board) {
    if (!window) {
        window = hs_stamped_window(windows, 0); /* one that is not in use */
    }
    if (!window) {
        window = &windows->windows[windows->turn++ % HS_WINDOWS];
    }
    window->whole = whole;
    window->group = group_shown_by(board);
    window->rows = (hs_range){SIZE_MAX, 0};
    set_stamp(L, window, ++windows->last_stamp);
    return window;
}

void hs_drop_windows(lua_State *L, hs_windows *windows, const hs_board *whole) {
    for (hs_window *window = windows->windows; window < windows->windows + HS_WINDOWS; window++) {
        if (window->whole == whole) {
            window->whole = NULL;
            set_stamp(L, window, 0);
        }
    }
}
