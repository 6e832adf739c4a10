#include "binding/pages.h"

static void set_stamp(lua_State *L, hs_page *page, int64_t stamp) {
    page->stamp = stamp;
    lua_rawgeti(L, LUA_REGISTRYINDEX, page->table);
    lua_pushnumber(L, (lua_Number)stamp);
    lua_rawseti(L, -2, HS_STAMP_CELL);
    lua_pop(L, 1);
}

void hs_open_pages(lua_State *L, hs_pages *pages) {
    for (hs_page *page = pages->pages; page < pages->pages + HS_PAGES; page++) {
        lua_newtable(L);
        page->table = luaL_ref(L, LUA_REGISTRYINDEX);
        set_stamp(L, page, 0);
    }
}

static const void *group_shown_by(const hs_board *board) {
    return hs_board_is_view(board) ? board->view.group : NULL;
}

hs_page *hs_find_page(hs_pages *pages, const hs_board *whole, const hs_board *board,
                      hs_range rows) {
    const void *group = group_shown_by(board);
    for (hs_page *page = pages->pages; page < pages->pages + HS_PAGES; page++) {
        if (page->whole == whole && page->group == group && page->rows.first <= rows.first &&
            rows.last <= page->rows.last) {
            return page;
        }
    }
    return NULL;
}

hs_page *hs_stamped_page(hs_pages *pages, int64_t stamp) {
    for (hs_page *page = pages->pages; page < pages->pages + HS_PAGES; page++) {
        if (page->stamp == stamp) {
            return page;
        }
    }
    return NULL;
}

hs_page *hs_take_page(lua_State *L, hs_pages *pages, hs_page *page, const hs_board *whole,
                      const hs_board *board) {
    if (!page) {
        page = hs_stamped_page(pages, 0); /* one that is not in use */
    }
    if (!page) {
        page = &pages->pages[pages->turn++ % HS_PAGES];
    }
    page->whole = whole;
    page->group = group_shown_by(board);
    page->rows = (hs_range){SIZE_MAX, 0};
    set_stamp(L, page, ++pages->last_stamp);
    return page;
}

void hs_drop_pages(lua_State *L, hs_pages *pages, const hs_board *whole) {
    for (hs_page *page = pages->pages; page < pages->pages + HS_PAGES; page++) {
        if (page->whole == whole) {
            page->whole = NULL;
            set_stamp(L, page, 0);
        }
    }
}
