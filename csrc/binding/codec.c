#include "binding/codec.h"

#include "binding/arguments.h"
#include "binding/rows.h"
#include "core/check.h"
#include "core/merge.h"
#include "core/sort.h"
#include "core/writes.h"

#define CODEC_CLASS "hiscore.codec"

enum { WORD_DIGITS = 16, ARRIVAL_DIGITS = 16 };

int hs_close_codec(lua_State *L) {
    hs_to_handle(L, hs_close_codec)->closed = true;
    return 0;
}

int hs_new_codec(lua_State *L) {
    hs_handle_class codecs = {CODEC_CLASS, hs_close_codec, sizeof(hs_codec)};
    hs_codec *codec = (hs_codec *)hs_push_handle(L, 1, NULL, codecs);
    const hs_schema *schema = codec->handle.board.schema;
    codec->format = (hs_line_format){schema, hs_check_field_order(L, 2, schema)};
    return 1;
}

static const hs_codec *to_codec(lua_State *L) {
    return (const hs_codec *)hs_to_handle(L, hs_close_codec);
}

/* In hex digits, which sort as the words do. */
static void push_words(lua_State *L, const hs_word *words, size_t count) {
    char digits[HS_MAX_KEYS * WORD_DIGITS];
    for (size_t i = 0; i < count * WORD_DIGITS; i++) {
        digits[i] = "0123456789abcdef"[words[i / WORD_DIGITS] >> (60 - i % WORD_DIGITS * 4) & 15];
    }
    lua_pushlstring(L, digits, count * WORD_DIGITS);
}

/* A checked value as a line has it. */
static void push_field(lua_State *L, hs_value value) {
    hs_scratch *field = hs_push_scratch(L);
    int scratch = lua_gettop(L);
    hs_write_stored_field(value, &field->bytes);
    hs_return_bytes(L, field);
    lua_replace(L, scratch);
}

static void push_id_field(lua_State *L, const hs_codec *codec, hs_value id) {
    const hs_schema *schema = codec->format.schema;
    hs_error ignored;
    hs_buffer field = {.heap = codec->handle.board.heap};
    if (id.kind != HS_NIL && hs_check_type(schema, schema->id, &id, &ignored) == HS_OK) {
        hs_write_stored_field(id, &field);
    }
    char copy[2 * HS_MAX_ID_BYTES + 2]; /* since the push may raise */
    size_t length = field.length;
    bool failed = field.failed;
    memcpy(copy, hs_buffer_slice(&field).bytes, length);
    hs_buffer_free(&field);
    if (failed) {
        hs_raise(L, "not enough memory");
    }
    lua_pushlstring(L, copy, length);
}

static void push_digits(lua_State *L, size_t number) {
    lua_pushstring(L, hs_format_integer((int64_t)number).text);
}

static void set_selection(lua_State *L, const hs_codec *codec, const hs_selection *selection) {
    int request = lua_gettop(L);
    if (selection->by == HS_BY_PLAYER) {
        lua_pushliteral(L, "player");
        push_id_field(L, codec, selection->id);
        push_digits(L, selection->above);
        push_digits(L, selection->below);
    } else if (selection->by == HS_BY_KEY) {
        lua_pushliteral(L, "keys");
        push_words(L, &selection->best, 1);
        push_words(L, &selection->worst, 1);
        push_digits(L, selection->positions.first);
        push_digits(L, selection->positions.last);
    } else {
        lua_pushliteral(L, "positions");
        push_digits(L, selection->positions.first);
        push_digits(L, selection->positions.last);
    }
    for (int word = lua_gettop(L) - request; word >= 1; word--) {
        lua_rawseti(L, request, word);
    }
}

void hs_push_request(lua_State *L, const hs_call *call) {
    const hs_codec *codec = (const hs_codec *)call->handle;
    if (call->rows && !call->staged) {
        hs_scratch *staged = hs_push_scratch(L);
        hs_stage_values(staged, call->rows, hs_schema_of(call)->column_count);
        hs_staged_values(L, staged);
    }
    int staged = lua_gettop(L); /* a reader of a list leaves its scratch on top */
    lua_createtable(L, 4, 0);
    if (call->selection.by) {
        set_selection(L, codec, &call->selection);
    }
    if (call->ids) {
        lua_createtable(L, (int)call->count, 0);
        for (size_t i = 0; i < call->count; i++) {
            push_id_field(L, codec, call->ids[i]);
            lua_rawseti(L, -2, (int)i + 1);
        }
        lua_setfield(L, -2, "ids");
    } else if (call->rows) {
        lua_pushvalue(L, staged);
        lua_setfield(L, -2, "rows");
        hs_set_count(L, "count", call->count);
    } else if (call->page_size) {
        hs_set_count(L, "page_size", call->page_size);
    } else if (call->group.number) {
        push_field(L, call->group.value);
        lua_setfield(L, -2, "value");
    } else if (call->is_sealed) {
        lua_pushboolean(L, true);
        lua_setfield(L, -2, "is_sealed");
    }
    if (call->token.length) {
        lua_pushlstring(L, call->token.bytes, call->token.length);
        lua_setfield(L, -2, "token");
    }
}

