/* The rules of each kernel. A pass takes the first kernel in modules.cmake that suits it, so a rule
 * need not exclude what a faster kernel would take. */
#include "gpu/rules.h"

#include <string.h>

#include "gpu/tiling.h"

/* ---- Facts about a pass ---- */

static bool has_32_bit_offsets(const yf_surface *surface, int32_t rows)
{
    bool fits = true;
    for (int p = 0; p < 3; p++)
        fits &= (double)rows * fabs((double)surface->pitch[p]) < 0x1p31;
    return fits;
}

/* Codes are unsigned samples of 8 or 16 bits. */
static bool holds_codes(const yf_surface *surface)
{
    return surface->type == YF_DTYPE_U8 || surface->type == YF_DTYPE_U16;
}

static bool has_all_colors(const yf_surface *surface)
{
    return (surface->components & YF_COMPONENTS_COLOR) == YF_COMPONENTS_COLOR;
}

/* How many samples are interleaved in the destination, or 0 if span.h has no store for it. */
static int span_channels(const yf_pass *pass)
{
    const yf_surface *dst = &pass->dst;
    const int step = dst->component[(dst->components & YF_COMPONENTS_CHROMA) != 0].step;
    const int channels = dst->type == YF_DTYPE_U32 ? 4 : step / yf_type_bytes(dst->type);
    if (pass->blending || !has_32_bit_offsets(dst, pass->height + 4))
        return 0;
    bool can_store;
    if (pass->average[0]) /* subsampled YUV, unless it is packed */
        can_store = channels <= 2;
    else if (pass->mixes) /* planar YUV, or gray */
        can_store = channels == 1 && holds_codes(dst);
    else if (has_all_colors(dst)) /* all but the likes of nv24, rgba64le and planar MSB formats */
        can_store = channels != 2 &&
                    !(dst->type == YF_DTYPE_U16 && (channels == 4 || dst->component[0].shift));
    else /* luma or chroma, in planes of its own */
        can_store = !pass->clip && holds_codes(dst) &&
                    channels <= (dst->components == YF_COMPONENTS_LUMA ? 1 : 2);
    return can_store ? channels : 0;
}

/* The fast kernels load whole words at 32-bit offsets, and have one pitch for chroma. They cannot
 * average chroma that is co-sited vertically. */
static bool is_regular(const yf_pass *pass)
{
    const yf_surface *src = &pass->src;
    return pass->average[1] != YF_AVERAGE_COSITED &&
           has_32_bit_offsets(src, yf_max(pass->axis[0][1].last, pass->axis[1][1].last) + 16) &&
           src->pitch[src->component[1].plane] == src->pitch[src->component[2].plane] &&
           (yf_pitch_bits(src) & (uint64_t)(yf_type_bytes(src->type) - 1)) == 0;
}

/* The fast kernels that sample read codes, and of the tone curves have only those for deep HDR. */
static bool reads_codes(const yf_pass *pass, bool makes_pixels)
{
    const yf_surface *src = &pass->src;
    if (!holds_codes(src) || pass->transfer == YF_TONE_SDR ||
        (pass->transfer && src->type == YF_DTYPE_U8))
        return false;
    return makes_pixels ? src->components & YF_COMPONENTS_LUMA
                        : src->components == pass->dst.components;
}

yf_pass_facts yf_facts_of(const yf_pass *pass, bool has_items)
{
    const int channels = span_channels(pass);
    const bool mixes = pass->mixes || pass->average[0];
    const bool makes_pixels = mixes || has_all_colors(&pass->dst);
    const bool regular = channels && is_regular(pass);
    return (yf_pass_facts){.pass = pass,
                           .has_items = has_items,
                           .word_bytes = yf_type_bytes(pass->src.type),
                           .channels = channels,
                           .mixes = mixes,
                           .makes_pixels = makes_pixels,
                           .is_regular = regular,
                           .reads_codes = regular && reads_codes(pass, makes_pixels)};
}

static bool is_all_picture(const yf_pass *pass)
{
    return pass->picture.x0 == 0 && pass->picture.y0 == 0 && pass->picture.x1 == pass->width &&
           pass->picture.y1 == pass->height;
}

/* Whether each pixel is one luma sample, and rows run from left to right. */
static bool is_unscaled(const yf_pass *pass)
{
    const yf_axis *across = &pass->axis[0][0], *down = &pass->axis[0][1];
    return across->step == YF_ONE && (down->step == YF_ONE || down->step == -YF_ONE) &&
           pass->mapping == YF_RESIZE && !pass->transposed && is_all_picture(pass) &&
           (pass->filter == YF_FILTER_NEAREST || (across->origin | down->origin) % YF_ONE == 0) &&
           yf_whole(across->origin) + pass->width - 1 <= across->last;
}

