/* What a Redis board keeps in C: its schema and settings, and no rows. Lua drives the server, since
 * a host's client may yield, and asks the codec for all that takes the rules or the stored format.
 * lua/hiscore/private/redis/scripts/board.lua describes the members that it reads. */
#ifndef HS_CODEC_H
#define HS_CODEC_H

#include "binding/call.h"
#include "store/stored_rows.h"

typedef struct hs_codec {
    hs_handle handle;
    hs_line_format format;
} hs_codec;

HS_INTERNAL void hs_register_codec_class(lua_State *L);
/* codec(options, fields), where `fields` names the stored columns in their order. */
HS_INTERNAL int hs_new_codec(lua_State *L);
HS_INTERNAL int hs_close_codec(lua_State *L);

/* Pushes a call that was read for a codec, as a table:
 *
 *   1 onwards  The selection, as the scripts take it: "positions", first, last;
 *              "player", id, above, below; or "keys", best, worst, first, last.
 *   ids        Those of `among`. An id is the first field of a line, or "" if nobody can have it.
 *   rows       The values of a write, for the codec's methods, and `count`, how many rows they are.
 *   page_size  Only of `page`. Likewise `token` of `submit_once`, and `is_sealed` of `seal`.
 *   value      That of `group`, as a field of a line; "" if no row can have it. */
HS_INTERNAL void hs_push_request(lua_State *L, const hs_call *call);
/* (codec, id, result): a request with the row that the `change` of `modify` returned; or its nil or
 * false. */
HS_INTERNAL int hs_read_codec_verdict(lua_State *L);

#endif
