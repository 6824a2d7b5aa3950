/* The shading of a pass whose colours are weighted by alpha, by the steps of docs/pixels.md.
 *
 * Such a pass multiplies each colour word by its pixel's opacity before filtering. Afterwards the
 * colour is divided by the filtered opacity, decoded and tone mapped like any other, and then mixed
 * with what lies behind it. */
#ifndef YF_ALPHA_H
#define YF_ALPHA_H

#include "plan/tone.h"

/* Half of the smallest alpha that 16 bits can hold. Colours are never divided by less. */
#define YF_LEAST_OPACITY 0x1p-17F

/* What an alpha word of the source is multiplied by, to run from 0 to 1. */
YF_INLINE float yf_alpha_unit(YF_LOCAL const yf_surface *src)
{
    return 1.0F / (float)yf_max_code(src->depth);
}

/* The factors that undo the weighting of one pixel by its alpha, and mix it with what lies
 * behind. */
typedef struct yf_layers {
    float samples; /* multiplies the colour samples before they are decoded */
    float offsets; /* multiplies the last column of `decode` */
    /* The weights of the decoded colour, yf_pass.border and yf_pass.background in the result. */
    float picture, border, background;
} yf_layers;

/* `alpha` is the sample of component 3, from 0 to 1. `coverage` is 1 except at a warp's edge,
 * beyond which the border is opaque. */
YF_INLINE yf_layers yf_layers_at(int32_t blending, float alpha, float coverage)
{
    const float opacity = alpha + (1.0F - coverage), held = yf_at_least(opacity, YF_LEAST_OPACITY);
    const bool is_kept = blending == YF_KEEP_ALPHA;
    yf_layers layers;
    layers.samples = 1.0F / held;
    layers.offsets = alpha * layers.samples;
    layers.picture = is_kept ? 1.0F : held;
    layers.border = (1.0F - coverage) * (is_kept ? layers.samples : 1.0F);
    layers.background = is_kept ? 0.0F : 1.0F - opacity;
    return layers;
}

#endif
