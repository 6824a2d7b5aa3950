/* Converts RGB, gray or 4:4:4 to 4:2:0 of the same size, whose chroma is centred vertically. Each
 * thread converts a patch of 4x4 pixels. */
#include "gpu/kernels/load.h"
#include "gpu/kernels/store.h"

/* Five pixels of a row, by component: the one to the left of a span, which co-sited chroma needs,
 * and then the span. */
typedef struct float_row {
    float v[3][5];
} float_row;

/* The same for packed 8-bit pixels, as loaded. The first word ends with the pixel to the left. */
typedef struct packed_row {
    uint32_t words[5];
} packed_row;

YF_INLINE yf_src_view color_view(YF_LOCAL const yf_block *block, int component)
{
    yf_src_view view = yf_src_view_of(block, component, false);
    /* An aligned view assumes the strides of semi-planar YUV, which this source is not. */
    view.x_stride = block->plan.pass.src.component[component].step;
    return view;
}

YF_INLINE packed_row load_aligned(yf_src_view rgb, int pixel_bytes, int32_t x, int32_t y)
{
    const uint64_t address = yf_sample_address(rgb, x, y);
    packed_row in = {{0}};
    if (pixel_bytes == 4) {
        yf_load(address, 16, in.words + 1);
    } else {
        YF_UNROLLED (i, 3)
            yf_load(address + (uint64_t)i * 4, 4, in.words + 1 + i);
    }
    in.words[0] = yf_load_one(address - (x ? 4 : 0), 4) << (x ? 0 : 32 - 8 * pixel_bytes);
    return in;
}

/* Loads a row byte by byte, repeating the edge, where whole words would reach outside the frame. */
YF_INLINE packed_row load_scalars(yf_src_view rgb, int pixel_bytes, int32_t x, int32_t y,
                                  int32_t width)
{
    packed_row in = {{0}};
    YF_UNROLLED (i, 15) {
        const int byte = 4 + (i / 3 - 1) * pixel_bytes + i % 3;
        const uint64_t pixel = yf_sample_address(rgb, yf_clamp(x + i / 3 - 1, 0, width - 1), y);
        in.words[byte / 4] |= yf_load_one(pixel + (uint32_t)(i % 3), 1) << 8 * (byte % 4);
    }
    return in;
}

YF_INLINE float_row unpack_row(const packed_row *in, int pixel_bytes)
{
    float_row rgb;
    YF_UNROLLED (i, 15)
        rgb.v[i % 3][i / 3] = yf_unpack(in->words, 1, 4 + (i / 3 - 1) * pixel_bytes + i % 3);
    return rgb;
}

YF_INLINE float_row read_row(YF_LOCAL const yf_block *block, int32_t x, int32_t y)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t type = YF_WORD_BYTES == 1 ? (int32_t)YF_DTYPE_U8 : pass->src.type;
    float_row rgb;
    YF_UNROLLED (i, 15) {
        const int32_t column =
            yf_whole(pass->axis[0][0].origin) + yf_clamp(x + i % 5 - 1, 0, pass->width - 1);
        const int component = pass->src.components & YF_COMPONENTS_CHROMA ? i / 5 : 0;
        rgb.v[i / 5][i % 5] = yf_word_value(type, yf_read(color_view(block, component), column, y),
                                            yf_component_mask(&pass->src, component));
    }
    return rgb;
}

/* Reads the matrix from shared memory each time, since there are no registers left to hold it. */
YF_INLINE float encode(YF_LOCAL const yf_pass *pass, int component, yf_color rgb)
{
    const yf_matrices matrices = yf_matrices_of(pass);
    return yf_encode(&matrices, component, rgb);
}

