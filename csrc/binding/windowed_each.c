#include "binding/windowed_each.h"

#include "binding/rows.h"
#include "binding/snapshots.h"

/* A loop too long for a window may well break early, so it starts with a few rows. */
enum { FIRST_ROWS_OF_LONG_LOOP = 16 };

/* The fields of a loop's table. The window's cells from AT up to STOP are yet to be read, and then
 * LEFT more rows, up to position LAST. SOURCE is the board or the view. PLACE is one in SNAPSHOT
 * that the loop has passed, or else whether it began at the usual place rather than the top. */
enum {
    LOOP_AT = 1,
    LOOP_STOP,
    LOOP_LEFT,
    LOOP_STAMP,
    LOOP_WINDOW,
    LOOP_LAST,
    LOOP_SOURCE,
    LOOP_SNAPSHOT,
    LOOP_PLACE
};

/* Compiled once for each number of values in a row. It uses no global, so any sandbox will do. The
 * stamp is checked after the cells are read, since a finalizer may run wherever a trace exits. */
static const char iterator_source[] =
    "-- hiscore.each\n"
    "local fetch = ...\n"
    "return function(at, stop, left, stamp, window, last, source, snapshot, place)\n"
    "  local loop = { at, stop, left, stamp, window, last, source, snapshot, place }\n"
    "  return function()\n"
    "    local loop = loop\n"
    "    local at, window = loop[1], loop[5]\n"
    "    if at < loop[2] then\n"
    "      local %s = %s\n"
    "      if window[1] == loop[4] then\n"
    "        loop[1] = at + %d\n"
    "        return %s\n"
    "      end\n"
    "    elseif loop[3] == 0 and window[1] == loop[4] then\n"
    "      return nil\n"
    "    end\n"
    "    return fetch(loop)\n"
    "  end\n"
    "end\n";

static int row_width(const hs_schema *schema) {
    return 1 + (schema->id != HS_NONE) + schema->key_count;
}

/* A loop's place in a window. */
typedef struct bookmark {
    hs_window *window;
    int64_t stamp;
    size_t skipped, count; /* rows of the window before the loop's, and the loop's */
} bookmark;

/* Copies `count` rows, from the one that `walk` is at, to `window` or if that is NULL to any. Fewer
 * if a finalizer takes the window meanwhile, or changes the tree, as even a preview does. */
static bookmark fill_window(lua_State *L, hs_windows *windows, hs_window *window, hs_handle *handle,
                            hs_walk *walk, size_t count) {
    const hs_board *board = &handle->board;
    hs_handle *whole = hs_whole_of(handle);
    uint64_t version = whole->board.version;
    whole->has_windows = true;
    window = hs_take_window(L, windows, window, &whole->board, board);
    bookmark mark = {window, window->stamp, 0, 0};
    int width = row_width(board->schema);
    lua_rawgeti(L, LUA_REGISTRYINDEX, window->table);
    int table = lua_gettop(L);
    for (bool more = count > 0; more; more = ++mark.count < count && hs_walk_next(walk, board)) {
        hs_push_walked_row(L, board->schema, walk);
        if (window->stamp != mark.stamp || whole->board.version != version) {
            break;
        }
        for (int value = width - 1; value >= 0; value--) {
            lua_rawseti(L, table, HS_FIRST_ROW_CELL + (int)mark.count * width + value);
        }
        window->rows = (hs_range){walk->position - mark.count, walk->position};
    }
    lua_settop(L, table - 1);
    return mark;
}

/* Pushes a loop's fields from AT to WINDOW. `rows` are all that it has yet to give. */
static void push_bookmark(lua_State *L, bookmark mark, int width, size_t rows) {
    hs_push_count(L, HS_FIRST_ROW_CELL + mark.skipped * (size_t)width);
    hs_push_count(L, HS_FIRST_ROW_CELL + (mark.skipped + mark.count) * (size_t)width);
    hs_push_count(L, rows - mark.count);
    lua_pushnumber(L, (lua_Number)mark.stamp);
    lua_rawgeti(L, LUA_REGISTRYINDEX, mark.window->table);
}

static size_t loop_field(lua_State *L, int field) {
    return (size_t)lua_tointeger(L, 1 + field);
}

/* The step of a loop whose board has changed. It has no window from here on. */
static int fetch_from_snapshot(lua_State *L, hs_handle *handle, size_t left) {
    hs_snapshot *snapshot = lua_touserdata(L, 1 + LOOP_SNAPSHOT);
    hs_place *place = lua_touserdata(L, 1 + LOOP_PLACE);
    if (!place) {
        place = hs_new_userdata(L, sizeof *place);
        *place = lua_toboolean(L, 1 + LOOP_PLACE) ? snapshot->usual : (hs_place){0};
        lua_rawseti(L, 1, LOOP_PLACE);
        hs_check_open(L, hs_whole_of(handle));
    }
    hs_walk walk;
    hs_seek_snapshot(L, snapshot, handle, place, loop_field(L, LOOP_LAST) - left, &walk);
    lua_pushvalue(L, 1 + LOOP_STOP);
    lua_rawseti(L, 1, LOOP_AT);
    hs_push_count(L, left);
    lua_rawseti(L, 1, LOOP_LEFT);
    return hs_push_walked_row(L, handle->board.schema, &walk);
}

/* The step of a loop that has used up or lost its window. It returns the row itself, so that the
 * loop gets on whatever becomes of the window, and reads ahead twice as far as it last got
 * undisturbed. */
