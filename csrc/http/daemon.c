/* The opener of `hiscore.http`: libmicrohttpd on the calling thread, with one Lua handler.
 * lua/meta/http.lua describes its functions. It links none of hiscore's other code. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "http/exchange.h"
#include "http/keeper.h"
#include "http/process.h"

enum { SETTINGS = 1, HANDLER, ON_LISTENING, ON_TICK, TURN, PUSH_REQUEST };
enum {
    TICK_MILLISECONDS = 100,
    MOST_WATCHED = 256, /* any further descriptors of a turn are looked at each millisecond */
    MOST_PASSES = 4,
    SPARE_CONNECTIONS = 16, /* for those that have been cut off, and are not yet closed */
    SPARE_DESCRIPTORS = 64,
    /* A client that is still sending may miss an early reply, so a smaller body is read first. */
    MOST_BYTES_DISCARDED = 6 << 20,
};
#define LARGEST_LIMIT 1e9
#define MOST_SECONDS_TO_STOP 10.0
#define SECONDS_UNTIL_IDLE 0.05
#define SECONDS_BETWEEN_TICKS 1.0
#define TLS_PRIORITIES "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"

typedef struct server {
    lua_State *L;
    struct MHD_Daemon *daemon;
    hs_clients clients;
    size_t most_body_bytes;
    double timeout;
    double ticked_at, idle_at; /* when ON_TICK is due, unless a request comes */
    int patience;              /* milliseconds for which the last turn can wait */
    struct pollfd watched[MOST_WATCHED + FD_SETSIZE]; /* the last turn's, then libmicrohttpd's */
    nfds_t watched_count;
    const hs_range *proxies;
    size_t proxy_count;
} server;

static hs_client *client_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **client,
                          enum MHD_ConnectionNotificationCode event) {
    server *self = context;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        int socket =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        const struct sockaddr *peer =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
        hs_address address = hs_address_of_peer(peer);
        *client = hs_add_client(&self->clients, socket, address,
                                hs_is_within(&address, self->proxies, self->proxy_count));
        if (*client) {
            ((hs_client *)*client)->connection = connection;
        } else {
            shutdown(socket, SHUT_RDWR);
        }
    } else if (*client) {
        hs_remove_client(&self->clients, *client);
        *client = NULL;
    }
}

static void *on_first_line(void *context, const char *target, struct MHD_Connection *connection) {
    hs_client *client = client_of(connection);
    (void)context, (void)target;
    if (client) {
        hs_restart_client(client, true);
    }
    return client;
}

static void on_reply_sent(void *context, struct MHD_Connection *connection, void **client,
                          enum MHD_RequestTerminationCode reason) {
    (void)context, (void)connection, (void)reason;
    if (*client) {
        hs_restart_client(*client, false);
    }
}

/* Called after the headers, for each part of the body, and after the body. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *part, size_t *part_length, void **state) {
    server *self = context;
    hs_client *client = *state;
    (void)version;
    if (!client || client->is_answered) {
        return MHD_NO;
    }
    if (!client->has_headers) {
        const char *stated =
            MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Content-Length");
        unsigned long long length = stated ? strtoull(stated, NULL, 10) : 0;
        client->has_headers = true;
        client->is_too_large = length > self->most_body_bytes;
        if (!client->is_too_large || length <= MOST_BYTES_DISCARDED) {
            return MHD_YES;
        }
    } else if (*part_length > 0) {
        hs_add_to_body(client, part, *part_length, self->most_body_bytes);
        *part_length = 0;
        return MHD_YES;
    }
    self->idle_at = hs_seconds_now() + SECONDS_UNTIL_IDLE;
    return hs_ask(self->L, PUSH_REQUEST, HANDLER, client, method, path);
}

static bool is_told_to_stop(void) {
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, SIGTERM) == 1 || sigismember(&pending, SIGINT) == 1;
}

/* Waits until a socket or one of the turn's descriptors is ready, and takes up what has come. */
static void take_requests(server *self) {
    int patience = self->clients.has_replies ? 0 : self->patience, last = -1;
    self->clients.has_replies = false;
    if (patience > 0 && self->watched_count > 0) {
        MHD_UNSIGNED_LONG_LONG most = 0;
        if (MHD_get_timeout(self->daemon, &most) == MHD_YES && most < (unsigned)patience) {
            patience = (int)most;
        }
        fd_set reading, writing, failing; /* With epoll, they hold only its one descriptor. */
        FD_ZERO(&reading);
        FD_ZERO(&writing);
        FD_ZERO(&failing);
        MHD_get_fdset(self->daemon, &reading, &writing, &failing, &last);
        nfds_t count = self->watched_count;
        for (int each = 0; each <= last; each++) {
            int events =
                (FD_ISSET(each, &reading) ? POLLIN : 0) | (FD_ISSET(each, &writing) ? POLLOUT : 0);
            self->watched[count] = (struct pollfd){.fd = each, .events = (short)events};
            count += events != 0;
        }
        poll(self->watched, count, patience);
        patience = 0;
    }
    /* While requests begin to wait, more are likely to have come, which can share their commit. */
    size_t waiting = 0;
    int passes = 0;
    do {
        waiting = self->clients.waiting;
        MHD_run_wait(self->daemon, passes == 0 ? patience : 0);
    } while (self->clients.waiting > waiting && ++passes < MOST_PASSES);
    hs_cut_off_slow_clients(&self->clients, self->timeout);
}

