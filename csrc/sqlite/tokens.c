#include "sqlite/tokens.h"

#include "sqlite/functions.h"

/* A sweep can forget twice its share, so a backlog shrinks, and under steady use about a quarter of
 * the stored tokens are past their time. */
enum { TOKENS_A_SWEEP = 8, TOKENS_LOOKED_AT = 2 * HS_TOKENS_FORGOTTEN_AT_ONCE * TOKENS_A_SWEEP };

/* An index by time would double the pages that a token writes. Instead, some new tokens sweep the
 * old ones from among their neighbours, which share their page. The hash spreads that over all. */
static bool sweep_if_due(hs_connection *connection, int64_t board, hs_token token) {
    int64_t hash = hs_hash_of_token(token.text);
    if (hash % TOKENS_A_SWEEP != 0) {
        return true;
    }
    int64_t last_old = 0;
    sqlite3_stmt *next = hs_query(connection, HS_SQL_NEXT_TOKENS, "ii", board, hash);
    hs_step step = HS_STEP_ROW;
    for (int i = 0; i < TOKENS_LOOKED_AT && (step = hs_next(connection, next)) == HS_STEP_ROW;
         i++) {
        if (sqlite3_column_int64(next, 1) < token.keep_from) {
            last_old = sqlite3_column_int64(next, 0);
        }
    }
    sqlite3_reset(next);
    return step != HS_STEP_FAILED && (!last_old || HS_RUN(connection, HS_SQL_FORGET_TOKENS, "iiii",
                                                          board, hash, last_old, token.keep_from));
}

bool hs_spend_stored_token(hs_connection *connection, int64_t board, hs_token token, bool *is_new) {
    bool done = HS_RUN(connection, HS_SQL_ADD_TOKEN, "isi", board, token.text, token.now);
    *is_new = done && sqlite3_changes(connection->database) > 0;
    return *is_new ? sweep_if_due(connection, board, token) : done;
}
