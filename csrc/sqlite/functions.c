#include "sqlite/functions.h"

/* Part of the stored format: 32-bit FNV-1a, mixed once more, and then from 1 to 2^31. */
int64_t hs_hash_of_token(hs_slice token) {
    const uint32_t basis = 2166136261U;
    const uint32_t prime = 16777619U;
    const uint32_t golden_ratio = 2654435769U;
    uint32_t hash = basis;
    for (size_t i = 0; i < token.length; i++) {
        hash = (hash ^ (unsigned char)token.bytes[i]) * prime;
    }
    hash = (hash ^ hash >> 16) * golden_ratio;
    return (int64_t)(hash >> 1) + 1;
}

static hs_slice bytes_of(sqlite3_value *value) {
    const char *bytes = sqlite3_value_blob(value);
    return (hs_slice){bytes, bytes ? (size_t)sqlite3_value_bytes(value) : 0};
}

/* token_hash(token) */
static void token_hash_function(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    if (sqlite3_value_type(arguments[0]) != SQLITE_NULL) {
        sqlite3_result_int64(context, hs_hash_of_token(bytes_of(arguments[0])));
    }
}

/* field(line, number): that field of a line of store/stored_rows.h, counted from 1, unquoted. */
static void field_function(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    int wanted = sqlite3_value_int(arguments[1]);
    if (wanted < 1) {
        return;
    }
    hs_slice line = bytes_of(arguments[0]);
    char *field = sqlite3_malloc64(line.length + 1);
    if (!field) {
        sqlite3_result_error_nomem(context);
        return;
    }
    int length = 0;
    int number = 1;
    bool is_quoted = false;
    for (size_t i = 0; i < line.length && number <= wanted; i++) {
        char byte = line.bytes[i];
        bool is_doubled =
            byte == '"' && is_quoted && i + 1 < line.length && line.bytes[i + 1] == '"';
        i += is_doubled;
        if (byte == '"' && !is_doubled) {
            is_quoted = !is_quoted;
        } else if (byte == '\t' && !is_quoted) {
            number++;
        } else if (number == wanted) {
            field[length++] = byte;
        }
    }
    sqlite3_result_text(context, field, length, sqlite3_free);
}

bool hs_add_sql_functions(sqlite3 *database) {
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    return sqlite3_create_function(database, "token_hash", 1, flags, NULL, token_hash_function,
                                   NULL, NULL) == SQLITE_OK &&
           sqlite3_create_function(database, "field", 2, flags, NULL, field_function, NULL, NULL) ==
               SQLITE_OK;
}
