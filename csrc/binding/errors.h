/* The two ways in which a call fails: it raises, or it returns nil, a message and a code.
 *
 * Lua names a function by how it was called, which would differ between a method in C and one that
 * Lua wraps. So a function may say in its first two upvalues what it is called and whom to blame.
 */
#ifndef HS_ERRORS_H
#define HS_ERRORS_H

#include "base/error.h"
#include "binding/compat.h"

typedef enum hs_blame {
    HS_BLAME_NOBODY, /* a wrong argument raises the table `{ mistake = message }` */
    HS_BLAME_CALLER,
    HS_BLAME_CALLERS_CALLER,
    HS_BLAME_THIRD_CALLER
} hs_blame;

/* Pushes those two upvalues for a method. */
HS_INTERNAL void hs_push_blame(lua_State *L, const char *name, hs_blame blame);

/* Raises "bad argument #N to 'f' (message)". Takes lua_pushfstring's formats. */
HS_INTERNAL HS_NORETURN void hs_raise_argument(lua_State *L, int argument, const char *format, ...);
/* Raises "... (`what` must be `expected`, got ...)" of the value at `index`. */
HS_INTERNAL HS_NORETURN void hs_raise_type(lua_State *L, int argument, int index, const char *what,
                                           const char *expected);
HS_INTERNAL HS_NORETURN void hs_raise(lua_State *L, const char *message);
/* Returns nil, message, code; raises instead if the fault is the programmer's. */
HS_INTERNAL int hs_return_failure(lua_State *L, hs_status status, const hs_error *error);
static inline hs_status hs_fail_gone(hs_error *error, const char *which) {
    return hs_fail(error, HS_NOT_FOUND, "%s was dropped from its store", which);
}

/* Returns true for HS_OK, and otherwise the failure. */
HS_INTERNAL int hs_return_status(lua_State *L, hs_status status, const hs_error *error);

/* The same with a count in place of true. */
HS_INTERNAL int hs_return_count(lua_State *L, hs_status status, size_t count,
                                const hs_error *error);

/* Pushes and returns words for a value, such as `string "abc"`. */
HS_INTERNAL const char *hs_describe(lua_State *L, int index);

#endif
