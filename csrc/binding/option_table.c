#include "binding/option_table.h"

#include "core/blueprint.h"

#define FIELD(type, option, base) (*(type *)(void *)((char *)(base) + (option)->offset))

void hs_set_fallbacks(const hs_option *options, void *into) {
    for (const hs_option *option = options; option->name; option++) {
        if (option->type == HS_FLAG) {
            FIELD(bool, option, into) = option->fallback != 0;
        } else if (option->type == HS_SECONDS) {
            FIELD(double, option, into) = option->fallback;
        }
    }
}

static void require_type(lua_State *L, hs_given given, bool suits, const char *expected) {
    if (!suits) {
        hs_raise_type(L, given.argument, given.index, given.what, expected);
    }
}

static uint8_t check_choice(lua_State *L, hs_given given, const char *const *choices) {
    for (uint8_t i = 0; choices[i] && lua_type(L, given.index) == LUA_TSTRING; i++) {
        if (hs_slice_equal(hs_to_slice(L, given.index), hs_slice_of(choices[i]))) {
            return i;
        }
    }
    lua_pushfstring(L, "\"%s\"", choices[0]);
    for (int i = 1; choices[i]; i++) {
        lua_pushfstring(L, "%s\"%s\"", choices[i + 1] ? ", " : " or ", choices[i]);
        lua_concat(L, 2);
    }
    hs_raise_type(L, given.argument, given.index, given.what, lua_tostring(L, -1));
}

static void read_typed(lua_State *L, hs_given given, const hs_option *option, void *into) {
    int type = lua_type(L, given.index);
    size_t limit = 0;
    switch (option->type) {
    case HS_CHOICE:
    case HS_OPTIONAL_CHOICE:
        FIELD(uint8_t, option, into) =
            check_choice(L, given, option->choices) + (option->type == HS_OPTIONAL_CHOICE);
        break;
    case HS_FLAG:
        require_type(L, given, type == LUA_TBOOLEAN, "a boolean");
        FIELD(bool, option, into) = lua_toboolean(L, given.index);
        break;
    case HS_OPTIONAL_FLAG:
        require_type(L, given, type == LUA_TBOOLEAN, "a boolean");
        FIELD(uint8_t, option, into) = lua_toboolean(L, given.index) ? HS_YES : HS_NO;
        break;
    case HS_LIMIT:
        limit = hs_check_count(L, given.argument, given.index, given.what, 1);
        FIELD(uint32_t, option, into) = limit < INT32_MAX ? (uint32_t)limit : 0;
        break;
    case HS_POSITION:
        FIELD(size_t, option, into) = hs_check_position(L, given.argument, given.index, given.what);
        break;
    case HS_SECONDS:
        require_type(L, given, type == LUA_TNUMBER && lua_tonumber(L, given.index) >= 0,
                     "a number of seconds from 0 up");
        FIELD(double, option, into) = lua_tonumber(L, given.index);
        break;
    case HS_TEXT:
        FIELD(hs_slice, option, into) = hs_check_string(L, given.argument, given.index, given.what);
        break;
    case HS_CELL:
        require_type(L, given, type == LUA_TSTRING || type == LUA_TNUMBER,
                     "a value of that column");
        FIELD(hs_value, option, into) = type == LUA_TSTRING
                                            ? hs_string_value(hs_to_slice(L, given.index))
                                            : hs_to_number(L, given.index);
        break;
    default:
        break;
    }
}

static void refuse_unknown_options(lua_State *L, hs_given table, const hs_option *options,
                                   bool allows_name) {
    for (lua_pushnil(L); lua_next(L, table.index); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING) {
            if (allows_name && lua_type(L, -2) == LUA_TNUMBER && lua_tonumber(L, -2) == 1) {
                continue;
            }
            hs_raise_argument(L, table.argument, "unknown option: %s", hs_describe(L, -2));
        }
        hs_slice name = hs_to_slice(L, -2);
        const hs_option *option = options;
        while (option->name && !hs_slice_equal(name, hs_slice_of(option->name))) {
            option++;
        }
        if (!option->name) {
            hs_raise_argument(L, table.argument, "unknown option %s", hs_quote(name).text);
        }
    }
}

