/* `hiscore.folder`, and the methods of the store that it returns. */
#include "store/folder.h"
#include "binding/functions.h"
#include "core/sort.h"

#define FOLDER_CLASS "hiscore.folder"

/* Holds no resource, and its boards do not refer to it. */
typedef struct folder_handle {
    hs_folder folder;
    bool closed;
} folder_handle;

static folder_handle *to_folder_handle(lua_State *L) {
    folder_handle *handle = hs_to_object(L, 1, FOLDER_CLASS);
    if (!handle) {
        hs_raise_type(L, 1, 1, "self", "a store (call methods with a colon)");
    }
    return handle;
}

static const hs_folder *check_open_folder(lua_State *L) {
    const folder_handle *handle = to_folder_handle(L);
    if (handle->closed) {
        hs_raise(L, "attempt to use a closed store");
    }
    return &handle->folder;
}

static int folder_board_method(lua_State *L) {
    const hs_folder *folder = check_open_folder(L);
    hs_slice given = hs_check_string(L, 2, 2, "name");
    hs_handle *handle = hs_push_board_for_file(L, 3, &(hs_settings){.file = folder->options});
    hs_file_options options = handle->settings.file;
    options.missing_is_dropped = true;
    hs_board_name name;
    hs_path path;
    hs_error error;
    hs_status status = hs_clean_board_name(given, &name, &error);
    if (status == HS_OK) {
        status = hs_folder_path(folder, &name, &path, &error);
    }
    return status == HS_OK ? hs_return_opened(L, handle, path.text, options)
                           : hs_return_failure(L, status, &error);
}

static int compare_board_names(const void *context, uint32_t a, uint32_t b) {
    const hs_board_name *names = context;
    return strcmp(names[a].text, names[b].text);
}

/* As `names`, but returns a failure. It is private, for periods. */
static int folder_try_names_method(lua_State *L) {
    const hs_folder *folder = check_open_folder(L);
    hs_slice prefix = lua_isnoneornil(L, 2) ? hs_slice_of("") : hs_check_string(L, 2, 2, "prefix");
    hs_scratch *scratch = hs_push_scratch(L);
    hs_error error;
    hs_status status = hs_folder_names(folder, &scratch->strings, &error);
    if (status != HS_OK) {
        hs_free_scratch(scratch);
        return hs_return_failure(L, status, &error);
    }
    const hs_board_name *names = (const void *)scratch->strings.bytes;
    size_t count = scratch->strings.length / sizeof *names;
    hs_sort(count, compare_board_names, names, &scratch->bytes);
    hs_check_scratch(L, scratch);
    lua_newtable(L);
    for (size_t i = 0, listed = 0; i < count; i++) {
        const char *name = names[hs_number_at(&scratch->bytes, i)].text;
        if (strlen(name) >= prefix.length && memcmp(name, prefix.bytes, prefix.length) == 0) {
            lua_pushstring(L, name);
            lua_rawseti(L, -2, (int)++listed);
        }
    }
    hs_free_scratch(scratch);
    return 1;
}

static int folder_names_method(lua_State *L) {
    if (folder_try_names_method(L) > 1) {
        hs_raise(L, lua_tostring(L, -2));
    }
    return 1;
}

static int folder_drop_method(lua_State *L) {
    const hs_folder *folder = check_open_folder(L);
    hs_board_name name;
    hs_error error;
    hs_status status = hs_clean_board_name(hs_check_string(L, 2, 2, "name"), &name, &error);
    if (status == HS_OK) {
        status = hs_folder_drop(folder, &name, &error);
    }
    if (status != HS_OK && status != HS_NOT_FOUND) {
        return hs_return_failure(L, status, &error);
    }
    lua_pushboolean(L, status == HS_OK);
    return 1;
}

static int refuse_on_folder(lua_State *L) {
    check_open_folder(L);
    hs_raise(L, "a folder's files hold nothing but rows, so it has no alter, erase or copy; keep "
                "the boards in SQLite, with hiscore.sqlite");
}

static int folder_close_method(lua_State *L) {
    to_folder_handle(L)->closed = true;
    lua_pushboolean(L, true);
    return 1;
}

int hs_lua_folder(lua_State *L) {
    const char *path = hs_check_path(L, 1);
    hs_file_options options = hs_read_store_options(L, 2).file;
    folder_handle *handle = hs_new_object(L, FOLDER_CLASS, sizeof *handle);
    hs_error error;
    hs_status status = hs_folder_init(&handle->folder, path, options, &error);
    return status == HS_OK ? 1 : hs_return_failure(L, status, &error);
}

void hs_register_folder_class(lua_State *L) {
    static const luaL_Reg metamethods[] = {{"__close", folder_close_method}, {NULL, NULL}};
    static const luaL_Reg methods[] = {{"board", folder_board_method},
                                       {"names", folder_names_method},
                                       {"try_names", folder_try_names_method},
                                       {"drop", folder_drop_method},
                                       {"alter", refuse_on_folder},
                                       {"erase", refuse_on_folder},
                                       {"copy", refuse_on_folder},
                                       {"close", folder_close_method},
                                       {NULL, NULL}};
    hs_new_class(L, FOLDER_CLASS, metamethods);
    lua_newtable(L);
    hs_set_functions(L, methods);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
}