int hs_read_codec_verdict(lua_State *L) {
    hs_call call = {.handle = hs_check_handle(L, hs_close_codec)};
    lua_settop(L, 3);
    if (hs_read_verdict(L, 3, &call) == HS_PUT_ROW) {
        hs_push_request(L, &call);
    }
    return 1;
}

/* Copies the values of the row that the second and third arguments choose: a request's `rows`, and
 * a number from 1. */
static void take_request_row(lua_State *L, const hs_schema *schema, hs_value *values) {
    const hs_scratch *rows = hs_to_object(L, 2, HS_SCRATCH_CLASS);
    size_t number = hs_check_count(L, 3, 3, "the row's number", 1);
    size_t size = schema->column_count * sizeof *values;
    luaL_argcheck(L, rows && number <= rows->bytes.length / size, 2, "no such row in a request");
    memcpy(values, rows->bytes.bytes + (number - 1) * size, size);
}

static hs_status read_checked_row(hs_line_reader *reader, int64_t arrival, hs_slice line,
                                  hs_value *values, hs_error *error) {
    hs_status status = hs_read_stored_row(reader, arrival, line, values, error);
    if (status == HS_OK) {
        status = hs_check_stored_row(reader->format->schema, values, error);
    }
    return hs_blame_stored_row(status, arrival, error);
}

typedef enum write_rule { SUBMIT_RULE, UPDATE_RULE, MODIFY_RULE } write_rule;

/* Makes `values` the row that a submit leaves in place of `held`, which is NULL for a new player.
 */
static hs_status submit_rule(const hs_schema *schema, const hs_value *held, hs_value *values,
                             hs_error *error) {
    hs_status status = hs_check_submit(schema, values, error);
    if (status == HS_OK && schema->rules.keep == HS_KEEP_SUM) {
        return hs_total_up(schema, held, values, error);
    }
    if (status == HS_OK && held) {
        hs_word keys[HS_MAX_KEYS];
        hs_word held_keys[HS_MAX_KEYS];
        hs_key_words(schema, values, keys);
        hs_key_words(schema, held, held_keys);
        if (!hs_submit_replaces(schema, keys, held_keys)) {
            memcpy(values, held, schema->column_count * sizeof *values);
        }
    }
    return status;
}

/* (rows, number, seen): the line and the key words that the write leaves in place of the line
 * `seen`, which is nil for a new player. The line is `seen` itself if nothing changes. */
static int decide_write(lua_State *L, write_rule rule) {
    const hs_codec *codec = to_codec(L);
    const hs_schema *schema = codec->format.schema;
    bool is_known = !lua_isnoneornil(L, 4) || rule == UPDATE_RULE;
    hs_value id = rule == MODIFY_RULE ? hs_check_id(L, 5, 5, schema) : (hs_value){.kind = HS_NIL};
    hs_slice seen = is_known ? hs_check_string(L, 4, 4, "seen") : hs_slice_of("");
    hs_value values[HS_MAX_COLUMNS];
    hs_value held[HS_MAX_COLUMNS];
    take_request_row(L, schema, values);
    hs_scratch *line = hs_push_scratch(L);
    hs_error error;
    hs_line_reader reader;
    hs_start_line_reader(&reader, &codec->format, line->bytes.heap);
    hs_status status = is_known ? read_checked_row(&reader, 1, seen, held, &error) : HS_OK;
    if (status == HS_OK) {
        const hs_value *known = is_known ? held : NULL;
        status = rule == SUBMIT_RULE   ? submit_rule(schema, known, values, &error)
                 : rule == UPDATE_RULE ? hs_check_update(schema, held, values, &error)
                                       : hs_check_modified(schema, id, known, values, &error);
    }
    hs_word keys[HS_MAX_KEYS];
    if (status == HS_OK) {
        hs_key_words(schema, values, keys);
        if (is_known && hs_same_values(schema, held, values)) {
            hs_buffer_append(&line->bytes, seen.bytes, seen.length);
        } else {
            status = hs_write_stored_row(&codec->format, values, seen, &line->bytes, &error);
        }
    }
    hs_free_line_reader(&reader);
    if (status != HS_OK) {
        return hs_return_failure(L, status, &error);
    }
    hs_return_bytes(L, line);
    push_words(L, keys, schema->key_count);
    return 2;
}

