/* A keeper is a process that runs programs for the server, one at a time, and ends each with all
 * that it started. It does so even if the server is killed. And it is forked while the server is
 * small, whereas a fork for each program would hold a large server up. lua/meta/http.lua describes
 * these functions. */
#ifndef HS_HTTP_KEEPER_H
#define HS_HTTP_KEEPER_H

#include "base/base.h"
#include "binding/lua_version.h"

HS_INTERNAL int hs_start_keeper_function(lua_State *L);
HS_INTERNAL int hs_order_function(lua_State *L);
HS_INTERNAL int hs_report_function(lua_State *L);
HS_INTERNAL int hs_end_keeper_function(lua_State *L);

#endif
