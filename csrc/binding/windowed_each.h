/* The iterator of `each` for LuaJIT's compiler: a Lua function that reads rows from a window.
 *
 * A C iterator would end the trace at each step. Being a new function for each loop, it would also
 * fail the trace's guard, and have side trace after side trace compiled in vain. */
#ifndef HS_WINDOWED_EACH_H
#define HS_WINDOWED_EACH_H

#include "binding/handle.h"

/* Prepares the state for it. NULL on any other Lua. */
HS_INTERNAL hs_windowed_each *hs_open_windowed_each(lua_State *L);
HS_INTERNAL void hs_ask_about_compiler(lua_State *L, hs_windowed_each *each);

/* In the interpreter the C iterator is faster. Asking whether the compiler is on costs as much as a
 * short loop, so an answer serves for many. This may run Lua code. */
static inline bool hs_windows_are_faster(lua_State *L, hs_windowed_each *each) {
    enum { LOOPS_AN_ANSWER = 256 };
    if (each->loops++ % LOOPS_AN_ANSWER == 0) {
        hs_ask_about_compiler(L, each);
    }
    return each->is_compiler_on;
}

/* Pushes an iterator over rows of the first argument, which is `handle`. Its snapshot has just been
 * pushed. */
HS_INTERNAL void hs_push_windowed_each(lua_State *L, hs_windowed_each *each, hs_handle *handle,
                                       hs_range rows);

#endif
