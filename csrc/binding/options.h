/* A board's options, to C and back. options.c has the one table of them. */
#ifndef HS_BINDING_OPTIONS_H
#define HS_BINDING_OPTIONS_H

#include "binding/option_table.h"
#include "core/blueprint.h"
#include "store/file.h"
#include "text/options.h"

/* The options that a board keeps beside its schema. */
typedef struct hs_settings {
    hs_text_options text;
    hs_file_options file;
} hs_settings;

typedef struct hs_options {
    hs_blueprint blueprint;
    hs_settings settings;
    const hs_schema *schema; /* in the blueprint's stead, while options are pushed */
} hs_options;

HS_INTERNAL hs_settings hs_default_settings(void);
/* Reads the options at `argument` over those that `options` holds. */
HS_INTERNAL void hs_read_options(lua_State *L, int argument, hs_options *options);
/* Reads the few options that a store takes, as the defaults of its boards. */
HS_INTERNAL hs_settings hs_read_store_options(lua_State *L, int argument);
/* Pushes a table from which hs_read_options would make the same board. */
HS_INTERNAL void hs_push_options(lua_State *L, const hs_schema *schema,
                                 const hs_settings *settings);
/* Pushes `{ board =, column =, store = }`, each as hs_push_option_list gives it. */
HS_INTERNAL void hs_push_option_lists(lua_State *L);
/* The options of `format_duration`. Anything but a table is ignored, such as the index that a `map`
 * passes along. */
HS_INTERNAL int hs_read_duration_places(lua_State *L, int argument);

#endif
