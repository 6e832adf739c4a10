#include "binding/actions.h"

int hs_do_group(lua_State *L, hs_call *call) {
    return hs_do_groups(L, call);
}

int hs_do_groups(lua_State *L, hs_call *call) {
    (void)call;
    hs_raise(L, "this kind of board has no index of its groups");
}
