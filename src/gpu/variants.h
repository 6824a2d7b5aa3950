/* Which kernel variant runs a task, and in what tiles. All GPU back ends choose alike, but for
 * whether the device has matrix units. */
#ifndef YF_VARIANTS_H
#define YF_VARIANTS_H

#include <stddef.h>

#include "gpu/tiling.h"

/* The build writes modules.inc from modules.cmake, with a YF_MODULE for each module. */
enum {
#define YF_MODULE(name, ...) YF_MODULE_##name,
#include "modules.inc"
#undef YF_MODULE
    YF_MODULES
};

/* A module with its traits, as `module * YF_TRAITS + traits`. */
typedef uint16_t yf_variant;

const char *yf_module_name(int module);

/* The variants that can run a pass, fastest first. Tasks share passes, so this is worked out once,
 * and each task's addresses then pick one of the three. They need not differ. */
typedef struct yf_choice {
    yf_variant aligned, unaligned, general;
    uint8_t word_bytes;                   /* what all but `general` need of source addresses */
    uint8_t src_alignment, dst_alignment; /* what `aligned` needs of the addresses */
    uint8_t pair_bytes; /* what spans need of a destination with patches; or else 1 */
} yf_choice;

/* With `has_items` the device plans the geometry, so the choice does not depend on that. */
yf_choice yf_choose(const yf_pass *pass, bool has_items, bool has_matrix_units);

/* Picks the variant for a task. `dst_stride` is that of the items, or 0 without any. */
yf_variant yf_variant_for(const yf_choice *choice, const yf_addresses *at, int64_t dst_stride);

yf_tiling yf_choose_tiling(int module, const yf_pass *pass, yf_occasion occasion);

/* Implements yf_backend.name_kernel, with names such as "cuda/convert8+sdr420+aligned". */
void yf_name_variant(const char *backend, bool has_matrix_units, const yf_pass *pass,
                     const yf_addresses *at, char *name, size_t capacity);

#endif
