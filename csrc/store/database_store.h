/* A store that keeps a board's rows in a backend, and catches up from its log of changes. */
#ifndef HS_DATABASE_STORE_H
#define HS_DATABASE_STORE_H

#include "store/backend.h"
#include "store/store.h"
#include "store/stored_rows.h"

/* Reads nothing yet. The store closes the backend with itself, and keeps the capacity in `schema`
 * at the stored one. NULL when memory runs out. */
HS_INTERNAL hs_store *hs_new_database_store(hs_backend *backend, hs_schema *schema,
                                            hs_field_order order, hs_heap *heap);

#endif
