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

/* After HS_OUTDATED: the stored options, valid until the store's next call, and their version. */
HS_INTERNAL hs_slice hs_newer_options(const hs_store *store, int64_t *version);
/* Takes the labels, bounds and `remember` of `newer`, a schema with the same columns that was made
 * from that version. Fails with HS_MEMORY. */
HS_INTERNAL hs_status hs_follow_options(hs_store *store, const hs_schema *newer, int64_t version,
                                        hs_error *error);
/* Where the binding keeps its reference to the function that reads the stored options. */
HS_INTERNAL int *hs_follower_of(hs_store *store);

#endif
