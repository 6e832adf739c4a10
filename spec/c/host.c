/* A Lua interpreter for the specs: lua [-e CHUNK]... [SCRIPT [ARGUMENT]...]
 *
 * Its allocator checks the sizes that it is told, fails on request, and reports what is left
 * after lua_close. Built with sanitizers, it also stands in for the system's interpreter, which
 * has none. Scripts reach the allocator through `require "host"`:
 *
 *   host.starve(n, f, ...)   pcall(f, ...) with memory running out at the n-th allocation; the
 *                            first result, before pcall's, says whether it did run out
 *   host.stumble(n, f, ...)  the same, but only that one request is refused
 *   host.meddle(n, action, path, f, ...)
 *                            as starve, but the n-th allocation succeeds, and the file at `path` is
 *                            then removed ("remove"), or opened and closed ("close")
 *   host.live()              the bytes and the blocks now allocated
 *   host.damage(u, old, new) overwrites each 32-bit word `old` inside the userdata `u`
 *   host.fork()              as fork(2): 0 in the child, its id in the parent (not on Windows)
 *   host.wait(id)            waits for that child; whether it ended well */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

typedef struct request {
    const void *block;
    size_t size;
} request;

typedef struct allocator {
    size_t live_bytes, live_blocks;
    lua_Integer countdown; /* requests until the first refusal; 0 when none is planned */
    bool refusing;
    bool recovers;
    bool has_refused;
    request refused;
    int (*meddle)(const char *path); /* if set, it takes the place of the refusal */
    const char *path;
} allocator;

/* Stands before each block. */
typedef union header {
    size_t size;
    max_align_t alignment;
} header;

static bool refuses(allocator *memory, request asked) {
    if (memory->countdown > 0 && --memory->countdown == 0) {
        if (memory->meddle) {
            memory->has_refused = memory->meddle(memory->path) == 0;
            return false;
        }
        memory->refusing = memory->has_refused = true;
        memory->refused = asked;
        return true;
    }
    if (memory->refusing && memory->recovers) {
        /* Lua collects and then asks again; granting that would hide the failure. */
        memory->refusing =
            asked.block == memory->refused.block && asked.size == memory->refused.size;
    }
    return memory->refusing;
}

/* Makes a use after free show without sanitizers. The compiler would drop a plain memset. */
static void spoil(void *block, size_t size) {
    void *(*volatile fill)(void *, int, size_t) = memset;
    fill(block, 0xDD, size);
}

/* LuaJIT frees a closure as if it had no upvalues, when memory ran out while it made them. */
static bool is_unfinished_closure(const allocator *memory, size_t claimed_size, size_t size) {
#ifdef LUA_JITLIBNAME
    enum { BARE_CLOSURE_SIZE = 40 };
    return memory->refused.size > 0 && claimed_size == BARE_CLOSURE_SIZE && size > claimed_size;
#else
    (void)memory, (void)claimed_size, (void)size;
    return false;
#endif
}

static void *resize(void *context, void *block, size_t claimed_size, size_t new_size) {
    allocator *memory = context;
    header *old = block ? (header *)block - 1 : NULL;
    size_t old_size = old ? old->size : 0;
    if (old && claimed_size != old_size && !is_unfinished_closure(memory, claimed_size, old_size)) {
        fprintf(stderr, "host: a block of %zu bytes was said to have %zu\n", old_size,
                claimed_size);
        abort();
    }
    if (new_size == 0) {
        if (old) {
            memory->live_bytes -= old_size;
            memory->live_blocks--;
            spoil(block, old_size);
            free(old);
        }
        return NULL;
    }
    /* Before 5.4, Lua counts on shrinking never failing. */
    if (new_size > old_size && refuses(memory, (request){block, new_size})) {
        return NULL;
    }
    header *resized = realloc(old, sizeof(header) + new_size);
    if (!resized) {
        return NULL;
    }
    resized->size = new_size;
    memory->live_bytes += new_size - old_size;
    memory->live_blocks += block == NULL;
    return resized + 1;
}

static allocator *allocator_of(lua_State *L) {
    void *context = NULL;
    lua_getallocf(L, &context);
    return context;
}

/* Lua 5.1 takes a collection step inside lua_pcall once the function has returned. Refusing that
 * step's allocation would make a finished call look like a failed one. Lua 5.2 and 5.3 may need
 * memory to call a finalizer, and never call it again if refused, which would look like a leak. */
static void set_collector_before_5_4(lua_State *L, int action) {
#if LUA_VERSION_NUM < 504 && !defined LUA_JITLIBNAME
    lua_gc(L, action, 0);
#else
    (void)L, (void)action;
#endif
}

static int call_short_of_memory(lua_State *L, bool recovers) {
    allocator *memory = allocator_of(L);
    lua_Integer countdown = luaL_checkinteger(L, 1);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    memory->countdown = countdown;
    memory->recovers = recovers;
    memory->has_refused = false;
    set_collector_before_5_4(L, LUA_GCSTOP);
    int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
    set_collector_before_5_4(L, LUA_GCRESTART);
    memory->countdown = 0;
    memory->refusing = false;
    memory->meddle = NULL;

    luaL_checkstack(L, 2, NULL);
    lua_pushboolean(L, memory->has_refused);
    lua_replace(L, 1);
    lua_pushboolean(L, status == 0);
    lua_insert(L, 2);
    return lua_gettop(L);
}

