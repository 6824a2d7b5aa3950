/* What the two general kernels, filter and warp, share: reading and writing a sample of any format
 * at any address, and averaging the chroma of a tile. */
#ifndef YF_KERNELS_GENERAL_H
#define YF_KERNELS_GENERAL_H

#include "gpu/kernels/values.h"
#include "plan/alpha.h"

YF_INLINE bool yf_blends(void) { return yf_traits() & YF_TRAIT_BLEND; }

/* The pitch is odd, so that reading a column causes no bank conflicts. */
enum { YF_TILE_PITCH = YF_TILE_COLUMNS + 1, YF_TILE_VALUES = YF_TILE_ROWS * YF_TILE_PITCH };

/* The values of a tile in shared memory, by component, and then laid out along the stored axes of
 * the source. */
typedef struct yf_tile {
    float value[4][YF_TILE_VALUES];
} yf_tile;

/* The pixels that a block computes: its own, and the halo to the left and above that co-sited
 * chroma needs. */
YF_INLINE yf_region yf_tile_region(YF_LOCAL const yf_block *block)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const yf_region region = {yf_max(block->x - (pass->average[0] == YF_AVERAGE_COSITED), 0),
                              yf_max(block->y - (pass->average[1] == YF_AVERAGE_COSITED), 0),
                              yf_min(block->x + block->plan.tiling.width, pass->width),
                              yf_min(block->y + block->plan.tiling.height, pass->height)};
    return region;
}

YF_INLINE int32_t yf_tile_index(YF_LOCAL const yf_pass *pass, yf_region region, int32_t x,
                                int32_t y)
{
    x -= region.x0;
    y -= region.y0;
    return pass->transposed ? x * YF_TILE_PITCH + y : y * YF_TILE_PITCH + x;
}

YF_INLINE uint32_t yf_load_word(uint64_t address, int32_t bytes)
{
    if (bytes == 4 && (uint32_t)address % 4 == 0)
        return yf_load_one(address, 4);
    if (bytes == 2 && (uint32_t)address % 2 == 0)
        return yf_load_one(address, 2);
    uint32_t word = yf_load_one(address, 1);
    YF_NO_UNROLL
    for (int32_t b = 1; b < bytes; b++)
        word |= yf_load_one(address + (uint32_t)b, 1) << 8 * b;
    return word;
}

/* Reads row `y` of the column that begins at `address`. For interlaced chroma, `y` counts luma
 * rows, and the value may be interpolated within its field. */
YF_INLINE float yf_read_value(YF_LOCAL const yf_pass *pass, int32_t component, uint64_t address,
                              int32_t y)
{
    const int32_t type = pass->src.type;
    const uint32_t mask = yf_component_mask(&pass->src, component);
    const int64_t pitch = yf_component_pitch(&pass->src, component);
    yf_row_pair rows = {y, y, 0.0F};
    if (pass->fields && yf_component_grid(component))
        rows = yf_field_rows(pass->fields, pass->chroma_rows, y);
    const float upper = yf_word_value(
        type, yf_load_word(address + (uint64_t)(rows.upper * pitch), yf_type_bytes(type)), mask);
    if (rows.blend == 0.0F)
        return upper;
    const uint32_t lower =
        yf_load_word(address + (uint64_t)(rows.lower * pitch), yf_type_bytes(type));
    return upper + rows.blend * ((float)(lower & mask) - upper);
}

/* For a pass that blends: the opacity, from 0 to 1, in row `y` of a column of alpha words. */
YF_INLINE float yf_read_opacity(YF_LOCAL const yf_pass *pass, uint64_t address, int32_t y)
{
    const uint32_t word = yf_load_word(address + (uint64_t)(y * yf_component_pitch(&pass->src, 3)),
                                       yf_type_bytes(pass->src.type));
    return (float)word * yf_alpha_unit(&pass->src);
}

/* Converts a value to the destination's type, and shifts it to the component's bits. */
YF_INLINE uint32_t yf_value_bits(YF_LOCAL const yf_surface *dst, int32_t component, float value)
{
    const int32_t type = yf_dst_type();
    if (type == YF_DTYPE_F32)
        return yf_float_to_bits(value);
    if (type == YF_DTYPE_F16)
        return yf_pack_halves(value, 0.0F);
    if (type == YF_DTYPE_BF16)
        return yf_bf16_in_high_bits(value) >> 16;
    if (yf_type_bytes(type) == 1)
        return yf_round(value + (float)yf_sign_bias(type), 1) ^ yf_sign_bias(type);
    return yf_deep_code(dst, value) << dst->component[component].shift;
}

