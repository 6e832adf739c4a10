/* Turns bytes of a known encoding into UTF-8. */
#ifndef HS_ENCODING_H
#define HS_ENCODING_H

#include "base/heap.h"
#include "text/options.h"

/* `encoding` is not unset. The result has a bad byte wherever `bytes` is broken, and borrows from
 * `bytes` or from the empty `storage`. Running out of memory shows in `storage->failed`. */
HS_INTERNAL hs_slice hs_decode(hs_slice bytes, hs_encoding encoding, hs_buffer *storage);

#endif