static int host_starve(lua_State *L) {
    return call_short_of_memory(L, false);
}

static int host_stumble(lua_State *L) {
    return call_short_of_memory(L, true);
}

static int open_and_close(const char *path) {
    FILE *file = fopen(path, "rb");
    return file ? fclose(file) : EOF;
}

static int host_meddle(lua_State *L) {
    static const char *const actions[] = {"remove", "close", NULL};
    allocator *memory = allocator_of(L);
    memory->path = luaL_checkstring(L, 3);
    memory->meddle = luaL_checkoption(L, 2, NULL, actions) == 0 ? remove : open_and_close;
    lua_remove(L, 2);
    lua_pushvalue(L, 2);
    lua_setfield(L, LUA_REGISTRYINDEX, "host.path"); /* keeps the string alive */
    lua_remove(L, 2);
    return call_short_of_memory(L, false);
}

static int host_live(lua_State *L) {
    const allocator *memory = allocator_of(L);
    lua_pushinteger(L, (lua_Integer)memory->live_bytes);
    lua_pushinteger(L, (lua_Integer)memory->live_blocks);
    return 2;
}

static int host_damage(lua_State *L) {
    luaL_checktype(L, 1, LUA_TUSERDATA);
    char *bytes = lua_touserdata(L, 1);
#if LUA_VERSION_NUM >= 502
    size_t size = lua_rawlen(L, 1);
#else
    size_t size = lua_objlen(L, 1);
#endif
    uint32_t old_word = (uint32_t)luaL_checkinteger(L, 2);
    uint32_t new_word = (uint32_t)luaL_checkinteger(L, 3);
    for (size_t at = 0; at + sizeof old_word <= size; at += sizeof old_word) {
        if (memcmp(bytes + at, &old_word, sizeof old_word) == 0) {
            memcpy(bytes + at, &new_word, sizeof new_word);
        }
    }
    return 0;
}

#ifndef _WIN32
static int host_fork(lua_State *L) {
    pid_t child = fflush(NULL) == 0 ? fork() : -1;
    if (child < 0) {
        return luaL_error(L, "cannot fork");
    }
    lua_pushinteger(L, child);
    return 1;
}

static int host_wait(lua_State *L) {
    pid_t child = (pid_t)luaL_checkinteger(L, 1);
    int status = 0;
    lua_pushboolean(L, waitpid(child, &status, 0) == child && status == 0);
    return 1;
}
#endif

static int open_host(lua_State *L) {
    static const luaL_Reg functions[] = {{"starve", host_starve},
                                         {"stumble", host_stumble},
                                         {"meddle", host_meddle},
                                         {"live", host_live},
                                         {"damage", host_damage},
#ifndef _WIN32
                                         {"fork", host_fork},
                                         {"wait", host_wait},
#endif
                                         {NULL, NULL}};
    lua_newtable(L);
    for (const luaL_Reg *function = functions; function->name; function++) {
        lua_pushcfunction(L, function->func);
        lua_setfield(L, -2, function->name);
    }
    return 1;
}

static void open_libraries(lua_State *L) {
    luaL_openlibs(L);
    lua_getglobal(L, "package");
    lua_getfield(L, -1, "preload");
    lua_pushcfunction(L, open_host);
    lua_setfield(L, -2, "host");
    lua_pop(L, 2);
}

/* False, with the error on the stack, if a chunk or the script fails. */
static bool run(lua_State *L, int argc, char **argv) {
    int script = 1;
    while (script + 1 < argc && strcmp(argv[script], "-e") == 0) {
        script += 2;
    }
    lua_newtable(L);
    for (int i = 0; i < argc; i++) {
        lua_pushstring(L, argv[i]);
        lua_rawseti(L, -2, script < argc ? i - script : i);
    }
    lua_setglobal(L, "arg");

    for (int i = 2; i < script; i += 2) {
        if (luaL_loadstring(L, argv[i]) != 0 || lua_pcall(L, 0, 0, 0) != 0) {
            return false;
        }
    }
    if (script >= argc) {
        return true;
    }
    if (luaL_loadfile(L, argv[script]) != 0) {
        return false;
    }
    luaL_checkstack(L, argc, "too many arguments");
    for (int i = script + 1; i < argc; i++) {
        lua_pushstring(L, argv[i]);
    }
    return lua_pcall(L, argc - script - 1, 0, 0) == 0;
}

int main(int argc, char **argv) {
    allocator memory = {0};
#if LUA_VERSION_NUM >= 505
    lua_State *L = lua_newstate(resize, &memory, 0);
#else
    lua_State *L = lua_newstate(resize, &memory);
#endif
    if (!L) {
        fputs("host: cannot make a Lua state\n", stderr);
        return EXIT_FAILURE;
    }
    open_libraries(L);
    bool succeeded = run(L, argc, argv);
    if (!succeeded) {
        const char *message = lua_tostring(L, -1);
        fprintf(stderr, "%s: %s\n", argv[0], message ? message : "(the error is not a string)");
    }
    lua_close(L);
    if (memory.live_blocks != 0) {
        fprintf(stderr, "host: leaked %zu bytes in %zu blocks\n", memory.live_bytes,
                memory.live_blocks);
        return EXIT_FAILURE;
    }
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
