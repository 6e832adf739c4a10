/* The table of tokens. Both calls are for use within a write, on a board that has been upgraded. */
#ifndef HS_SQLITE_TOKENS_H
#define HS_SQLITE_TOKENS_H

#include "sqlite/connection.h"

/* `spent` is a Unix time. A token that the board has already keeps its own. */
HS_INTERNAL bool hs_add_token(hs_connection *connection, int64_t board, hs_slice token,
                              int64_t spent);
/* As the backend's `spend`. */
HS_INTERNAL bool hs_spend_stored_token(hs_connection *connection, int64_t board, hs_token token,
                                       bool *is_new);

#endif
