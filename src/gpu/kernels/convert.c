/* Converts subsampled SDR YUV to RGB of the same size. Each thread converts a patch of 4x4 pixels.
 * In an interlaced frame, the four rows of a patch belong to one field. */
#include "gpu/kernels/load.h"
#include "gpu/kernels/phases.h"
#include "gpu/kernels/span.h"

/* The source words of a patch. In 4:2:0 its chroma is 2x2 pairs and the ring of pairs around them.
 * In 4:2:2 the four rows of chroma are the patch's own. Words that the traits make needless are
 * never loaded. */
typedef struct source_patch {
    uint32_t luma[4][YF_WORD_BYTES];
    uint32_t chroma[4][YF_WORD_BYTES];
    uint32_t beside[4][2]; /* the pairs to the left and right */
} source_patch;

YF_INLINE bool has_fields(YF_LOCAL const yf_pass *pass) { return !yf_is_sdr_420() && pass->fields; }

/* The vertical phases of the patch that begins in row `y`, whose parity tells its field. */
YF_INLINE yf_chroma_phases vertical_phases(YF_LOCAL const yf_pass *pass, int32_t y)
{
    const float even = y & 1 ? 0.375F : 0.125F;
    const yf_chroma_phases in_field = {even, 0.5F - even};
    return !yf_is_sdr_420() && pass->fields == YF_FIELD_CHROMA_INTERPOLATED
               ? in_field
               : yf_phases_of(&pass->axis[1][1]);
}

/* Whether chroma is subsampled vertically. If it is not, the source is 4:2:2. */
YF_INLINE bool is_420(YF_LOCAL const yf_pass *pass)
{
    return yf_is_sdr_420() || pass->axis[1][1].shift || pass->axis[1][1].step != YF_ONE ||
           pass->fields;
}

/* Whether even pixels need the chroma sample to their left, as they do with centred siting. */
YF_INLINE bool needs_left(YF_LOCAL const yf_pass *pass)
{
    return !yf_is_sdr_420() && !yf_repeats() && yf_phases_of(&pass->axis[1][0]).even != 0.0F;
}

/* The ways to load a patch. Aligned words are loaded directly. Unaligned ones, of interleaved or
 * planar chroma, are shifted into place. At the frame's sides, and in other layouts, the words are
 * assembled from single samples at clamped positions. */
enum { ALIGNED, SHIFTED_PAIRS, SHIFTED_PLANES, SCALARS };

YF_INLINE void load_luma(YF_LOCAL const yf_block *block, int how, int32_t x, int32_t row,
                         uint32_t words[YF_WORD_BYTES])
{
    const yf_src_view luma = yf_src_view_of(block, 0, false);
    if (how == ALIGNED) {
        yf_load(yf_sample_address(luma, x, row), 4 * YF_WORD_BYTES, words);
    } else if (how != SCALARS) {
        yf_load_shifted(yf_sample_address(luma, x, row), YF_WORD_BYTES, words);
    } else {
        YF_UNROLLED (i, YF_WORD_BYTES)
            words[i] = 0;
        YF_UNROLLED (p, 4)
            words[p * YF_WORD_BYTES / 4] |=
                yf_read(luma, yf_min(x + p, block->plan.pass.axis[0][0].last), row)
                << (8 * YF_WORD_BYTES * p % 32);
    }
}

