#include "binding/values.h"

#include "core/board.h"

hs_slice hs_check_string(lua_State *L, int argument, int index, const char *what) {
    if (lua_type(L, index) != LUA_TSTRING) {
        hs_raise_type(L, argument, index, what, "a string");
    }
    return hs_to_slice(L, index);
}

/* False unless it is a whole number. The result is cut to between -1 and one past the most rows. */
static bool to_bounded_whole(lua_State *L, int index, int64_t *whole) {
    if (lua_type(L, index) != LUA_TNUMBER) {
        return false;
    }
    double number = lua_tonumber(L, index);
    if (!hs_real_is_integer(number, whole) && !(number >= 0x1p63 || number < -0x1p63)) {
        return false;
    }
    *whole = number < 0 ? -1 : number > HS_MAX_ROWS ? HS_MAX_ROWS + 1 : *whole;
    return true;
}

size_t hs_check_count(lua_State *L, int argument, int index, const char *what, int least) {
    int64_t count = 0;
    if (!to_bounded_whole(L, index, &count) || count < least) {
        hs_raise_type(L, argument, index, what,
                      least ? "a whole number from 1 up" : "a whole number from 0 up");
    }
    return (size_t)count;
}

size_t hs_optional_count(lua_State *L, int argument, const char *what, int least, size_t absent) {
    return lua_isnoneornil(L, argument) ? absent
                                        : hs_check_count(L, argument, argument, what, least);
}

size_t hs_check_position(lua_State *L, int argument, int index, const char *what) {
    int64_t position = 0;
    if (!to_bounded_whole(L, index, &position)) {
        hs_raise_type(L, argument, index, what, "a whole number");
    }
    return position < 0 ? 0 : (size_t)position;
}

size_t hs_check_list(lua_State *L, int argument, int index, const char *what) {
    if (!lua_istable(L, index)) {
        hs_raise_type(L, argument, index, what, "a table");
    }
    size_t length = hs_raw_length(L, index);
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        int64_t key = 0;
        if (!to_bounded_whole(L, -2, &key) || key < 1 || (size_t)key > length) {
            hs_raise_argument(L, argument, "%s must be a list, but has the key %s", what,
                              hs_describe(L, -2));
        }
    }
    return length;
}

const char *hs_check_path(lua_State *L, int argument) {
    hs_slice path = hs_check_string(L, argument, argument, "path");
    if (path.length == 0 || strlen(path.bytes) != path.length) {
        hs_raise_type(L, argument, argument, "path", "neither empty nor hold a NUL byte");
    }
    return path.bytes;
}
