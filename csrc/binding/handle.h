/* The userdata that a script knows as a board.
 *
 * Any Lua allocation, and any read of a table, can run script code that changes or closes the
 * board. So a method reads its arguments, then calls hs_readable or hs_run_write, and copies what
 * it needs out of the board before it touches Lua again. The schema lies inside the userdata, and
 * stays valid throughout. */
#ifndef HS_HANDLE_H
#define HS_HANDLE_H

#include "binding/options.h"
#include "binding/state.h"
#include "core/snapshot.h"
#include "store/store.h"
#include "store/stored_rows.h"

#define HS_BOARD_CLASS "hiscore.board"
#define HS_VIEW_CLASS "hiscore.group"

typedef struct hs_handle {
    lua_CFunction mark; /* its class's `close`: a quicker proof of the class than the metatable */
    hs_store *store;    /* NULL for a board in memory */
    hs_board board;
    hs_settings settings;
    uint64_t lossy_source; /* the hash of a file that `load` left something out of, or 0 */
    bool is_in_code_page;  /* as the report on that file said */
    bool closed;
    bool is_view;
    bool has_windows; /* whether any of windows.h may hold its rows */
} hs_handle;

/* A group's view. Its handle has no store, and a board that hs_readable takes from the whole one
 * whenever that has changed. So the actions that read cannot tell it from any other. */
typedef struct hs_view {
    hs_handle handle;
    hs_handle *whole; /* kept alive by the userdata */
    int column;       /* the group column */
    hs_value value;   /* a string's bytes follow the struct */
} hs_view;

static inline hs_handle *hs_whole_of(hs_handle *handle) {
    return handle->is_view ? ((hs_view *)handle)->whole : handle;
}

typedef struct hs_handle_class {
    const char *name;
    lua_CFunction close;
    size_t size; /* of a struct that starts with an hs_handle */
} hs_handle_class;

/* Pushes an empty board in memory, made from the options at `argument` over `settings`, which are
 * the defaults if NULL. */
HS_INTERNAL hs_handle *hs_push_handle(lua_State *L, int argument, const hs_settings *settings,
                                      hs_handle_class kind);
/* The same with the class of boards. */
HS_INTERNAL hs_handle *hs_push_board(lua_State *L, int argument, const hs_settings *settings);
/* The method `close`. */
HS_INTERNAL int hs_close_board(lua_State *L);
/* The same of a view, which raises. */
HS_INTERNAL int hs_close_view(lua_State *L);
/* Raises that a view does not have the method `name`. */
HS_INTERNAL HS_NORETURN void hs_refuse_on_view(lua_State *L, const char *name);

/* Raises unless `settings` suit the schema. */
HS_INTERNAL void hs_check_settings(lua_State *L, int argument, const hs_schema *schema,
                                   const hs_settings *settings);

/* Reads a list of the names of stored columns. */
HS_INTERNAL hs_field_order hs_check_field_order(lua_State *L, int argument,
                                                const hs_schema *schema);

static inline void hs_check_open(lua_State *L, const hs_handle *handle) {
    if (handle->closed) {
        hs_raise(L, "attempt to use a closed board");
    }
}

/* The handle with that mark which is the first argument, open or not. */
static HS_ALWAYS_INLINE hs_handle *hs_to_handle(lua_State *L, lua_CFunction mark) {
    hs_handle *handle = lua_touserdata(L, 1);
    if (!handle || hs_raw_length(L, 1) < sizeof *handle || handle->mark != mark) {
        hs_raise_type(L, 1, 1, "self", "a board (call methods with a colon)");
    }
    return handle;
}

static HS_ALWAYS_INLINE hs_handle *hs_check_handle(lua_State *L, lua_CFunction mark) {
    hs_handle *handle = hs_to_handle(L, mark);
    hs_check_open(L, handle);
    return handle;
}

/* hs_held for a view or a closed board. */
HS_INTERNAL const hs_board *hs_held_by_view(lua_State *L, hs_handle *handle);

/* The rows that are in the process now. */
static inline const hs_board *hs_held(lua_State *L, hs_handle *handle) {
    return handle->closed || handle->is_view ? hs_held_by_view(L, handle) : &handle->board;
}

/* These may run Lua code, if a database's options have changed. */

/* Catches up with the store, if there is one. */
HS_INTERNAL hs_status hs_update_handle(lua_State *L, hs_handle *handle, hs_error *error);
/* The same, but returns whether that changed anything, and raises on failure. */
HS_INTERNAL bool hs_refresh(lua_State *L, hs_handle *handle);
/* Goes on with a write that gave HS_OUTDATED. */
HS_INTERNAL hs_status hs_write_again(lua_State *L, hs_handle *handle, hs_edit *edit, void *context,
                                     hs_error *error);

/* hs_readable for a view or a closed board. */
HS_INTERNAL const hs_board *hs_readable_by_view(lua_State *L, hs_handle *handle);

/* The rows, as current as the store promises. */
static inline const hs_board *hs_readable(lua_State *L, hs_handle *handle) {
    if (handle->closed || handle->is_view) {
        return hs_readable_by_view(L, handle);
    }
    if (handle->store && (handle->store->always_current || handle->store->in_doubt)) {
        hs_refresh(L, handle);
    }
    return &handle->board;
}

/* Whether the latest read or write found the board dropped from its store. Does no I/O. */
static inline bool hs_is_gone(hs_handle *handle) {
    const hs_store *store = hs_whole_of(handle)->store;
    return store && store->is_gone;
}

/* Follows whatever may have changed the rows, before any Lua code can run. */
static inline void hs_note_change(lua_State *L, hs_handle *handle) {
    if (HS_MAY_BE_LUAJIT && handle->has_windows) {
        handle->has_windows = false;
        hs_drop_windows(L, &hs_get_state(L)->each.windows, &handle->board);
    }
}

static inline hs_status hs_run_write(lua_State *L, hs_handle *handle, hs_edit *edit, void *context,
                                     hs_error *error) {
    if (handle->board.past) { /* which may be growing for loops that are over */
        hs_collect_if_due(L, hs_get_state(L), true);
    }
    hs_check_open(L, handle);
    hs_status status = hs_write(&handle->board, handle->store, edit, context, error);
    hs_note_change(L, handle);
    return status == HS_OUTDATED ? hs_write_again(L, handle, edit, context, error) : status;
}

#endif
