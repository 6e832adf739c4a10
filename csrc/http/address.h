/* Sockets and their addresses. */
#ifndef HS_HTTP_ADDRESS_H
#define HS_HTTP_ADDRESS_H

#include <netinet/in.h>
#include <sys/socket.h>

#include "base/base.h"

/* The one spelling of an address, in which an IPv4 address is never written as IPv6. */
typedef struct hs_address {
    char text[INET6_ADDRSTRLEN];
    char network[INET6_ADDRSTRLEN]; /* what one customer has: the address, or its IPv6 /64 */
    unsigned char bytes[16];        /* as IPv6 */
} hs_address;

/* The addresses whose first `bits` bits are those of `bytes`. It may lie in a Lua string. */
typedef struct hs_range {
    unsigned char bytes[16], bits;
} hs_range;

HS_INTERNAL hs_address hs_address_of_peer(const struct sockaddr *peer);
/* False unless `text` is a numeric address. */
HS_INTERNAL bool hs_parse_address(const char *text, hs_address *address);
HS_INTERNAL bool hs_is_within(const hs_address *address, const hs_range *ranges, size_t count);

/* A listening socket, or -1 with `*problem` set. If `*port` is 0, it becomes a free one. */
HS_INTERNAL int hs_listen(const char *host, int *port, const char **problem);

#endif
