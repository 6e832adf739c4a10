/* Reads a Lua table of options into a struct, and writes it back, as a table of hs_option says. */
#ifndef HS_OPTION_TABLE_H
#define HS_OPTION_TABLE_H

#include "binding/values.h"

/* Each with the field that holds it. */
typedef enum hs_option_type {
    HS_OTHER,           /* whatever the option's own `read` and `push` make of it */
    HS_CHOICE,          /* uint8_t: its index in `choices` */
    HS_OPTIONAL_CHOICE, /* uint8_t: that index plus one, or 0 */
    HS_FLAG,            /* bool */
    HS_OPTIONAL_FLAG,   /* uint8_t: hs_answer */
    HS_LIMIT,           /* uint32_t: from 1 up, or 0 for none, which math.huge also means */
    HS_POSITION,        /* size_t */
    HS_SECONDS,         /* double */
    HS_TEXT,            /* hs_slice */
    HS_CELL             /* hs_value */
} hs_option_type;

/* What a database does with an option. */
typedef enum hs_option_scope {
    HS_LOCAL,     /* nothing: each process gives its own */
    HS_FIXED,     /* remembers it as one value, and refuses any other */
    HS_SHAPING,   /* remembers it, by a rule of its own in stored_options.lua */
    HS_ADDED_ON,  /* the same, but given alone it says nothing of the board's shape */
    HS_ALTERABLE, /* remembers it, and lets `alter` change it */
    HS_OPENING    /* nothing, and nor does a board: it is only for the call that opens one */
} hs_option_scope;

/* An option as a caller gave it: its value is at `index`, and `what` names it for a message. */
typedef struct hs_given {
    int argument, index;
    const char *what;
} hs_given;

/* A table of these ends with {0}. The fields are in the order in which its entries read best. */
typedef struct hs_option { // NOLINT(*.Padding)
    const char *name;
    hs_option_type type;
    size_t offset;
    hs_option_scope scope;
    double fallback; /* the default of a flag or of seconds; every other field starts as zero */
    const char *const *choices; /* ends with NULL */
    /* These get the whole struct. `read` runs after the type's own reading. */
    void (*read)(lua_State *L, hs_given given, void *into);
    void (*push)(lua_State *L, const void *from); /* one value, or none */
} hs_option;

HS_INTERNAL void hs_set_fallbacks(const hs_option *options, void *into);
/* Reads the table at `argument`, which may be nil, in the order of `options`; any other key raises.
 * Whatever is read stays on the stack. */
HS_INTERNAL void hs_read_option_table(lua_State *L, int argument, const hs_option *options,
                                      void *into);
/* The same for the table of a column, which also has its name at 1. `table.what` ends the name of
 * each option in messages. */
HS_INTERNAL void hs_read_column_table(lua_State *L, hs_given table, const hs_option *options,
                                      void *into);
/* Pushes a table of the options that are set. A local one at its default is left out. */
HS_INTERNAL void hs_push_option_table(lua_State *L, const hs_option *options, const void *from);
/* Pushes a list of `{ name =, scope =, default = }`. `fallbacks` is a struct that has them. */
HS_INTERNAL void hs_push_option_list(lua_State *L, const hs_option *options, const void *fallbacks);

#endif