static int fetch_rows(lua_State *L) {
    hs_windows *windows = &hs_get_state(L)->each.windows;
    luaL_checkstack(L, 2 * LUA_MINSTACK, "not enough memory");
    for (int field = LOOP_AT; field <= LOOP_PLACE; field++) {
        lua_rawgeti(L, 1, field);
    }
    hs_handle *handle = lua_touserdata(L, 1 + LOOP_SOURCE);
    const hs_board *board = hs_held(L, handle);
    int width = row_width(board->schema);
    size_t stop = loop_field(L, LOOP_STOP);
    size_t left = loop_field(L, LOOP_LEFT) + (stop - loop_field(L, LOOP_AT)) / (size_t)width;
    if (left-- == 0) {
        lua_pushnil(L);
        return 1;
    }
    uint64_t version = board->version;
    if (version != ((hs_snapshot *)lua_touserdata(L, 1 + LOOP_SNAPSHOT))->version) {
        return fetch_from_snapshot(L, handle, left);
    }
    hs_walk walk;
    hs_walk_start(&walk, board, loop_field(L, LOOP_LAST) - left);
    hs_push_walked_row(L, board->schema, &walk);

    const hs_handle *whole = hs_whole_of(handle);
    hs_window *window = hs_stamped_window(windows, (int64_t)lua_tonumber(L, 1 + LOOP_STAMP));
    size_t ahead = 0;
    if (window && whole->board.version == version && hs_walk_next(&walk, board)) {
        ahead = 2 * ((stop - HS_FIRST_ROW_CELL) / (size_t)width) + 1;
        ahead = ahead < HS_WINDOW_ROWS ? ahead : HS_WINDOW_ROWS;
    }
    /* A finalizer may have closed the board, which then must not get a window. */
    bookmark mark = {windows->windows, -1, 0, 0};
    if (whole->board.version == version) {
        mark = fill_window(L, windows, window, handle, &walk, ahead < left ? ahead : left);
    }
    push_bookmark(L, mark, width, left);
    for (int field = LOOP_WINDOW; field >= LOOP_AT; field--) {
        lua_rawseti(L, 1, field);
    }
    return width;
}

void hs_ask_about_compiler(lua_State *L, hs_windowed_each *each) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, each->jit_status);
    lua_call(L, 0, 1);
    each->is_compiler_on = lua_toboolean(L, -1);
    lua_pop(L, 1);
}

void hs_push_windowed_each(lua_State *L, hs_windowed_each *each, hs_handle *handle, hs_range rows) {
    const hs_board *board = &handle->board;
    int snapshot = lua_gettop(L);
    bool has_own_place =
        rows.first > 1 && !hs_is_usual_place(lua_touserdata(L, snapshot), handle, rows.first - 1);
    hs_place place;
    if (has_own_place) {
        place = hs_place_at(board, rows.first - 1);
    }
    size_t count = hs_range_count(rows);
    size_t wanted = count <= HS_WINDOW_ROWS ? count : FIRST_ROWS_OF_LONG_LOOP;
    hs_range start = {rows.first, rows.first + wanted - 1};
    hs_window *window = hs_find_window(&each->windows, &hs_whole_of(handle)->board, board, start);
    bookmark mark = {0};
    if (window) {
        mark = (bookmark){window, window->stamp, rows.first - window->rows.first, wanted};
    } else {
        hs_walk walk;
        wanted = hs_walk_start(&walk, board, rows.first) ? wanted : 0;
        mark = fill_window(L, &each->windows, NULL, handle, &walk, wanted);
    }
    int width = row_width(board->schema);
    lua_rawgeti(L, LUA_REGISTRYINDEX, each->makers[width - 1]);
    push_bookmark(L, mark, width, count);
    hs_push_count(L, rows.last);
    lua_pushvalue(L, 1);
    lua_pushvalue(L, snapshot);
    if (has_own_place) {
        *(hs_place *)hs_new_userdata(L, sizeof place) = place;
    } else {
        lua_pushboolean(L, rows.first > 1);
    }
    lua_call(L, LOOP_PLACE, 1);
}

/* Pushes the function that makes iterators over rows of `width` values. */
static void push_iterator_maker(lua_State *L, int width) {
    int top = lua_gettop(L);
    const char *names = "value0";
    const char *cells = "window[at]";
    for (int value = 1; value < width; value++) {
        names = lua_pushfstring(L, "%s, value%d", names, value);
        cells = lua_pushfstring(L, "%s, window[at + %d]", cells, value);
    }
    const char *source = lua_pushfstring(L, iterator_source, names, cells, width, names);
    /* Later Luas lack luaL_loadbuffer, and must be able to load this library to refuse it. */
    if (luaL_loadstring(L, source) != 0) {
        lua_error(L);
    }
    lua_pushcfunction(L, fetch_rows);
    lua_call(L, 1, 1);
    lua_insert(L, top + 1);
    lua_settop(L, top + 1);
}

hs_windowed_each *hs_open_windowed_each(lua_State *L) {
    hs_windowed_each *each = &hs_get_state(L)->each;
    if (each->jit_status) {
        return each;
    }
    if (!hs_push_jit_status(L)) {
        return NULL;
    }
    hs_open_windows(L, &each->windows);
    for (int width = 1; width <= (int)HS_COUNT_OF(each->makers); width++) {
        push_iterator_maker(L, width);
        each->makers[width - 1] = luaL_ref(L, LUA_REGISTRYINDEX);
    }
    each->jit_status = luaL_ref(L, LUA_REGISTRYINDEX);
    return each;
}