static bool is_subsampled(const yf_axis *chroma) { return chroma->shift || chroma->step != YF_ONE; }

static bool repeats_chroma(const yf_pass *pass)
{
    return pass->axis[1][0].shift && pass->axis[1][1].shift;
}

static bool is_sdr_420_to_rgb(const yf_pass_facts *facts)
{
    const yf_pass *pass = facts->pass;
    return !pass->transfer && pass->clip && !facts->mixes &&
           pass->src.components == YF_COMPONENTS_COLOR && is_subsampled(&pass->axis[1][0]) &&
           is_subsampled(&pass->axis[1][1]);
}

static bool resizes_codes(const yf_pass_facts *facts)
{
    return facts->reads_codes && facts->pass->mapping == YF_RESIZE;
}

/* Whether two taps on each axis are enough. Interlaced chroma needs more, unless each output row
 * falls exactly on a source row. */
static bool has_two_taps(const yf_pass_facts *facts)
{
    const yf_pass *pass = facts->pass;
    const yf_axis *down = &pass->axis[1][1];
    if (pass->filter > YF_FILTER_LINEAR)
        return false;
    return !pass->fields ||
           (!pass->transposed && !facts->has_items &&
            (pass->filter == YF_FILTER_NEAREST || (down->origin | down->step) % YF_ONE == 0));
}

/* ---- Alignment ---- */

/* Whether luma is alone in its plane and chroma is in pairs, as far as the pass reads them. */
static bool is_semi_planar(const yf_surface *src)
{
    const int bytes = yf_type_bytes(src->type);
    const yf_component *c = src->component;
    return (!c[0].step || c[0].step == bytes) &&
           (!c[1].step || (c[1].step == 2 * bytes && c[1].offset < c[2].offset));
}

/* What YF_TRAIT_ALIGNED promises of a pass in every kernel but copy. */
static bool may_be_aligned(const yf_pass *pass)
{
    return pass->width % 4 == 0 && !pass->transposed && !pass->transfer;
}

/* What it promises in the kernels that read YUV. */
static bool may_be_aligned_yuv(const yf_pass_facts *facts)
{
    const yf_pass *pass = facts->pass;
    return may_be_aligned(pass) && !facts->mixes && is_semi_planar(&pass->src) &&
           pass->src.components == (pass->dst.components & YF_COMPONENTS_COLOR);
}

static bool starts_a_span(const yf_pass *pass)
{
    return yf_whole(pass->axis[0][0].origin) % 4 == 0;
}

/* Adds what follows from the destination, for a kernel that stores spans. Their alignment is the
 * size of one store, and packed RGB takes three stores. */
static yf_specialization with_spans(const yf_pass_facts *facts, int traits, int src_alignment)
{
    const yf_pass *pass = facts->pass;
    const bool is_one_store = facts->channels != 3 && !pass->average[0];
    const int samples = is_one_store && pass->dst.type != YF_DTYPE_U32 ? 4 * facts->channels : 4;
    return (yf_specialization){traits + pass->dst.type + facts->channels * YF_TRAIT_CHANNEL,
                               src_alignment, samples * yf_type_bytes(pass->dst.type)};
}

/* The same for a kernel whose widest load is a chroma pair. */
static yf_specialization with_pairs(const yf_pass_facts *facts, int traits, bool may_align)
{
    return with_spans(facts, traits + facts->mixes * YF_TRAIT_MIX,
                      may_align && may_be_aligned_yuv(facts) ? 2 * facts->word_bytes : 0);
}

/* ---- encode ---- */

static bool suits_encode(const yf_pass_facts *facts)
{
    const yf_pass *pass = facts->pass;
    if (!pass->average[0] || pass->average[1] != YF_AVERAGE_CENTERED || !facts->is_regular)
        return false;
    bool is_diagonal = true;
    for (int i = 0; i < 9; i++)
        is_diagonal &= i % 4 == 0 || pass->decode[i / 3][i % 3] == 0;
    return is_diagonal && !facts->has_items && !is_subsampled(&pass->axis[1][0]) &&
           !is_subsampled(&pass->axis[1][1]) && !pass->transfer && !pass->fields &&
           pass->filter <= YF_FILTER_LINEAR && pass->src.type != YF_DTYPE_I8 && is_unscaled(pass);
}

