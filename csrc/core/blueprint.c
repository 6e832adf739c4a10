#include "core/blueprint.h"

#include <float.h>

#include "base/unicode.h"
#include "core/check.h"

#define STAMP_DEFAULT "now"

typedef enum direction { NATURAL, ASCENDING, DESCENDING } direction;

static bool strip_last_word(hs_slice *text, const char *word) {
    size_t length = strlen(word);
    if (text->length <= length || memcmp(text->bytes + text->length - length, word, length) != 0) {
        return false;
    }
    *text = hs_trim((hs_slice){text->bytes, text->length - length});
    return true;
}

static direction strip_direction(hs_slice *term) {
    *term = hs_trim(*term);
    return strip_last_word(term, " asc")    ? ASCENDING
           : strip_last_word(term, " desc") ? DESCENDING
                                            : NATURAL;
}

hs_status hs_parse_term(const hs_schema *schema, hs_slice text, hs_term *term, hs_error *error) {
    direction asked = strip_direction(&text);
    term->column = hs_schema_find(schema, text);
    if (term->column == HS_NONE) {
        return hs_fail(error, HS_MISUSE, "%s is not one of the columns", hs_quote(text).text);
    }
    hs_type type = schema->columns[term->column].type;
    term->descending =
        asked == NATURAL ? type == HS_TYPE_NUMBER || type == HS_TYPE_INTEGER : asked == DESCENDING;
    return HS_OK;
}

static void plan_column(hs_blueprint *blueprint, hs_slice name) {
    for (int i = 0; i < blueprint->column_count; i++) {
        if (hs_slice_equal(blueprint->columns[i].name, name)) {
            return;
        }
    }
    blueprint->columns[blueprint->column_count++] = (hs_column_plan){.name = name};
}

static bool has_limits(const hs_column_plan *plan) {
    return plan->limits.min.kind != HS_NIL || plan->limits.max.kind != HS_NIL ||
           plan->limits.fallback.kind != HS_NIL;
}

/* A schema is its header, its columns, their limits and then their strings. */
static size_t limits_offset(const hs_blueprint *blueprint) {
    typedef struct padded {
        char byte;
        hs_limits limits;
    } padded;
    size_t alignment = offsetof(padded, limits);
    size_t end = sizeof(hs_schema) + (size_t)blueprint->column_count * sizeof(hs_column);
    return (end + alignment - 1) / alignment * alignment;
}

static size_t strings_offset(const hs_blueprint *blueprint) {
    size_t offset = limits_offset(blueprint);
    for (int i = 0; i < blueprint->column_count; i++) {
        offset += has_limits(&blueprint->columns[i]) ? sizeof(hs_limits) : 0;
    }
    return offset;
}

size_t hs_blueprint_complete(hs_blueprint *blueprint) {
    if (!blueprint->has_order) {
        blueprint->order[0] = hs_slice_of("score");
        blueprint->key_count = 1;
    }
    if (!blueprint->id.bytes) {
        blueprint->id = hs_slice_of("name");
    }
    if (!blueprint->has_columns && !blueprint->nameless) {
        plan_column(blueprint, blueprint->id);
    }
    for (int key = 0; !blueprint->has_columns && key < blueprint->key_count; key++) {
        hs_slice name = blueprint->order[key];
        strip_direction(&name);
        plan_column(blueprint, name);
    }
    size_t size = strings_offset(blueprint);
    for (int i = 0; i < blueprint->column_count; i++) {
        const hs_column_plan *plan = &blueprint->columns[i];
        size +=
            plan->name.length + 1 + (plan->label.bytes ? plan->label.length + 1 : 0) +
            (plan->limits.fallback.kind == HS_STRING ? plan->limits.fallback.string.length + 1 : 0);
    }
    return size;
}

/* The parts of a schema's memory that are still free. */
typedef struct schema_space {
    hs_limits *limits;
    char *strings;
} schema_space;

static const char *keep_string(schema_space *space, hs_slice text) {
    char *copy = space->strings;
    memcpy(copy, text.bytes, text.length);
    copy[text.length] = '\0';
    space->strings += text.length + 1;
    return copy;
}

