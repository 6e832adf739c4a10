/* A board's methods, as a class and as Redis boards borrow them. */
#ifndef HS_METHODS_H
#define HS_METHODS_H

#include "binding/errors.h"

HS_INTERNAL void hs_register_board_class(lua_State *L);
/* Pushes a table from each method's name to `{ read =, action = }`, for Redis boards. `read` takes
 * a codec and the method's arguments, and returns the request of codec.h; `action` is a name.
 * Each also has `is_on_views`; where that is false, `refuse` is the method of a group's view. */
HS_INTERNAL void hs_push_borrowed_methods(lua_State *L);
#endif
