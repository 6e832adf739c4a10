/* The functions of the module, which hiscore.c lists. */
#ifndef HS_FUNCTIONS_H
#define HS_FUNCTIONS_H

#include "binding/handle.h"

typedef int hs_function(lua_State *L);

/* constructors.c */
HS_INTERNAL hs_function hs_lua_new, hs_lua_parse, hs_lua_load, hs_lua_open, hs_lua_load_for_program,
    hs_lua_open_for_program, hs_lua_attach;
/* Returns a new board and its report, or the failure, and frees the scratch. The stack ends with
 * the board and then the scratch. */
HS_INTERNAL int hs_return_board_and_report(lua_State *L, hs_status status, hs_scratch *scratch,
                                           const hs_error *error);

/* folder.c */
HS_INTERNAL hs_function hs_lua_folder;
HS_INTERNAL void hs_register_folder_class(lua_State *L);

/* internal.c */
HS_INTERNAL void hs_push_internal(lua_State *L);

#endif