/* Stores the low `bytes` of a word, at any alignment. */
YF_INLINE void yf_store_word(uint64_t address, int32_t bytes, uint32_t word)
{
    if (bytes == 1)
        yf_store(address, 1, &word);
    else if (bytes == 2 && (uint32_t)address % 2 == 0)
        yf_store(address, 2, &word);
    else if (bytes == 4 && (uint32_t)address % 4 == 0)
        yf_store(address, 4, &word);
    else
        yf_store_bytes(address, word, 0, bytes);
}

/* Stores them `lead` bytes before the component's sample x, y, and before each of its copies. */
YF_INLINE void yf_write_word(YF_LOCAL const yf_block *block, int32_t component, int32_t x,
                             int32_t y, int32_t lead, int32_t bytes, uint32_t word)
{
    YF_LOCAL const yf_surface *dst = &block->plan.pass.dst;
    YF_LOCAL const yf_cuts *cuts = &block->plan.pass.cuts;
    const int32_t step = dst->component[component].step;
    const int64_t pitch = yf_component_pitch(dst, component);
    int32_t copies = cuts->copies;
    const int64_t offset =
        copies ? yf_cut_offset(cuts, 0, x, step) + yf_cut_offset(cuts, 1, y, (int32_t)pitch)
               : y * pitch + (int32_t)(x * step);
    uint64_t address =
        yf_component_origin(dst, block->at.dst, component) + (uint64_t)(offset - lead);
    YF_NO_UNROLL
    do {
        yf_store_word(address, bytes, word);
        address += cuts->copy_stride;
    } while (--copies > 0);
}

YF_INLINE void yf_write_component(YF_LOCAL const yf_block *block, int32_t component, int32_t x,
                                  int32_t y, float value)
{
    yf_write_word(block, component, x, y, 0, yf_type_bytes(yf_dst_type()),
                  yf_value_bits(&block->plan.pass.dst, component, value));
}

/* Stores components 1 and 2. An interleaved chroma pair takes one store, since it may be one
 * texel. */
YF_INLINE void yf_write_two(YF_LOCAL const yf_block *block, int32_t x, int32_t y, float first,
                            float second)
{
    YF_LOCAL const yf_surface *dst = &block->plan.pass.dst;
    const int32_t bytes = yf_type_bytes(yf_dst_type());
    if (!yf_type_is_float(yf_dst_type()) && bytes < 4 && dst->component[1].step == 2 * bytes) {
        yf_write_word(block, 1, x, y, 0, 2 * bytes,
                      yf_value_bits(dst, 1, first) | yf_value_bits(dst, 2, second) << 8 * bytes);
        return;
    }
    yf_write_component(block, 1, x, y, first);
    yf_write_component(block, 2, x, y, second);
}

typedef struct yf_pixel {
    float v[4];
} yf_pixel;

YF_INLINE yf_pixel yf_pad_pixel(YF_LOCAL const yf_pass *pass)
{
    const yf_pixel pad = {{pass->pad[0], pass->pad[1], pass->pad[2], pass->pad[3]}};
    return pad;
}

YF_INLINE float yf_stored_alpha(YF_LOCAL const yf_pass *pass, yf_pixel samples, float coverage)
{
    return samples.v[3] * pass->alpha_scale + (1.0F - coverage) * pass->pad[3];
}

YF_INLINE yf_pixel yf_shade_blended(YF_LOCAL const yf_pass *pass, yf_pixel samples, float coverage)
{
    const yf_layers layers =
        yf_layers_at(pass->blending, samples.v[3] * yf_alpha_unit(&pass->src), coverage);
    const yf_matrices matrices = yf_matrices_of(pass);
    yf_color c;
    YF_UNROLLED (s, 3)
        c.c[s] = samples.v[s] * layers.samples;
    c = yf_decode(pass, &matrices, c, layers.offsets);
    if (pass->recolors && !pass->transfer)
        c = yf_recolor(pass, c, layers.offsets);
    YF_UNROLLED (s, 3)
        c.c[s] = yf_saturate(c.c[s] * layers.picture + pass->border[s] * layers.border +
                             pass->background[s] * layers.background);
    yf_pixel out;
    YF_UNROLLED (s, 3)
        out.v[s] = yf_encode(&matrices, s, c);
    out.v[3] =
        pass->blending == YF_KEEP_ALPHA ? yf_stored_alpha(pass, samples, coverage) : pass->pad[3];
    return out;
}

