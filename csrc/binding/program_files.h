/* What the command and hiscore.convert do with a file, besides reading it as a board. */
#ifndef HS_PROGRAM_FILES_H
#define HS_PROGRAM_FILES_H

#include "binding/functions.h"

HS_INTERNAL hs_function hs_lua_survey, hs_lua_parse_value, hs_lua_back_up, hs_lua_save_text,
    hs_lua_strays, hs_lua_board_path;

#endif