/* Loads four chroma pairs, from `first - 1` on, each into the low end of a word. */
YF_INLINE void load_pairs(YF_LOCAL const yf_block *block, int how, int32_t first, int32_t row,
                          uint32_t pairs[4])
{
    const yf_src_view u = yf_src_view_of(block, 1, false), v = yf_src_view_of(block, 2, false);
    const uint64_t address = yf_sample_address(u, first - 1, row);
    uint32_t words[2 * YF_WORD_BYTES];
    if (how == SHIFTED_PAIRS) {
        yf_load_shifted(address, 2 * YF_WORD_BYTES, words);
    } else if (how == SHIFTED_PLANES) {
        yf_load_shifted(address, YF_WORD_BYTES, words);
        yf_load_shifted(address + (v.origin - u.origin), YF_WORD_BYTES, words + YF_WORD_BYTES);
    }
    YF_UNROLLED (i, 4) {
        const uint32_t picks = YF_WORD_BYTES == 1 ? 0x40 + 0x11 * i : 0x5410 + 0x2222 * (i % 2);
        if (how == SHIFTED_PAIRS)
            pairs[i] = words[i * YF_WORD_BYTES / 2] >> (16 * YF_WORD_BYTES * i % 32);
        else if (how == SHIFTED_PLANES)
            pairs[i] = yf_pick_bytes(words[i * YF_WORD_BYTES / 4],
                                     words[YF_WORD_BYTES + i * YF_WORD_BYTES / 4], picks);
        else
            pairs[i] = yf_read_pair(
                u, v, false, yf_sample_within(&block->plan.pass.axis[1][0], first - 1 + i), row);
    }
}

YF_INLINE void load_rows(YF_LOCAL const yf_block *block, int how, int32_t x, int32_t y,
                         source_patch *in)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    YF_UNROLLED (r, 4)
        load_luma(block, how, x, yf_min(y + (r << has_fields(pass)), pass->axis[0][1].last),
                  in->luma[r]);
    const yf_src_view u = yf_src_view_of(block, 1, false);
    const int32_t first = x >> 1, first_row = is_420(pass) ? (y >> 1) - 1 : y;
    YF_UNROLLED (r, 4) {
        const int32_t row =
            has_fields(pass)
                ? yf_field_rows(YF_FIELD_CHROMA_REPEATED, pass->chroma_rows, y + 4 * (r - 1)).upper
                : yf_sample_within(&pass->axis[1][1], first_row + r);
        uint32_t pairs[4] = {0};
        if (how == ALIGNED) {
            yf_load(yf_sample_address(u, first, row), 4 * YF_WORD_BYTES, in->chroma[r]);
            pairs[3] =
                yf_read_pair(u, u, true, yf_sample_within(&pass->axis[1][0], first + 2), row);
        } else {
            load_pairs(block, how, first, row, pairs);
            in->chroma[r][0] = pairs[1];
            in->chroma[r][YF_WORD_BYTES - 1] =
                YF_WORD_BYTES == 1 ? yf_pick_bytes(pairs[1], pairs[2], 0x5410) : pairs[2];
        }
        in->beside[r][0] = pairs[0];
        in->beside[r][1] = pairs[3];
    }
}

YF_INLINE void load_patch(YF_LOCAL const yf_block *block, int32_t x, int32_t y, source_patch *in)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    YF_LOCAL const yf_component *component = pass->src.component;
    x += yf_whole(pass->axis[0][0].origin);
    y += yf_whole(pass->axis[0][1].origin);
    const bool has_room =
        x >= 10 && x + 12 <= pass->axis[0][0].last && component[0].step == YF_WORD_BYTES;
    if (yf_is_aligned())
        load_rows(block, ALIGNED, x, y, in);
    else if (has_room && component[1].step == 2 * YF_WORD_BYTES &&
             component[1].offset < component[2].offset)
        load_rows(block, SHIFTED_PAIRS, x, y, in);
    else if (has_room && component[1].step == YF_WORD_BYTES)
        load_rows(block, SHIFTED_PLANES, x, y, in);
    else
        load_rows(block, SCALARS, x, y, in);

    const uint32_t mask = yf_word_mask(&pass->src, 0);
    YF_UNROLLED (i, 8) {
        in->luma[i / 2][i % YF_WORD_BYTES] &= mask;
        in->chroma[i / 2][i % YF_WORD_BYTES] &= mask;
        in->beside[i / 2][i % 2] &= mask;
    }
}

/* Returns YF_MAGIC plus sample `c` of the pair in `column`, which is from 0 to 3. */
YF_INLINE float chroma_at(const source_patch *in, int row, int column, int c)
{
    if (column == 0 || column == 3)
        return yf_unpack_biased(&in->beside[row][column / 3], YF_WORD_BYTES, c);
    return yf_unpack_biased(in->chroma[row], YF_WORD_BYTES, 2 * (column - 1) + c);
}

