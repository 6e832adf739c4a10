/* What `submit_once` gives a store, so that a score which is sent again counts once. */
#ifndef HS_TOKEN_H
#define HS_TOKEN_H

#include "base/base.h"

enum {
    HS_MAX_TOKEN_BYTES = 128,
    HS_TOKENS_FORGOTTEN_AT_ONCE = 2 /* on average for each new one, so that a backlog shrinks */
};

typedef struct hs_token {
    hs_slice text;     /* any bytes */
    int64_t now;       /* Unix seconds */
    int64_t keep_from; /* the store may forget tokens that were spent before this time */
} hs_token;

#endif
