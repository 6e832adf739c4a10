#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "http/clients.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

double hs_seconds_now(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void hs_start_clients(hs_clients *clients, size_t most) {
    *clients =
        (hs_clients){.ring = {.older = &clients->ring, .newer = &clients->ring}, .most = most};
}

static void join_ring(hs_clients *clients, hs_client *client) {
    client->since = hs_seconds_now();
    client->older = clients->ring.older;
    client->newer = &clients->ring;
    client->older->newer = client;
    client->newer->older = client;
    clients->count++;
    if (client->tally) {
        ++*client->tally;
    }
}

static void leave_ring(hs_clients *clients, hs_client *client) {
    /* NOLINTNEXTLINE(*NullDereference): the analyzer cannot tell that this moves `ring.newer` */
    client->older->newer = client->newer;
    client->newer->older = client->older;
    client->older = client->newer = NULL;
    clients->count--;
    if (client->tally) {
        --*client->tally;
    }
}

/* libmicrohttpd then sees the connection end, and closes it. */
static void cut_off(hs_clients *clients, hs_client *client) {
    shutdown(client->socket, SHUT_RDWR);
    leave_ring(clients, client);
}

static unsigned *tally_of(hs_clients *clients, const char *network) {
    unsigned hash = 0;
    for (; *network; network++) {
        hash = (hash * 257 + (unsigned char)*network) % (HS_TALLIES - 3); /* a prime */
    }
    return &clients->tallies[hash];
}

static hs_client *oldest_of_greediest(hs_clients *clients) {
    hs_client *found = clients->ring.newer;
    unsigned most = 1;
    for (hs_client *client = found; client != &clients->ring; client = client->newer) {
        if (client->tally && *client->tally > most) {
            found = client;
            most = *client->tally;
        }
    }
    return found;
}

hs_client *hs_add_client(hs_clients *clients, int socket, hs_address address, bool is_proxy) {
    hs_client *client = calloc(1, sizeof *client);
    if (client) {
        client->all = clients;
        client->socket = socket;
        client->address = address;
        client->tally = is_proxy ? NULL : tally_of(clients, address.network);
        join_ring(clients, client);
        if (clients->count > clients->most) {
            cut_off(clients, oldest_of_greediest(clients));
        }
    }
    return client;
}

void hs_remove_client(hs_clients *clients, hs_client *client) {
    if (client->newer) {
        leave_ring(clients, client);
    }
    free(client->body);
    free(client);
}

void hs_restart_time(hs_client *client) {
    if (client->newer) {
        leave_ring(client->all, client);
        join_ring(client->all, client);
    }
}

void hs_restart_client(hs_client *client, bool is_asking) {
    free(client->body);
    client->body = NULL;
    client->body_length = client->body_room = 0;
    client->has_headers = client->is_too_large = client->is_answered = false;
    client->is_asking = is_asking;
    hs_restart_time(client);
}

void hs_add_to_body(hs_client *client, const char *bytes, size_t length, size_t most) {
    size_t needed = client->body_length + length;
    client->is_too_large = client->is_too_large || needed > most;
    if (!client->is_too_large && needed > client->body_room) {
        size_t room = needed > most / 2 ? most : 2 * needed;
        char *body = realloc(client->body, room);
        client->is_too_large = !body;
        client->body = body ? body : client->body;
        client->body_room = room;
    }
    if (!client->is_too_large) {
        memcpy(client->body + client->body_length, bytes, length);
        client->body_length = needed;
    }
}

void hs_cut_off_slow_clients(hs_clients *clients, double seconds) {
    double now = hs_seconds_now();
    while (clients->count > 0 && now - clients->ring.newer->since > seconds) {
        if (clients->ring.newer->is_waiting) {
            hs_restart_time(clients->ring.newer);
        } else {
            cut_off(clients, clients->ring.newer);
        }
    }
}

bool hs_is_any_client_asking(const hs_clients *clients) {
    const hs_client *client = clients->ring.newer;
    while (client != &clients->ring && !client->is_asking) {
        client = client->newer;
    }
    return client != &clients->ring || clients->waiting > 0;
}
