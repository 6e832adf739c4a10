/* The readers of the options of `save`, `serialize` and `format`. */
#include "binding/arguments.h"

enum { MAX_SHOWN_WIDTH = 1 << 16 };

/* The board's own settings, under those at `argument`. Board options there are ignored, so that one
 * table serves both for loading and for saving. */
static void read_write_settings(lua_State *L, int argument, hs_call *call) {
    hs_options options = {.settings = call->handle->settings};
    hs_read_options(L, argument, &options);
    hs_check_settings(L, argument, hs_schema_of(call), &options.settings);
    call->text.settings = options.settings;
}

void hs_read_serialize(lua_State *L, hs_call *call) {
    call->text.path = NULL;
    read_write_settings(L, 2, call);
}

void hs_read_save(lua_State *L, hs_call *call) {
    call->text.path = hs_check_path(L, 2);
    read_write_settings(L, 3, call);
}

/* A column of the schema, or one that every table can show; HS_NONE if it is neither. */
static int find_shown_column(const hs_schema *schema, hs_slice name) {
    return hs_slice_equal(name, hs_slice_of("rank"))       ? HS_TABLE_RANK
           : hs_slice_equal(name, hs_slice_of("position")) ? HS_TABLE_POSITION
                                                           : hs_schema_find(schema, name);
}

static void read_shown_columns(lua_State *L, hs_given given, void *into) {
    hs_call *call = into;
    call->table.count = hs_check_list(L, given.argument, given.index, given.what);
    if (call->table.count == 0 || call->table.count > HS_MAX_SHOWN_COLUMNS) {
        hs_raise_argument(L, given.argument, "%s takes 1 to %d names, got %d", given.what,
                          HS_MAX_SHOWN_COLUMNS, (int)call->table.count);
    }
    for (size_t i = 0; i < call->table.count; i++) {
        lua_rawgeti(L, given.index, (int)i + 1);
        hs_slice name = hs_check_string(L, given.argument, -1, "each name in option 'columns'");
        call->table.columns[i].column = find_shown_column(hs_schema_of(call), name);
        if (call->table.columns[i].column == HS_NONE) {
            hs_raise_argument(L, given.argument, "%s: unknown column %s", given.what,
                              hs_quote(name).text);
        }
        lua_pop(L, 1);
    }
}

/* The shown column that the key below the top of the stack means, by its place or its name. */
static hs_table_column *column_of_width(lua_State *L, hs_given given, hs_call *call) {
    int type = lua_type(L, -2);
    for (size_t i = 0; i < call->table.count; i++) {
        if (type == LUA_TSTRING
                ? find_shown_column(hs_schema_of(call), hs_to_slice(L, -2)) ==
                      call->table.columns[i].column
                : type == LUA_TNUMBER && lua_tonumber(L, -2) == (lua_Number)(i + 1)) {
            return &call->table.columns[i];
        }
    }
    hs_raise_argument(L, given.argument, "%s has the key %s, which is no column shown", given.what,
                      hs_describe(L, -2));
}

static void read_widths(lua_State *L, hs_given given, void *into) {
    if (!lua_istable(L, given.index)) {
        hs_raise_type(L, given.argument, given.index, given.what, "a table");
    }
    for (lua_pushnil(L); lua_next(L, given.index); lua_pop(L, 1)) {
        const char *what = "each width in option 'widths'";
        size_t width = hs_check_count(L, given.argument, -1, what, 1);
        if (width > MAX_SHOWN_WIDTH) {
            hs_raise_type(L, given.argument, -1, what, "at most 65536");
        }
        column_of_width(L, given, into)->width = width;
    }
}

void hs_read_format(lua_State *L, hs_call *call) {
    static const hs_option options[] = {
        {.name = "first", HS_POSITION, offsetof(hs_call, selection.positions.first)},
        {.name = "last", HS_POSITION, offsetof(hs_call, selection.positions.last)},
        {.name = "columns", .read = read_shown_columns},
        {.name = "widths", .read = read_widths}, /* needs the columns */
        {0}};
    hs_read_nothing(L, call);
    memset(&call->table, 0, sizeof call->table);
    call->table.count = hs_schema_of(call)->column_count;
    for (size_t i = 0; i < call->table.count; i++) {
        call->table.columns[i].column = (int)i;
    }
    hs_read_option_table(L, 2, options, call);
}
