/* Quads: their colour and padding, and their store as planes, packed samples or 32-bit pixels. */
#ifndef YF_QUAD_H
#define YF_QUAD_H

#include "gpu/kernels/writer.h"

/* By component, then pixel. */
typedef struct yf_quad {
    float v[4][4];
} yf_quad;

YF_INLINE yf_palette yf_quad_palette(YF_LOCAL const yf_pass *pass)
{
    yf_palette palette = yf_palette_of(pass);
    const bool is_sdr_yuv = yf_is_plain() || yf_is_usual();
    palette.maps_tones &= YF_IN != 1 && !is_sdr_yuv; /* a general kernel takes the 8-bit kind */
    palette.clip |= is_sdr_yuv;
    if (yf_dst_type() == YF_DTYPE_I8) {
        YF_UNROLLED (s, 3)
            palette.encode[s][3] += (float)yf_sign_bias(YF_DTYPE_I8);
    }
    return palette;
}

/* Clips and encodes an opaque pixel; a pass that does not clip has decoded to codes. */
YF_INLINE void yf_put_pixel(const yf_palette *palette, yf_color c, int pixel, yf_quad *quad)
{
    const yf_color clipped = {{yf_saturate(c.c[0]), yf_saturate(c.c[1]), yf_saturate(c.c[2])}};
    YF_UNROLLED (s, 3) {
        const float *row = palette->encode[s];
        quad->v[s][pixel] =
            palette->clip
                ? yf_mixes() ? yf_encode(palette, s, clipped) : clipped.c[s] * row[s] + row[3]
            : yf_dst_type() == YF_DTYPE_I8 ? c.c[s] + (float)yf_sign_bias(YF_DTYPE_I8)
                                           : c.c[s];
    }
    quad->v[3][pixel] = 255.0F;
}

YF_INLINE void yf_put_pad(YF_LOCAL const yf_pass *pass, int pixel, yf_quad *quad)
{
    YF_UNROLLED (s, 3)
        quad->v[s][pixel] = pass->pad[s] + (float)yf_sign_bias(yf_dst_type());
    quad->v[3][pixel] = 255.0F;
}

YF_INLINE void yf_interleave(const yf_quad *quad, float run[12])
{
    YF_UNROLLED (i, 12)
        run[i] = quad->v[i % 3][i / 3];
}

YF_INLINE void yf_pack_pixels(YF_LOCAL const yf_surface *dst, const yf_quad *quad,
                              uint32_t words[4])
{
    const uint32_t order = dst->component[0].offset ? 0x4105 : 0x5410; /* alpha first, or last */
    YF_UNROLLED (p, 4)
        words[p] =
            yf_dst_type() == YF_DTYPE_U32
                ? 0xc0000000U | yf_deep_code(dst, quad->v[0][p]) << 20 |
                      yf_deep_code(dst, quad->v[1][p]) << 10 | yf_deep_code(dst, quad->v[2][p])
                : yf_pack_bytes(quad->v[0][p], quad->v[1][p], quad->v[2][p], quad->v[3][p], order);
}

YF_INLINE bool yf_subsamples(YF_LOCAL const yf_pass *pass)
{
    return yf_mixes() && pass->average[0];
}

/* Chroma that is to be averaged is left to subsample.h. */
YF_INLINE void yf_store_quad(YF_LOCAL const yf_block *block, yf_spot spot, const yf_quad *quad)
{
    YF_LOCAL const yf_surface *dst = &block->plan.pass.dst;
    if (yf_dst_channels() <= 2) {
        const bool is_luma =
            yf_dst_channels() == 2 || (yf_mixes() && (yf_subsamples(&block->plan.pass) ||
                                                      dst->components == YF_COMPONENTS_LUMA));
        YF_UNROLLED (s, 3)
            if (s == 0 || !is_luma)
                yf_write_run(block, yf_writer_for(block, s), 4, quad->v[s], 1, spot);
    } else if (yf_dst_channels() == 3) {
        float run[12];
        yf_interleave(quad, run);
        yf_write_run(block, yf_writer_for(block, 0), 4, run, 3, spot);
    } else {
        uint32_t words[4];
        yf_pack_pixels(dst, quad, words);
        yf_store_run(block, spot, block->at.dst[0] - dst->component[0].offset,
                     (int32_t)dst->pitch[0], &words, 1, 4);
    }
}

/* A bit for each pixel of a quad that is padding. */
YF_INLINE uint32_t yf_padded_columns(YF_LOCAL const yf_pass *pass, int32_t x)
{
    return 15 & (~(15U << yf_clamp(pass->picture.x0 - x, 0, 4)) |
                 15U << yf_clamp(pass->picture.x1 - x, 0, 4));
}

