#include "binding/options.h"

#include <math.h>

#include "base/number.h"

#define CHOICES(...)                                                                               \
    .choices = (const char *const[]) {                                                             \
        __VA_ARGS__, NULL                                                                          \
    } /* in their enum's order */
#define IN_COLUMN(field) offsetof(hs_column_plan, field)
#define IN_RULES(field) offsetof(hs_options, blueprint.rules.field)
#define IN_SETTINGS(field) offsetof(hs_options, settings.field)

static void read_decimals(lua_State *L, hs_given given, void *into) {
    size_t decimals = hs_check_count(L, given.argument, given.index, given.what, 0);
    if (decimals > HS_MAX_DECIMALS) {
        hs_raise_type(L, given.argument, given.index, given.what, "a whole number from 0 to 9");
    }
    ((hs_column_plan *)into)->decimals = (uint8_t)(decimals + 1);
}

static void push_decimals(lua_State *L, const void *from) {
    const hs_column_plan *plan = from;
    if (plan->decimals) {
        hs_push_count(L, plan->decimals - 1U);
    }
}

/* A database stores a column's settings in this order. */
static const hs_option column_options[] = {
    {.name = "type",
     HS_OPTIONAL_CHOICE,
     IN_COLUMN(type),
     HS_FIXED,
     CHOICES("number", "integer", "duration", "string", "time")},
    {.name = "label", HS_TEXT, IN_COLUMN(label), HS_ALTERABLE},
    {.name = "min", HS_CELL, IN_COLUMN(limits.min), HS_ALTERABLE},
    {.name = "max", HS_CELL, IN_COLUMN(limits.max), HS_ALTERABLE},
    {.name = "default", HS_CELL, IN_COLUMN(limits.fallback), HS_FIXED},
    {.name = "sum", HS_OPTIONAL_FLAG, IN_COLUMN(sum), HS_FIXED},
    {.name = "decimals", .scope = HS_FIXED, .read = read_decimals, .push = push_decimals},
    {0}};

static int check_short_list(lua_State *L, hs_given given, int most) {
    size_t length = hs_check_list(L, given.argument, given.index, given.what);
    if (length > (size_t)most) {
        hs_raise_argument(L, given.argument, "%s takes at most %d entries, got %d", given.what,
                          most, (int)length);
    }
    return (int)length;
}

static void read_order(lua_State *L, hs_given given, void *into) {
    hs_blueprint *blueprint = &((hs_options *)into)->blueprint;
    blueprint->has_order = true;
    blueprint->key_count = check_short_list(L, given, HS_MAX_KEYS);
    for (int i = 0; i < blueprint->key_count; i++) {
        lua_rawgeti(L, given.index, i + 1);
        blueprint->order[i] = hs_check_string(L, given.argument, -1, "each key in option 'order'");
    }
}

static void push_order(lua_State *L, const void *from) {
    const hs_schema *schema = ((const hs_options *)from)->schema;
    lua_createtable(L, schema->key_count, 0);
    for (int key = 0; key < schema->key_count; key++) {
        const hs_column *column = &schema->columns[schema->keys[key]];
        lua_pushfstring(L, "%s %s", column->name, column->descending ? "desc" : "asc");
        lua_rawseti(L, -2, key + 1);
    }
}

/* The column's name, or its table, is on top of the stack. */
static void read_column(lua_State *L, int argument, hs_column_plan *plan) {
    int index = lua_gettop(L);
    bool has_options = lua_istable(L, index);
    if (has_options) {
        lua_rawgeti(L, index, 1);
    }
    plan->name = hs_check_string(L, argument, -1, "each name in option 'columns'");
    if (has_options) {
        const char *owner = lua_pushfstring(L, " of column %s", hs_quote(plan->name).text);
        hs_read_column_table(L, (hs_given){argument, index, owner}, column_options, plan);
    }
}

static void read_columns(lua_State *L, hs_given given, void *into) {
    hs_blueprint *blueprint = &((hs_options *)into)->blueprint;
    blueprint->has_columns = true;
    blueprint->column_count = check_short_list(L, given, HS_MAX_COLUMNS);
    for (int i = 0; i < blueprint->column_count; i++) {
        luaL_checkstack(L, LUA_MINSTACK, "not enough memory");
        lua_rawgeti(L, given.index, i + 1);
        read_column(L, given.argument, &blueprint->columns[i]);
    }
}