static hs_status check_heading(const char *what, hs_slice text, hs_error *error) {
    if (text.length == 0 || text.length > HS_MAX_ID_BYTES || !hs_utf8_valid(text) ||
        hs_has_control(text) || hs_trim(text).length != text.length) {
        return hs_fail(error, HS_MISUSE,
                       "a column's %s must be 1 to 255 bytes of UTF-8, without outer blanks or "
                       "control characters, got %s",
                       what, hs_quote(text).text);
    }
    return HS_OK;
}

static hs_status name_column(const hs_schema *schema, const hs_column_plan *plan, hs_column *column,
                             schema_space *space, hs_error *error) {
    if (check_heading("name", plan->name, error) != HS_OK ||
        (plan->label.bytes && check_heading("label", plan->label, error) != HS_OK)) {
        return HS_MISUSE;
    }
    if (hs_name_is_reserved(plan->name)) {
        return hs_fail(error, HS_MISUSE, "the column name %s is reserved",
                       hs_quote(plan->name).text);
    }
    if (hs_schema_find(schema, plan->name) != HS_NONE) {
        return hs_fail(error, HS_MISUSE, "option 'columns' has %s twice",
                       hs_quote(plan->name).text);
    }
    column->name = keep_string(space, plan->name);
    column->label = plan->label.bytes ? keep_string(space, plan->label) : column->name;
    for (int other = 0; other < schema->column_count; other++) {
        if (strcmp(schema->columns[other].label, column->label) == 0) {
            return hs_fail(error, HS_MISUSE, "option 'columns' has the label '%s' twice",
                           column->label);
        }
    }
    return HS_OK;
}

/* Checks the column's `min`, `max` or `default` as a value of that column. */
static hs_status check_setting(const hs_schema *schema, int index, const char *option,
                               hs_value *value, hs_error *error) {
    const hs_column *column = &schema->columns[index];
    bool is_text = value->kind == HS_STRING;
    if (value->kind == HS_NIL) {
        return HS_OK;
    }
    if (column->type != HS_TYPE_INTEGER && is_text != (column->type == HS_TYPE_STRING)) {
        return hs_fail(error, HS_MISUSE, "option '%s' of column '%s' must be a %s, got a %s",
                       option, column->name, is_text ? "number" : "string",
                       is_text ? "string" : "number");
    }
    if (hs_check_value(schema, index, value, error) != HS_OK) {
        hs_error_prefix(error, "option '%s' of column '%s': ", option, column->name);
        return HS_MISUSE;
    }
    return HS_OK;
}

static hs_status limit_column(hs_schema *schema, int index, hs_column_plan plan,
                              schema_space *space, hs_error *error) {
    hs_column *column = &schema->columns[index];
    if (column->type == HS_TYPE_STRING &&
        (plan.limits.min.kind != HS_NIL || plan.limits.max.kind != HS_NIL)) {
        return hs_fail(error, HS_MISUSE, "option '%s' needs a numeric column, and '%s' is a string",
                       plan.limits.min.kind != HS_NIL ? "min" : "max", column->name);
    }
    if (plan.limits.min.kind == HS_REAL && plan.limits.min.real < -DBL_MAX) {
        plan.limits.min.kind = HS_NIL;
    }
    if (plan.limits.max.kind == HS_REAL && plan.limits.max.real > DBL_MAX) {
        plan.limits.max.kind = HS_NIL;
    }
    hs_limits *limits = space->limits++;
    *limits = (hs_limits){0};
    column->limits = limits;
    if (check_setting(schema, index, "min", &plan.limits.min, error) != HS_OK ||
        check_setting(schema, index, "max", &plan.limits.max, error) != HS_OK) {
        return HS_MISUSE;
    }
    if (plan.limits.min.kind != HS_NIL && plan.limits.max.kind != HS_NIL &&
        hs_compare_numbers(plan.limits.min, plan.limits.max) > 0) {
        return hs_fail(error, HS_MISUSE, "option 'min' of column '%s' is above its 'max'",
                       column->name);
    }
    *limits = (hs_limits){.min = plan.limits.min, .max = plan.limits.max};
    column->decimals = plan.decimals; /* only now: a rounded bound would let in values past it */
    if (column->is_time && plan.limits.fallback.kind == HS_STRING &&
        hs_slice_equal(plan.limits.fallback.string, hs_slice_of(STAMP_DEFAULT))) {
        column->is_stamped = schema->rules.has_stamps = true;
        return HS_OK;
    }
    if (check_setting(schema, index, "default", &plan.limits.fallback, error) != HS_OK) {
        return HS_MISUSE;
    }
    if (plan.limits.fallback.kind == HS_STRING) {
        plan.limits.fallback.string.bytes = keep_string(space, plan.limits.fallback.string);
    }
    limits->fallback = plan.limits.fallback;
    return HS_OK;
}

