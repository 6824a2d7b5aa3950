/* The kernel "shuffle", for bytes that only change places: between the layouts of 8-bit RGB, from
 * NV21's chroma to NV12's, or out of packed YUV. */
#include "cpu/weights.h"
#include "cpu/writer.h"

typedef struct shuffler {
    const yf_pass *pass;
    const yf_direct_dsp *dsp;
    yf_row_writer padding;
    yf_shuffling how;
} shuffler;
_Static_assert(sizeof(shuffler) <= YF_STATE_BYTES, "the state must fit");

enum { COMPUTED = -2 };

/* The component of the source that a component of the destination copies. Returns YF_OPAQUE if it
 * is always 255, and COMPUTED if it takes arithmetic. */
static int32_t origin_of(const yf_pass *pass, int32_t component)
{
    if (component == 3 && yf_has_component(&pass->src, 3))
        return pass->alpha_scale == 1 ? 3 : COMPUTED;
    if (component == 3)
        return pass->pad[3] == UINT8_MAX ? YF_OPAQUE : COMPUTED;
    const float *decode = pass->decode[component], *encode = pass->encode[component];
    int32_t origin = COMPUTED, terms = 0;
    for (int32_t i = 0; i < 3; i++) {
        if (yf_has_component(&pass->src, i) && decode[i] != 0) {
            origin = fabsf(decode[i] * encode[component] - 1) < 1e-6F ? i : COMPUTED;
            terms++;
        }
    }
    return terms == 1 && decode[3] == 0 && encode[3] == 0 ? origin : COMPUTED;
}

/* Whether the components are bytes, each in a plane of its own or all in one pixel. */
static bool is_uniform(const yf_surface *surface)
{
    const yf_component first = surface->component[yf_first_component(surface)];
    bool uniform = surface->type == YF_DTYPE_U8 && first.step <= 4;
    for (int32_t component = 0; component < 4; component++) {
        const yf_component place = surface->component[component];
        uniform &= !yf_has_component(surface, component) ||
                   (place.step == first.step && (first.step == 1 || place.plane == first.plane));
    }
    return uniform;
}

/* Whether each row of the picture is part of one row of the source, the same for all components. */
static bool copies_rows(const yf_pass *pass)
{
    const int32_t grid = yf_first_component(&pass->src);
    return pass->mapping == YF_RESIZE && !pass->transposed && pass->filter == YF_FILTER_NEAREST &&
           yf_has_picture(pass) && !pass->fields && yf_copies_columns(pass, grid) &&
           (grid == 1 || !yf_has_second_grid(pass));
}

static bool accepts(const yf_pass *pass)
{
    const yf_surface *dst = &pass->dst;
    const int32_t dst_step = dst->component[yf_first_component(dst)].step;
    if (!copies_rows(pass) || pass->mixes || yf_averages(pass) || pass->transfer != YF_TONE_NONE ||
        pass->blending || pass->recolors || (pass->clip && !yf_encodes_full_bytes(pass)) ||
        !is_uniform(&pass->src) || !is_uniform(dst) ||
        (dst_step != 1 && dst_step != yf_component_count(dst->components)))
        return false;
    for (int32_t component = 0; component < 4; component++)
        if (yf_has_component(dst, component) && origin_of(pass, component) == COMPUTED)
            return false;
    return true;
}

static yf_byte_channels channels_of(const yf_surface *surface)
{
    const int32_t step = surface->component[yf_first_component(surface)].step;
    return (yf_byte_channels){step == 1 ? yf_component_count(surface->components) : step, step};
}

static int32_t channel_of(const yf_surface *surface, int32_t component)
{
    const yf_component place = surface->component[component];
    return place.step == 1 ? component - yf_first_component(surface) : place.offset;
}

/* Where a sample is among the bytes of a block. */
static int32_t place_of(yf_byte_channels side, int32_t channel, int32_t pixel)
{
    return side.step == 1 ? channel * YF_SHUFFLED + pixel : pixel * side.step + channel;
}

static void plan_channel(yf_shuffling *how, int32_t channel, int32_t origin)
{
    how->origin[channel] = origin;
    for (int32_t pixel = 0; pixel < YF_SHUFFLED; pixel++) {
        const int32_t to = place_of(how->dst, channel, pixel);
        const int32_t from = place_of(how->src, origin, pixel);
        if (origin == YF_OPAQUE)
            how->fill[to / YF_SHUFFLED][to % YF_SHUFFLED] = UINT8_MAX;
        else
            how->pick[from / YF_SHUFFLED][to / YF_SHUFFLED][to % YF_SHUFFLED] = from % YF_SHUFFLED;
    }
}

static void set_up(void *state, const yf_pass *pass, const yf_dsp *dsp, yf_arena *arena)
{
    shuffler *self = state;
    *self =
        (shuffler){pass, &dsp->direct, .how = {channels_of(&pass->src), channels_of(&pass->dst)}};
    memset(self->how.pick, YF_NO_BYTE, sizeof self->how.pick);
    for (int32_t component = 0; component < 4; component++) {
        if (yf_has_component(&pass->dst, component)) {
            const int32_t origin = origin_of(pass, component);
            plan_channel(&self->how, channel_of(&pass->dst, component),
                         origin == YF_OPAQUE ? origin : channel_of(&pass->src, origin));
        }
    }
    yf_set_up_writer(&self->padding, pass, pass->dst.components, &dsp->floats, arena);
}

static int32_t plane_of(const yf_surface *surface, yf_byte_channels side, int32_t channel)
{
    return surface->component[yf_first_component(surface) + (side.step == 1 ? channel : 0)].plane;
}

static void run(void *state, const yf_addresses *at, int32_t y0, int32_t y1)
{
    const shuffler *self = state;
    const yf_pass *pass = self->pass;
    const yf_region picture = pass->picture;
    const yf_byte_channels in = self->how.src, out = self->how.dst;
    const yf_axis *axes = pass->axis[yf_first_component(&pass->src)];
    const ptrdiff_t x = yf_pair_at(&axes[0], YF_FILTER_NEAREST, 0).upper;
    yf_write_padding(&self->padding, at, y0, y1);
    for (int32_t y = yf_max(y0, picture.y0); y < yf_min(y1, picture.y1); y++) {
        const int32_t line = yf_pair_at(&axes[1], YF_FILTER_NEAREST, y - picture.y0).upper;
        yf_byte_row row = {0};
        for (int32_t c = 0; c < in.count; c++)
            row.src[c] = yf_src_row(pass, at, plane_of(&pass->src, in, c), line) + x * in.step;
        for (int32_t c = 0; c < out.count; c++)
            row.dst[c] = yf_dst_row(pass, at, plane_of(&pass->dst, out, c), y) +
                         (ptrdiff_t)picture.x0 * out.step;
        self->dsp->shuffle(&self->how, &row, picture.x1 - picture.x0);
    }
}

const yf_kernel yf_shuffle_kernel = {"shuffle", accepts, set_up, run};
