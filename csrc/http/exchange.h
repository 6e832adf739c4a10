/* Hands one request to the Lua handler, and its reply to libmicrohttpd. */
#ifndef HS_HTTP_EXCHANGE_H
#define HS_HTTP_EXCHANGE_H

#include <microhttpd.h>

#include "binding/lua_version.h"
#include "http/clients.h"

/* Calls the function at that index. If it does not reply, the client waits until something does.
 * `push_request` is the index of hs_push_request_function, which is pushed once since that may
 * allocate. */
HS_INTERNAL enum MHD_Result hs_ask(lua_State *L, int push_request, int handler, hs_client *client,
                                   const char *method, const char *path);
HS_INTERNAL int hs_push_request_function(lua_State *L);
HS_INTERNAL int hs_reply_function(lua_State *L);

#endif
