/* The rows of a server's reply as JSON. Values are spelled as by private/json.lua, and strings
 * escaped as by lua-cjson. */
#include "binding/functions.h"
#include "binding/values.h"
#include "core/reads.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROWS_ARGUMENT = 1, NAMES_ARGUMENT, COLUMNS_ARGUMENT, SELECTION_ARGUMENT };
enum { RANK_FIELD, POSITION_FIELD, PLAYER_FIELD, NAME_FIELD, REPLAY_FIELD, VALUE_FIELDS };

typedef struct json_field {
    const char *key;
    bool is_integer;
    int column; /* of the board that is read */
    hs_value value;
} json_field;

static HS_ALWAYS_INLINE void put_json(hs_buffer *json, const char *text) {
    hs_buffer_append(json, text, strlen(text));
}

static void put_json_string(hs_buffer *json, hs_slice text) {
    static const char special[] = "\"\\/\b\f\n\r\t", letters[] = "\"\\/bfnrt";
    size_t written = 0;
    put_json(json, "\"");
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        if (byte < ' ' || byte == '"' || byte == '\\' || byte == '/' || byte == 0x7F) {
            const char *known = memchr(special, byte, sizeof special - 1);
            char escape[sizeof "\\u0000"] = {'\\'};
            if (known) {
                escape[1] = letters[known - special];
            } else {
                (void)snprintf(escape, sizeof escape, "\\u%04x", byte);
            }
            hs_buffer_append(json, text.bytes + written, i - written);
            put_json(json, escape);
            written = i + 1;
        }
    }
    hs_buffer_append(json, text.bytes + written, text.length - written);
    put_json(json, "\"");
}

/* Most readers would round an integer from 2^53 up, so there it is written as a string. */
static void put_json_number(hs_buffer *json, hs_value number, bool is_integer) {
    double real = number.kind == HS_INTEGER ? (double)number.integer : number.real;
    bool is_large = real >= 0x1p53 || real <= -0x1p53;
    hs_numeral numeral;
    int64_t whole = 0;
    if (number.kind == HS_INTEGER ||
        (hs_real_is_integer(real, &whole) && (!is_large || HS_HAS_INTEGERS))) {
        numeral = hs_spell_number(number);
    } else {
        int digits = 15;
        do {
            (void)snprintf(numeral.text, sizeof numeral.text, "%.*g", digits, real);
        } while (++digits <= 17 && strtod(numeral.text, NULL) != real);
    }
    if (is_large && is_integer) {
        put_json_string(json, hs_slice_of(numeral.text));
    } else {
        put_json(json, numeral.text);
    }
}

static void put_json_members(hs_buffer *json, const json_field *field, const json_field *end) {
    for (size_t start = json->length; field < end; field++) {
        if (field->value.kind != HS_NIL) {
            hs_buffer_append(json, ",", json->length > start);
            put_json_string(json, hs_slice_of(field->key));
            put_json(json, ":");
            if (field->value.kind == HS_STRING) {
                put_json_string(json, field->value.string);
            } else {
                put_json_number(json, field->value, field->is_integer);
            }
        }
    }
}

static void put_json_row(hs_buffer *json, const json_field *fields, int count) {
    put_json(json, json->length > 0 ? ",{" : "{");
    put_json_members(json, fields, fields + REPLAY_FIELD);
    hs_value replay = fields[REPLAY_FIELD].value;
    if (replay.kind == HS_STRING && replay.string.length > 0) {
        put_json(json, ",\"replay\":");
        put_json_string(json, replay.string);
    }
    put_json(json, ",\"values\":{");
    put_json_members(json, fields + VALUE_FIELDS, fields + count);
    put_json(json, "}}");
}

static void put_table_rows(lua_State *L, hs_buffer *json, json_field *fields, int count) {
    int row = lua_gettop(L) + 1;
    for (int i = 1; (size_t)i <= hs_raw_length(L, ROWS_ARGUMENT); i++) {
        lua_rawgeti(L, ROWS_ARGUMENT, i);
        for (int field = 0; field < count; field++) {
            if (field == NAME_FIELD) {
                lua_pushvalue(L, -1);
                lua_gettable(L, NAMES_ARGUMENT);
            } else {
                lua_getfield(L, row, fields[field].key);
            }
            int type = lua_type(L, -1);
            fields[field].value = type == LUA_TSTRING   ? hs_string_value(hs_to_slice(L, -1))
                                  : type == LUA_TNUMBER ? hs_to_number(L, -1)
                                                        : (hs_value){.kind = HS_NIL};
        }
        put_json_row(json, fields, count);
        lua_settop(L, row - 1);
    }
}

