/* What a server needs of its process, and Lua lacks. lua/meta/http.lua describes these. */
#ifndef HS_HTTP_PROCESS_H
#define HS_HTTP_PROCESS_H

#include "base/base.h"
#include "binding/lua_version.h"

HS_INTERNAL int hs_try_stderr_function(lua_State *L);
HS_INTERNAL int hs_umask_function(lua_State *L);
HS_INTERNAL int hs_full_path_function(lua_State *L);

#endif