static int codec_submit(lua_State *L) {
    return decide_write(L, SUBMIT_RULE);
}

static int codec_update(lua_State *L) {
    return decide_write(L, UPDATE_RULE);
}

/* Takes the player's id as well. */
static int codec_modify(lua_State *L) {
    return decide_write(L, MODIFY_RULE);
}

/* (rows, number): true, or why no board could take the row as a submit. */
static int codec_check(lua_State *L) {
    const hs_schema *schema = to_codec(L)->format.schema;
    hs_value values[HS_MAX_COLUMNS];
    hs_error error;
    take_request_row(L, schema, values);
    return hs_return_status(L, hs_check_submit(schema, values, &error), &error);
}

/* (rows, number): a line of the amounts of a submit under "sum", with empty fields for those left
 * out. It is "" if no total could take them. */
static int codec_amounts(lua_State *L) {
    const hs_codec *codec = to_codec(L);
    const hs_schema *schema = codec->format.schema;
    hs_value values[HS_MAX_COLUMNS];
    hs_error error;
    take_request_row(L, schema, values);
    hs_scratch *line = hs_push_scratch(L);
    hs_status status = hs_check_submit(schema, values, &error);
    for (int i = 0; status == HS_OK && i < schema->column_count; i++) {
        if (values[i].kind != HS_NIL && !schema->columns[i].summed) {
            status = hs_check_limits(&schema->columns[i], values[i], &error);
        }
    }
    if (status == HS_OK) {
        status = hs_write_stored_row(&codec->format, values, hs_slice_of(""), &line->bytes, &error);
    }
    if (status != HS_OK) {
        lua_pushliteral(L, "");
        return 1;
    }
    return hs_return_bytes(L, line);
}

static hs_numeral spell_bound(hs_value bound) {
    return bound.kind == HS_NIL ? (hs_numeral){"none", 4} : hs_spell_number(bound);
}

/* (): the rule of scripts/total.lua. */
static int codec_sum_rule(lua_State *L) {
    static const hs_column unknown = {.key = HS_NONE};
    static const hs_limits unlimited = {.min.kind = HS_NIL, .max.kind = HS_NIL};
    const hs_line_format *format = &to_codec(L)->format;
    lua_pushliteral(L, "");
    for (size_t i = 0; i < format->order.count; i++) {
        const hs_column *column = format->order.columns[i] == HS_NONE
                                      ? &unknown
                                      : &format->schema->columns[format->order.columns[i]];
        const hs_limits *limits = column->limits ? column->limits : &unlimited;
        hs_numeral decimals = hs_format_integer(column->decimals - 1);
        const char *kind = column->decimals ? decimals.text : "real";
        lua_pushfstring(L, "%s %s %d %s %s %s ", column->summed ? "add" : "set",
                        column->type == HS_TYPE_INTEGER ? "integer" : kind, column->key + 1,
                        column->descending ? "desc" : "asc", spell_bound(limits->min).text,
                        spell_bound(limits->max).text);
        lua_concat(L, 2);
    }
    return 1;
}

/* (rows, number): the row's id, as the first field of a line. */
static int codec_id(lua_State *L) {
    const hs_codec *codec = to_codec(L);
    const hs_schema *schema = codec->format.schema;
    hs_value values[HS_MAX_COLUMNS];
    take_request_row(L, schema, values);
    luaL_argcheck(L, schema->id != HS_NONE, 1, "the rows have no id");
    hs_value id = values[schema->id];
    push_id_field(L, codec,
                  id.kind != HS_NIL ? id : hs_column_fallback(&schema->columns[schema->id]));
    return 1;
}

/* (rows, number): the failure of an update whose new id is another player's. */
static int codec_taken(lua_State *L) {
    const hs_schema *schema = to_codec(L)->format.schema;
    hs_value values[HS_MAX_COLUMNS];
    hs_error error;
    take_request_row(L, schema, values);
    luaL_argcheck(L, schema->id != HS_NONE && values[schema->id].kind != HS_NIL, 2, "no new id");
    if (hs_check_type(schema, schema->id, &values[schema->id], &error) == HS_OK) {
        hs_fail_taken(schema, values[schema->id], &error);
    }
    return hs_return_failure(L, HS_INVALID, &error);
}

