/* The iterator of `each`, which builds no tables. LuaJIT's compiler uses windowed_each.h. */
#include "binding/actions.h"
#include "binding/snapshots.h"
#include "binding/windowed_each.h"

/* A draw loop asks for the same names in every frame, and making a Lua string is the dearest part
 * of a step. So a table keeps the names of the last short loop, and `names` borrow their bytes. */
enum { REMEMBERED_NAMES = 32 };

typedef struct name_cache {
    hs_slice names[REMEMBERED_NAMES];
    hs_windowed_each *windowed; /* NULL but on LuaJIT */
} name_cache;

typedef struct iteration {
    hs_handle *handle;
    const hs_board *whole; /* whose version also grows when it is closed */
    uint64_t version;      /* of `whole`, while `walk` is valid */
    const hs_column *key;  /* NULL unless the rows have a name and one key, as most do */
    name_cache *cache;     /* NULL in a long loop */
    size_t last;
    hs_walk walk;   /* at the row before the next */
    hs_place place; /* at that row or an earlier one */
} iteration;

/* An iterator's upvalues keep what it points to alive. The third and fourth are the methods'. */
enum { ITERATION_UPVALUE = 1, BOARD_UPVALUE, SNAPSHOT_UPVALUE = HS_NAME_CACHE_UPVALUE + 1 };

static HS_ALWAYS_INLINE void push_name(lua_State *L, const iteration *loop, hs_slice name) {
    size_t slot = loop->walk.position % REMEMBERED_NAMES;
    if (loop->cache && hs_same_id(loop->cache->names[slot], name)) {
        lua_rawgeti(L, lua_upvalueindex(HS_NAMES_UPVALUE), (int)slot + 1);
        return;
    }
    hs_push_fleeting_string(L, name);
    if (loop->cache) {
        lua_pushvalue(L, -1);
        lua_rawseti(L, lua_upvalueindex(HS_NAMES_UPVALUE), (int)slot + 1);
        loop->cache->names[slot] = hs_to_slice(L, -1);
    }
}

static bool has_names(const hs_schema *schema) {
    return schema->id != HS_NONE && schema->columns[schema->id].type == HS_TYPE_STRING;
}

static bool advance(lua_State *L, iteration *loop) {
    hs_walk *walk = &loop->walk;
    if (loop->version == loop->whole->version) {
        return walk->position < loop->last && hs_walk_next(walk, &loop->handle->board);
    }
    const hs_board *board = hs_held(L, loop->handle);
    hs_snapshot *snapshot = lua_touserdata(L, lua_upvalueindex(SNAPSHOT_UPVALUE));
    if (walk->position >= loop->last) {
        return false;
    }
    if (snapshot->version == loop->whole->version) {
        loop->version = snapshot->version;
        return hs_walk_start(walk, board, walk->position + 1);
    }
    hs_seek_snapshot(L, snapshot, loop->handle, &loop->place, walk->position + 1, walk);
    return true;
}

static int next_row(lua_State *L) {
    iteration *loop = lua_touserdata(L, lua_upvalueindex(ITERATION_UPVALUE));
    if (!advance(L, loop)) {
        lua_pushnil(L);
        return 1;
    }
    const hs_schema *schema = loop->whole->schema;
    hs_slice name = hs_row_id(schema, loop->walk.row);
    if (loop->key) {
        hs_word key = hs_row_order_key(loop->walk.row)[0];
        hs_push_count(L, loop->walk.rank);
        push_name(L, loop, name);
        hs_push_value(L, hs_key_value(loop->key, key));
        return 3;
    }
    if (!has_names(schema)) {
        return hs_push_walked_row(L, schema, &loop->walk);
    }
    hs_word keys[HS_MAX_KEYS];
    hs_copy_keys(schema, loop->walk.row, keys);
    hs_push_count(L, loop->walk.rank);
    push_name(L, loop, name);
    return 2 + hs_push_keys(L, schema, keys);
}

int hs_do_each(lua_State *L, hs_call *call) {
    name_cache *cache = lua_touserdata(L, lua_upvalueindex(HS_NAME_CACHE_UPVALUE));
    bool is_windowed =
        HS_MAY_BE_LUAJIT && cache->windowed && hs_windows_are_faster(L, cache->windowed);
    hs_readable(L, call->handle);
    hs_snapshot *taken = hs_push_snapshot(L, hs_whole_of(call->handle));
    int snapshot = lua_gettop(L);
    const hs_board *board = hs_held(L, call->handle);
    hs_range rows = hs_select(board, &call->selection);
    if (is_windowed) {
        hs_push_windowed_each(L, cache->windowed, call->handle, rows);
        return 1;
    }
    const hs_schema *schema = board->schema;
    iteration start = {.handle = call->handle,
                       .whole = &hs_whole_of(call->handle)->board,
                       .version = board->version - 1,
                       .key = has_names(schema) && schema->key_count == 1
                                  ? &schema->columns[schema->keys[0]]
                                  : NULL,
                       .cache = hs_range_count(rows) <= REMEMBERED_NAMES ? cache : NULL,
                       .last = rows.last,
                       .walk.position = rows.first - 1};
    if (rows.first > 1) {
        start.place = hs_is_usual_place(taken, call->handle, rows.first - 1)
                          ? taken->usual
                          : hs_place_at(board, rows.first - 1);
    }
    *(iteration *)hs_new_userdata(L, sizeof start) = start;
    lua_pushvalue(L, 1);
    lua_pushvalue(L, lua_upvalueindex(HS_NAMES_UPVALUE));
    lua_pushvalue(L, lua_upvalueindex(HS_NAME_CACHE_UPVALUE));
    lua_pushvalue(L, snapshot);
    lua_pushcclosure(L, next_row, SNAPSHOT_UPVALUE);
    return 1;
}

void hs_push_name_cache(lua_State *L) {
    name_cache empty = {.windowed = hs_open_windowed_each(L)};
    lua_createtable(L, REMEMBERED_NAMES, 0);
    *(name_cache *)hs_new_userdata(L, sizeof(name_cache)) = empty;
}
