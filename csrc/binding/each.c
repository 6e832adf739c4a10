/* The iterator of `each`, which builds no tables. */
#include "binding/actions.h"
#include "binding/rows.h"

/* A draw loop asks for the same names in every frame, and making a Lua string is the dearest part
 * of a step. So a table keeps the names of the last short loop, and `names` borrow their bytes. */
enum { REMEMBERED_NAMES = 32 };

typedef struct name_cache {
    hs_slice names[REMEMBERED_NAMES];
} name_cache;

typedef struct iteration {
    hs_handle *handle;
    name_cache *cache; /* NULL in a long loop */
    hs_range left;
    uint64_t version; /* of the board, when `walk` was at the row before */
    hs_walk walk;
} iteration;

/* An iterator's upvalues keep what it points to alive. The last two are those of the methods. */
enum { ITERATION_UPVALUE = 1, BOARD_UPVALUE };

static void push_name(lua_State *L, const iteration *loop, hs_slice name) {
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

static int next_row(lua_State *L) {
    iteration *loop = lua_touserdata(L, lua_upvalueindex(ITERATION_UPVALUE));
    const hs_board *board = hs_held(L, loop->handle);
    const hs_schema *schema = board->schema;
    if (loop->left.first > loop->left.last ||
        !(loop->version == board->version ? hs_walk_next(&loop->walk, board)
                                          : hs_walk_start(&loop->walk, board, loop->left.first))) {
        lua_pushnil(L);
        return 1;
    }
    loop->version = board->version;
    loop->left.first++;

    hs_word place[HS_MAX_KEYS];
    hs_copy_keys(schema, loop->walk.row, place);
    hs_push_count(L, loop->walk.rank);
    if (schema->id == HS_NONE) {
        return 1 + hs_push_keys(L, schema, place);
    }
    hs_value id = hs_row_id_value(schema, loop->walk.row);
    if (id.kind == HS_STRING) {
        push_name(L, loop, id.string);
    } else {
        hs_push_integer(L, id.integer);
    }
    return 2 + hs_push_keys(L, schema, place);
}

int hs_do_each(lua_State *L, hs_call *call) {
    const hs_board *board = hs_readable(L, call->handle);
    iteration start = {
        call->handle, NULL, hs_select(board, &call->selection), board->version - 1, {0}};
    if (hs_range_count(start.left) <= REMEMBERED_NAMES) {
        start.cache = lua_touserdata(L, lua_upvalueindex(HS_NAME_CACHE_UPVALUE));
    }
    *(iteration *)hs_new_userdata(L, sizeof start) = start;
    lua_pushvalue(L, 1);
    lua_pushvalue(L, lua_upvalueindex(HS_NAMES_UPVALUE));
    lua_pushvalue(L, lua_upvalueindex(HS_NAME_CACHE_UPVALUE));
    lua_pushcclosure(L, next_row, HS_NAME_CACHE_UPVALUE);
    return 1;
}

void hs_push_name_cache(lua_State *L) {
    lua_createtable(L, REMEMBERED_NAMES, 0);
    *(name_cache *)hs_new_userdata(L, sizeof(name_cache)) = (name_cache){0};
}
