/* Hands one request to the Lua handler, and its results to libmicrohttpd. */
#ifndef HS_HTTP_EXCHANGE_H
#define HS_HTTP_EXCHANGE_H

#include <microhttpd.h>

#include "binding/lua_version.h"
#include "http/clients.h"

typedef struct hs_exchange {
    struct MHD_Connection *connection;
    const hs_client *client;
    const char *method, *path;
    struct MHD_Response *response; /* for the caller to destroy, also after an error */
    unsigned status;
} hs_exchange;

/* A lua_CFunction to call protected, with the handler and an hs_exchange as a light userdata. */
HS_INTERNAL int hs_run_exchange(lua_State *L);

#endif
