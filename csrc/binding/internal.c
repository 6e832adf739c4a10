/* `hiscore._internal`: what the bundled Lua modules and the specs need, grouped by who uses it.
 * None of it is part of the API. */
#include "base/unicode.h"
#include "binding/arguments.h"
#include "binding/codec.h"
#include "binding/functions.h"
#include "binding/methods.h"
#include "binding/program_files.h"
#include "core/check.h"
#include "core/rules.h"
#include "os/os.h"
#include "store/backend.h"
#include "store/board_name.h"

static int verify_function(lua_State *L) {
    const hs_board *board = hs_readable(L, hs_check_handle(L, hs_close_board));
    const char *fault = hs_board_fault(board);
    if (fault) {
        hs_raise(L, fault);
    }
    hs_push_count(L, board->order.height ? board->order.height : 1);
    return 1;
}

static int memory_function(lua_State *L) {
    hs_push_count(L, hs_get_state(L)->heap.in_use);
    return 1;
}

/* A letter for each code point: U capital, L other letter, M mark, S space, C control, O other. Nil
 * for invalid UTF-8. */
static int character_classes_function(lua_State *L) {
    static const char letters[] = "OULMSC"; /* in the order of hs_character_class */
    hs_slice text = hs_check_string(L, 1, 1, "text");
    if (!hs_utf8_valid(text)) {
        lua_pushnil(L);
        return 1;
    }
    hs_scratch *scratch = hs_push_scratch(L);
    while (text.length > 0) {
        uint32_t code_point = 0;
        size_t length = hs_utf8_decode(text, &code_point);
        hs_buffer_repeat(&scratch->bytes, letters[hs_classify(code_point)], 1);
        text = hs_slice_after(text, length);
    }
    return hs_return_bytes(L, scratch);
}

static int clean_board_name_function(lua_State *L) {
    hs_board_name name;
    hs_error error;
    hs_status status = hs_clean_board_name(hs_check_string(L, 1, 1, "name"), &name, &error);
    if (status != HS_OK) {
        return hs_return_failure(L, status, &error);
    }
    lua_pushstring(L, name.text);
    return 1;
}

/* clean_id(id, name_length): the string as a board would hold it, or the failure. */
static int clean_id_function(lua_State *L) {
    union {
        char room[sizeof(hs_schema) + sizeof(hs_column)];
        hs_schema schema;
    } only_ids = {{0}};
    hs_schema *schema = &only_ids.schema;
    schema->columns[0] = (hs_column){.name = "name", .type = HS_TYPE_STRING};
    hs_value id = hs_string_value(hs_check_string(L, 1, 1, "id"));
    schema->rules.name_length = (uint32_t)hs_optional_count(L, 2, "name_length", 1, 0);
    hs_error error;
    if (hs_check_type(schema, 0, &id, &error) != HS_OK) {
        return hs_return_failure(L, HS_INVALID, &error);
    }
    hs_push_value(L, id);
    return 1;
}

/* The third upvalue holds the schema. */
static int check_row(lua_State *L) {
    lua_pushvalue(L, lua_upvalueindex(3));
    lua_insert(L, 1);
    hs_call call = {.handle = lua_touserdata(L, 1)};
    const hs_schema *schema = hs_schema_of(&call);
    hs_read_submit(L, &call);
    hs_error error;
    if (hs_check_submit(schema, call.rows, &error) != HS_OK) {
        return hs_return_failure(L, HS_INVALID, &error);
    }
    lua_createtable(L, 0, schema->column_count);
    for (int i = 0; i < schema->column_count; i++) {
        hs_set_value(L, schema->columns[i].name, call.rows[i]);
    }
    return 1;
}

/* row_checker(options): a function that takes what `submit` does, and gives the row as it would be
 * stored, or the failure. Under keep = "sum" it gives just the amounts, and applies no bounds. */
static int row_checker_function(lua_State *L) {
    lua_settop(L, 1);
    hs_push_board(L, 1, NULL);
    int board = lua_gettop(L);
    hs_push_blame(L, "submit", HS_BLAME_CALLER);
    lua_pushvalue(L, board);
    lua_pushcclosure(L, check_row, 3);
    return 1;
}

/* Makes the folders that lead to a path. */
static int make_folders_function(lua_State *L) {
    hs_path path;
    hs_error error;
    size_t made = 0;
    bool is_made = hs_os_absolute(hs_check_path(L, 1), &path, &error) == HS_OK &&
                   hs_os_make_folders(path.text, true, &made, &error) == HS_OK;
    return hs_return_status(L, is_made ? HS_OK : HS_IO, &error);
}

