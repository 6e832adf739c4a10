/* The seal and the tokens of a board in memory. It gets this store only when it first needs one. */
#ifndef HS_MEMORY_STORE_H
#define HS_MEMORY_STORE_H

#include "store/store.h"

/* NULL when memory runs out. */
HS_INTERNAL hs_store *hs_new_memory_store(const hs_board *board);

#endif