static void push_columns(lua_State *L, const void *from) {
    const hs_schema *schema = ((const hs_options *)from)->schema;
    lua_createtable(L, schema->column_count, 0);
    for (int column = 0; column < schema->column_count; column++) {
        hs_column_plan plan = hs_plan_of(schema, column);
        char label[HS_MAX_ID_BYTES]; /* a finalizer may close the store that holds an altered one */
        plan.label.bytes = memcpy(label, plan.label.bytes, plan.label.length);
        hs_push_option_table(L, column_options, &plan);
        lua_pushstring(L, schema->columns[column].name);
        lua_rawseti(L, -2, 1);
        lua_rawseti(L, -2, column + 1);
    }
}

static void read_id(lua_State *L, hs_given given, void *into) {
    hs_blueprint *blueprint = &((hs_options *)into)->blueprint;
    if (lua_type(L, given.index) == LUA_TSTRING) {
        blueprint->id = hs_to_slice(L, given.index);
    } else if (lua_toboolean(L, given.index)) {
        hs_raise_type(L, given.argument, given.index, given.what, "a column's name or false");
    } else {
        blueprint->nameless = true;
    }
}

static void push_id(lua_State *L, const void *from) {
    const hs_schema *schema = ((const hs_options *)from)->schema;
    if (schema->id == HS_NONE) {
        lua_pushboolean(L, false);
    } else {
        lua_pushstring(L, schema->columns[schema->id].name);
    }
}

static void read_groups(lua_State *L, hs_given given, void *into) {
    hs_blueprint *blueprint = &((hs_options *)into)->blueprint;
    blueprint->rules.group_count = (uint8_t)check_short_list(L, given, HS_MAX_GROUPS);
    for (int i = 0; i < blueprint->rules.group_count; i++) {
        lua_rawgeti(L, given.index, i + 1);
        blueprint->groups[i] =
            hs_check_string(L, given.argument, -1, "each name in option 'groups'");
    }
}

static void push_groups(lua_State *L, const void *from) {
    const hs_schema *schema = ((const hs_options *)from)->schema;
    if (schema->rules.group_count) {
        lua_createtable(L, schema->rules.group_count, 0);
    }
    for (int column = 0; column < schema->column_count; column++) {
        if (schema->columns[column].group) {
            lua_pushstring(L, schema->columns[column].name);
            lua_rawseti(L, -2, schema->columns[column].group);
        }
    }
}

/* A token is kept at least that long, so a fraction counts as a second. */
static void read_remember(lua_State *L, hs_given given, void *into) {
    double seconds = lua_type(L, given.index) == LUA_TNUMBER ? lua_tonumber(L, given.index) : 0;
    if (!(seconds > 0)) {
        hs_raise_type(L, given.argument, given.index, given.what, "a number of seconds above 0");
    }
    uint32_t whole = seconds < UINT32_MAX ? (uint32_t)seconds : UINT32_MAX;
    ((hs_options *)into)->blueprint.rules.remember =
        whole + (whole < seconds && whole < UINT32_MAX);
}

static void push_remember(lua_State *L, const void *from) {
    uint32_t seconds = ((const hs_options *)from)->schema->rules.remember;
    if (seconds) {
        hs_push_real(L, seconds == UINT32_MAX ? HUGE_VAL : seconds);
    }
}

/* The call that makes the board reads the rows, once it has the schema. */
static void check_starters(lua_State *L, hs_given given, void *into) {
    (void)into;
    hs_check_list(L, given.argument, given.index, given.what);
}

static void read_format(lua_State *L, hs_given given, void *into) {
    hs_text_options *text = &((hs_options *)into)->settings.text;
    hs_slice format = hs_check_string(L, given.argument, given.index, given.what);
    text->format = hs_slice_equal(format, hs_slice_of("tsv"))   ? HS_FORMAT_TSV
                   : hs_slice_equal(format, hs_slice_of("csv")) ? HS_FORMAT_CSV
                                                                : HS_FORMAT_TEMPLATE;
    text->pattern = text->format == HS_FORMAT_TEMPLATE ? format.bytes : NULL;
    if (text->pattern && (!strchr(format.bytes, '{') || strlen(format.bytes) != format.length)) {
        hs_raise_type(L, given.argument, given.index, given.what,
                      "\"tsv\", \"csv\" or a template such as \"{name} {score}\"");
    }
}

static void push_format(lua_State *L, const void *from) {
    const hs_text_options *text = &((const hs_options *)from)->settings.text;
    lua_pushstring(L, text->format == HS_FORMAT_TSV   ? "tsv"
                      : text->format == HS_FORMAT_CSV ? "csv"
                                                      : text->pattern);
}

