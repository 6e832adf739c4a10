/* The open connections, and when each is cut off. libmicrohttpd's own timeout counts only silence,
 * so a client that sends a byte now and then could otherwise hold its place for ever. */
#ifndef HS_HTTP_CLIENTS_H
#define HS_HTTP_CLIENTS_H

#include "http/address.h"

enum { HS_TALLIES = 1 << 14 };

typedef struct hs_client {
    struct hs_client *older, *newer; /* NULL once it has been cut off */
    double since;                    /* when its request began, or its wait for one */
    struct hs_clients *all;
    struct MHD_Connection *connection;
    int socket;
    hs_address address;
    unsigned *tally;  /* of its network's connections; NULL for a proxy, which speaks for many */
    bool is_asking;   /* from a request's first line until the reply is sent */
    bool has_headers; /* of that request */
    bool is_too_large;
    bool is_answered; /* even if the reply could not be made */
    bool is_waiting;  /* for its reply: it is suspended, and so stays allocated even if cut off */
    char *body;
    size_t body_length, body_room;
} hs_client;

typedef struct hs_clients {
    hs_client ring; /* no client: its `newer` is the oldest, and its `older` the newest */
    size_t count, most, waiting;
    bool has_replies; /* to send, which no socket's event tells of */
    bool is_stopping;
    unsigned tallies[HS_TALLIES]; /* by a hash of the network, so a few networks share one */
} hs_clients;

HS_INTERNAL void hs_start_clients(hs_clients *clients, size_t most);
/* Makes room, if there is none, by cutting off the oldest of the network that holds the most. NULL
 * when memory runs out. */
HS_INTERNAL hs_client *hs_add_client(hs_clients *clients, int socket, hs_address address,
                                     bool is_proxy);
HS_INTERNAL void hs_remove_client(hs_clients *clients, hs_client *client);

HS_INTERNAL void hs_restart_time(hs_client *client);
/* Forgets the last request, and starts the client's time anew. */
HS_INTERNAL void hs_restart_client(hs_client *client, bool is_asking);
/* Past `most` bytes, or without memory, it sets `is_too_large` instead. */
HS_INTERNAL void hs_add_to_body(hs_client *client, const char *bytes, size_t length, size_t most);

/* The time for which the server keeps a client waiting does not count. */
HS_INTERNAL void hs_cut_off_slow_clients(hs_clients *clients, double seconds);
HS_INTERNAL bool hs_is_any_client_asking(const hs_clients *clients);
HS_INTERNAL double hs_seconds_now(void);

#endif
