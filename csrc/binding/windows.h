/* A window is a copy of neighbouring rows in a Lua table, which LuaJIT's compiled code reads
 * without a call into C.
 *
 * A Lua state has a few windows for all of its boards, and reuses them in turn. Each use of a
 * window has a new stamp, which is also in the table. A reader's rows are there, and are the
 * board's, for as long as that stamp is. */
#ifndef HS_WINDOWS_H
#define HS_WINDOWS_H

#include "binding/compat.h"
#include "core/reads.h"

enum { HS_WINDOWS = 8, HS_WINDOW_ROWS = 128 };
enum { HS_STAMP_CELL = 1, HS_FIRST_ROW_CELL }; /* each row then has a cell for each of its values */

typedef struct hs_window {
    const hs_board *whole; /* NULL if the window is not in use */
    const void *group;     /* NULL unless the rows are a view's */
    hs_range rows;
    int64_t stamp;
    int table; /* in the registry */
} hs_window;

typedef struct hs_windows {
    hs_window windows[HS_WINDOWS];
    int64_t last_stamp;
    unsigned turn;
} hs_windows;

HS_INTERNAL void hs_open_windows(lua_State *L, hs_windows *windows);

/* `board` is `whole` or one of its views, here and below. NULL unless a window has all the rows. */
HS_INTERNAL hs_window *hs_find_window(hs_windows *windows, const hs_board *whole,
                                      const hs_board *board, hs_range rows);
/* NULL if the window that had the stamp has lost it. */
HS_INTERNAL hs_window *hs_stamped_window(hs_windows *windows, int64_t stamp);
/* Gives `window`, or if that is NULL the next in turn, a new stamp and no rows. */
HS_INTERNAL hs_window *hs_take_window(lua_State *L, hs_windows *windows, hs_window *window,
                                      const hs_board *whole, const hs_board *board);
/* Must follow each change to a board that has windows. It allocates nothing, so it cannot fail. */
HS_INTERNAL void hs_drop_windows(lua_State *L, hs_windows *windows, const hs_board *whole);

#endif