static bool is_planned_group(const hs_blueprint *blueprint, hs_slice name) {
    for (int group = 0; group < blueprint->rules.group_count; group++) {
        if (hs_slice_equal(blueprint->groups[group], name)) {
            return true;
        }
    }
    return false;
}

static hs_status add_column(hs_schema *schema, const hs_blueprint *blueprint, schema_space *space,
                            hs_error *error) {
    int index = schema->column_count;
    const hs_column_plan *plan = &blueprint->columns[index];
    bool is_id = !blueprint->nameless && hs_slice_equal(plan->name, blueprint->id);
    hs_type type = plan->type ? (hs_type)(plan->type - 1) : is_id ? HS_TYPE_STRING : HS_TYPE_NUMBER;
    bool can_sum = !is_id && type != HS_TYPE_STRING && type != HS_TYPE_TIME;
    hs_column *column = &schema->columns[index];
    *column =
        (hs_column){.type = (uint8_t)(type == HS_TYPE_TIME ? HS_TYPE_INTEGER : type),
                    .is_time = type == HS_TYPE_TIME,
                    .key = HS_NONE,
                    .summed = plan->sum ? plan->sum == HS_YES
                                        : can_sum && !is_planned_group(blueprint, plan->name)};
    if (name_column(schema, plan, column, space, error) != HS_OK) {
        return HS_MISUSE;
    }
    schema->column_count++;
    if (is_id) {
        schema->id = (int8_t)index;
    }
    if (is_id && type != HS_TYPE_STRING && type != HS_TYPE_INTEGER) {
        return hs_fail(error, HS_MISUSE,
                       "the id column '%s' must have type \"string\" or \"integer\"", column->name);
    }
    if (column->summed && !can_sum) {
        return hs_fail(error, HS_MISUSE, "option 'sum': column '%s' cannot be added up",
                       column->name);
    }
    if (plan->decimals && type != HS_TYPE_NUMBER && type != HS_TYPE_DURATION) {
        return hs_fail(error, HS_MISUSE,
                       "option 'decimals': column '%s' must have type \"number\" or \"duration\"",
                       column->name);
    }
    if (has_limits(plan)) {
        return limit_column(schema, index, *plan, space, error);
    }
    column->decimals = plan->decimals;
    return HS_OK;
}

hs_column_plan hs_plan_of(const hs_schema *schema, int column) {
    const hs_column *built = &schema->columns[column];
    hs_column_plan plan = {.name = hs_slice_of(built->name),
                           .label = hs_slice_of(built->label),
                           .type = (uint8_t)(hs_declared_type(built) + 1),
                           .decimals = built->decimals};
    if (built->type != HS_TYPE_STRING && !built->is_time && column != schema->id) {
        plan.sum = built->summed ? HS_YES : HS_NO;
    }
    if (built->limits) {
        plan.limits = *built->limits;
    }
    if (built->is_stamped) {
        plan.limits.fallback = hs_string_value(hs_slice_of(STAMP_DEFAULT));
    }
    return plan;
}

