/* Copies of rows in Lua tables, which LuaJIT's compiled code reads without a call into C.
 *
 * A Lua state has a few pages for all of its boards, and reuses them in turn. Each use of a page
 * has a new stamp, which is also in the table. A reader's rows are there, and are the board's, for
 * as long as that stamp is. */
#ifndef HS_PAGES_H
#define HS_PAGES_H

#include "binding/compat.h"
#include "core/reads.h"

enum { HS_PAGES = 8, HS_PAGE_ROWS = 128 };
enum { HS_STAMP_CELL = 1, HS_FIRST_ROW_CELL }; /* each row then has a cell for each of its values */

typedef struct hs_page {
    const hs_board *whole; /* NULL if the page is not in use */
    const void *group;     /* NULL unless the rows are a view's */
    hs_range rows;
    int64_t stamp;
    int table; /* in the registry */
} hs_page;

typedef struct hs_pages {
    hs_page pages[HS_PAGES];
    int64_t last_stamp;
    unsigned turn;
} hs_pages;

HS_INTERNAL void hs_open_pages(lua_State *L, hs_pages *pages);

/* `board` is `whole` or one of its views, here and below. NULL unless a page has all the rows. */
HS_INTERNAL hs_page *hs_find_page(hs_pages *pages, const hs_board *whole, const hs_board *board,
                                  hs_range rows);
/* NULL if the page that had the stamp has lost it. */
HS_INTERNAL hs_page *hs_stamped_page(hs_pages *pages, int64_t stamp);
/* Gives `page`, or if that is NULL the next in turn, a new stamp and no rows. */
HS_INTERNAL hs_page *hs_take_page(lua_State *L, hs_pages *pages, hs_page *page,
                                  const hs_board *whole, const hs_board *board);
/* Must follow each change to a board that has pages. It allocates nothing, so it cannot fail. */
HS_INTERNAL void hs_drop_pages(lua_State *L, hs_pages *pages, const hs_board *whole);

#endif
