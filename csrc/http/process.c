#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier) */

#include "http/process.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* O_NONBLOCK would reach every process that shares the descriptor. So it is set only on a terminal,
 * which may be ready with room for less than a line, and only for the write. */
int hs_try_stderr_function(lua_State *L) {
    size_t length = 0;
    const char *text = luaL_checklstring(L, 1, &length);
    struct pollfd log = {.fd = STDERR_FILENO, .events = POLLOUT};
    int flags = isatty(log.fd) ? fcntl(log.fd, F_GETFL) : -1;
    if (flags >= 0) {
        fcntl(log.fd, F_SETFL, flags | O_NONBLOCK);
    }
    lua_pushboolean(L, poll(&log, 1, 0) == 1 && log.revents == POLLOUT &&
                           write(log.fd, text, length) == (ssize_t)length);
    if (flags >= 0) {
        fcntl(log.fd, F_SETFL, flags);
    }
    return 1;
}

int hs_umask_function(lua_State *L) {
    lua_pushinteger(L, umask((mode_t)luaL_checkinteger(L, 1)));
    return 1;
}

int hs_full_path_function(lua_State *L) {
    char full[PATH_MAX];
    const char *path = luaL_checkstring(L, 1);
    lua_pushstring(L, realpath(path, full) ? full : path);
    return 1;
}