/* Its aligned source is packed 8-bit RGB, with any alpha last. */
static yf_specialization specialize_encode(const yf_pass_facts *facts)
{
    const yf_pass *pass = facts->pass;
    const yf_component first = pass->src.component[0];
    const bool may_align = may_be_aligned(pass) && facts->word_bytes == 1 && pass->clip &&
                           first.step >= 3 && first.offset == 0 && starts_a_span(pass);
    const int load_bytes = first.step == 4 ? 16 : 4;
    return with_spans(facts, 0, may_align ? load_bytes : 0);
}

const yf_kernel_rules yf_encode_rules = {suits_encode, specialize_encode, yf_tile_patches};

/* ---- sample ---- */

static bool suits_sample(const yf_pass_facts *facts)
{
    return facts->reads_codes && facts->pass->mapping != YF_RESIZE && !facts->pass->fields;
}

static yf_specialization specialize_sample(const yf_pass_facts *facts)
{
    const yf_pass *pass = facts->pass;
    const bool is_sdr_420 =
        is_sdr_420_to_rgb(facts) && pass->mapping == YF_AFFINE && pass->filter == YF_FILTER_LINEAR;
    return with_pairs(facts, is_sdr_420 * YF_TRAIT_SDR_420 + repeats_chroma(pass) * YF_TRAIT_REPEAT,
                      is_sdr_420);
}

const yf_kernel_rules yf_sample_rules = {suits_sample, specialize_sample, yf_tile_sample, "repeat"};

/* ---- convert ---- */

/* Each patch of 4x4 pixels must begin with a chroma sample. */
static bool suits_convert(const yf_pass_facts *facts)
{
    const yf_pass *pass = facts->pass;
    const yf_axis *luma = pass->axis[0];
    return is_unscaled(pass) && facts->reads_codes && facts->makes_pixels && !facts->has_items &&
           pass->clip && !facts->mixes && pass->filter <= YF_FILTER_LINEAR && luma[1].step > 0 &&
           is_subsampled(&pass->axis[1][0]) && yf_whole(luma[0].origin) % 2 == 0 &&
           yf_whole(luma[1].origin) % (pass->fields ? 4 : 2) == 0;
}

static yf_specialization specialize_convert(const yf_pass_facts *facts)
{
    const yf_pass *pass = facts->pass;
    const yf_axis *chroma = &pass->axis[1][0];
    const bool is_centered = chroma->step != YF_ONE && chroma->origin % YF_ONE != 0;
    if (!is_sdr_420_to_rgb(facts) || is_centered ||
        (pass->dst.type == YF_DTYPE_U8 && !yf_encodes_0_to_255(pass)))
        return with_spans(facts, 0, 0);
    const bool may_align = may_be_aligned_yuv(facts) && !pass->fields && starts_a_span(pass);
    return with_spans(facts, YF_TRAIT_SDR_420 + repeats_chroma(pass) * YF_TRAIT_REPEAT,
                      may_align ? 4 * facts->word_bytes : 0);
}

const yf_kernel_rules yf_convert_rules = {suits_convert, specialize_convert, yf_tile_patches,
                                          "repeat"};

/* ---- gather ---- */

static bool suits_gather(const yf_pass_facts *facts)
{
    return facts->makes_pixels && resizes_codes(facts) && has_two_taps(facts);
}

static yf_specialization specialize_gather(const yf_pass_facts *facts)
{
    return with_pairs(facts, 0, !facts->pass->fields);
}

const yf_kernel_rules yf_gather_rules = {suits_gather, specialize_gather, yf_tile_two_taps};

/* ---- plane_y and plane_uv ---- */

/* The first component of a pass that has only luma or only chroma, which is also its grid. */
static int first_component(const yf_pass *pass)
{
    return pass->src.components != YF_COMPONENTS_LUMA;
}

static bool suits_plane(const yf_pass_facts *facts)
{
    return !facts->makes_pixels && resizes_codes(facts) && has_two_taps(facts);
}

static bool suits_plane_y(const yf_pass_facts *facts)
{
    return first_component(facts->pass) == 0 && suits_plane(facts);
}

static bool suits_plane_uv(const yf_pass_facts *facts)
{
    return first_component(facts->pass) == 1 && suits_plane(facts);
}

/* Whether the taps of every span are eight adjacent samples, from a multiple of 8 on. */
static bool halves_width(const yf_pass_facts *facts)
{
    const yf_pass *pass = facts->pass;
    const yf_axis *across = &pass->axis[first_component(pass)][0];
    const int32_t first = yf_whole(across->origin);
    return !facts->has_items && pass->filter == YF_FILTER_LINEAR && across->step == 2 * YF_ONE &&
           across->shift == 0 && pass->picture.x0 == 0 && pass->picture.x1 == pass->width &&
           first % 8 == 0 && first >= across->first && first + 2 * pass->width - 1 <= across->last;
}

