/* What this copy of the module keeps for one Lua state, and C memory that a Lua error cannot leak.
 */
#ifndef HS_STATE_H
#define HS_STATE_H

#include "binding/options.h"
#include "binding/windows.h"
#include "text/report.h"

/* See windowed_each.h. The functions are references into the registry. */
typedef struct hs_windowed_each {
    hs_windows windows;
    int makers[2 + HS_MAX_KEYS]; /* of iterators, by the number of values in a row */
    int jit_status;              /* 0 until all is ready */
    unsigned loops;
    bool is_compiler_on;
} hs_windowed_each;

/* Lives in the registry. Lua runs every finalizer before it frees this. */
typedef struct hs_state {
    hs_heap heap; /* over the state's own allocator, so a host's memory limits apply */
    uint64_t seed;
    hs_settings defaults;
    size_t heap_when_collected;
    hs_windowed_each each;
} hs_state;

HS_INTERNAL void hs_open_state(lua_State *L);
HS_INTERNAL hs_state *hs_get_state(lua_State *L);
/* Call before making a board, or adding to its past. The collector cannot see C memory, so this
 * runs it once that has grown enough. Nothing else piles up, so no other call pays for it.
 * `is_early` waits only for as much as Lua itself holds, however large the boards are. */
HS_INTERNAL void hs_collect_if_due(lua_State *L, hs_state *state, bool is_early);

/* Registers a metatable with those functions that scripts cannot reach, and leaves it on the stack.
 * The name is private to this copy of the module, so luaL_checkudata does not know it. */
HS_INTERNAL void hs_new_class(lua_State *L, const char *name, const luaL_Reg *metamethods);
/* Gives that class to the userdata on top of the stack. */
HS_INTERNAL void hs_set_class(lua_State *L, const char *name);
/* Pushes a zeroed userdata of that class. */
HS_INTERNAL void *hs_new_object(lua_State *L, const char *name, size_t size);
/* The userdata at `index`, or NULL unless it is of that class. */
HS_INTERNAL void *hs_to_object(lua_State *L, int index, const char *name);

#define HS_SCRATCH_CLASS "hiscore.scratch"

/* One call's working memory. A finalizer frees it if the call raises. */
typedef struct hs_scratch {
    hs_buffer bytes, strings;
    hs_report report;
} hs_scratch;

HS_INTERNAL hs_scratch *hs_push_scratch(lua_State *L);
HS_INTERNAL void hs_free_scratch(hs_scratch *scratch);
/* Raises if its buffers ran out of memory. */
HS_INTERNAL void hs_check_scratch(lua_State *L, hs_scratch *scratch);
/* Returns `bytes` to Lua as a string, and frees the scratch. */
HS_INTERNAL int hs_return_bytes(lua_State *L, hs_scratch *scratch);

/* Appends copies of values to `bytes`, so that they need not stay on the stack. */
HS_INTERNAL void hs_stage_values(hs_scratch *scratch, const hs_value *values, size_t count);
/* Call once, after the last: makes the staged strings usable. NULL if there are no values. Raises
 * if memory ran out. */
HS_INTERNAL hs_value *hs_staged_values(lua_State *L, hs_scratch *scratch);

#endif