/* Turns a pixel's source samples into the values to store. */
YF_INLINE yf_pixel yf_shade(YF_LOCAL const yf_pass *pass, yf_pixel samples, float coverage)
{
    if (yf_blends())
        return yf_shade_blended(pass, samples, coverage);
    const yf_color v = {{samples.v[0], samples.v[1], samples.v[2]}};
    const yf_matrices matrices = yf_matrices_of(pass);
    yf_color c = yf_decode(pass, &matrices, v, coverage);
    YF_UNROLLED (s, 3) {
        if (coverage != 1.0F)
            c.c[s] += (1.0F - coverage) * pass->border[s];
        if (pass->clip)
            c.c[s] = yf_saturate(c.c[s]);
    }
    yf_pixel out;
    YF_UNROLLED (s, 3)
        out.v[s] = yf_encode(&matrices, s, c);
    out.v[3] = pass->src.components & YF_COMPONENTS_ALPHA ? yf_stored_alpha(pass, samples, coverage)
                                                          : pass->pad[3];
    return out;
}

/* Stores a pixel, except for chroma that yf_write_chroma is to average. */
YF_INLINE void yf_write_pixel(YF_LOCAL const yf_block *block, YF_LOCAL yf_tile *tile, int32_t index,
                              int32_t x, int32_t y, yf_pixel pixel)
{
    YF_LOCAL const yf_surface *dst = &block->plan.pass.dst;
    int32_t components = dst->components;
    if (block->plan.pass.average[0]) {
        tile->value[1][index] = pixel.v[1];
        tile->value[2][index] = pixel.v[2];
        components = x >= block->x && y >= block->y ? YF_COMPONENTS_LUMA : 0;
    }
    if (yf_dst_type() == YF_DTYPE_U32 ||
        (yf_dst_type() == YF_DTYPE_U8 && components & YF_COMPONENTS_ALPHA)) {
        uint32_t word = yf_dst_type() == YF_DTYPE_U32 ? 0xc0000000U : 0;
        YF_UNROLLED (s, 4)
            if (s < 3 || yf_dst_type() == YF_DTYPE_U8)
                word |= yf_value_bits(dst, s, pixel.v[s]) << 8 * dst->component[s].offset;
        yf_write_word(block, 0, x, y, dst->component[0].offset, 4, word);
        return;
    }
    if (components & YF_COMPONENTS_LUMA)
        yf_write_component(block, 0, x, y, pixel.v[0]);
    if (components & YF_COMPONENTS_CHROMA)
        yf_write_two(block, x, y, pixel.v[1], pixel.v[2]);
    if (components & YF_COMPONENTS_ALPHA)
        yf_write_component(block, 3, x, y, pixel.v[3]);
}

/* Averages and stores the chroma of the tile. All threads call it, after their last
 * yf_write_pixel. */
YF_INLINE void yf_write_chroma(YF_LOCAL const yf_block *block, YF_LOCAL const yf_tile *tile)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    if (!pass->average[0])
        return;
    yf_barrier();
    const yf_region region = yf_tile_region(block);
    const int32_t shift = pass->average[1] != YF_KEEP;
    const int32_t columns = yf_subsampled(region.x1 - block->x, 1);
    YF_BLOCK_FOR (i, columns * yf_subsampled(region.y1 - block->y, shift)) {
        const int32_t row = yf_quotient(i, columns);
        const int32_t x = block->x / 2 + i - row * columns, y = (block->y >> shift) + row;
        const yf_mean across = yf_mean_at(pass->average[0], x, pass->width);
        const yf_mean down = yf_mean_at(pass->average[1], y, pass->height);
        float sums[2] = {0.0F, 0.0F};
        YF_UNROLLED (tap, 9) {
            const int32_t index =
                yf_tile_index(pass, region, across.pixel[tap % 3], down.pixel[tap / 3]);
            YF_UNROLLED (c, 2)
                sums[c] +=
                    down.weight[tap / 3] * across.weight[tap % 3] * tile->value[1 + c][index];
        }
        yf_write_two(block, x, y, sums[0], sums[1]);
    }
}

#endif
