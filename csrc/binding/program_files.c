#include "binding/program_files.h"

#include "store/backup.h"
#include "store/folder.h"

static void push_found_column(lua_State *L, const hs_found_column *column, hs_slice strings) {
    lua_newtable(L);
    if (column->label.length > 0) {
        lua_pushlstring(L, strings.bytes + column->label.offset, column->label.length);
        lua_setfield(L, -2, "label");
    }
    hs_set_count(L, "values", column->values);
    hs_set_count(L, "numbers", column->numbers);
    hs_set_count(L, "clocks", column->clocks);
    hs_set_count(L, "times", column->times);
    hs_set_count(L, "inexact", column->inexact);
    hs_set_count(L, "integers", column->integers);
    hs_set_count(L, "long_integers", column->long_integers);
    hs_set_count(L, "decimals", column->decimals);
    lua_pushboolean(L, column->may_be_thousands);
    lua_setfield(L, -2, "may_be_thousands");
    hs_set_count(L, "doubles", column->doubles);
    hs_set_count(L, "places", column->places);
    hs_set_count(L, "last_place", column->last_place);
    hs_set_count(L, "rises", column->rises);
    hs_set_count(L, "falls", column->falls);
}

/* survey(path, options, text): the findings of text/findings.h, or the failure. With `text`, `path`
 * is only what messages call it. `options` has columns only for a template. */
int hs_lua_survey(lua_State *L) {
    lua_settop(L, 3);
    const char *path = hs_check_path(L, 1);
    hs_handle *handle = hs_push_board(L, 2, NULL);
    hs_scratch *scratch = hs_push_scratch(L);
    hs_reading reading = {&handle->board, &handle->settings.text, path};
    hs_findings found = {0};
    hs_error error;
    bool is_file = lua_isnil(L, 3);
    hs_status status =
        is_file ? hs_read_file(path, handle->settings.file, reading, &scratch->bytes, &error)
                : HS_OK;
    if (status == HS_OK) {
        hs_slice text =
            is_file ? hs_buffer_slice(&scratch->bytes) : hs_check_string(L, 3, 3, "text");
        hs_sink sink = {.board = &handle->board,
                        .path = path,
                        .options = reading.text,
                        .report = &scratch->report,
                        .error = &error};
        status = hs_survey_text(&sink, text, &found);
    }
    if (status != HS_OK) {
        hs_free_scratch(scratch);
        return hs_return_failure(L, status, &error);
    }
    lua_newtable(L);
    for (size_t i = 0; i < found.count; i++) {
        push_found_column(L, &found.columns[i], hs_buffer_slice(&scratch->report.strings));
        lua_rawseti(L, -2, (int)i + 1);
    }
    if (found.untitled > 0) {
        lua_pushlstring(L, scratch->report.strings.bytes, found.untitled);
        lua_setfield(L, -2, "untitled");
    }
    hs_set_count(L, "width", found.width);
    hs_set_count(L, "rows", found.rows);
    hs_set_string(L, "separator", found.separator);
    hs_set_string(L, "language", found.language);
    hs_set_string(L, "header",
                  found.has_quoted_header ? "quoted"
                  : found.has_header      ? "bare"
                                          : NULL);
    hs_free_scratch(scratch);
    return 1;
}

/* parse_value(text, type): the number that a file's field would give, or nil. */
int hs_lua_parse_value(lua_State *L) {
    static const char *const types[] = {"number", "integer", "duration", "time", NULL};
    static const hs_column columns[] = {{.name = "", .type = HS_TYPE_NUMBER},
                                        {.name = "", .type = HS_TYPE_INTEGER},
                                        {.name = "", .type = HS_TYPE_DURATION},
                                        {.name = "", .type = HS_TYPE_INTEGER, .is_time = true}};
    const hs_column *column = &columns[luaL_checkoption(L, 2, NULL, types)];
    hs_value value;
    hs_error unused;
    if (hs_parse_value(column, hs_check_string(L, 1, 1, "text"), &value, &unused) != HS_OK) {
        value.kind = HS_NIL;
    }
    hs_push_value(L, value);
    return 1;
}

/* back_up(path): sees to it that one of the file's automatic backups holds what it does. */
int hs_lua_back_up(lua_State *L) {
    const char *path = hs_check_path(L, 1);
    hs_scratch *scratch = hs_push_scratch(L);
    hs_claim claim;
    hs_path made;
    hs_error error;
    hs_status status = hs_claim_file(path, hs_default_settings().file, &claim, &error);
    if (status == HS_OK) {
        status = hs_read_file(path, claim.options, (hs_reading){0}, &scratch->bytes, &error);
        status = status == HS_OK ? hs_back_up(&claim, &scratch->bytes, &made, &error) : status;
        hs_release_claim(&claim);
    }
    hs_free_scratch(scratch);
    return hs_return_status(L, status, &error);
}

/* save_text(path, text): replaces a file as `board:save` does. */
int hs_lua_save_text(lua_State *L) {
    const char *path = hs_check_path(L, 1);
    hs_slice text = hs_check_string(L, 2, 2, "text");
    hs_claim claim;
    hs_error error;
    hs_status status = hs_claim_file(path, hs_default_settings().file, &claim, &error);
    if (status == HS_OK) {
        status = hs_put_file(&claim, claim.target.text, text, &error);
        hs_release_claim(&claim);
    }
    return hs_return_status(L, status, &error);
}

static hs_status note_stray(void *strays, const char *file, hs_error *error) {
    hs_board_name name;
    if (!hs_board_of_file(file, &name)) {
        hs_buffer_append(strays, file, strlen(file) + 1);
    }
    return ((hs_buffer *)strays)->failed ? hs_fail_memory(error) : HS_OK;
}

/* strays(folder): the names in it that are not those of boards' files, each ending in a NUL. */
int hs_lua_strays(lua_State *L) {
    const char *path = hs_check_path(L, 1);
    hs_scratch *scratch = hs_push_scratch(L);
    hs_error error;
    hs_status status = hs_os_list(path, note_stray, &scratch->bytes, &error);
    return status == HS_OK ? hs_return_bytes(L, scratch) : hs_return_failure(L, status, &error);
}

/* board_path(folder, name): the file of a folder's board, whether or not it exists. */
int hs_lua_board_path(lua_State *L) {
    hs_folder folder;
    hs_board_name name;
    hs_path path;
    hs_error error;
    const char *folder_path = hs_check_path(L, 1);
    hs_status status = hs_clean_board_name(hs_check_string(L, 2, 2, "name"), &name, &error);
    if (status == HS_OK) {
        status = hs_folder_init(&folder, folder_path, hs_default_settings().file, &error);
    }
    status = status == HS_OK ? hs_folder_path(&folder, &name, &path, &error) : status;
    if (status != HS_OK) {
        return hs_return_failure(L, status, &error);
    }
    lua_pushstring(L, path.text);
    return 1;
}