/* As `board:options()` would give them. */
static int check_options_function(lua_State *L) {
    hs_handle *handle = hs_push_board(L, 1, NULL);
    hs_push_options(L, handle->board.schema, &handle->settings);
    return 1;
}

/* As `board:refresh()`, but returns true or the failure. Any other kind of board is left alone. */
static int refresh_function(lua_State *L) {
    hs_handle *handle = hs_to_object(L, 1, HS_BOARD_CLASS);
    hs_error error;
    hs_status status = handle ? hs_update_handle(L, handle, &error) : HS_OK;
    return hs_return_status(L, status, &error);
}

/* Whether a board is closed, or its last call found it gone. Nil for any other kind of board. */
static int is_stale_function(lua_State *L) {
    hs_handle *handle = hs_to_object(L, 1, HS_BOARD_CLASS);
    handle ? lua_pushboolean(L, handle->closed || hs_is_gone(handle)) : lua_pushnil(L);
    return 1;
}

static int process_id_function(lua_State *L) {
    hs_push_count(L, hs_os_process_id());
    return 1;
}

/* A userdata with that metatable, since `#` ignores a table's __len before Lua 5.2. */
static int proxy_function(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    hs_new_userdata(L, 0);
    lua_pushvalue(L, 1);
    lua_setmetatable(L, -2);
    return 1;
}

/* Leaves the group on the stack, above the table that it joins. */
static void push_group(lua_State *L, const char *name, const luaL_Reg *functions) {
    lua_newtable(L);
    hs_set_functions(L, functions);
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, name);
}

void hs_push_internal(lua_State *L) {
    static const luaL_Reg programs[] = {
        {"open", hs_lua_open_for_program},   {"load", hs_lua_load_for_program},
        {"parse", hs_lua_parse_for_program}, {"character_classes", character_classes_function},
        {"refresh", refresh_function},       {"survey", hs_lua_survey},
        {"parse_value", hs_lua_parse_value}, {"back_up", hs_lua_back_up},
        {"save_text", hs_lua_save_text},     {"board_path", hs_lua_board_path},
        {"strays", hs_lua_strays},           {NULL, NULL}};
    static const luaL_Reg values[] = {
        {"clean_id", clean_id_function}, {"row_checker", row_checker_function}, {NULL, NULL}};
    static const luaL_Reg stores[] = {{"clean_board_name", clean_board_name_function},
                                      {"is_stale", is_stale_function},
                                      {NULL, NULL}};
    static const luaL_Reg sqlite[] = {
        {"attach", hs_lua_attach}, {"make_folders", make_folders_function}, {NULL, NULL}};
    static const luaL_Reg redis[] = {{"codec", hs_new_codec},
                                     {"proxy", proxy_function},
                                     {"process_id", process_id_function},
                                     {NULL, NULL}};
    static const luaL_Reg specs[] = {
        {"verify", verify_function}, {"memory", memory_function}, {NULL, NULL}};
    hs_register_codec_class(L);
    lua_newtable(L);
    push_group(L, "programs", programs);
    lua_pop(L, 1);

    push_group(L, "values", values);
    hs_push_blame(L, "rows_json", HS_BLAME_CALLER);
    hs_push_scratch(L);
    lua_pushcclosure(L, hs_lua_rows_json, 3);
    lua_setfield(L, -2, "rows_json");
    lua_pop(L, 1);

    push_group(L, "stores", stores);
    hs_push_blame(L, "check_options", HS_BLAME_NOBODY);
    lua_pushcclosure(L, check_options_function, 2);
    lua_setfield(L, -2, "check_options");
    hs_push_blame(L, "new", HS_BLAME_NOBODY);
    lua_pushcclosure(L, hs_lua_new, 2);
    lua_setfield(L, -2, "new");
    hs_push_option_lists(L);
    lua_setfield(L, -2, "options");
    lua_pop(L, 1);

    push_group(L, "sqlite", sqlite);
    hs_set_count(L, "backend_version", HS_BACKEND_VERSION);
    lua_pop(L, 1);

    push_group(L, "redis", redis);
    hs_push_blame(L, "close", HS_BLAME_CALLERS_CALLER);
    lua_pushcclosure(L, hs_close_codec, 2);
    lua_setfield(L, -2, "close");
    hs_push_blame(L, "modify", HS_BLAME_THIRD_CALLER);
    lua_pushcclosure(L, hs_read_codec_verdict, 2);
    lua_setfield(L, -2, "read_verdict");
    hs_set_count(L, "default_remember", HS_DEFAULT_REMEMBER);
    hs_push_borrowed_methods(L);
    lua_setfield(L, -2, "methods");
    lua_pop(L, 1);

    push_group(L, "specs", specs);
    lua_pop(L, 1);
}