/* The players who are not among the names go to `scratch->strings`, each before a blank. */
static void put_board_rows(lua_State *L, hs_scratch *scratch, json_field *fields, int count) {
    hs_handle *whole = hs_to_object(L, ROWS_ARGUMENT, HS_BOARD_CLASS);
    hs_handle *named = hs_to_object(L, NAMES_ARGUMENT, HS_BOARD_CLASS);
    luaL_argcheck(L, named, NAMES_ARGUMENT, "must be a board");
    hs_selection selection = {.by = HS_BY_POSITION};
    selection.above = hs_check_count(L, SELECTION_ARGUMENT, SELECTION_ARGUMENT, "first", 0);
    selection.below = hs_check_count(L, SELECTION_ARGUMENT + 1, SELECTION_ARGUMENT + 1, "last", 0);
    selection.positions = (hs_range){selection.above, selection.below};
    if (lua_type(L, SELECTION_ARGUMENT + 2) == LUA_TSTRING) {
        selection.by = HS_BY_PLAYER;
        selection.id = hs_string_value(hs_to_slice(L, SELECTION_ARGUMENT + 2));
    }
    const hs_board *board = hs_readable(L, whole ? whole : hs_to_handle(L, hs_close_view));
    const hs_board *names = hs_held(L, named);
    for (int field = PLAYER_FIELD; field < count; field++) {
        fields[field].column = hs_schema_find(board->schema, hs_slice_of(fields[field].key));
    }
    hs_range range = hs_select(board, &selection);
    hs_walk walk;
    bool has_row = hs_range_count(range) > 0 && hs_walk_start(&walk, board, range.first);
    for (size_t ahead = 1; has_row && ahead < hs_range_count(range); ahead++) {
        hs_walk_prefetch(&walk, board, ahead);
    }
    for (; has_row; has_row = walk.position < range.last && hs_walk_next(&walk, board)) {
        hs_value values[HS_MAX_COLUMNS];
        hs_row_values(board->schema, walk.row, values);
        for (int field = PLAYER_FIELD; field < count; field++) {
            int column = fields[field].column;
            fields[field].value = column == HS_NONE ? (hs_value){.kind = HS_NIL} : values[column];
        }
        const hs_row *player = hs_find_player(names, fields[PLAYER_FIELD].value);
        if (!player) {
            hs_slice id = fields[PLAYER_FIELD].value.string;
            hs_buffer_append(&scratch->strings, id.bytes, id.length);
            put_json(&scratch->strings, " ");
            continue;
        }
        hs_row_values(names->schema, player, values);
        fields[NAME_FIELD].value = values[1];
        fields[RANK_FIELD].value = hs_integer_value((int64_t)walk.rank);
        fields[POSITION_FIELD].value = hs_integer_value((int64_t)walk.position);
        put_json_row(&scratch->bytes, fields, count);
    }
}

/* rows_json(rows, names, columns): the rows' objects, with commas between them. `names` is a table
 * by player, and `columns` are a board's checked ones, with the player's first.
 *
 * rows_json(board, names, columns, first, last), or (..., above, below, id): the same of a range or
 * a player's surroundings, with no table for a row. Here `names` is a board in memory whose second
 * column has the names, and a second result lists the players whose rows are left out for
 * lack of one. */
int hs_lua_rows_json(lua_State *L) {
    luaL_checktype(L, COLUMNS_ARGUMENT, LUA_TTABLE);
    luaL_checkstack(L, 4 * HS_MAX_COLUMNS + LUA_MINSTACK, "not enough memory");
    lua_settop(L, SELECTION_ARGUMENT + 2);
    hs_scratch *scratch = lua_touserdata(L, lua_upvalueindex(3)); /* kept, to spare allocations */
    scratch->bytes.length = scratch->strings.length = 0;
    json_field fields[VALUE_FIELDS + HS_MAX_COLUMNS] = {{.key = "rank"},
                                                        {.key = "position"},
                                                        {.key = "player"},
                                                        {.key = "name"},
                                                        {.key = "_replay"}};
    int count = VALUE_FIELDS;
    for (int i = 2; i <= HS_MAX_COLUMNS && (size_t)i <= hs_raw_length(L, COLUMNS_ARGUMENT); i++) {
        lua_rawgeti(L, COLUMNS_ARGUMENT, i);
        lua_getfield(L, -1, "type");
        fields[count].is_integer = strcmp(luaL_checkstring(L, -1), "integer") == 0;
        lua_rawgeti(L, -2, 1);
        fields[count].key = luaL_checkstring(L, -1);
        count += strcmp(fields[count].key, fields[REPLAY_FIELD].key) != 0;
    }
    if (lua_istable(L, ROWS_ARGUMENT)) {
        put_table_rows(L, &scratch->bytes, fields, count);
    } else {
        put_board_rows(L, scratch, fields, count);
    }
    hs_check_scratch(L, scratch);
    hs_push_value(L, hs_string_value(hs_buffer_slice(&scratch->bytes)));
    hs_push_value(L, hs_string_value(hs_buffer_slice(&scratch->strings)));
    return 2;
}
