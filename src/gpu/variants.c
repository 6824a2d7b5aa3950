/* Which kernel, with which traits, runs a pass. */
#include "gpu/variants.h"

#include <stdio.h>
#include <string.h>

const char *yf_module_name(int module)
{
    static const char *const names[] = {
#define YF_MODULE(name, blocks, definitions) #name,
#include "modules.inc"
#undef YF_MODULE
    };
    return names[module];
}

/* The fast kernels have 32-bit offsets. */
static bool is_compact(const yf_surface *surface, int32_t rows)
{
    bool fits = true;
    for (int p = 0; p < 3; p++)
        fits &= (double)rows * fabs((double)surface->pitch[p]) < 0x1p31;
    return fits;
}

static uint64_t pitch_bits(const yf_surface *surface)
{
    return (uint64_t)(surface->pitch[0] | surface->pitch[1] | surface->pitch[2]);
}

static bool is_codes(const yf_surface *surface)
{
    return surface->type == YF_DTYPE_U8 || surface->type == YF_DTYPE_U16;
}

static bool mixes(const yf_pass *pass) { return pass->mixes || pass->average[0]; }

static bool is_all_picture(const yf_pass *pass)
{
    return pass->picture.x0 == 0 && pass->picture.y0 == 0 && pass->picture.x1 == pass->width &&
           pass->picture.y1 == pass->height;
}

/* Each pixel is one luma sample, and rows run left to right. */
static bool is_unscaled(const yf_pass *pass)
{
    const yf_axis *across = &pass->axis[0][0], *down = &pass->axis[0][1];
    const bool whole =
        pass->filter == YF_FILTER_NEAREST || (across->origin | down->origin) % YF_ONE == 0;
    return pass->mapping == YF_RESIZE && !pass->transposed && is_all_picture(pass) && whole &&
           across->step == YF_ONE && (down->step == YF_ONE || down->step == -YF_ONE) &&
           yf_whole(across->origin) + pass->width - 1 <= across->last;
}

static bool is_subsampled(const yf_axis *chroma) { return chroma->shift || chroma->step != YF_ONE; }

/* Patches of 4x4 must begin with a chroma sample. */
static bool suits_convert(const yf_pass *pass)
{
    const yf_axis *luma = pass->axis[0];
    return pass->clip && !mixes(pass) && pass->filter <= YF_FILTER_LINEAR && is_unscaled(pass) &&
           luma[1].step > 0 && is_subsampled(&pass->axis[1][0]) &&
           yf_whole(luma[0].origin) % 2 == 0 &&
           yf_whole(luma[1].origin) % (pass->fields ? 4 : 2) == 0;
}

static bool suits_encode(const yf_pass *pass)
{
    bool diagonal = true;
    for (int i = 0; i < 9; i++)
        diagonal &= i % 4 == 0 || pass->decode[i / 3][i % 3] == 0;
    const bool is_full = !is_subsampled(&pass->axis[1][0]) && !is_subsampled(&pass->axis[1][1]);
    return diagonal && is_full && !pass->transfer && pass->average[1] == YF_AVERAGE_CENTERED &&
           pass->filter <= YF_FILTER_LINEAR && !pass->fields && pass->src.type != YF_DTYPE_I8 &&
           is_unscaled(pass);
}

/* The trait by which quads are stored; 0 if they cannot be. */
static int quad_channels(const yf_pass *pass)
{
    const yf_surface *dst = &pass->dst;
    const int step = dst->component[dst->components & YF_COMPONENTS_CHROMA ? 1 : 0].step;
    const int channels = dst->type == YF_DTYPE_U32 ? 4 : step / yf_type_bytes(dst->type);
    if (pass->blending || !is_compact(dst, pass->height + 4))
        return 0;
    if (pass->average[0])
        return channels <= 2 ? channels : 0;
    if (pass->mixes)
        return channels == 1 && is_codes(dst);
    if ((dst->components & YF_COMPONENTS_COLOR) == YF_COMPONENTS_COLOR) {
        const bool is_odd = channels == 2 || (dst->type == YF_DTYPE_U16 &&
                                              (channels == 4 || dst->component[0].shift));
        return is_odd ? 0 : channels; /* as nv24, rgba64le and the planar MSB formats */
    }
    const int components = dst->components == YF_COMPONENTS_LUMA ? 1 : 2;
    return !pass->clip && is_codes(dst) && channels <= components ? channels : 0;
}

