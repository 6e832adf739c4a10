#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "http/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { IPV4_WITHIN_IPV6 = 12, NETWORK_BYTES = 8 };

static hs_address spell_ipv4(const void *bytes) {
    hs_address address = {.bytes = {[IPV4_WITHIN_IPV6 - 2] = 0xFF, 0xFF}};
    memcpy(address.bytes + IPV4_WITHIN_IPV6, bytes, sizeof(struct in_addr));
    inet_ntop(AF_INET, bytes, address.text, sizeof address.text);
    memcpy(address.network, address.text, sizeof address.network);
    return address;
}

static hs_address spell_ipv6(struct in6_addr bytes) {
    if (IN6_IS_ADDR_V4MAPPED(&bytes)) {
        return spell_ipv4(bytes.s6_addr + IPV4_WITHIN_IPV6);
    }
    hs_address address = {0};
    memcpy(address.bytes, bytes.s6_addr, sizeof address.bytes);
    inet_ntop(AF_INET6, &bytes, address.text, sizeof address.text);
    memset(bytes.s6_addr + NETWORK_BYTES, 0, sizeof bytes.s6_addr - NETWORK_BYTES);
    inet_ntop(AF_INET6, &bytes, address.network, sizeof address.network);
    return address;
}

hs_address hs_address_of_peer(const struct sockaddr *peer) {
    const void *any = peer;
    return peer->sa_family == AF_INET6 ? spell_ipv6(((const struct sockaddr_in6 *)any)->sin6_addr)
                                       : spell_ipv4(&((const struct sockaddr_in *)any)->sin_addr);
}

bool hs_parse_address(const char *text, hs_address *address) {
    struct in6_addr bytes;
    if (inet_pton(AF_INET, text, &bytes) == 1) {
        *address = spell_ipv4(&bytes);
    } else if (inet_pton(AF_INET6, text, &bytes) == 1) {
        *address = spell_ipv6(bytes);
    } else {
        return false;
    }
    return true;
}

bool hs_is_within(const hs_address *address, const hs_range *ranges, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t whole = ranges[i].bits / 8, rest = ranges[i].bits % 8;
        if (memcmp(address->bytes, ranges[i].bytes, whole) == 0 &&
            (rest == 0 || (address->bytes[whole] ^ ranges[i].bytes[whole]) >> (8 - rest) == 0)) {
            return true;
        }
    }
    return false;
}

int hs_listen(const char *host, int *port, const char **problem) {
    char service[16];
    snprintf(service, sizeof service, "%d", *port);
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    int failure = getaddrinfo(host, service, &wanted, &found);
    if (failure) {
        *problem = gai_strerror(failure);
        return -1;
    }
    const int yes = 1;
    union {
        struct sockaddr any;
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
    } bound = {0};
    socklen_t size = sizeof bound;
    int listener = socket(found->ai_family, SOCK_STREAM, 0);
    bool is_listening = listener >= 0 && fcntl(listener, F_SETFD, FD_CLOEXEC) == 0 &&
                        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
                        bind(listener, found->ai_addr, found->ai_addrlen) == 0 &&
                        listen(listener, SOMAXCONN) == 0 &&
                        getsockname(listener, &bound.any, &size) == 0;
    *problem = strerror(errno);
    freeaddrinfo(found);
    if (is_listening) {
        *port = ntohs(bound.any.sa_family == AF_INET6 ? bound.ipv6.sin6_port : bound.ipv4.sin_port);
        return listener;
    }
    if (listener >= 0) {
        close(listener);
    }
    return -1;
}