static void tick_if_due(server *self) {
    double now = hs_seconds_now();
    if (self->clients.waiting > 0) {
        self->idle_at = now + SECONDS_UNTIL_IDLE;
    }
    bool is_idle = now >= self->idle_at;
    if (is_idle || now >= self->ticked_at + SECONDS_BETWEEN_TICKS) {
        lua_pushvalue(self->L, ON_TICK);
        lua_pushboolean(self->L, is_idle);
        lua_pcall(self->L, 1, 0, 0); /* after an error, the next call tries again */
        lua_settop(self->L, PUSH_REQUEST);
        self->ticked_at = hs_seconds_now();
        self->idle_at = is_idle ? self->ticked_at + SECONDS_BETWEEN_TICKS : self->idle_at;
    }
}

static void take_turn(server *self) {
    lua_State *L = self->L;
    self->watched_count = 0;
    self->patience = 1;
    lua_pushvalue(L, TURN);
    if (lua_pcall(L, 0, 2, 0) == 0 && lua_istable(L, -1)) {
        double milliseconds = lua_tonumber(L, -2) * 1000 + 0.999; /* rounded up */
        for (lua_pushnil(L); self->watched_count < MOST_WATCHED && lua_next(L, -2); lua_pop(L, 1)) {
            self->watched[self->watched_count++] =
                (struct pollfd){.fd = (int)lua_tointeger(L, -1), .events = POLLIN};
        }
        int most = self->watched_count < MOST_WATCHED ? TICK_MILLISECONDS : 1;
        self->patience = milliseconds >= most ? most : milliseconds > 0 ? (int)milliseconds : 0;
    }
    lua_settop(L, PUSH_REQUEST);
}

static void run_until_signal(server *self) {
    self->ticked_at = hs_seconds_now();
    while (!is_told_to_stop()) {
        take_requests(self);
        tick_if_due(self);
        take_turn(self);
    }
    self->clients.is_stopping = true;
    MHD_run_wait(self->daemon, 0); /* takes up those that were already waiting */
    close(MHD_quiesce_daemon(self->daemon));
    double start = hs_seconds_now();
    do {
        take_turn(self);
        take_requests(self);
    } while (hs_is_any_client_asking(&self->clients) &&
             hs_seconds_now() - start < MOST_SECONDS_TO_STOP);
}

static double limit_setting(lua_State *L, const char *name) {
    lua_getfield(L, SETTINGS, name);
    double limit = luaL_checknumber(L, -1);
    lua_pop(L, 1);
    return limit < LARGEST_LIMIT ? limit : LARGEST_LIMIT;
}

/* The settings keep the string alive. */
static const char *text_setting(lua_State *L, const char *name) {
    lua_getfield(L, SETTINGS, name);
    const char *text = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
    lua_pop(L, 1);
    return text;
}

/* Raises the process's limit on descriptors as far as it may, and stays within it. */
static size_t affordable_connections(size_t wanted) {
    const size_t spare = SPARE_CONNECTIONS + SPARE_DESCRIPTORS;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur < wanted + spare) {
        limit.rlim_cur = limit.rlim_max < wanted + spare ? limit.rlim_max : wanted + spare;
        setrlimit(RLIMIT_NOFILE, &limit);
        getrlimit(RLIMIT_NOFILE, &limit);
    }
    size_t most = limit.rlim_cur > spare ? (size_t)limit.rlim_cur - spare : 1;
    return most < wanted ? most : wanted;
}

static int return_problem(lua_State *L, const char *problem) {
    lua_pushnil(L);
    lua_pushstring(L, problem);
    return 2;
}

static const hs_range *check_ranges(lua_State *L, int index, size_t *count) {
    const void *ranges = luaL_checklstring(L, index, count);
    *count /= sizeof(hs_range);
    return ranges;
}