static bool suits_separable(const yf_pass *pass)
{
    if (pass->mapping != YF_RESIZE || pass->transposed ||
        pass->src.components & YF_COMPONENTS_ALPHA || pass->picture.x1 == 0)
        return false;
    const yf_tiling tile = yf_separable_tile(pass);
    return tile.width >= (pass->average[0] ? 8 : 4) && tile.height > 0; /* wider than a margin */
}

/* Interlaced chroma has more, unless each row is one of the source's. */
static bool has_two_taps(const yf_pass *pass, bool items)
{
    const yf_axis *down = &pass->axis[1][1];
    const bool on_rows =
        pass->filter == YF_FILTER_NEAREST || (down->origin | down->step) % YF_ONE == 0;
    return pass->filter <= YF_FILTER_LINEAR &&
           (!pass->fields || (on_rows && !pass->transposed && !items));
}

/* The module for 8-bit words, or -1 if only a general kernel will do. */
static int fast_module(const yf_pass *pass, bool items)
{
    const yf_surface *src = &pass->src;
    if (!quad_channels(pass) || pass->average[1] == YF_AVERAGE_COSITED ||
        !is_compact(src, yf_max(pass->axis[0][1].last, pass->axis[1][1].last) + 16) ||
        src->pitch[src->component[1].plane] != src->pitch[src->component[2].plane])
        return -1;
    if (pass->average[0] && !items && suits_encode(pass))
        return YF_MODULE_encode8;
    const bool makes_color =
        mixes(pass) || (pass->dst.components & YF_COMPONENTS_COLOR) == YF_COMPONENTS_COLOR;
    if (!is_codes(src) || pass->transfer == YF_TONE_SDR ||
        (pass->transfer && src->type == YF_DTYPE_U8) ||
        (makes_color ? !(src->components & YF_COMPONENTS_LUMA)
                     : src->components != pass->dst.components))
        return -1;
    if (pass->mapping != YF_RESIZE)
        return pass->fields ? -1 : YF_MODULE_sample8;
    if (makes_color && !items && suits_convert(pass))
        return YF_MODULE_convert8;
    if (!has_two_taps(pass, items))
        return !items && suits_separable(pass) ? YF_MODULE_separable8 : -1;
    if (makes_color)
        return YF_MODULE_gather8;
    return src->components == YF_COMPONENTS_LUMA ? YF_MODULE_plane_y8 : YF_MODULE_plane_uv8;
}

/* Luma alone in its plane, and chroma in pairs, as far as the pass reads them. */
static bool is_semi_planar(const yf_surface *src)
{
    const int bytes = yf_type_bytes(src->type);
    const yf_component *component = src->component;
    return (!component[0].step || component[0].step == bytes) &&
           (!component[1].step ||
            (component[1].step == 2 * bytes && component[1].offset < component[2].offset));
}

/* Each output sample lies between the two of a pair, and eight samples can be one aligned load. */
static bool halves(const yf_pass *pass, int module, bool items)
{
    const yf_axis *across = &pass->axis[module == YF_MODULE_plane_uv8][0];
    const int32_t first = yf_whole(across->origin);
    return (module == YF_MODULE_plane_y8 || module == YF_MODULE_plane_uv8) && !items &&
           pass->filter == YF_FILTER_LINEAR && across->step == 2 * YF_ONE && across->shift == 0 &&
           pass->picture.x0 == 0 && pass->picture.x1 == pass->width && first % 8 == 0 &&
           first >= across->first && first + 2 * pass->width - 1 <= across->last;
}

