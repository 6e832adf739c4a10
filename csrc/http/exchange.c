#include "http/exchange.h"

#include <stdlib.h>

enum { REQUEST = 1, STATUS, HEADERS, BODY, OPENING };
enum { CLIENT = 1 }; /* a request's entry until it has its reply */

typedef struct question {
    hs_client *client;
    const char *method, *path;
} question;

/* An error in these two unwinds through libmicrohttpd's loop over a list, which holds nothing. */

static enum MHD_Result push_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                      size_t name_length, const char *value, size_t value_length) {
    lua_State *L = context;
    (void)kind;
    int count = (int)lua_tointeger(L, -1);
    lua_pop(L, 1);
    lua_pushlstring(L, name ? name : "", name_length);
    lua_rawseti(L, -2, count + 1);
    lua_pushlstring(L, value ? value : "", value_length);
    lua_rawseti(L, -2, count + 2);
    lua_pushinteger(L, count + 2);
    return MHD_YES;
}

static enum MHD_Result push_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   size_t name_length, const char *value, size_t value_length) {
    lua_State *L = context;
    (void)kind;
    luaL_Buffer lowered;
    luaL_buffinit(L, &lowered);
    for (size_t i = 0; i < name_length; i++) {
        luaL_addchar(&lowered, name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a' : name[i]);
    }
    luaL_pushresult(&lowered);
    lua_pushvalue(L, -1);
    lua_rawget(L, -3);
    bool is_repeat = !lua_isnil(L, -1);
    if (is_repeat) {
        lua_pushliteral(L, ", ");
    } else {
        lua_pop(L, 1);
    }
    lua_pushlstring(L, value ? value : "", value_length);
    lua_concat(L, is_repeat ? 3 : 1);
    lua_rawset(L, -3);
    return MHD_YES;
}

static void set_text(lua_State *L, const char *field, const char *text) {
    lua_pushstring(L, text);
    lua_setfield(L, -2, field);
}

int hs_push_request_function(lua_State *L) {
    const question *asked = lua_touserdata(L, 1);
    hs_client *client = asked->client;
    lua_createtable(L, 1, 16);
    lua_pushlightuserdata(L, client);
    lua_rawseti(L, -2, CLIENT);
    set_text(L, "method", asked->method);
    set_text(L, "path", asked->path);
    set_text(L, "address", client->address.text);
    set_text(L, "network", client->address.network);
    if (!client->is_too_large) {
        lua_pushlstring(L, client->body ? client->body : "", client->body_length);
        lua_setfield(L, -2, "body");
    }
    lua_newtable(L);
    lua_pushinteger(L, 0);
    MHD_get_connection_values_n(client->connection, MHD_GET_ARGUMENT_KIND, push_parameter, L);
    lua_pop(L, 1);
    lua_setfield(L, -2, "query");
    lua_newtable(L);
    MHD_get_connection_values_n(client->connection, MHD_HEADER_KIND, push_header, L);
    lua_setfield(L, -2, "headers");
    return 1;
}

static hs_client *take_client(lua_State *L, int request) {
    lua_rawgeti(L, request, CLIENT);
    hs_client *client = lua_touserdata(L, -1);
    lua_pushnil(L);
    lua_rawseti(L, request, CLIENT);
    return client;
}

enum MHD_Result hs_ask(lua_State *L, int push_request, int handler, hs_client *client,
                       const char *method, const char *path) {
    int top = lua_gettop(L);
    lua_pushvalue(L, push_request);
    lua_pushlightuserdata(L, &(question){client, method, path});
    bool has_run = lua_pcall(L, 1, 1, 0) == 0;
    if (has_run) {
        lua_pushvalue(L, handler);
        lua_pushvalue(L, top + 1);
        has_run = lua_pcall(L, 1, 0, 0) == 0;
        if (!has_run) {
            take_client(L, top + 1);
        }
    }
    lua_settop(L, top);
    if (has_run && !client->is_answered) {
        client->is_waiting = true;
        client->all->waiting++;
        MHD_suspend_connection(client->connection);
    }
    return has_run ? MHD_YES : MHD_NO;
}

static struct MHD_Response *make_response(lua_State *L) {
    size_t length = 0, opening_length = 0;
    const char *body = lua_tolstring(L, BODY, &length);
    if (lua_type(L, OPENING) != LUA_TSTRING || length == 0) {
        return MHD_create_response_from_buffer(length, (void *)body, MHD_RESPMEM_MUST_COPY);
    }
    const char *opening = lua_tolstring(L, OPENING, &opening_length);
    char *whole = malloc(opening_length + length);
    if (!whole) {
        return NULL;
    }
    memcpy(whole, opening, opening_length);
    memcpy(whole + opening_length, body + 1, length - 1);
    whole[opening_length + length - 1] = '\n';
    struct MHD_Response *response =
        MHD_create_response_from_buffer(opening_length + length, whole, MHD_RESPMEM_MUST_FREE);
    if (!response) {
        free(whole);
    }
    return response;
}

static bool queue_reply(lua_State *L, const hs_client *client) {
    struct MHD_Response *response =
        lua_istable(L, HEADERS) && lua_type(L, BODY) == LUA_TSTRING ? make_response(L) : NULL;
    if (!response) {
        return false;
    }
    bool is_whole = !client->all->is_stopping ||
                    MHD_add_response_header(response, "Connection", "close") == MHD_YES;
    for (lua_pushnil(L); is_whole && lua_next(L, HEADERS); lua_pop(L, 1)) {
        is_whole =
            lua_type(L, -2) == LUA_TSTRING && lua_type(L, -1) == LUA_TSTRING &&
            MHD_add_response_header(response, lua_tostring(L, -2), lua_tostring(L, -1)) == MHD_YES;
    }
    unsigned status = (unsigned)lua_tointeger(L, STATUS);
    is_whole = is_whole && MHD_queue_response(client->connection, status, response) == MHD_YES;
    MHD_destroy_response(response);
    return is_whole;
}

/* Nothing raises once the client is taken, or it would wait for ever. */
int hs_reply_function(lua_State *L) {
    luaL_checktype(L, REQUEST, LUA_TTABLE);
    lua_settop(L, OPENING);
    hs_client *client = take_client(L, REQUEST);
    if (!client) {
        return 0;
    }
    client->is_answered = true;
    if (!queue_reply(L, client)) {
        shutdown(client->socket, SHUT_RDWR);
    }
    if (client->is_waiting) {
        client->is_waiting = false;
        client->all->waiting--;
        client->all->has_replies = true;
        hs_restart_time(client);
        MHD_resume_connection(client->connection);
    }
    return 0;
}
