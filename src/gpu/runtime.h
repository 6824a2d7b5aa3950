/* What the back ends share in using a vendor's runtime: finding its functions, naming its devices,
 * and giving it source text. */
#ifndef YF_RUNTIME_H
#define YF_RUNTIME_H

#include "core/error.h"
#include "gpu/variants.h"
#include "system/system.h"

/* A function of a library, and where its address goes in a table. */
typedef struct yf_symbol {
    const char *name;
    size_t offset;
} yf_symbol;

/* Fills in `table` with a library's functions. `symbols` ends with a NULL name. Returns the name of
 * the first function that is missing, or NULL. */
const char *yf_find_symbols(void *library, const yf_symbol *symbols, void *table);

/* Lists a back end that has no device, with the reason. Returns 1. */
size_t yf_list_missing(const char *backend, const yf_error *why, yf_device *devices,
                       size_t capacity);

/* Puts the reason in place of a device's description. */
void yf_note_unusable(yf_device *device, const yf_error *why);

/* Parses the N of "backend:N" from `suffix`, the text after the colon. Gives -1 if that is NULL. */
yf_status yf_parse_ordinal(const char *backend, const char *suffix, int *ordinal, yf_error *error);

/* Builds the source text of a variant: its own definitions, then those in `more`, and then
 * `kernels`, the text that embed.cmake gathered. The caller frees it. */
yf_status yf_program_text(yf_variant variant, const char *more, const char *kernels, char **text,
                          yf_error *error);

/* Fails with as much of a compiler's log as fits, from its first error on. */
yf_status yf_fail_to_build(const char *compiler, yf_variant variant, const char *log,
                           yf_error *error);

#endif