static hs_status add_key(hs_schema *schema, hs_slice text, hs_error *error) {
    hs_term term = {0};
    if (hs_parse_term(schema, text, &term, error) != HS_OK) {
        return HS_MISUSE;
    }
    hs_column *column = &schema->columns[term.column];
    const char *fault = term.column == schema->id        ? "is the id, not a numeric key"
                        : column->type == HS_TYPE_STRING ? "is a string, not a numeric key"
                        : column->key != HS_NONE         ? "is there twice"
                                                         : NULL;
    if (fault) {
        return hs_fail(error, HS_MISUSE, "'%s' %s", column->name, fault);
    }
    column->key = (int8_t)schema->key_count;
    column->descending = term.descending;
    schema->keys[schema->key_count++] = (uint8_t)term.column;
    return HS_OK;
}

static hs_status add_group(hs_schema *schema, hs_slice name, int number, hs_error *error) {
    int index = hs_schema_find(schema, name);
    hs_column *column = index == HS_NONE ? NULL : &schema->columns[index];
    const char *fault =
        !column               ? "is not one of the columns"
        : index == schema->id ? "is the id"
        : column->group       ? "is there twice"
        : column->is_time || (column->type != HS_TYPE_STRING && column->type != HS_TYPE_INTEGER)
            ? "must have type \"string\" or \"integer\""
        : column->summed ? "cannot have sum = true"
                         : NULL;
    if (fault) {
        return hs_fail(error, HS_MISUSE, "option 'groups': %s %s", hs_quote(name).text, fault);
    }
    column->group = (uint8_t)number;
    return HS_OK;
}

/* Without `columns`, a mistyped direction would quietly become part of a column's name. */
static hs_status check_direction(hs_slice term, hs_error *error) {
    hs_slice name = term;
    strip_direction(&name);
    return memchr(name.bytes, ' ', name.length)
               ? hs_fail(error, HS_MISUSE, "a key's direction is \"asc\" or \"desc\", got %s",
                         hs_quote(term).text)
               : HS_OK;
}

static hs_status check_rules(const hs_schema *schema, const hs_blueprint *blueprint,
                             hs_error *error) {
    if (schema->id == HS_NONE && !blueprint->nameless) {
        return hs_fail(error, HS_MISUSE,
                       "option 'id': %s is not one of the columns; name one, or set id = false",
                       hs_quote(blueprint->id).text);
    }
    if (schema->column_count == 0) {
        return hs_fail(error, HS_MISUSE, "option 'columns' needs at least one column");
    }
    if (blueprint->nameless && schema->rules.keep != HS_KEEP_ALL) {
        return hs_fail(error, HS_MISUSE, "option 'keep' must be \"all\" with id = false");
    }
    if (schema->rules.keep == HS_KEEP_SUM && schema->rules.capacity) {
        return hs_fail(
            error, HS_MISUSE,
            "option 'capacity' cannot go with keep = \"sum\": evicting a row would erase "
            "a player's totals");
    }
    return HS_OK;
}

hs_status hs_schema_build(const hs_blueprint *blueprint, hs_schema *schema, hs_error *error) {
    *schema = (hs_schema){.rules = blueprint->rules, .id = HS_NONE};
    schema->rules.has_stamps = false;
    schema_space space = {(hs_limits *)(void *)((char *)schema + limits_offset(blueprint)),
                          (char *)schema + strings_offset(blueprint)};
    while (schema->column_count < blueprint->column_count) {
        if (add_column(schema, blueprint, &space, error) != HS_OK) {
            return HS_MISUSE;
        }
    }
    for (int key = 0; key < blueprint->key_count; key++) {
        if ((!blueprint->has_columns && check_direction(blueprint->order[key], error) != HS_OK) ||
            add_key(schema, blueprint->order[key], error) != HS_OK) {
            hs_error_prefix(error, "option 'order': ");
            return HS_MISUSE;
        }
    }
    for (int group = 0; group < blueprint->rules.group_count; group++) {
        if (add_group(schema, blueprint->groups[group], group + 1, error) != HS_OK) {
            return HS_MISUSE;
        }
    }
    return check_rules(schema, blueprint, error);
}
