#include "binding/state.h"

#include "os/os.h"

enum { LEAST_GROWTH_WORTH_COLLECTING = 1 << 20 };

/* One Lua state may hold several copies of the library, of any release. So the registry's keys are
 * not names but the addresses of these bytes, which differ from copy to copy. */
enum { STATE_KEY, CLASSES_KEY };
static const char registry_keys[] = {STATE_KEY, CLASSES_KEY};

static void push_registry_key(lua_State *L, int key) {
    /* Some releases of LuaJIT refuse a light userdata of more than 47 bits. */
    uintptr_t address = (uintptr_t)&registry_keys[key] & (uintptr_t)((UINT64_C(1) << 47) - 1);
    lua_pushlightuserdata(L, (void *)address); // NOLINT(performance-no-int-to-ptr)
}

static void push_registered(lua_State *L, int key) {
    push_registry_key(L, key);
    lua_rawget(L, LUA_REGISTRYINDEX);
}

static void push_class(lua_State *L, const char *name) {
    push_registered(L, CLASSES_KEY);
    lua_getfield(L, -1, name);
    lua_remove(L, -2);
}

void hs_new_class(lua_State *L, const char *name, const luaL_Reg *metamethods) {
    push_class(L, name);
    if (!lua_isnil(L, -1)) {
        return;
    }
    lua_pop(L, 1);
    push_registered(L, CLASSES_KEY);
    lua_newtable(L);
    hs_set_functions(L, metamethods);
    hs_set_string(L, "__name", name);
    hs_set_string(L, "__metatable", name);
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, name);
    lua_remove(L, -2);
}

void hs_set_class(lua_State *L, const char *name) {
    push_class(L, name);
    lua_setmetatable(L, -2);
}

void *hs_new_object(lua_State *L, const char *name, size_t size) {
    void *object = hs_new_userdata(L, size);
    memset(object, 0, size);
    hs_set_class(L, name);
    return object;
}

void *hs_to_object(lua_State *L, int index, const char *name) {
    void *object = lua_touserdata(L, index);
    if (!object || !lua_getmetatable(L, index)) {
        return NULL;
    }
    push_class(L, name);
    bool is_of_class = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return is_of_class ? object : NULL;
}

hs_state *hs_get_state(lua_State *L) {
    push_registered(L, STATE_KEY);
    hs_state *state = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return state;
}

void hs_collect_if_due(lua_State *L, hs_state *state, bool is_early) {
    if (state->heap.in_use < state->heap_when_collected) {
        state->heap_when_collected = state->heap.in_use;
    }
    /* Like Lua's own pause: a collection waits until memory has doubled, so its cost is spread. */
    size_t growth = state->heap.in_use - state->heap_when_collected;
    size_t pause = is_early ? 0 : state->heap_when_collected;
    if (growth > LEAST_GROWTH_WORTH_COLLECTING && hs_collector_is_running(L) &&
        growth > pause + (size_t)lua_gc(L, LUA_GCCOUNT, 0) * 1024) {
        state->heap_when_collected = state->heap.in_use; /* finalizers may make boards too */
        lua_gc(L, LUA_GCCOLLECT, 0);
        state->heap_when_collected = state->heap.in_use;
    }
}

hs_scratch *hs_push_scratch(lua_State *L) {
    hs_heap *heap = &hs_get_state(L)->heap;
    hs_scratch *scratch = hs_new_object(L, HS_SCRATCH_CLASS, sizeof *scratch);
    scratch->bytes.heap = scratch->strings.heap = heap;
    hs_report_init(&scratch->report, heap);
    return scratch;
}

void hs_free_scratch(hs_scratch *scratch) {
    hs_buffer_free(&scratch->bytes);
    hs_buffer_free(&scratch->strings);
    hs_report_free(&scratch->report);
}

static int collect_scratch(lua_State *L) {
    hs_scratch *scratch = hs_to_object(L, 1, HS_SCRATCH_CLASS);
    if (scratch) {
        hs_free_scratch(scratch);
    }
    return 0;
}

void hs_check_scratch(lua_State *L, hs_scratch *scratch) {
    if (scratch->bytes.failed || scratch->strings.failed) {
        hs_free_scratch(scratch);
        hs_raise(L, "not enough memory");
    }
}

int hs_return_bytes(lua_State *L, hs_scratch *scratch) {
    hs_check_scratch(L, scratch);
    hs_push_value(L, hs_string_value(hs_buffer_slice(&scratch->bytes)));
    hs_free_scratch(scratch);
    return 1;
}

void hs_stage_values(hs_scratch *scratch, const hs_value *values, size_t count) {
    hs_buffer_append(&scratch->bytes, values, count * sizeof *values);
    for (size_t i = 0; i < count; i++) {
        if (values[i].kind == HS_STRING) {
            hs_buffer_append(&scratch->strings, values[i].string.bytes, values[i].string.length);
        }
    }
}

hs_value *hs_staged_values(lua_State *L, hs_scratch *scratch) {
    hs_check_scratch(L, scratch);
    hs_value *values = (hs_value *)(void *)scratch->bytes.bytes;
    const char *next = hs_buffer_slice(&scratch->strings).bytes;
    for (size_t i = 0; i < scratch->bytes.length / sizeof *values; i++) {
        if (values[i].kind == HS_STRING) {
            values[i].string.bytes = next;
            next += values[i].string.length;
        }
    }
    return values;
}

void hs_open_state(lua_State *L) {
    static const luaL_Reg scratch_metamethods[] = {{"__gc", collect_scratch}, {NULL, NULL}};
    if (!hs_get_state(L)) { /* this copy may be loaded twice, and older boards use the first */
        push_registry_key(L, CLASSES_KEY);
        lua_newtable(L);
        lua_rawset(L, LUA_REGISTRYINDEX);
        push_registry_key(L, STATE_KEY);
        hs_state *state = hs_new_userdata(L, sizeof *state);
        *state = (hs_state){.seed = hs_os_seed(), .defaults = hs_default_settings()};
        state->heap.resize = lua_getallocf(L, &state->heap.context);
        lua_rawset(L, LUA_REGISTRYINDEX);
    }
    hs_new_class(L, HS_SCRATCH_CLASS, scratch_metamethods);
    lua_pop(L, 1);
}