/* (rows, number): the row's key words alone. */
static int codec_keys(lua_State *L) {
    const hs_schema *schema = to_codec(L)->format.schema;
    hs_value values[HS_MAX_COLUMNS];
    hs_word keys[HS_MAX_KEYS];
    hs_error error;
    take_request_row(L, schema, values);
    if (hs_check_keys(schema, values, &error) != HS_OK) {
        return hs_return_failure(L, HS_INVALID, &error);
    }
    hs_key_words(schema, values, keys);
    push_words(L, keys, schema->key_count);
    return 1;
}

/* (line): the key words of a stored line. */
static int codec_stored_keys(lua_State *L) {
    const hs_codec *codec = to_codec(L);
    hs_slice line = hs_check_string(L, 2, 2, "line");
    hs_value values[HS_MAX_COLUMNS];
    hs_word keys[HS_MAX_KEYS];
    hs_error error;
    hs_line_reader reader;
    hs_start_line_reader(&reader, &codec->format, codec->handle.board.heap);
    hs_status status = read_checked_row(&reader, 1, line, values, &error);
    if (status == HS_OK) {
        hs_key_words(codec->format.schema, values, keys);
    }
    hs_free_line_reader(&reader);
    if (status != HS_OK) {
        return hs_return_failure(L, status, &error);
    }
    push_words(L, keys, codec->format.schema->key_count);
    return 1;
}

/* (line): the table of a stored line. */
static int codec_stored_row(lua_State *L) {
    const hs_codec *codec = to_codec(L);
    const hs_schema *schema = codec->format.schema;
    hs_slice line = hs_check_string(L, 2, 2, "line");
    hs_scratch *listing = hs_push_scratch(L);
    hs_value values[HS_MAX_COLUMNS];
    hs_error error;
    hs_line_reader reader;
    hs_start_line_reader(&reader, &codec->format, listing->bytes.heap);
    hs_status status = read_checked_row(&reader, 1, line, values, &error);
    hs_listed *listed = status == HS_OK
                            ? hs_list_room(1, 1, hs_row_size_for(schema, values), &listing->bytes)
                            : NULL;
    if (listed) {
        hs_word order_key[HS_MAX_ORDER_KEY_WORDS];
        hs_fill_order_key(schema, values, 1, order_key);
        hs_row_build(schema, values, order_key, listed->row);
    }
    hs_free_line_reader(&reader);
    if (status != HS_OK) {
        return hs_return_failure(L, status, &error);
    }
    hs_push_only_row(L, schema, listing);
    return 1;
}

/* Reads the member at `index` of the list that is the second argument. Runs no Lua code. */
static hs_status read_member(lua_State *L, size_t index, hs_line_reader *reader, hs_value *values,
                             hs_word *order_key, hs_error *error) {
    const hs_schema *schema = reader->format->schema;
    size_t arrival_at = 1 + (size_t)schema->key_count * WORD_DIGITS;
    size_t line_at = arrival_at + ARRIVAL_DIGITS;
    lua_rawgeti(L, 2, (int)index);
    hs_slice member = lua_type(L, -1) == LUA_TSTRING ? hs_to_slice(L, -1) : hs_slice_of("");
    lua_pop(L, 1);
    int64_t arrival = 0;
    if (member.length < line_at || member.bytes[0] != 'R' ||
        hs_parse_integer((hs_slice){member.bytes + arrival_at, ARRIVAL_DIGITS}, &arrival) !=
            HS_NUMBER_OK) {
        hs_fail(error, HS_CORRUPT, "a row has no place");
        return HS_CORRUPT;
    }
    hs_slice line = {member.bytes + line_at, member.length - line_at};
    hs_status status = read_checked_row(reader, arrival, line, values, error);
    if (status == HS_OK) {
        hs_fill_order_key(schema, values, (hs_word)arrival, order_key);
    }
    return status;
}

