#include "binding/handle.h"

#include "store/database_store.h"
#include "text/template.h"

void hs_check_settings(lua_State *L, int argument, const hs_schema *schema,
                       const hs_settings *settings) {
    hs_error error;
    const char *pattern = settings->text.pattern;
    if (pattern && hs_template_check(schema, pattern, &error) != HS_OK) {
        hs_raise_argument(L, argument, "%s", error.message);
    }
}

hs_field_order hs_check_field_order(lua_State *L, int argument, const hs_schema *schema) {
    hs_field_order order = {.count = hs_check_list(L, argument, argument, "fields")};
    if (order.count > HS_MAX_COLUMNS) {
        hs_raise_argument(L, argument, "a stored board has at most %d columns", HS_MAX_COLUMNS);
    }
    for (size_t i = 0; i < order.count; i++) {
        lua_rawgeti(L, argument, (int)i + 1);
        order.columns[i] =
            (int8_t)hs_schema_find(schema, hs_check_string(L, argument, -1, "a field"));
        lua_pop(L, 1);
    }
    return order;
}

hs_handle *hs_push_handle(lua_State *L, int argument, const hs_settings *settings,
                          hs_handle_class kind) {
    hs_state *state = hs_get_state(L);
    hs_options options = {.settings = settings ? *settings : state->defaults};
    hs_read_options(L, argument, &options);
    hs_collect_if_due(L, state, false);

    /* The schema follows the handle, and the template follows the schema. */
    const char *pattern = options.settings.text.pattern;
    size_t pattern_size = pattern ? strlen(pattern) + 1 : 0;
    size_t schema_size = hs_blueprint_complete(&options.blueprint);
    char *memory = hs_new_object(L, kind.name, kind.size + schema_size + pattern_size);
    hs_handle *handle = (hs_handle *)(void *)memory;
    hs_schema *schema = (hs_schema *)(void *)(memory + kind.size);
    handle->mark = kind.close;
    hs_error error;
    if (hs_schema_build(&options.blueprint, schema, &error) != HS_OK) {
        hs_raise_argument(L, argument, "%s", error.message);
    }
    hs_check_settings(L, argument, schema, &options.settings);
    handle->settings = options.settings;
    if (pattern) {
        handle->settings.text.pattern = memcpy((char *)schema + schema_size, pattern, pattern_size);
    }
    hs_board_init(&handle->board, schema, &state->heap, state->seed);
    return handle;
}

hs_handle *hs_push_board(lua_State *L, int argument, const hs_settings *settings) {
    hs_handle_class boards = {HS_BOARD_CLASS, hs_close_board, sizeof(hs_handle)};
    return hs_push_handle(L, argument, settings, boards);
}

int hs_close_board(lua_State *L) {
    hs_handle *handle = hs_to_handle(L, hs_close_board);
    handle->closed = true;
    hs_board_empty(&handle->board);
    hs_note_change(L, handle);
    hs_store *store = handle->store;
    handle->store = NULL;
    if (store) {
        int follower = store->always_current ? *hs_follower_of(store) : LUA_NOREF;
        store->calls->close(store);
        luaL_unref(L, LUA_REGISTRYINDEX, follower);
    }
    lua_pushboolean(L, true);
    return 1;
}

/* Has the board's follower, a Lua function, read the stored options. It returns a board in memory
 * with this one's columns as they now are, or nil and why this board no longer suits them. */
static hs_status follow_stored_options(lua_State *L, hs_handle *handle, hs_error *error) {
    int top = lua_gettop(L);
    luaL_checkstack(L, LUA_MINSTACK, "not enough memory");
    hs_scratch *text = hs_push_scratch(L);
    hs_check_open(L, handle);
    int64_t version = 0;
    hs_slice options = hs_newer_options(handle->store, &version);
    hs_buffer_append(&text->bytes, options.bytes, options.length);
    lua_rawgeti(L, LUA_REGISTRYINDEX, *hs_follower_of(handle->store));
    hs_return_bytes(L, text);
    lua_call(L, 1, 3);
    const hs_handle *newer = hs_to_object(L, top + 2, HS_BOARD_CLASS);
    hs_check_open(L, handle);
    hs_status status = HS_OK;
    if (newer && newer->board.schema->column_count == handle->board.schema->column_count) {
        status = hs_follow_options(handle->store, newer->board.schema, version, error);
    } else {
        bool is_damaged = strcmp(luaL_checkstring(L, top + 4), hs_status_code(HS_CORRUPT)) == 0;
        status =
            hs_fail(error, is_damaged ? HS_CORRUPT : HS_SCHEMA, "%s", luaL_checkstring(L, top + 3));
    }
    lua_settop(L, top);
    return status;
}

static hs_status catch_up_handle(lua_State *L, hs_handle *handle, bool *changed, hs_error *error) {
    uint64_t version = handle->board.version;
    hs_status status = hs_catch_up(&handle->board, handle->store, changed, error);
    if (handle->board.version != version) {
        hs_note_change(L, handle);
    }
    return status;
}

static hs_status catch_up_and_follow(lua_State *L, hs_handle *handle, bool *changed,
                                     hs_error *error) {
    hs_check_open(L, handle);
    hs_status status = catch_up_handle(L, handle, changed, error);
    while (status == HS_OUTDATED && (status = follow_stored_options(L, handle, error)) == HS_OK) {
        status = catch_up_handle(L, handle, changed, error);
    }
    return status;
}

hs_status hs_update_handle(lua_State *L, hs_handle *handle, hs_error *error) {
    bool changed = false;
    return catch_up_and_follow(L, handle, &changed, error);
}

hs_status hs_write_again(lua_State *L, hs_handle *handle, hs_edit *edit, void *context,
                         hs_error *error) {
    hs_status status = HS_OUTDATED;
    while (status == HS_OUTDATED && (status = follow_stored_options(L, handle, error)) == HS_OK) {
        status = hs_write(&handle->board, handle->store, edit, context, error);
        hs_note_change(L, handle);
    }
    return status;
}

bool hs_refresh(lua_State *L, hs_handle *handle) {
    hs_error error;
    bool changed = false;
    if (catch_up_and_follow(L, handle, &changed, &error) != HS_OK) {
        hs_raise(L, error.message);
    }
    return changed;
}

void hs_refuse_on_view(lua_State *L, const char *name) {
    hs_raise(L, lua_pushfstring(L, "a group is a read-only view; call '%s' on its board", name));
}

int hs_close_view(lua_State *L) {
    hs_refuse_on_view(L, "close");
}

const hs_board *hs_held_by_view(lua_State *L, hs_handle *handle) {
    hs_check_open(L, hs_whole_of(handle));
    const hs_view *view = (const hs_view *)handle;
    if (handle->board.version != view->whole->board.version) {
        const hs_board *whole = &view->whole->board;
        hs_board_view(whole, whole->schema->columns[view->column].group, view->value,
                      &handle->board);
    }
    return &handle->board;
}

const hs_board *hs_readable_by_view(lua_State *L, hs_handle *handle) {
    hs_handle *whole = hs_whole_of(handle);
    hs_check_open(L, whole);
    hs_readable(L, whole);
    return hs_held_by_view(L, handle);
}
