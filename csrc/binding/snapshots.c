#include "binding/snapshots.h"

#include "binding/call.h"

#define SNAPSHOT_CLASS "hiscore.snapshot"

enum { CACHED_SNAPSHOTS = 61 }; /* a prime, so that boards at any spacing get slots of their own */

static int collect_snapshot(lua_State *L) {
    hs_snapshot *snapshot = hs_to_object(L, 1, SNAPSHOT_CLASS);
    if (snapshot) {
        hs_free_snapshot(snapshot);
    }
    return 0;
}

void hs_push_snapshot_cache(lua_State *L) {
    static const luaL_Reg metamethods[] = {{"__gc", collect_snapshot}, {NULL, NULL}};
    hs_new_class(L, SNAPSHOT_CLASS, metamethods);
    lua_pop(L, 1);
    lua_createtable(L, CACHED_SNAPSHOTS, 0);
    lua_newtable(L);
    hs_set_string(L, "__mode", "v");
    lua_setmetatable(L, -2);
}

hs_snapshot *hs_push_snapshot(lua_State *L, hs_handle *whole) {
    int slot = (int)((uintptr_t)whole % CACHED_SNAPSHOTS) + 1;
    lua_rawgeti(L, lua_upvalueindex(HS_SNAPSHOTS_UPVALUE), slot);
    hs_snapshot *snapshot = lua_touserdata(L, -1);
    if (snapshot && snapshot->board == &whole->board && snapshot->version == whole->board.version) {
        return snapshot;
    }
    lua_pop(L, 1);
    snapshot = hs_new_userdata_holding(L, sizeof *snapshot, 1);
    snapshot->board = NULL;
    hs_set_class(L, SNAPSHOT_CLASS);
    lua_pushvalue(L, -1);
    lua_rawseti(L, lua_upvalueindex(HS_SNAPSHOTS_UPVALUE), slot);
    if (!hs_take_snapshot(snapshot, &whole->board)) {
        hs_raise(L, "not enough memory");
    }
    return snapshot;
}

void hs_seek_snapshot(lua_State *L, hs_snapshot *snapshot, const hs_handle *handle, hs_place *place,
                      size_t position, hs_walk *walk) {
    if (!snapshot->board) {
        hs_raise(L, "attempt to use a loop that was collected");
    }
    const hs_view *view = handle->is_view ? (const hs_view *)handle : NULL;
    if (!hs_read_snapshot(snapshot, view ? view->column : HS_NONE,
                          view ? view->value : (hs_value){0}, place, position, walk)) {
        hs_raise(L, "not enough memory");
    }
}
