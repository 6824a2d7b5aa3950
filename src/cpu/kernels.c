#include "cpu/kernels.h"

/* Each is defined in the file of its name, or in planes.c. */
extern const yf_kernel yf_repack_kernel, yf_shuffle_kernel, yf_halve_kernel, yf_convert_kernel,
    yf_encode_kernel, yf_bilinear_kernel, yf_resize_kernel, yf_warp_kernel;

/* The fastest come first. Between them, the last two accept every pass. */
static const yf_kernel *const kernels[] = {
    &yf_repack_kernel, &yf_shuffle_kernel,  &yf_halve_kernel,  &yf_convert_kernel,
    &yf_encode_kernel, &yf_bilinear_kernel, &yf_resize_kernel, &yf_warp_kernel,
};

const yf_kernel *yf_kernel_from_table(const yf_pass *pass)
{
    const yf_kernel *const *kernel = kernels;
    while (!(*kernel)->accepts(pass))
        kernel++;
    return *kernel;
}
