/* The schemas and text options that an input chooses from. */
#include "core/blueprint.h"
#include "oracle.h"

#define SLICE(text)                                                                                \
    { text, sizeof(text) - 1 }
#define PLAIN(word)                                                                                \
    { .name = SLICE(word) }
#define TYPED(word, kind)                                                                          \
    { .name = SLICE(word), .type = HS_TYPE_##kind + 1 }
#define ROUNDED(word, kind, places)                                                                \
    { .name = SLICE(word), .type = HS_TYPE_##kind + 1, .decimals = (places) + 1 }
#define LABELLED(word, heading)                                                                    \
    { .name = SLICE(word), .label = SLICE(heading) }
#define COLUMNS(count, ...) .has_columns = true, .column_count = (count), .columns = {__VA_ARGS__}
#define ORDER(count, ...) .has_order = true, .key_count = (count), .order = {__VA_ARGS__}

static const hs_blueprint blueprints[] = {
    {.rules.keep = HS_KEEP_ALL},
    {.rules = {.keep = HS_KEEP_BEST, .ties = HS_TIES_DENSE, .capacity = 3, .name_length = 4}},
    {.rules.keep = HS_KEEP_SUM, COLUMNS(3, PLAIN("name"), TYPED("score", INTEGER), PLAIN("level"))},
    {.rules.keep = HS_KEEP_LAST,
     ORDER(2, SLICE("score"), SLICE("time asc")),
     COLUMNS(4, PLAIN("score"), PLAIN("name"), TYPED("time", DURATION), TYPED("note", STRING))},
    {COLUMNS(3, PLAIN("name"), TYPED("note", STRING), PLAIN("score"))},
    {.nameless = true},
    {.nameless = true, .has_order = true, COLUMNS(1, TYPED("note", STRING))},
    {.nameless = true, .has_order = true, COLUMNS(2, TYPED("name", STRING), TYPED("note", STRING))},
    {.rules.keep = HS_KEEP_BEST, COLUMNS(2, TYPED("name", INTEGER), PLAIN("score"))},
    {COLUMNS(2, LABELLED("name", "Player; team"), LABELLED("score", "2024"))},
    {.rules.keep = HS_KEEP_SUM,
     COLUMNS(3, PLAIN("name"), ROUNDED("score", NUMBER, 2), TYPED("time", TIME))},
    {ORDER(2, SLICE("score"), SLICE("time asc")),
     COLUMNS(3, TYPED("time", TIME), PLAIN("name"), ROUNDED("score", DURATION, 0))},
    {ORDER(1, SLICE("score")), COLUMNS(2, PLAIN("name"), TYPED("score", TIME))},
};

static hs_schema *build_schema(hs_blueprint blueprint) {
    hs_error error = {0};
    hs_schema *schema = malloc(hs_blueprint_complete(&blueprint));
    hs_fuzz_require(schema && hs_schema_build(&blueprint, schema, &error) == HS_OK,
                    "the schema builds", error.message);
    return schema;
}

hs_fuzz_case hs_fuzz_choose_case(hs_slice *input) {
    static const char *const paths[] = {NULL, "scores.txt", "scores.csv"};
    hs_fuzz_case chosen = {0};
    chosen.schema = build_schema(blueprints[hs_fuzz_choose(input, HS_COUNT_OF(blueprints))]);
    chosen.options.format = (uint8_t)hs_fuzz_choose(input, HS_FORMAT_CSV + 1);
    chosen.options.header = (uint8_t)hs_fuzz_choose(input, HS_HEADER_ABSENT + 1);
    chosen.options.decimal = (uint8_t)hs_fuzz_choose(input, HS_DECIMAL_COMMA + 1);
    chosen.options.encoding = (uint8_t)hs_fuzz_choose(input, HS_ENCODING_WINDOWS_1252 + 1);
    chosen.options.on_error = (uint8_t)hs_fuzz_choose(input, HS_SKIP_ON_ERROR + 1);
    chosen.path = paths[hs_fuzz_choose(input, HS_COUNT_OF(paths))];
    return chosen;
}
