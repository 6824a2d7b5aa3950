#include "cpu/kernel.h"

#include "cpu/pipeline.h"

const yf_kernel *yf_choose_kernel(const yf_pass *pass)
{
    static const yf_kernel *const fastest_first[] = {
        &yf_repack_kernel,   &yf_shuffle_kernel, &yf_halve_kernel,
        &yf_convert_kernel,  &yf_encode_kernel,  &yf_turn_kernel,
        &yf_bilinear_kernel, &yf_resize_kernel,  &yf_warp_kernel};
    const yf_kernel *const *kernel = fastest_first;
    while (!(*kernel)->accepts(pass)) /* the last two accept all that the others leave */
        kernel++;
    return *kernel;
}

int32_t yf_band_multiple(const yf_pass *pass) { return yf_tile_height(pass); }