/* Interpolates chroma sample `c` for the four pixels of row `r` of the patch. That row lies `blend`
 * of the way from chroma row (r + 1) / 2 to the next. */
YF_INLINE void chroma_of_row(const source_patch *in, int r, int c, float blend,
                             yf_chroma_phases across, bool left, float out[4])
{
    float pair[4];
    YF_UNROLLED (i, 4) {
        const float upper = chroma_at(in, (r + 1) / 2, i, c);
        pair[i] = (upper - YF_MAGIC) + blend * (chroma_at(in, (r + 1) / 2 + 1, i, c) - upper);
    }
    out[0] = left ? pair[1] + across.even * (pair[0] - pair[1]) : pair[1];
    out[1] = pair[1] + across.odd * (pair[2] - pair[1]);
    out[2] = left ? pair[2] - across.even * (pair[2] - pair[1]) : pair[2];
    out[3] = pair[2] + across.odd * (pair[3] - pair[2]);
    if (yf_repeats()) {
        YF_UNROLLED (p, 4)
            out[p] = chroma_at(in, 1 + r / 2, 1 + p / 2, c) - YF_MAGIC;
    }
}

/* For bytes that are not normalised, the scale of 255 goes into the matrix, and the saturating
 * round does all the clipping. The pass decides this and not the trait alone, so that a job's bits
 * never depend on the rest of its batch. */
YF_INLINE yf_matrices matrices_of(YF_LOCAL const yf_pass *pass)
{
    yf_matrices matrices = yf_span_matrices(pass);
    matrices.clip = yf_dst_type() != YF_DTYPE_U8 || !(yf_is_sdr_420() || yf_encodes_0_to_255(pass));
    YF_UNROLLED (i, 12)
        matrices.decode[i / 4][i % 4] *= matrices.clip ? 1.0F : 255.0F;
    return matrices;
}

YF_INLINE void convert_patch(YF_LOCAL const yf_block *block, int32_t x, int32_t y)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    source_patch in;
    load_patch(block, yf_stores_together() ? yf_min(x, (pass->width - 1) & ~3) : x, y, &in);

    const yf_matrices matrices = matrices_of(pass);
    const yf_chroma_phases across = yf_phases_of(&pass->axis[1][0]),
                           down = vertical_phases(pass, y);
    const float blends[4] = {is_420(pass) ? 1.0F - down.even : 0.0F, down.odd, 1.0F - down.even,
                             is_420(pass) ? down.odd : 1.0F};
    const bool left = needs_left(pass);
    YF_UNROLLED (r, 4) {
        float u[4], v[4];
        chroma_of_row(&in, r, 0, blends[r], across, left, u);
        chroma_of_row(&in, r, 1, blends[r], across, left, v);
        yf_pixel_span span;
        YF_UNROLLED (p, 4) {
            const yf_color samples = {{yf_unpack(in.luma[r], YF_WORD_BYTES, p), u[p], v[p]}};
            yf_put_pixel(&matrices, yf_apply_decode(&matrices, samples, 1.0F), p, &span);
        }
        const int32_t row = y + (r << has_fields(pass));
        if (row < pass->height)
            yf_store_span(block, yf_target_in_row(pass, x, row), &span);
    }
}

YF_KERNEL
{
    YF_SHARED yf_block block;
    if (!yf_begin(&launch, YF_NO_ITEMS, &block))
        return;
    YF_BLOCK_FOR (i, 32 * YF_CONVERT_TILE_ROWS / 4) {
        const int32_t x = block.x + i % 32 * 4;
        const int32_t y =
            block.y + (has_fields(&block.plan.pass) ? i / 64 * 8 + i / 32 % 2 : i / 32 * 4);
        if ((yf_stores_together() || x < block.plan.pass.width) && y < block.plan.pass.height)
            convert_patch(&block, x, y);
    }
}
