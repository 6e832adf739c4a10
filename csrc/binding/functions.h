/* The functions of the module, which hiscore.c lists. */
#ifndef HS_FUNCTIONS_H
#define HS_FUNCTIONS_H

#include "binding/handle.h"

typedef int hs_function(lua_State *L);

/* constructors.c */
HS_INTERNAL hs_function hs_lua_new, hs_lua_parse, hs_lua_load, hs_lua_open, hs_lua_load_for_program,
    hs_lua_open_for_program, hs_lua_parse_for_program, hs_lua_attach;
/* Pushes a board with its starters, from the options at `argument`, which must suit a file. */
HS_INTERNAL hs_handle *hs_push_board_for_file(lua_State *L, int argument,
                                              const hs_settings *settings);
/* Opens the file for that board, which is on top of the stack. Returns the board and its report, or
 * the failure. */
HS_INTERNAL int hs_return_opened(lua_State *L, hs_handle *handle, const char *path,
                                 hs_file_options options);

/* starters.c */
/* As hs_push_board, and submits the option `starters`. Raises for a bad one. */
HS_INTERNAL hs_handle *hs_push_started_board(lua_State *L, int argument,
                                             const hs_settings *settings);

/* folder.c */
HS_INTERNAL hs_function hs_lua_folder;
HS_INTERNAL void hs_register_folder_class(lua_State *L);

/* rows_json.c */
HS_INTERNAL hs_function hs_lua_rows_json;

/* internal.c */
HS_INTERNAL void hs_push_internal(lua_State *L);

#endif
