/* The table of tokens. */
#ifndef HS_SQLITE_TOKENS_H
#define HS_SQLITE_TOKENS_H

#include "sqlite/connection.h"

/* As the backend's `spend`, within a write. */
HS_INTERNAL bool hs_spend_stored_token(hs_connection *connection, int64_t board, hs_token token,
                                       bool *is_new);

#endif