/* Stores the luma of two spans, one above the other, and the two chroma pairs that they share. */
YF_INLINE void encode_rows(YF_LOCAL const yf_block *block, bool clips, float_row upper,
                           float_row lower, int32_t x, int32_t y)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    float_row sum;
    YF_UNROLLED (r, 2) {
        float luma[5];
        YF_UNROLLED (p, 5) {
            yf_color rgb;
            YF_UNROLLED (s, 3) {
                const float word = r ? lower.v[s][p] : upper.v[s][p];
                rgb.c[s] = word * pass->decode[s][s] + pass->decode[s][3];
                rgb.c[s] = clips ? yf_saturate(rgb.c[s]) : rgb.c[s];
                sum.v[s][p] = r ? sum.v[s][p] + rgb.c[s] : rgb.c[s];
            }
            luma[p] = encode(pass, 0, rgb);
        }
        if (y + r < pass->height)
            yf_write_span(block, yf_dst_view_of(block, 0), 2, luma + 1, 1,
                          yf_target_in_row(pass, x, y + r));
    }
    const float left = pass->average[0] == YF_AVERAGE_COSITED ? 0.125F : 0.0F, right = 0.25F - left;
    float pairs[4];
    YF_UNROLLED_BY (i, 4, 2) {
        yf_color mean;
        YF_UNROLLED (s, 3)
            mean.c[s] = left * sum.v[s][i] + 0.25F * sum.v[s][i + 1] + right * sum.v[s][i + 2];
        pairs[i] = encode(pass, 1, mean);
        pairs[i + 1] = encode(pass, 2, mean);
    }
    yf_write_pairs(block, pairs, yf_target_at(x, y / 2, (pass->width + 1) & ~1, y + 1, 32));
}

YF_INLINE int32_t source_row(YF_LOCAL const yf_pass *pass, int32_t y)
{
    YF_LOCAL const yf_axis *down = &pass->axis[0][1];
    return yf_whole(down->origin + YF_ONE / 2) + yf_min(y, pass->height - 1) * yf_whole(down->step);
}

YF_INLINE void encode_packed(YF_LOCAL const yf_block *block, yf_src_view rgb, int pixel_bytes,
                             int32_t x, int32_t y)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    packed_row in[4];
    if (yf_is_aligned()) {
        YF_UNROLLED (r, 4)
            in[r] = load_aligned(rgb, pixel_bytes, x, source_row(pass, y + r));
    } else if (x > 0 && x + 6 <= pass->width) {
        YF_UNROLLED (r, 4)
            yf_load_shifted(yf_sample_address(rgb, x, source_row(pass, y + r)) - 4, 1 + pixel_bytes,
                            in[r].words);
    } else {
        YF_UNROLLED (r, 4)
            in[r] = load_scalars(rgb, pixel_bytes, x, source_row(pass, y + r), pass->width);
    }
    YF_UNROLLED_BY (r, 4, 2)
        if (y + r < pass->height)
            encode_rows(block, true, unpack_row(&in[r], pixel_bytes),
                        unpack_row(&in[r + 1], pixel_bytes), x, y + r);
}

YF_INLINE void encode_patch(YF_LOCAL const yf_block *block, int32_t x, int32_t y)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    yf_src_view rgb = color_view(block, 0);
    rgb.origin = yf_sample_address(rgb, yf_whole(pass->axis[0][0].origin), 0);
    const bool is_packed =
        YF_WORD_BYTES == 1 && (yf_is_aligned() || (pass->clip && rgb.x_stride >= 3));
    if (is_packed && rgb.x_stride == 3) {
        encode_packed(block, rgb, 3, x, y);
    } else if (is_packed) {
        encode_packed(block, rgb, 4, x, y);
    } else {
        YF_NO_UNROLL
        for (int32_t r = y; r < yf_min(y + 4, pass->height); r += 2)
            encode_rows(block, pass->clip, read_row(block, x, source_row(pass, r)),
                        read_row(block, x, source_row(pass, r + 1)), x, r);
    }
}

YF_KERNEL
{
    YF_SHARED yf_block block;
    if (!yf_begin(&launch, YF_NO_ITEMS, &block))
        return;
    YF_BLOCK_FOR (i, 32 * YF_CONVERT_TILE_ROWS / 4) {
        const int32_t x = block.x + i % 32 * 4, y = block.y + i / 32 * 4;
        if ((yf_stores_together() || x < block.plan.pass.width) && y < block.plan.pass.height)
            encode_patch(&block, x, y);
    }
}
