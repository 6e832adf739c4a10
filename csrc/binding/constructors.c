/* The functions that make a board: empty, from text, from a file, or living in a file or in SQLite.
 */
#include "binding/functions.h"
#include "store/database_store.h"
#include "store/file_store.h"

static void push_span(lua_State *L, const hs_report *report, hs_span span) {
    lua_pushlstring(L, hs_buffer_slice(&report->strings).bytes + span.offset, span.length);
}

static void set_skipped(lua_State *L, const hs_report *report) {
    const hs_skipped_line *skipped = (const void *)report->skipped.bytes;
    lua_newtable(L);
    for (size_t i = 0; i < report->skipped.length / sizeof *skipped; i++) {
        lua_createtable(L, 0, 3);
        hs_set_count(L, "line", skipped[i].line);
        push_span(L, report, skipped[i].reason);
        lua_setfield(L, -2, "reason");
        push_span(L, report, skipped[i].text);
        lua_setfield(L, -2, "text");
        lua_rawseti(L, -2, (int)i + 1);
    }
    lua_setfield(L, -2, "skipped");
}

static void push_report(lua_State *L, const hs_report *report) {
    lua_createtable(L, 0, 4);
    hs_set_count(L, "rows", report->rows);
    hs_set_count(L, "dropped", report->dropped);
    set_skipped(L, report);
    const hs_span *ignored = (const void *)report->ignored.bytes;
    lua_newtable(L);
    for (size_t i = 0; i < report->ignored.length / sizeof *ignored; i++) {
        push_span(L, report, ignored[i]);
        lua_rawseti(L, -2, (int)i + 1);
    }
    lua_setfield(L, -2, "ignored");
    if (report->wants_lines) {
        const size_t *lines = (const void *)report->lines.bytes;
        lua_newtable(L);
        for (size_t i = 0; i < report->lines.length / sizeof *lines; i++) {
            hs_push_count(L, lines[i]);
            lua_rawseti(L, -2, (int)i + 1);
        }
        lua_setfield(L, -2, "lines");
    }
}

/* The stack ends with the board and then the scratch, which this frees. */
static int return_board_and_report(lua_State *L, hs_status status, hs_scratch *scratch,
                                   const hs_error *error) {
    if (status != HS_OK) {
        hs_free_scratch(scratch);
        return hs_return_failure(L, status, error);
    }
    lua_pushvalue(L, -2);
    push_report(L, &scratch->report);
    hs_free_scratch(scratch);
    return 2;
}

int hs_lua_new(lua_State *L) {
    hs_push_started_board(L, 1, NULL);
    return 1;
}

static int parse_board(lua_State *L, const char *path) {
    hs_slice text = hs_check_string(L, 1, 1, "text");
    hs_handle *handle = hs_push_board(L, 2, NULL);
    hs_scratch *scratch = hs_push_scratch(L);
    hs_error error;
    hs_status status =
        hs_read_board(&handle->board, text, path, &handle->settings.text, &scratch->report, &error);
    return return_board_and_report(L, status, scratch, &error);
}

int hs_lua_parse(lua_State *L) {
    return parse_board(L, NULL);
}

/* parse(text, options, path): reads the text as if it were that file's. */
int hs_lua_parse_for_program(lua_State *L) {
    return parse_board(L, hs_check_path(L, 3));
}

static int load_board(lua_State *L, bool for_program) {
    const char *path = hs_check_path(L, 1);
    hs_handle *handle = hs_push_board(L, 2, NULL);
    hs_scratch *scratch = hs_push_scratch(L);
    handle->settings.text.hides_advice = for_program;
    scratch->report.wants_lines = for_program;
    hs_error error;
    hs_reading reading = {&handle->board, &handle->settings.text, path};
    hs_status status = hs_read_file(path, handle->settings.file, reading, &scratch->bytes, &error);
    if (status == HS_OK) {
        status = hs_read_board(&handle->board, hs_buffer_slice(&scratch->bytes), path,
                               &handle->settings.text, &scratch->report, &error);
        handle->is_in_code_page = scratch->report.is_in_code_page;
        handle->lossy_source =
            scratch->report.lossy ? hs_hash(0, hs_buffer_slice(&scratch->bytes)) : 0;
    }
    return return_board_and_report(L, status, scratch, &error);
}

int hs_lua_load(lua_State *L) {
    return load_board(L, false);
}

int hs_lua_load_for_program(lua_State *L) {
    return load_board(L, true);
}

hs_handle *hs_push_board_for_file(lua_State *L, int argument, const hs_settings *settings) {
    hs_handle *handle = hs_push_started_board(L, argument, settings);
    if (handle->board.schema->rules.remember) {
        hs_raise_argument(
            L, argument,
            "a text file holds nothing but rows, so it has no retry keys to 'remember'; "
            "keep the board in SQLite, with hiscore.sqlite");
    }
    return handle;
}

int hs_return_opened(lua_State *L, hs_handle *handle, const char *path, hs_file_options options) {
    hs_scratch *scratch = hs_push_scratch(L);
    hs_opening opening = {.report = &scratch->report};
    hs_error error;
    hs_status status = hs_open_file_store(&handle->board, path, &handle->settings.text, options,
                                          &opening, &handle->store, &error);
    int results = return_board_and_report(L, status, scratch, &error);
    if (status == HS_OK && opening.set_aside.text[0]) {
        hs_set_string(L, "set_aside", opening.set_aside.text);
    }
    return results;
}

static int open_board(lua_State *L, bool for_program) {
    const char *path = hs_check_path(L, 1);
    hs_handle *handle = hs_push_board_for_file(L, 2, NULL);
    handle->settings.text.hides_advice = for_program;
    return hs_return_opened(L, handle, path, handle->settings.file);
}

int hs_lua_open(lua_State *L) {
    return open_board(L, false);
}

int hs_lua_open_for_program(lua_State *L) {
    return open_board(L, true);
}

/* attach(options, fields, backend, follower): a board that lives in the backend, which it closes
 * with itself. `fields` names the stored columns in their order, and handle.c describes `follower`.
 */
int hs_lua_attach(lua_State *L) {
    lua_settop(L, 4);
    hs_handle *handle = hs_push_board(L, 1, NULL);
    hs_board *board = &handle->board;
    hs_field_order order = hs_check_field_order(L, 2, board->schema);
    hs_backend **backend = (hs_backend **)lua_touserdata(L, 3);
    luaL_argcheck(L, backend && hs_raw_length(L, 3) == sizeof(hs_backend *) && *backend, 3,
                  "no backend");
    lua_pushvalue(L, 4);
    int follower = luaL_ref(L, LUA_REGISTRYINDEX);
    hs_error error;
    handle->store = hs_new_database_store(*backend, (hs_schema *)board->schema, order, board->heap);
    if (!handle->store) {
        luaL_unref(L, LUA_REGISTRYINDEX, follower);
        return hs_return_failure(L, hs_fail_memory(&error), &error);
    }
    *backend = NULL;
    *hs_follower_of(handle->store) = follower;
    hs_status status = hs_update_handle(L, handle, &error);
    return status == HS_OK ? 1 : hs_return_failure(L, status, &error);
}
