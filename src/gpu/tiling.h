/* The size of each kernel's tiles, and how many of them cover a pass. */
#ifndef YF_TILING_H
#define YF_TILING_H

#include "gpu/kernels/launch.h"

/* These are the `tile` of yf_kernel_rules. The first is for convert and encode, and the second for
 * gather and plane. */
yf_tiling yf_tile_patches(const yf_pass *pass, bool has_items);
yf_tiling yf_tile_two_taps(const yf_pass *pass, bool has_items);
yf_tiling yf_tile_sample(const yf_pass *pass, bool has_items);
yf_tiling yf_tile_separable(const yf_pass *pass, bool has_items);
yf_tiling yf_tile_copy(const yf_pass *pass, bool has_items);
yf_tiling yf_tile_filter(const yf_pass *pass, bool has_items);
yf_tiling yf_tile_warp(const yf_pass *pass, bool has_items);

/* The largest tile that the separable kernel's shared memory can hold. Its sides may be 0. */
yf_tiling yf_largest_separable_tile(const yf_pass *pass);

#endif