/* Part of a plane, or of two, goes into the same layout. */
static bool copies(const yf_pass *pass, int module, bool items)
{
    const yf_surface *src = &pass->src, *dst = &pass->dst;
    const int first = module == YF_MODULE_plane_uv8;
    const yf_axis *axis = pass->axis[first];
    bool same = (first || module == YF_MODULE_plane_y8) && !items && !pass->transposed &&
                is_all_picture(pass) && src->depth == dst->depth &&
                (is_semi_planar(src) || src->component[first].step == yf_type_bytes(src->type));
    for (int a = 0; a < 2; a++)
        same &= axis[a].origin % YF_ONE == 0 && axis[a].step == YF_ONE && !axis[a].shift &&
                yf_whole(axis[a].origin) >= axis[a].first &&
                yf_whole(axis[a].origin) + (a ? pass->height : pass->width) - 1 <= axis[a].last;
    for (int s = first; s <= 2 * first; s++)
        same &= !memcmp(&src->component[s], &dst->component[s], sizeof(yf_component)) &&
                pass->decode[s][3] == 0 &&
                pass->decode[s][s] * (float)(1 << src->component[s].shift) == 1;
    return same;
}

/* A copy is plain if it moves whole pieces. */
static yf_choice copy_choice(const yf_pass *pass, yf_variant general)
{
    const int component = pass->src.components != YF_COMPONENTS_LUMA,
              step = pass->src.component[component].step;
    const uint32_t bytes =
        (uint32_t)((pass->width | yf_whole(pass->axis[component][0].origin)) * step);
    const bool plain =
        (bytes | pitch_bits(&pass->src) | pitch_bits(&pass->dst)) % YF_COPY_PIECE == 0;
    const yf_variant fast = YF_MODULE_copy * YF_TRAITS;
    return (yf_choice){.plain = (yf_variant)(fast + plain * YF_TRAIT_PLAIN),
                       .fast = fast,
                       .general = general,
                       .word_bytes = (uint8_t)yf_type_bytes(pass->src.type),
                       .plain_src = YF_COPY_PIECE,
                       .plain_dst = YF_COPY_PIECE};
}

static bool is_usual(const yf_pass *pass, int module)
{
    const yf_axis *chroma = pass->axis[1];
    if (pass->transfer || !pass->clip || mixes(pass) ||
        pass->src.components != YF_COMPONENTS_COLOR || !is_subsampled(&chroma[0]) ||
        !is_subsampled(&chroma[1]))
        return false;
    if (module == YF_MODULE_sample8)
        return pass->mapping == YF_AFFINE && pass->filter == YF_FILTER_LINEAR;
    const bool is_centered = chroma[0].step != YF_ONE && chroma[0].origin % YF_ONE != 0;
    return module == YF_MODULE_convert8 && !is_centered &&
           (pass->dst.type != YF_DTYPE_U8 || yf_makes_plain_bytes(pass));
}

/* The alignment that the source of a plain pass needs; 0 if the pass cannot be plain. */
static int plain_src_alignment(const yf_pass *pass, int module, bool halved)
{
    const yf_component first = pass->src.component[0];
    const int bytes = yf_type_bytes(pass->src.type);
    const bool starts_a_quad = yf_whole(pass->axis[0][0].origin) % 4 == 0;
    if (pass->width % 4 != 0 || pass->transposed || pass->transfer ||
        (pass->fields && (!pass->clip || module != YF_MODULE_separable8)))
        return 0;
    if (module == YF_MODULE_encode8) { /* plain RGB is packed bytes, with any alpha last */
        const bool suits =
            bytes == 1 && pass->clip && first.step >= 3 && first.offset == 0 && starts_a_quad;
        return suits ? first.step == 4 ? 16 : 4 : 0;
    }
    if (mixes(pass) || !is_semi_planar(&pass->src) ||
        pass->src.components != (pass->dst.components & YF_COMPONENTS_COLOR))
        return 0;
    if (module == YF_MODULE_convert8)
        return starts_a_quad && is_usual(pass, module) ? 4 * bytes : 0;
    return module == YF_MODULE_sample8 && !is_usual(pass, module) ? 0 : halved ? 16 : 2 * bytes;
}

