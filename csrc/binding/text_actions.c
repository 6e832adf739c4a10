/* The actions that give a board as text: in a file, in a string, or as a table for people. */
#include "binding/actions.h"
#include "text/writer.h"

static hs_status write_text(lua_State *L, hs_call *call, hs_buffer *out, hs_error *error) {
    hs_layout layout =
        hs_layout_for(hs_schema_of(call), &call->text.settings.text, call->text.path);
    return hs_write_board(hs_readable(L, call->handle), &layout, out, error);
}

int hs_do_save(lua_State *L, hs_call *call) {
    hs_scratch *scratch = hs_push_scratch(L);
    hs_error error;
    hs_status status = write_text(L, call, &scratch->bytes, &error);
    if (status == HS_OK) {
        status = hs_save_file(call->text.path, call->text.settings.file,
                              hs_buffer_slice(&scratch->bytes), &error);
    }
    hs_free_scratch(scratch);
    return hs_return_status(L, status, &error);
}

int hs_do_serialize(lua_State *L, hs_call *call) {
    hs_scratch *scratch = hs_push_scratch(L);
    hs_error error;
    hs_status status = write_text(L, call, &scratch->bytes, &error);
    if (status != HS_OK) {
        hs_free_scratch(scratch);
        return hs_return_failure(L, status, &error);
    }
    return hs_return_bytes(L, scratch);
}

int hs_do_format(lua_State *L, hs_call *call) {
    hs_scratch *scratch = hs_push_scratch(L);
    const hs_board *board = hs_readable(L, call->handle);
    hs_range range = hs_select(board, &call->selection);
    hs_format_table(board, range.first, range.last, call->table.columns, call->table.count,
                    &scratch->bytes);
    return hs_return_bytes(L, scratch);
}