static yf_specialization specialize_plane(const yf_pass_facts *facts)
{
    const bool may_align = !facts->pass->fields;
    if (!halves_width(facts))
        return with_pairs(facts, 0, may_align);
    return with_spans(facts, YF_TRAIT_HALVE, may_align && may_be_aligned_yuv(facts) ? 16 : 0);
}

const yf_kernel_rules yf_plane_y_rules = {suits_plane_y, specialize_plane, yf_tile_two_taps,
                                          "halve"};
const yf_kernel_rules yf_plane_uv_rules = {suits_plane_uv, specialize_plane, yf_tile_two_taps,
                                           "halve"};

/* ---- copy ---- */

static bool is_one_to_one(const yf_axis *axis, int32_t outputs)
{
    const int32_t first = yf_whole(axis->origin);
    return axis->step == YF_ONE && axis->origin % YF_ONE == 0 && !axis->shift &&
           first >= axis->first && first + outputs - 1 <= axis->last;
}

/* A rectangle of luma or of chroma must go unchanged into the same layout. */
static bool suits_copy(const yf_pass_facts *facts)
{
    const yf_pass *pass = facts->pass;
    const yf_surface *src = &pass->src, *dst = &pass->dst;
    const int first = first_component(pass);
    bool is_same = is_one_to_one(&pass->axis[first][0], pass->width) &&
                   is_one_to_one(&pass->axis[first][1], pass->height) && suits_plane(facts) &&
                   !facts->has_items && !pass->transposed && is_all_picture(pass) &&
                   src->depth == dst->depth &&
                   (is_semi_planar(src) || src->component[first].step == facts->word_bytes);
    for (int c = first; is_same && c <= 2 * first; c++)
        is_same = !memcmp(&src->component[c], &dst->component[c], sizeof(yf_component)) &&
                  pass->decode[c][3] == 0 &&
                  pass->decode[c][c] * (float)(1 << src->component[c].shift) == 1;
    return is_same;
}

/* An aligned copy moves only whole vectors. */
static yf_specialization specialize_copy(const yf_pass_facts *facts)
{
    const yf_pass *pass = facts->pass;
    const int first = first_component(pass);
    const int32_t edges = pass->width | yf_whole(pass->axis[first][0].origin);
    const bool may_align = edges * pass->src.component[first].step % YF_COPY_VECTOR == 0;
    return (yf_specialization){0, may_align ? YF_COPY_VECTOR : 0, YF_COPY_VECTOR};
}

const yf_kernel_rules yf_copy_rules = {suits_copy, specialize_copy, yf_tile_copy};

/* ---- separable ---- */

/* Its shared memory must hold a tile that is at least a span wider than the halo. */
static bool suits_separable(const yf_pass_facts *facts)
{
    const yf_pass *pass = facts->pass;
    if (!resizes_codes(facts) || facts->has_items || pass->transposed ||
        pass->src.components & YF_COMPONENTS_ALPHA || pass->picture.x1 == 0)
        return false;
    const yf_tiling tile = yf_largest_separable_tile(pass);
    return tile.width >= (pass->average[0] ? 8 : 4) && tile.height > 0;
}

/* It folds interlaced chroma into its weights, so interlaced YUV to RGB can be aligned too. */
static yf_specialization specialize_separable(const yf_pass_facts *facts)
{
    return with_pairs(facts, 0, !facts->pass->fields || facts->pass->clip);
}

const yf_kernel_rules yf_separable_rules = {suits_separable, specialize_separable,
                                            yf_tile_separable};

/* ---- filter and warp, the general kernels, one of which suits any pass ---- */

static bool suits_filter(const yf_pass_facts *facts) { return facts->pass->mapping == YF_RESIZE; }
static bool suits_warp(const yf_pass_facts *facts) { return facts->pass->mapping != YF_RESIZE; }

static yf_specialization specialize_warp(const yf_pass_facts *facts)
{
    const yf_pass *pass = facts->pass;
    return (yf_specialization){pass->dst.type + (pass->blending != 0) * YF_TRAIT_BLEND};
}

/* Unlike warp, it stores spans where it can. */
static yf_specialization specialize_filter(const yf_pass_facts *facts)
{
    yf_specialization own = specialize_warp(facts);
    if (!facts->mixes)
        own.traits += facts->channels * YF_TRAIT_CHANNEL;
    return own;
}

const yf_kernel_rules yf_filter_rules = {suits_filter, specialize_filter, yf_tile_filter, "blend"};
const yf_kernel_rules yf_warp_rules = {suits_warp, specialize_warp, yf_tile_warp, "blend"};
