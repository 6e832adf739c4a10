/* Reads what people, spreadsheets and other games save. Everything that is forgiven is forgiven in
 * this folder, and only once the strict reader has given up.
 *
 * Nothing is guessed silently: a text that can be read in two ways fails, with the way out. */
#ifndef HS_TOLERANT_H
#define HS_TOLERANT_H

#include "text/loader.h"

typedef struct hs_decoded {
    hs_slice text; /* UTF-8 without a BOM, and with a bad byte wherever the source was broken */
    bool has_utf8_bom;
    bool transcoded;
} hs_decoded;

/* A BOM outranks the option. `text` borrows from `bytes`, or from `storage`. */
HS_INTERNAL hs_status hs_decode(hs_loader *loader, hs_slice bytes, hs_buffer *storage,
                                hs_decoded *decoded);

/* Like their strict namesakes in strict.h. */
HS_INTERNAL hs_status hs_tolerate_delimited(hs_loader *loader, hs_cursor cursor);
HS_INTERNAL hs_status hs_tolerate_templated(hs_loader *loader, hs_cursor cursor);

#endif
