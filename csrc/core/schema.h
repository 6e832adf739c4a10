/* A board's fixed shape and rules: its columns, sort keys and options. */
#ifndef HS_SCHEMA_H
#define HS_SCHEMA_H

#include "base/error.h"
#include "core/value.h"

enum {
    HS_MAX_KEYS = 5,
    HS_MAX_COLUMNS = 32,
    HS_MAX_GROUPS = 4,
    HS_MAX_DECIMALS = 9,
    HS_DEFAULT_REMEMBER = 7 * 24 * 60 * 60,
    HS_MAX_ID_BYTES = 255,
    HS_MAX_STRING_BYTES = 16384,
    HS_NONE = -1 /* in place of a column's or a key's number */
};

typedef enum hs_type {
    HS_TYPE_NUMBER,
    HS_TYPE_INTEGER,
    HS_TYPE_DURATION,
    HS_TYPE_STRING,
    HS_TYPE_TIME /* only from hs_declared_type: rows hold a time as an integer */
} hs_type;
typedef enum hs_keep {
    HS_KEEP_ALL,
    HS_KEEP_BEST,
    HS_KEEP_LAST,
    HS_KEEP_SUM,
    HS_KEEP_FIRST
} hs_keep;
typedef enum hs_ties { HS_TIES_ORDINAL, HS_TIES_COMPETITION, HS_TIES_DENSE } hs_ties;

/* Checked values; each is nil where it was not set. */
typedef struct hs_limits {
    hs_value min, max, fallback;
} hs_limits;

typedef struct hs_column {
    const char *name;
    const char *label;       /* its heading in files and tables: the name, unless one was given */
    const hs_limits *limits; /* NULL without a min, a max or a default */
    uint8_t type;            /* hs_type */
    int8_t key;              /* which sort key it is, or HS_NONE */
    bool descending;         /* of a key: higher wins */
    bool summed;             /* added up under HS_KEEP_SUM */
    uint8_t group;           /* which group column it is, from 1; or 0 */
    uint8_t decimals;        /* how many it is rounded to, plus one; or 0 */
    bool is_time;            /* an HS_TYPE_INTEGER that holds Unix seconds */
    bool is_stamped;         /* a time that a submit sets to now, unless it gives one */
} hs_column;

/* The options that a schema holds just as they were given. */
typedef struct hs_rules {
    uint32_t capacity;    /* 0: none */
    uint32_t name_length; /* 0: none */
    uint32_t remember;    /* seconds; 0: HS_DEFAULT_REMEMBER; UINT32_MAX: for ever */
    uint8_t group_count;
    bool has_stamps; /* not an option: whether any column `is_stamped` */
    uint8_t keep;    /* hs_keep */
    uint8_t ties;    /* hs_ties */
} hs_rules;

/* One block of memory that holds its own strings, and never moves. Only a database store changes
 * it, so that the capacity and what `alter` can change follow the stored options. */
typedef struct hs_schema {
    hs_rules rules;
    int8_t id; /* its column, or HS_NONE for nameless rows */
    uint8_t column_count, key_count;
    uint8_t keys[HS_MAX_KEYS]; /* their columns, most significant first */
    hs_column columns[];
} hs_schema;

/* The column of that name, or HS_NONE. */
HS_INTERNAL int hs_schema_find(const hs_schema *schema, hs_slice name);
/* Whether `name` is one of the fields that every row is given: rank, position, group_rank. */
HS_INTERNAL bool hs_name_is_reserved(hs_slice name);

HS_INTERNAL bool hs_schema_has_time(const hs_schema *schema);

/* The type that options name, and that decides how a file spells the column. */
static inline hs_type hs_declared_type(const hs_column *column) {
    return column->is_time ? HS_TYPE_TIME : (hs_type)column->type;
}

/* Makes one nil value a column. */
static inline void hs_clear_values(const hs_schema *schema, hs_value *values) {
    for (int column = 0; column < schema->column_count; column++) {
        values[column].kind = HS_NIL;
    }
}

/* The value of a column that a submit leaves out: its default, or nil. */
static inline hs_value hs_column_fallback(const hs_column *column) {
    return column->limits ? column->limits->fallback : (hs_value){.kind = HS_NIL};
}

/* Whether a column is the id or a key, which every row has. */
static inline bool hs_column_is_essential(const hs_schema *schema, int column) {
    return column == schema->id || schema->columns[column].key != HS_NONE;
}

/* Whether a row cannot do without a value for the column. */
static inline bool hs_column_is_required(const hs_schema *schema, int column) {
    return hs_column_is_essential(schema, column) &&
           hs_column_fallback(&schema->columns[column]).kind == HS_NIL;
}

/* The same for a submit, where a key that is summed starts at 0, and a stamped one is now. */
static inline bool hs_submit_requires(const hs_schema *schema, int column) {
    return hs_column_is_required(schema, column) && !schema->columns[column].is_stamped &&
           (column == schema->id || schema->rules.keep != HS_KEEP_SUM);
}

#endif