YF_INLINE bool yf_is_padded_row(YF_LOCAL const yf_pass *pass, int32_t y)
{
    return y < pass->picture.y0 || y >= pass->picture.y1;
}

YF_INLINE uint32_t yf_padded_pixels(YF_LOCAL const yf_pass *pass, int32_t x, int32_t y)
{
    return yf_is_padded_row(pass, y) ? 15 : yf_padded_columns(pass, x);
}

YF_INLINE void yf_pad_quad(YF_LOCAL const yf_pass *pass, uint32_t padded, yf_quad *quad)
{
    if (!padded)
        return;
    YF_UNROLLED (p, 4)
        if (padded >> p & 1)
            yf_put_pad(pass, p, quad);
}

/* Turns a quad of samples into RGB. */
YF_INLINE void yf_shade_quad(YF_LOCAL const yf_pass *pass, yf_quad *quad)
{
    const yf_palette palette = yf_quad_palette(pass);
    YF_UNROLLED (p, 4) {
        const yf_color v = {{quad->v[0][p], quad->v[1][p], quad->v[2][p]}};
        yf_put_pixel(&palette, yf_decode(pass, &palette, v, 1.0F), p, quad);
    }
}

/* Scales and pads a quad of luma (1 component) or chroma (2) that stays YUV. */
YF_INLINE void yf_scale_plane_quad(YF_LOCAL const yf_pass *pass, int components, float planes[][4],
                                   uint32_t padded)
{
    const int first = components - 1;
    YF_UNROLLED (i, 4 * components) {
        const int s = first + i / 4;
        planes[i / 4][i % 4] = planes[i / 4][i % 4] * pass->decode[s][s] + pass->decode[s][3];
    }
    if (padded) {
        YF_UNROLLED (i, 4 * components)
            if (padded >> i % 4 & 1)
                planes[i / 4][i % 4] = pass->pad[first + i / 4];
    }
}

YF_INLINE void yf_store_plane_quad(YF_LOCAL const yf_block *block, int components,
                                   float planes[][4], yf_spot spot)
{
    if (components == 2 && yf_dst_channels() == 2) {
        float pairs[8];
        YF_UNROLLED (i, 8)
            pairs[i] = planes[i % components][i / 2];
        yf_write_run(block, yf_writer_for(block, 1), 2, pairs, 2, spot);
        return;
    }
    YF_UNROLLED (c, components)
        yf_write_run(block, yf_writer_for(block, components - 1 + c), 2, planes[c], 1, spot);
}

/* Whether the pass is of luma or of chroma alone. */
YF_INLINE bool yf_writes_only(YF_LOCAL const yf_pass *pass, int32_t components)
{
    const bool may_be_yuv =
        yf_dst_channels() <= 2 && (yf_dst_type() == YF_DTYPE_U8 || yf_dst_type() == YF_DTYPE_U16);
    return may_be_yuv && !yf_mixes() && !yf_is_usual() && pass->dst.components == components;
}

/* Stores the components that the pass has, whichever they are. */
YF_INLINE void yf_store_components(YF_LOCAL const yf_block *block, yf_spot spot, yf_quad *quad)
{
    if (yf_writes_only(&block->plan.pass, YF_COMPONENTS_LUMA))
        yf_store_plane_quad(block, 1, &quad->v[0], spot);
    else if (yf_writes_only(&block->plan.pass, YF_COMPONENTS_CHROMA))
        yf_store_plane_quad(block, 2, &quad->v[1], spot);
    else
        yf_store_quad(block, spot, quad);
}

/* From the samples of a pass of any kind to what it stores. */
YF_INLINE void yf_shade_components(YF_LOCAL const yf_pass *pass, uint32_t padded, yf_quad *quad)
{
    if (yf_writes_only(pass, YF_COMPONENTS_LUMA)) {
        yf_scale_plane_quad(pass, 1, &quad->v[0], padded);
    } else if (yf_writes_only(pass, YF_COMPONENTS_CHROMA)) {
        yf_scale_plane_quad(pass, 2, &quad->v[1], padded);
    } else {
        const yf_quad samples = *quad;
        if (padded != 15)
            yf_shade_quad(pass, quad);
        YF_UNROLLED (p, 4)
            if (pass->src.components & YF_COMPONENTS_ALPHA)
                quad->v[3][p] = samples.v[3][p] * pass->alpha_scale;
        yf_pad_quad(pass, padded, quad);
    }
}

#endif