static void read_each_option(lua_State *L, hs_given table, const hs_option *options, void *into) {
    for (const hs_option *option = options; option->name; option++) {
        luaL_checkstack(L, LUA_MINSTACK, "not enough memory");
        lua_getfield(L, table.index, option->name);
        if (lua_isnil(L, -1)) {
            lua_pop(L, 1);
            continue;
        }
        const char *what = lua_pushfstring(L, "option '%s'%s", option->name, table.what);
        hs_given given = {table.argument, lua_gettop(L) - 1, what};
        read_typed(L, given, option, into);
        if (option->read) {
            option->read(L, given, into);
        }
    }
    luaL_checkstack(L, LUA_MINSTACK, "not enough memory");
}

void hs_read_option_table(lua_State *L, int argument, const hs_option *options, void *into) {
    if (!lua_isnoneornil(L, argument)) {
        hs_given table = {argument, argument, ""};
        require_type(L, (hs_given){argument, argument, "options"}, lua_istable(L, argument),
                     "a table");
        refuse_unknown_options(L, table, options, false);
        read_each_option(L, table, options, into);
    }
}

void hs_read_column_table(lua_State *L, hs_given table, const hs_option *options, void *into) {
    refuse_unknown_options(L, table, options, true);
    read_each_option(L, table, options, into);
}

/* Pushes nothing for an option that is not set. Returns whether it is at its default. */
static bool push_typed(lua_State *L, const hs_option *option, const void *from) {
    switch (option->type) {
    case HS_CHOICE:
        lua_pushstring(L, option->choices[FIELD(uint8_t, option, from)]);
        return FIELD(uint8_t, option, from) == 0;
    case HS_FLAG:
        lua_pushboolean(L, FIELD(bool, option, from));
        return FIELD(bool, option, from) == (option->fallback != 0);
    case HS_SECONDS:
        hs_push_real(L, FIELD(double, option, from));
        return FIELD(double, option, from) == option->fallback;
    case HS_OPTIONAL_CHOICE:
        if (FIELD(uint8_t, option, from)) {
            lua_pushstring(L, option->choices[FIELD(uint8_t, option, from) - 1]);
        }
        return false;
    case HS_OPTIONAL_FLAG:
        if (FIELD(uint8_t, option, from)) {
            lua_pushboolean(L, FIELD(uint8_t, option, from) == HS_YES);
        }
        return false;
    case HS_LIMIT:
        if (FIELD(uint32_t, option, from)) {
            hs_push_count(L, FIELD(uint32_t, option, from));
        }
        return false;
    case HS_TEXT:
        hs_push_value(L, hs_string_value(FIELD(hs_slice, option, from)));
        return false;
    case HS_CELL:
        hs_push_value(L, FIELD(hs_value, option, from));
        return false;
    default:
        option->push(L, from);
        return false;
    }
}

void hs_push_option_table(lua_State *L, const hs_option *options, const void *from) {
    lua_newtable(L);
    int table = lua_gettop(L);
    for (const hs_option *option = options; option->name; option++) {
        bool is_left_out = option->scope == HS_OPENING ||
                           (push_typed(L, option, from) && option->scope == HS_LOCAL);
        lua_settop(L, table + 1);
        if (!is_left_out) {
            lua_setfield(L, table, option->name);
        }
        lua_settop(L, table);
    }
}

void hs_push_option_list(lua_State *L, const hs_option *options, const void *fallbacks) {
    static const char *const scopes[] = {
        [HS_LOCAL] = "local",       [HS_FIXED] = "fixed",         [HS_SHAPING] = "shaping",
        [HS_ADDED_ON] = "added on", [HS_ALTERABLE] = "alterable", [HS_OPENING] = "opening"};
    lua_newtable(L);
    for (int i = 0; options[i].name; i++) {
        lua_newtable(L);
        hs_set_string(L, "name", options[i].name);
        hs_set_string(L, "scope", scopes[options[i].scope]);
        if (options[i].type == HS_FLAG || options[i].type == HS_SECONDS) {
            push_typed(L, &options[i], fallbacks);
            lua_setfield(L, -2, "default");
        }
        lua_rawseti(L, -2, i + 1);
    }
}
