/* The opener: `require "hiscore"` starts here. */
#include <float.h>

#include "base/unicode.h"
#include "binding/functions.h"
#include "binding/methods.h"

#define HISCORE_VERSION "0.3.0"

static int format_duration_function(lua_State *L) {
    if (lua_type(L, 1) != LUA_TNUMBER) {
        hs_raise_type(L, 1, 1, "seconds", "a number");
    }
    double seconds = lua_tonumber(L, 1);
    int places = hs_read_duration_places(L, 2);
    if (!(seconds >= -DBL_MAX && seconds <= DBL_MAX)) {
        hs_error error;
        return hs_return_failure(L, hs_fail(&error, HS_INVALID, "seconds must be a finite number"),
                                 &error);
    }
    lua_pushstring(L, hs_format_duration(seconds, places).text);
    return 1;
}

static int fold_function(lua_State *L) {
    hs_slice name = hs_check_string(L, 1, 1, "name");
    if (!hs_utf8_valid(name)) {
        hs_error error;
        hs_fail(&error, HS_INVALID, "name is not valid UTF-8: %s", hs_quote(name).text);
        return hs_return_failure(L, HS_INVALID, &error);
    }
    hs_scratch *scratch = hs_push_scratch(L);
    hs_fold(name, &scratch->bytes);
    return hs_return_bytes(L, scratch);
}

/* Lets a tool refuse to save over the file that it reads. */
static int same_file_function(lua_State *L) {
    const char *first = hs_check_path(L, 1);
    lua_pushboolean(L, hs_os_same_file(first, hs_check_path(L, 2)));
    return 1;
}

HS_EXPORT int luaopen_hiscore(lua_State *L);

int luaopen_hiscore(lua_State *L) {
    static const luaL_Reg functions[] = {{"new", hs_lua_new},
                                         {"parse", hs_lua_parse},
                                         {"load", hs_lua_load},
                                         {"open", hs_lua_open},
                                         {"folder", hs_lua_folder},
                                         {"format_duration", format_duration_function},
                                         {"fold", fold_function},
                                         {"same_file", same_file_function},
                                         {NULL, NULL}};
    hs_check_lua_version(L, "hiscore");
    hs_open_state(L);
    hs_register_board_class(L);
    hs_register_folder_class(L);
    lua_newtable(L);
    hs_set_functions(L, functions);
    hs_set_string(L, "_VERSION", HISCORE_VERSION);
    hs_push_internal(L);
    lua_setfield(L, -2, "_internal");
    return 1;
}
