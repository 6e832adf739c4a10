/* The actions that make a group's view, and list the groups of a column. */
#include "binding/actions.h"
#include "core/check.h"
#include "core/sort.h"

int hs_do_group(lua_State *L, hs_call *call) {
    hs_value value = call->group.value;
    size_t length = value.kind == HS_STRING ? value.string.length : 0;
    hs_view *view = hs_new_userdata_holding(L, sizeof *view + length, 1);
    *view = (hs_view){.handle = {.mark = hs_close_view,
                                 .board = {.schema = hs_schema_of(call)},
                                 .settings = call->handle->settings,
                                 .is_view = true},
                      .whole = call->handle,
                      .column = call->group.column,
                      .value = value};
    if (value.kind == HS_STRING) {
        view->value.string.bytes = memcpy(view + 1, value.string.bytes, length);
    }
    hs_set_class(L, HS_VIEW_CLASS);
    hs_board_view(&view->whole->board, call->group.number, view->value, &view->handle.board);
    return 1;
}

enum { GROUP_VALUE, GROUP_COUNT, GROUP_FIELDS };

static int compare_groups(const void *context, uint32_t first, uint32_t second) {
    hs_value a = ((const hs_value *)context)[(size_t)first * GROUP_FIELDS + GROUP_VALUE];
    hs_value b = ((const hs_value *)context)[(size_t)second * GROUP_FIELDS + GROUP_VALUE];
    return a.kind == HS_STRING ? hs_slice_compare(a.string, b.string) : hs_compare_numbers(a, b);
}

int hs_do_groups(lua_State *L, hs_call *call) {
    hs_scratch *staged = hs_push_scratch(L);
    hs_scratch *order = hs_push_scratch(L);
    const hs_groups *groups = hs_board_groups(hs_readable(L, call->handle), call->group.number);
    size_t count = groups ? groups->directory.count : 0;
    for (size_t i = 0; i < count; i++) {
        const hs_group *group = hs_groups_at(groups, i);
        hs_value fields[] = {hs_group_value(groups, group), hs_integer_value(group->order.count)};
        hs_stage_values(staged, fields, GROUP_FIELDS);
    }
    const hs_value *listed = hs_staged_values(L, staged);
    hs_sort(count, compare_groups, listed, &order->bytes);
    hs_check_scratch(L, order);

    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        size_t at = hs_number_at(&order->bytes, i);
        lua_createtable(L, 0, GROUP_FIELDS);
        hs_set_value(L, "value", listed[at * GROUP_FIELDS + GROUP_VALUE]);
        hs_set_value(L, "count", listed[at * GROUP_FIELDS + GROUP_COUNT]);
        lua_rawseti(L, -2, (int)i + 1);
    }
    hs_free_scratch(staged);
    hs_free_scratch(order);
    return 1;
}
