/* The kernel "encode": packed 8-bit RGB to subsampled YUV of the same size, in fixed point. Such
 * RGB needs no clip, so the pixels are averaged first, and chroma is computed once for each
 * sample. */
#include <string.h>

#include "cpu/weights.h"

typedef struct encoder {
    const yf_pass *pass;
    const yf_direct_dsp *dsp;
    yf_to_yuv how;
} encoder;
_Static_assert(sizeof(encoder) <= YF_STATE_BYTES, "the state must fit");

static bool accepts(const yf_pass *pass)
{
    const yf_surface *src = &pass->src, *dst = &pass->dst;
    if (!yf_keeps_size(pass) || pass->filter != YF_FILTER_NEAREST || !pass->mixes ||
        pass->transfer != YF_TONE_NONE || pass->recolors || src->type != YF_DTYPE_U8 ||
        src->components != YF_COMPONENTS_COLOR || src->component[0].step < 3 ||
        dst->component[0].step != yf_type_bytes(dst->type) || pass->average[0] == YF_KEEP ||
        pass->average[1] > YF_AVERAGE_CENTERED)
        return false;
    for (int32_t i = 0; i < 3; i++)
        if (pass->decode[i][i] != (float)(1.0 / 255) || pass->decode[i][3] != 0)
            return false;
    return yf_outputs_along(pass, 0) == pass->width && yf_outputs_along(pass, 1) == pass->height;
}

/* Factors the three luma weights into 8-bit weights within each pair of yf_to_yuv, and a 16-bit
 * factor for each pair. The instruction that multiplies bytes takes only 8-bit weights, which alone
 * would be too coarse. The search makes the weights of red and blue nearly exact, and splits
 * green's between the two pairs. */
static void factor_luma(yf_to_yuv *how, const double weights[3])
{
    enum { LEAST_MIX = 20, MIX_SUM = 128 }; /* a pair's factor and its sum must fit 16 bits */
    const ptrdiff_t strong = weights[2] > weights[0], weak = !strong;
    double least_error = INFINITY;
    for (int32_t a = LEAST_MIX; a < 2 * LEAST_MIX; a++) {
        const long p = lrint(weights[2 * strong] / a);
        const long b = yf_min((int32_t)(weights[1] / (double)p), MIX_SUM - a);
        const double rest = weights[1] - (double)(b * p);
        for (int32_t c = LEAST_MIX; c <= MIX_SUM / 2; c++) {
            const long q = lrint(weights[2 * weak] / c), d = lrint(rest / (double)q);
            const double error = fabs(weights[2 * strong] - (double)(a * p)) +
                                 fabs(rest - (double)(d * q)) +
                                 fabs(weights[2 * weak] - (double)(c * q));
            if (error >= least_error || c + d > MIX_SUM)
                continue;
            least_error = error;
            memcpy(how->luma_mix[strong], (int8_t[]){(int8_t)a, (int8_t)b}, 2);
            memcpy(how->luma_mix[weak], (int8_t[]){(int8_t)c, (int8_t)d}, 2);
            how->matrix[0][strong] = (int16_t)p;
            how->matrix[0][weak] = (int16_t)q;
        }
    }
}

static void set_up(void *state, const yf_pass *pass, const yf_dsp *dsp, yf_arena *arena)
{
    encoder *self = state;
    const yf_surface *dst = &pass->dst;
    if (!arena->base)
        return;
    *self = (encoder){pass, &dsp->direct};
    yf_to_yuv *how = &self->how;
    *how = (yf_to_yuv){.step = pass->src.component[0].step,
                       .first_byte = pass->src.component[0].offset,
                       .fraction_bits = {29 - dst->depth, 26 - dst->depth, 26 - dst->depth},
                       .cosited = pass->average[0] == YF_AVERAGE_COSITED,
                       .interleaved = dst->component[1].plane == dst->component[2].plane,
                       .bytes = yf_type_bytes(dst->type),
                       .shift = dst->component[0].shift,
                       .max_code = (int32_t)yf_max_code(dst->depth)};
    for (int32_t component = 0; component < 3; component++) {
        const float *m = pass->encode[component];
        const double one = 1 << how->fraction_bits[component], per_code = one / 255;
        how->offset[component] = (int32_t)lrint((m[3] + 0.5) * one);
        if (component == 0)
            factor_luma(how, (double[]){m[0] * per_code, m[1] * per_code, m[2] * per_code});
        for (ptrdiff_t pair = 0; component > 0 && pair < 2; pair++)
            how->matrix[component][pair] = (int16_t)lrint(m[2 * pair] * per_code / YF_CHROMA_SUM);
    }
}

static void run(void *state, const yf_addresses *at, int32_t y0, int32_t y1)
{
    const encoder *self = state;
    const yf_pass *pass = self->pass;
    const int32_t down = pass->average[1] != YF_KEEP;
    const int32_t x = yf_whole(pass->axis[0][0].origin);
    for (int32_t y = y0; y < y1; y += 1 + down) {
        yf_rgb_rows rows = {.ahead = pass->src.pitch[0] * (1 + down)};
        for (int32_t i = 0; i < 2; i++) {
            const int32_t line = yf_min(y + i * down, y1 - 1);
            const int32_t row = yf_pair_at(&pass->axis[0][1], YF_FILTER_NEAREST, line).upper;
            rows.src[i] = yf_src_sample(pass, at, 0, x, row) - self->how.first_byte;
            rows.luma[i] = yf_dst_sample(pass, at, 0, 0, line);
            rows.chroma[i] = yf_dst_sample(pass, at, 1 + i, 0, y >> down);
        }
        self->dsp->to_yuv(&self->how, &rows, 0, pass->width);
    }
}

const yf_kernel yf_encode_kernel = {"encode", accepts, set_up, run};
