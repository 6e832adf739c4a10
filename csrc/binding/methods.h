#ifndef HS_METHODS_H
#define HS_METHODS_H

#include "binding/compat.h"

HS_INTERNAL void hs_register_board_class(lua_State *L);
/* Pushes a table from each method's name to `{ read =, action = }`, for Redis boards. `read` takes
 * a codec and the method's arguments, and returns the request of codec.h; `action` is a name. */
HS_INTERNAL void hs_push_borrowed_methods(lua_State *L);

#endif