static uint64_t all_bits(const uint64_t values[3]) { return values[0] | values[1] | values[2]; }

yf_choice yf_choose(const yf_pass *pass, bool items)
{
    const yf_surface *dst = &pass->dst;
    const int channels = quad_channels(pass);
    const int filter_traits = dst->type + (mixes(pass) ? 0 : channels * YF_TRAIT_CHANNEL);
    const yf_variant general =
        (yf_variant)((pass->mapping == YF_RESIZE ? YF_MODULE_filter * YF_TRAITS + filter_traits
                                                 : YF_MODULE_warp * YF_TRAITS + dst->type) +
                     (pass->blending ? YF_TRAIT_BLEND : 0));
    const int module = fast_module(pass, items), bytes = yf_type_bytes(pass->src.type);
    if (module < 0 || pitch_bits(&pass->src) % (uint64_t)bytes != 0)
        return (yf_choice){general, general, general, 1, 1, 1};
    if (copies(pass, module, items))
        return copy_choice(pass, general);

    const bool halved = halves(pass, module, items);
    const int src_alignment = plain_src_alignment(pass, module, halved);
    const int dst_alignment =
        dst->type == YF_DTYPE_U32
            ? 16
            : 4 * yf_type_bytes(dst->type) * (channels == 3 || pass->average[0] ? 1 : channels);
    const bool plain = src_alignment && pitch_bits(&pass->src) % (uint64_t)src_alignment == 0 &&
                       (pitch_bits(dst) & (uint64_t)(dst_alignment - 1)) == 0;
    const bool usual = is_usual(pass, module);
    const bool repeats =
        (usual || module == YF_MODULE_sample8) && pass->axis[1][0].shift && pass->axis[1][1].shift;
    const bool mixed = mixes(pass) && module != YF_MODULE_encode8;
    const yf_variant fast =
        (yf_variant)((module + bytes / 2) * YF_TRAITS + dst->type + channels * YF_TRAIT_CHANNEL +
                     repeats * YF_TRAIT_REPEAT + halved * YF_TRAIT_HALVE + usual * YF_TRAIT_USUAL +
                     mixed * YF_TRAIT_MIX);
    return (yf_choice){(yf_variant)(fast + plain * YF_TRAIT_PLAIN),
                       fast,
                       general,
                       (uint8_t)bytes,
                       (uint8_t)yf_max(src_alignment, 1),
                       (uint8_t)dst_alignment};
}

yf_variant yf_variant_for(const yf_choice *choice, const yf_addresses *at, int64_t dst_stride)
{
    const uint64_t src = all_bits(at->src), dst = all_bits(at->dst) | (uint64_t)dst_stride;
    if (src & (choice->word_bytes - 1U))
        return choice->general;
    const bool aligned = !(src & (choice->plain_src - 1U)) && !(dst & (choice->plain_dst - 1U));
    return aligned ? choice->plain : choice->fast;
}

void yf_name_variant(const char *backend, const yf_pass *pass, const yf_addresses *at, char *name,
                     size_t capacity)
{
    const yf_choice choice = yf_choose(pass, false);
    const yf_variant variant = yf_variant_for(&choice, at, 0);
    const char *shortcut = variant / YF_TRAITS >= YF_MODULE_plane_y8 ? "+halve" : "+repeat";
    if (pass->blending)
        shortcut = "+blend";
    snprintf(name, capacity, "%s/%s%s%s", backend, yf_module_name(variant / YF_TRAITS),
             variant & YF_TRAIT_REPEAT ? shortcut : "", variant & YF_TRAIT_PLAIN ? "+plain" : "");
}