static int serve_function(lua_State *L) {
    luaL_checktype(L, SETTINGS, LUA_TTABLE);
    luaL_checktype(L, HANDLER, LUA_TFUNCTION);
    luaL_checktype(L, ON_LISTENING, LUA_TFUNCTION);
    luaL_checktype(L, ON_TICK, LUA_TFUNCTION);
    luaL_checktype(L, TURN, LUA_TFUNCTION);
    lua_settop(L, TURN);
    lua_pushcfunction(L, hs_push_request_function);
    server self = {.L = L,
                   .most_body_bytes = (size_t)limit_setting(L, "body"),
                   .timeout = limit_setting(L, "timeout")};
    lua_getfield(L, SETTINGS, "proxies"); /* which the settings keep alive */
    self.proxies = check_ranges(L, -1, &self.proxy_count);
    lua_pop(L, 1);
    hs_start_clients(&self.clients,
                     affordable_connections((size_t)limit_setting(L, "connections")));
    const char *certificate = text_setting(L, "certificate"), *key = text_setting(L, "key");
    const char *problem = NULL;
    int port = (int)limit_setting(L, "port");
    int listener = hs_listen(text_setting(L, "address"), &port, &problem);
    if (listener < 0) {
        return return_problem(L, problem);
    }
    struct MHD_OptionItem tls[] = {
        {certificate ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, (void *)certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, (void *)TLS_PRIORITIES},
        {MHD_OPTION_END, 0, NULL}};
    self.daemon = MHD_start_daemon(
        MHD_USE_AUTO | MHD_ALLOW_SUSPEND_RESUME | (certificate ? MHD_USE_TLS : 0), 0, NULL, NULL,
        on_request, &self, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)(self.clients.most + SPARE_CONNECTIONS), MHD_OPTION_NOTIFY_CONNECTION,
        on_connection, &self, MHD_OPTION_URI_LOG_CALLBACK, on_first_line, &self,
        MHD_OPTION_NOTIFY_COMPLETED, on_reply_sent, &self, MHD_OPTION_ARRAY, tls, MHD_OPTION_END);
    if (!self.daemon) { /* It may have closed the listener, so that is left alone. */
        return return_problem(L, certificate ? "tls needs a certificate and its key, both as PEM"
                                             : "libmicrohttpd could not start");
    }

    /* Blocked, these wait until the loop looks for them, and need no handler. They stay so, which
     * lets the caller close its store in peace. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGPIPE);
    sigprocmask(SIG_BLOCK, &signals, NULL);

    lua_pushvalue(L, ON_LISTENING);
    lua_pushinteger(L, port);
    bool is_announced = lua_pcall(L, 1, 0, 0) == 0;
    if (is_announced) {
        run_until_signal(&self);
        lua_pushboolean(L, true);
    }
    if (self.clients.waiting == 0) { /* or else that is not allowed, and the exit closes them */
        MHD_stop_daemon(self.daemon);
    }
    return is_announced ? 1 : lua_error(L);
}

static int address_function(lua_State *L) {
    hs_address address;
    if (!hs_parse_address(luaL_checkstring(L, 1), &address)) {
        return 0;
    }
    lua_pushstring(L, address.text);
    lua_pushstring(L, address.network);
    return 2;
}

static int range_function(lua_State *L) {
    const char *text = luaL_checkstring(L, 1);
    lua_Integer most = strchr(text, ':') ? 128 : 32, bits = luaL_optinteger(L, 2, most);
    hs_address address;
    if (!hs_parse_address(text, &address) || bits < 0 || bits > most) {
        return 0;
    }
    hs_range range = {.bits = (unsigned char)(128 - most + bits)};
    memcpy(range.bytes, address.bytes, sizeof range.bytes);
    lua_pushlstring(L, (const char *)&range, sizeof range);
    return 1;
}

static int is_within_function(lua_State *L) {
    size_t count = 0;
    const hs_range *ranges = check_ranges(L, 2, &count);
    hs_address address;
    lua_pushboolean(L, count > 0 && hs_parse_address(luaL_checkstring(L, 1), &address) &&
                           hs_is_within(&address, ranges, count));
    return 1;
}

HS_EXPORT int luaopen_hiscore_http(lua_State *L);

int luaopen_hiscore_http(lua_State *L) {
    hs_check_lua_version(L, "hiscore-server");
    lua_newtable(L);
    static const luaL_Reg functions[] = {{"serve", serve_function},
                                         {"reply", hs_reply_function},
                                         {"address", address_function},
                                         {"range", range_function},
                                         {"is_within", is_within_function},
                                         {"try_stderr", hs_try_stderr_function},
                                         {"umask", hs_umask_function},
                                         {"full_path", hs_full_path_function},
                                         {"start_keeper", hs_start_keeper_function},
                                         {"order", hs_order_function},
                                         {"report", hs_report_function},
                                         {"end_keeper", hs_end_keeper_function}};
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        lua_pushcfunction(L, functions[i].func);
        lua_setfield(L, -2, functions[i].name);
    }
    return 1;
}