/* Runs after read_format. A header that a board only remembers gives way to a template. */
static void check_header(lua_State *L, hs_given given, void *into) {
    if (lua_toboolean(L, given.index) && ((hs_options *)into)->settings.text.pattern) {
        hs_raise_argument(L, given.argument,
                          "%s cannot be true with a template, which has no header", given.what);
    }
}

/* A database stores the fixed options in this order. The last STORE_OPTIONS are also a store's. */
enum { STORE_OPTIONS = 2 };
static const hs_option board_options[] = {
    {.name = "order", .scope = HS_SHAPING, .read = read_order, .push = push_order},
    {.name = "columns", .scope = HS_SHAPING, .read = read_columns, .push = push_columns},
    {.name = "id", .scope = HS_FIXED, .read = read_id, .push = push_id},
    {.name = "keep",
     HS_CHOICE,
     IN_RULES(keep),
     HS_FIXED,
     CHOICES("all", "best", "last", "sum", "first")},
    {.name = "capacity", HS_LIMIT, IN_RULES(capacity), HS_SHAPING},
    {.name = "ties",
     HS_CHOICE,
     IN_RULES(ties),
     HS_FIXED,
     CHOICES("ordinal", "competition", "dense")},
    {.name = "name_length", HS_LIMIT, IN_RULES(name_length), HS_FIXED},
    {.name = "groups", .scope = HS_ADDED_ON, .read = read_groups, .push = push_groups},
    {.name = "remember", .scope = HS_ADDED_ON, .read = read_remember, .push = push_remember},
    {.name = "starters", .scope = HS_OPENING, .read = check_starters},
    {.name = "create", HS_FLAG, IN_SETTINGS(file.create), HS_OPENING, .fallback = true},
    {.name = "format", .read = read_format, .push = push_format},
    {.name = "header", HS_OPTIONAL_FLAG, IN_SETTINGS(text.header), .read = check_header},
    {.name = "decimal", HS_OPTIONAL_CHOICE, IN_SETTINGS(text.decimal), CHOICES(".", ",")},
    {.name = "encoding",
     HS_OPTIONAL_CHOICE,
     IN_SETTINGS(text.encoding),
     CHOICES("utf-8", "utf-16le", "utf-16be", "windows-1252")},
    {.name = "on_error", HS_CHOICE, IN_SETTINGS(text.on_error), CHOICES("fail", "skip", "recover")},
    {.name = "timeout", HS_SECONDS, IN_SETTINGS(file.timeout), .fallback = 5},
    {.name = "sync", HS_FLAG, IN_SETTINGS(file.sync), .fallback = true},
    {0}};

static const hs_option *const store_options =
    board_options + HS_COUNT_OF(board_options) - 1 - STORE_OPTIONS;

hs_settings hs_default_settings(void) {
    hs_options options;
    options.settings = (hs_settings){0};
    hs_set_fallbacks(board_options, &options);
    return options.settings;
}

void hs_read_options(lua_State *L, int argument, hs_options *options) {
    hs_read_option_table(L, argument, board_options, options);
}

hs_settings hs_read_store_options(lua_State *L, int argument) {
    hs_options options = {.settings = hs_default_settings()};
    hs_read_option_table(L, argument, store_options, &options);
    return options.settings;
}

int hs_read_duration_places(lua_State *L, int argument) {
    static const hs_option options[] = {{.name = "decimals", .read = read_decimals}, {0}};
    hs_column_plan plan = {.decimals = HS_DURATION_PLACES + 1};
    if (lua_istable(L, argument)) {
        hs_read_option_table(L, argument, options, &plan);
    }
    return plan.decimals - 1;
}

void hs_push_options(lua_State *L, const hs_schema *schema, const hs_settings *settings) {
    hs_options options = {
        .blueprint.rules = schema->rules, .settings = *settings, .schema = schema};
    hs_push_option_table(L, board_options, &options);
}

void hs_push_option_lists(lua_State *L) {
    hs_options defaults = {.settings = hs_default_settings()};
    lua_newtable(L);
    hs_push_option_list(L, board_options, &defaults);
    lua_setfield(L, -2, "board");
    hs_push_option_list(L, store_options, &defaults);
    lua_setfield(L, -2, "store");
    hs_push_option_list(L, column_options, NULL);
    lua_setfield(L, -2, "column");
}
