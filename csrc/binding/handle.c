#include "binding/handle.h"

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
    hs_collect_if_due(L, state);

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
    if (handle->store) {
        handle->store->calls->close(handle->store);
        handle->store = NULL;
    }
    lua_pushboolean(L, true);
    return 1;
}

bool hs_refresh(lua_State *L, hs_handle *handle) {
    hs_error error;
    bool changed = false;
    if (hs_catch_up(&handle->board, handle->store, &changed, &error) != HS_OK) {
        hs_raise(L, error.message);
    }
    return changed;
}
