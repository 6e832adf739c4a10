#include "http/exchange.h"

enum { HANDLER = 1, EXCHANGE, STATUS, HEADERS, BODY };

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

static void push_request(lua_State *L, const hs_exchange *exchange) {
    const hs_client *client = exchange->client;
    lua_createtable(L, 0, 12);
    set_text(L, "method", exchange->method);
    set_text(L, "path", exchange->path);
    set_text(L, "address", client->address.text);
    set_text(L, "network", client->address.network);
    if (!client->is_too_large) {
        lua_pushlstring(L, client->body ? client->body : "", client->body_length);
        lua_setfield(L, -2, "body");
    }
    lua_newtable(L);
    lua_pushinteger(L, 0);
    MHD_get_connection_values_n(exchange->connection, MHD_GET_ARGUMENT_KIND, push_parameter, L);
    lua_pop(L, 1);
    lua_setfield(L, -2, "query");
    lua_newtable(L);
    MHD_get_connection_values_n(exchange->connection, MHD_HEADER_KIND, push_header, L);
    lua_setfield(L, -2, "headers");
}

int hs_run_exchange(lua_State *L) {
    hs_exchange *exchange = lua_touserdata(L, EXCHANGE);
    lua_pushvalue(L, HANDLER);
    push_request(L, exchange);
    lua_call(L, 1, 3);

    size_t length = 0;
    const char *body = luaL_checklstring(L, BODY, &length);
    luaL_checktype(L, HEADERS, LUA_TTABLE);
    exchange->status = (unsigned)luaL_checkinteger(L, STATUS);
    exchange->response =
        MHD_create_response_from_buffer(length, (void *)body, MHD_RESPMEM_MUST_COPY);
    bool is_whole = exchange->response != NULL;
    for (lua_pushnil(L); is_whole && lua_next(L, HEADERS); lua_pop(L, 1)) {
        is_whole = lua_type(L, -2) == LUA_TSTRING &&
                   MHD_add_response_header(exchange->response, lua_tostring(L, -2),
                                           luaL_checkstring(L, -1)) == MHD_YES;
    }
    return is_whole ? 0 : luaL_error(L, "the reply cannot be made");
}
