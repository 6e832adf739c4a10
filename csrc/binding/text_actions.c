/* The actions that give a board as text: in a file, in a string, or as a table for people. */
#include "binding/actions.h"
#include "store/backup.h"
#include "store/file_store.h"
#include "text/writer.h"

/* Follows hs_readable, and so runs no Lua code. */
static hs_status write_text(lua_State *L, hs_call *call, hs_buffer *out, hs_error *error) {
    hs_layout layout =
        hs_layout_for(hs_schema_of(call), &call->text.settings.text, call->text.path);
    return hs_is_gone(call->handle) ? hs_fail_gone(error, "the board")
                                    : hs_write_board(hs_held(L, call->handle), &layout, out, error);
}

int hs_do_save(lua_State *L, hs_call *call) {
    hs_scratch *scratch = hs_push_scratch(L);
    hs_handle *whole = hs_whole_of(call->handle);
    hs_readable(L, call->handle);
    hs_error error;
    hs_claim claim;
    hs_status status = hs_claim_file(call->text.path, call->text.settings.file, &claim, &error);
    if (status != HS_OK) {
        return hs_return_failure(L, status, &error);
    }
    status = hs_prepare_save(whole->store, &whole->board, &claim, call->handle->is_view, &error);
    hs_note_change(L, whole);
    if (status == HS_OK && whole->lossy_source) {
        hs_buffer *old = &scratch->strings;
        hs_path backup;
        status = hs_read_file(claim.target.text, claim.options, (hs_reading){0}, old, &error);
        if (status == HS_OK && hs_hash(0, hs_buffer_slice(old)) == whole->lossy_source) {
            status = whole->is_in_code_page ? hs_refuse_code_page(call->text.path, &error)
                                            : hs_back_up(&claim, old, &backup, &error);
        }
        status = status == HS_NOT_FOUND ? HS_OK : status;
    }
    if (status == HS_OK) {
        status = write_text(L, call, &scratch->bytes, &error);
    }
    if (status == HS_OK) {
        status = hs_put_file(&claim, claim.target.text, hs_buffer_slice(&scratch->bytes), &error);
    }
    hs_release_claim(&claim);
    hs_free_scratch(scratch);
    return hs_return_status(L, status, &error);
}

int hs_do_serialize(lua_State *L, hs_call *call) {
    hs_scratch *scratch = hs_push_scratch(L);
    hs_readable(L, call->handle);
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
