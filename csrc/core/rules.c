#include "core/rules.h"

#include "base/number.h"
#include "core/check.h"

/* What a new row holds where a submit says nothing. */
static hs_status complete_value(const hs_schema *schema, int index, hs_value *value,
                                hs_error *error) {
    const hs_column *column = &schema->columns[index];
    *value = hs_column_fallback(column);
    if (value->kind != HS_NIL || !hs_column_is_essential(schema, index)) {
        return HS_OK;
    }
    /* A submit is stamped before it gets here. No time is made up for a row from elsewhere. */
    if (hs_submit_requires(schema, index) || column->is_stamped) {
        return hs_fail(error, HS_INVALID, "%s is missing", column->name);
    }
    *value = hs_integer_value(0);
    return hs_check_value(schema, index, value, error);
}

static hs_status check_or_complete(const hs_schema *schema, int column, hs_value *value,
                                   hs_error *error) {
    return value->kind == HS_NIL ? complete_value(schema, column, value, error)
                                 : hs_check_value(schema, column, value, error);
}

hs_status hs_check_submit(const hs_schema *schema, hs_value *values, hs_error *error) {
    hs_status status = HS_OK;
    for (int i = 0; status == HS_OK && i < schema->column_count; i++) {
        if (hs_accept_plain(schema, i, &values[i])) {
            continue;
        }
        bool is_partial = schema->rules.keep == HS_KEEP_SUM && i != schema->id;
        if (!is_partial) {
            status = check_or_complete(schema, i, &values[i], error);
        } else if (values[i].kind != HS_NIL) {
            status = hs_check_type(schema, i, &values[i], error);
        }
    }
    return status;
}

hs_status hs_check_whole_row(const hs_schema *schema, hs_value *values, hs_error *error) {
    hs_status status = HS_OK;
    for (int i = 0; status == HS_OK && i < schema->column_count; i++) {
        status = check_or_complete(schema, i, &values[i], error);
    }
    return status;
}

hs_status hs_check_stored_row(const hs_schema *schema, hs_value *values, hs_error *error) {
    hs_status status = HS_OK;
    for (int i = 0; status == HS_OK && i < schema->column_count; i++) {
        status = values[i].kind == HS_NIL ? complete_value(schema, i, &values[i], error)
                                          : hs_check_type(schema, i, &values[i], error);
    }
    return status;
}

hs_status hs_check_modified(const hs_schema *schema, hs_value id, const hs_value *held,
                            hs_value *values, hs_error *error) {
    if (values[schema->id].kind == HS_NIL) {
        values[schema->id] = id;
    }
    if (hs_check_type(schema, schema->id, &id, error) != HS_OK ||
        hs_check_stored_row(schema, values, error) != HS_OK) {
        return HS_INVALID;
    }
    if (hs_compare_values(id, values[schema->id]) != 0) {
        return hs_fail(error, HS_INVALID, "modify cannot change the %s; update renames a player",
                       schema->columns[schema->id].name);
    }
    for (int i = 0; i < schema->column_count; i++) {
        if (values[i].kind != HS_NIL && (!held || hs_compare_values(held[i], values[i]) != 0) &&
            hs_check_limits(&schema->columns[i], values[i], error) != HS_OK) {
            return HS_INVALID;
        }
    }
    return HS_OK;
}

hs_status hs_check_keys(const hs_schema *schema, hs_value *values, hs_error *error) {
    hs_status status = HS_OK;
    for (int key = 0; status == HS_OK && key < schema->key_count; key++) {
        status = check_or_complete(schema, schema->keys[key], &values[schema->keys[key]], error);
    }
    return status;
}

hs_status hs_check_update(const hs_schema *schema, const hs_value *held, hs_value *values,
                          hs_error *error) {
    for (int i = 0; i < schema->column_count; i++) {
        if (values[i].kind == HS_NIL) {
            values[i] = held[i];
        } else if (hs_check_value(schema, i, &values[i], error) != HS_OK) {
            return HS_INVALID;
        }
    }
    return HS_OK;
}

static bool add_integers(int64_t a, int64_t b, int64_t *sum) {
    if (b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b) {
        return false;
    }
    *sum = a + b;
    return true;
}

/* Whole numbers add as integers, so that a total which a double would round is refused. */
static hs_status add_to_total(const hs_schema *schema, int column, hs_value total, hs_value *amount,
                              hs_error *error) {
    int64_t a = 0;
    int64_t b = 0;
    if (total.kind == HS_INTEGER) {
        if (!add_integers(total.integer, amount->integer, &amount->integer)) {
            return hs_fail(error, HS_INVALID, "the total of %s would overflow",
                           schema->columns[column].name);
        }
    } else if (hs_real_is_integer(total.real, &a) && hs_real_is_integer(amount->real, &b) &&
               add_integers(a, b, &a)) {
        *amount = hs_integer_value(a);
    } else if ((total.real >= 0x1p53 || total.real <= -0x1p53) && amount->real != 0 &&
               (double)(total.real + amount->real) == total.real) {
        return hs_fail(error, HS_INVALID, "the total of %s is too large to take that amount",
                       schema->columns[column].name);
    } else {
        amount->real += total.real;
    }
    hs_status status = hs_check_value(schema, column, amount, error);
    if (status != HS_OK) {
        hs_error_prefix(error, "the total of ");
    }
    return status;
}

hs_status hs_total_up(const hs_schema *schema, const hs_value *totals, hs_value *values,
                      hs_error *error) {
    hs_status status = HS_OK;
    for (int i = 0; status == HS_OK && i < schema->column_count; i++) {
        if (values[i].kind == HS_NIL && totals) {
            values[i] = totals[i];
        } else if (values[i].kind == HS_NIL) {
            status = complete_value(schema, i, &values[i], error);
        } else if (totals && schema->columns[i].summed && totals[i].kind != HS_NIL) {
            status = add_to_total(schema, i, totals[i], &values[i], error);
        } else {
            status = hs_check_limits(&schema->columns[i], values[i], error);
        }
    }
    return status;
}

bool hs_same_values(const hs_schema *schema, const hs_value *held, const hs_value *values) {
    return hs_compare_cells(schema, held, values) == 0;
}

hs_status hs_fail_taken(const hs_schema *schema, hs_value id, hs_error *error) {
    return hs_fail(error, HS_INVALID, "%s %s is taken", schema->columns[schema->id].name,
                   id.kind == HS_STRING ? hs_quote(id.string).text
                                        : hs_format_integer(id.integer).text);
}