/* (members, position, rank): the tables of neighbouring rows, given the numbers of the first. */
static int codec_rows(lua_State *L) {
    const hs_codec *codec = to_codec(L);
    const hs_schema *schema = codec->format.schema;
    luaL_checktype(L, 2, LUA_TTABLE);
    size_t position = hs_check_count(L, 3, 3, "position", 0);
    size_t rank = hs_check_count(L, 4, 4, "rank", 0);
    hs_scratch *listing = hs_push_scratch(L);
    hs_error error;
    hs_line_reader reader;
    hs_start_line_reader(&reader, &codec->format, listing->bytes.heap);
    hs_word previous[HS_MAX_ORDER_KEY_WORDS] = {0};
    hs_status status = HS_OK;
    for (size_t i = 1; status == HS_OK && i <= hs_raw_length(L, 2); i++, position++) {
        hs_value values[HS_MAX_COLUMNS];
        hs_word order_key[HS_MAX_ORDER_KEY_WORDS];
        status = read_member(L, i, &reader, values, order_key, &error);
        if (status == HS_OK) {
            bool tied = hs_compare_words(previous, order_key, schema->key_count) == 0;
            rank = i > 1 ? hs_next_rank(schema->rules.ties, rank, position, tied) : rank;
            hs_copy_words(previous, order_key, schema->key_count);
            hs_listed *listed =
                hs_list_room(rank, position, hs_row_size_for(schema, values), &listing->bytes);
            if (listed) {
                hs_row_build(schema, values, order_key, listed->row);
            }
        }
    }
    hs_free_line_reader(&reader);
    if (status != HS_OK) {
        return hs_return_failure(L, status, &error);
    }
    hs_push_rows(L, schema, listing);
    return 1;
}

/* The third argument: a board in memory that has the same columns. */
static hs_handle *check_copy(lua_State *L, const hs_codec *codec) {
    hs_handle *copy = hs_to_object(L, 3, HS_BOARD_CLASS);
    if (!copy || copy->store || copy->closed) {
        hs_raise_argument(L, 3, "no board in memory");
    }
    luaL_argcheck(L, copy->board.schema->column_count == codec->format.schema->column_count, 3,
                  "other columns");
    return copy;
}

/* (rows, copy): the numbers of the rows that a merge into the copy would submit, in their order. */
static int codec_plan_merge(lua_State *L) {
    const hs_codec *codec = to_codec(L);
    lua_settop(L, 3);
    hs_scratch *rows = hs_to_object(L, 2, HS_SCRATCH_CLASS);
    hs_scratch *plan = hs_push_scratch(L);
    const hs_board *copy = &check_copy(L, codec)->board;
    size_t count = rows ? rows->bytes.length / (copy->schema->column_count * sizeof(hs_value)) : 0;
    hs_value *values = count ? (hs_value *)(void *)rows->bytes.bytes : NULL;
    hs_error error;
    hs_status status = hs_plan_merge(copy, values, count, &plan->bytes, &error);
    if (status != HS_OK) {
        return hs_return_failure(L, status, &error);
    }
    lua_newtable(L);
    for (size_t i = 0; i < plan->bytes.length / sizeof(uint32_t); i++) {
        hs_push_count(L, (size_t)hs_number_at(&plan->bytes, i) + 1);
        lua_rawseti(L, -2, (int)i + 1);
    }
    hs_free_scratch(plan);
    return 1;
}

/* (members, copy): adds the rows to the copy. */
static int codec_fill(lua_State *L) {
    const hs_codec *codec = to_codec(L);
    luaL_checktype(L, 2, LUA_TTABLE);
    hs_handle *copy = check_copy(L, codec);
    hs_line_format format = {copy->board.schema, codec->format.order};
    hs_error error;
    hs_line_reader reader;
    hs_start_line_reader(&reader, &format, copy->board.heap);
    hs_journal journal;
    hs_journal_begin(&journal, &copy->board);
    hs_status status = HS_OK;
    for (size_t i = 1; status == HS_OK && i <= hs_raw_length(L, 2); i++) {
        hs_value values[HS_MAX_COLUMNS];
        hs_word order_key[HS_MAX_ORDER_KEY_WORDS];
        status = read_member(L, i, &reader, values, order_key, &error);
        if (status == HS_OK) {
            hs_word arrival = order_key[format.schema->key_count];
            status = hs_blame_stored_row(hs_restore_row(&journal, values, arrival, &error),
                                         (int64_t)arrival, &error);
        }
    }
    (status == HS_OK ? hs_journal_keep : hs_journal_undo)(&journal);
    hs_free_line_reader(&reader);
    return hs_return_status(L, status, &error);
}

void hs_register_codec_class(lua_State *L) {
    static const luaL_Reg methods[] = {{"submit", codec_submit},
                                       {"update", codec_update},
                                       {"id", codec_id},
                                       {"taken", codec_taken},
                                       {"keys", codec_keys},
                                       {"rows", codec_rows},
                                       {"fill", codec_fill},
                                       {"modify", codec_modify},
                                       {"check", codec_check},
                                       {"amounts", codec_amounts},
                                       {"sum_rule", codec_sum_rule},
                                       {"stored_keys", codec_stored_keys},
                                       {"stored_row", codec_stored_row},
                                       {"plan_merge", codec_plan_merge},
                                       {NULL, NULL}};
    hs_new_class(L, CODEC_CLASS, methods);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
}
