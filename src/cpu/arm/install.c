/* Every 64-bit Arm processor has NEON. */
#include "cpu/arm/neon.h"

bool yf_install_neon(yf_dsp *dsp)
{
    yf_install_bilinear_neon(dsp);
    yf_install_convert_neon(dsp);
    yf_install_encode_neon(dsp);
    yf_install_fixed_neon(dsp);
    yf_install_planes_neon(dsp);
    yf_install_resize_neon(dsp);
    yf_install_store_neon(dsp);
    yf_install_warp_neon(dsp);
    return true;
}
