/* How failure travels: a status to branch on, and a message for a person. */
#ifndef HS_ERROR_H
#define HS_ERROR_H

#include "base/base.h"

typedef enum hs_status {
    HS_OK,
    HS_MISUSE, /* the programmer's mistake: the binding raises it */
    HS_INVALID,
    HS_PARSE,
    HS_NOT_FOUND,
    HS_IO,
    HS_BUSY,
    HS_CORRUPT,
    HS_SCHEMA,
    HS_UNCERTAIN,
    HS_SEALED,
    HS_OUTDATED, /* the stored options have changed: the binding follows them, and tries again */
    HS_MEMORY
} hs_status;

/* Set only when a call fails. Owns nothing, so a Lua error may jump over it. */
typedef struct hs_error {
    char message[1024];
    size_t advice_length; /* of the end of the message that hs_error_advise added */
} hs_error;

/* Sets the message and returns `status`. Never pass it a double: printf follows the locale. */
HS_INTERNAL hs_status hs_fail(hs_error *error, hs_status status, const char *format, ...)
    HS_PRINTF(3);
HS_INTERNAL hs_status hs_fail_memory(hs_error *error);
/* Puts context in front of the message. */
HS_INTERNAL void hs_error_prefix(hs_error *error, const char *format, ...) HS_PRINTF(2);
/* Ends the message with a way out that takes an option, and so is open only to a programmer.
 * Call it at most once for a message. Returns `status`. */
HS_INTERNAL hs_status hs_error_advise(hs_error *error, hs_status status, const char *advice);
HS_INTERNAL void hs_error_drop_advice(hs_error *error);

/* The code that Lua sees, such as "not_found". */
static inline const char *hs_status_code(hs_status status) {
    static const char codes[][10] = {
        [HS_OK] = "ok",           [HS_MISUSE] = "misuse",       [HS_INVALID] = "invalid",
        [HS_PARSE] = "parse",     [HS_NOT_FOUND] = "not_found", [HS_IO] = "io",
        [HS_BUSY] = "busy",       [HS_SEALED] = "sealed",       [HS_OUTDATED] = "busy",
        [HS_CORRUPT] = "corrupt", [HS_SCHEMA] = "schema",       [HS_UNCERTAIN] = "uncertain",
        [HS_MEMORY] = "memory",
    };
    return codes[status];
}

/* Untrusted text made fit for a message: in quotes, clipped, on one line, valid UTF-8. */
typedef struct hs_quoted {
    char text[80];
} hs_quoted;
HS_INTERNAL hs_quoted hs_quote(hs_slice text);

#endif
