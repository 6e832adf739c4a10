/* The SQL functions that the statements of format.c call. Each gives NULL for a NULL argument. */
#ifndef HS_SQLITE_FUNCTIONS_H
#define HS_SQLITE_FUNCTIONS_H

#include <sqlite3.h>

#include "base/base.h"

HS_INTERNAL int64_t hs_hash_of_token(hs_slice token);
HS_INTERNAL bool hs_add_sql_functions(sqlite3 *database);

#endif
