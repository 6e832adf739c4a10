/* Lets Lua run the named statements of format.c. */
#ifndef HS_SQLITE_RUN_H
#define HS_SQLITE_RUN_H

#include "sqlite/database.h"

/* Pushes a table of the statements' numbers, by name. */
HS_INTERNAL void hs_push_statement_numbers(lua_State *L);

/* run(statement, ...): one list of the values of all its rows, or true if it is a write. Values are
 * strings and integers. NULL is false, or nil as an argument, and true is 1. */
HS_INTERNAL int hs_run_method(lua_State *L);

#endif
