/* Two kernels for a luma or chroma pass that keeps its codes: "repack" at the same size, and
 * "halve" at half of it with two taps each way. Both are exact. */
#include "cpu/weights.h"
#include "cpu/writer.h"

typedef struct mover {
    const yf_pass *pass;
    const yf_direct_dsp *dsp;
    yf_row_writer padding;
    yf_plane_words words;
    int32_t component; /* the first one of the pass: 0 for luma, and 1 for chroma */
} mover;
_Static_assert(sizeof(mover) <= YF_STATE_BYTES, "the state must fit");

/* Whether the components fill their planes, in component order. */
static bool is_dense(const yf_surface *surface)
{
    const int32_t bytes = yf_type_bytes(surface->type);
    const yf_component *component = surface->component;
    if (surface->components == YF_COMPONENTS_LUMA)
        return component[0].step == bytes;
    return surface->components == YF_COMPONENTS_CHROMA &&
           (component[1].step == bytes ||
            (component[1].step == 2 * bytes && component[2].offset == bytes));
}

static bool keeps_codes(const yf_pass *pass)
{
    const yf_surface *src = &pass->src, *dst = &pass->dst;
    if (pass->mapping != YF_RESIZE || pass->transposed || !yf_has_picture(pass) || pass->clip ||
        !yf_reads_short_codes(pass) || src->type != dst->type || src->depth != dst->depth ||
        src->components != dst->components || !is_dense(src) || !is_dense(dst))
        return false;
    const int32_t component = yf_first_component(&pass->dst);
    return pass->decode[component][component] * (float)(1 << src->component[component].shift) ==
               1 &&
           pass->decode[component][3] == 0;
}

/* Whether each output along an axis takes the next `taps` samples, and all of those lie within the
 * edges. */
static bool steps_by(const yf_pass *pass, int32_t axis_index, int32_t taps)
{
    const yf_axis *axis = &pass->axis[yf_first_component(&pass->dst)][axis_index];
    const int32_t first = yf_whole(axis->origin + (taps == 1 ? YF_ONE / 2 : 0));
    return axis->step == taps * YF_ONE && axis->shift == 0 && first >= axis->first &&
           first + taps * yf_outputs_along(pass, axis_index) - 1 <= axis->last;
}

static void set_up(void *state, const yf_pass *pass, const yf_dsp *dsp, yf_arena *arena)
{
    mover *self = state;
    const int32_t component = yf_first_component(&pass->dst), bytes = yf_type_bytes(pass->src.type);
    const yf_component src = pass->src.component[component], dst = pass->dst.component[component];
    *self = (mover){pass, &dsp->direct, .component = component};
    self->words = (yf_plane_words){bytes,
                                   1 + component,
                                   src.step > bytes,
                                   dst.step > bytes,
                                   src.shift,
                                   dst.shift,
                                   (uint16_t)yf_max_code(pass->src.depth)};
    yf_set_up_writer(&self->padding, pass, pass->dst.components, &dsp->floats, arena);
}

static bool accepts_repack(const yf_pass *pass)
{
    return pass->filter == YF_FILTER_NEAREST && keeps_codes(pass) && steps_by(pass, 0, 1);
}

static void run_repack(void *state, const yf_addresses *at, int32_t y0, int32_t y1)
{
    const mover *self = state;
    const yf_pass *pass = self->pass;
    const yf_region picture = pass->picture;
    const yf_axis *axes = pass->axis[self->component];
    const int32_t x = yf_pair_at(&axes[0], YF_FILTER_NEAREST, 0).upper;
    yf_write_padding(&self->padding, at, y0, y1);
    for (int32_t y = yf_max(y0, picture.y0); y < yf_min(y1, picture.y1); y++) {
        const int32_t row = yf_pair_at(&axes[1], YF_FILTER_NEAREST, y - picture.y0).upper;
        const uint8_t *src[2] = {0};
        uint8_t *dst[2] = {0};
        for (int32_t i = 0; i < self->words.channels; i++) {
            src[i] = yf_src_sample(pass, at, self->component + i, x, row);
            dst[i] = yf_dst_sample(pass, at, self->component + i, picture.x0, y);
        }
        self->dsp->repack(dst, src, &self->words, picture.x1 - picture.x0);
    }
}

static bool accepts_halve(const yf_pass *pass)
{
    const int32_t component = yf_first_component(&pass->dst);
    const yf_axis *axes = pass->axis[component];
    const bool boxes = pass->filter == YF_FILTER_AREA && yf_fraction(axes[0].origin) == 0.5F &&
                       yf_fraction(axes[1].origin) == 0.5F;
    return (pass->filter == YF_FILTER_LINEAR || boxes) && keeps_codes(pass) &&
           steps_by(pass, 0, 2) && steps_by(pass, 1, 2) &&
           (axes[0].origin | axes[1].origin) % (YF_ONE / 4) == 0 &&
           pass->src.component[component].step == pass->dst.component[component].step;
}

enum { MOST_PARTS = 4 };

/* Makes `rows.parts * length` rows from y on, as that many stretches of `length` rows that advance
 * side by side. */
static void halve_parts(const mover *self, const yf_addresses *at, int32_t component,
                        yf_halving rows, int32_t y, int32_t length)
{
    const yf_pass *pass = self->pass;
    const yf_region picture = pass->picture;
    const yf_axis *axes = pass->axis[self->component];
    rows.src_apart = 2 * pass->src.pitch[pass->src.component[component].plane] * length;
    rows.dst_apart = pass->dst.pitch[pass->dst.component[component].plane] * length;
    for (int32_t line = y; line < y + length; line++) {
        const int32_t row = yf_whole(axes[1].origin) + 2 * (line - picture.y0);
        for (int32_t i = 0; i < 2; i++)
            rows.src[i] = yf_src_sample(pass, at, component, yf_whole(axes[0].origin), row + i);
        self->dsp->halve(yf_dst_sample(pass, at, component, picture.x0, line), &rows,
                         picture.x1 - picture.x0);
    }
}

static void run_halve(void *state, const yf_addresses *at, int32_t y0, int32_t y1)
{
    const mover *self = state;
    const yf_pass *pass = self->pass;
    const yf_axis *axes = pass->axis[self->component];
    const int32_t right = (int32_t)(4 * yf_fraction(axes[0].origin)), left = 4 - right;
    const int32_t lower = (int32_t)(4 * yf_fraction(axes[1].origin)), upper = 4 - lower;
    yf_halving rows = {self->words,
                       .weight = {{upper * left, upper * right}, {lower * left, lower * right}}};
    const int32_t planes = self->words.src_interleaved ? 1 : self->words.channels;
    const int32_t first = yf_max(y0, pass->picture.y0), end = yf_min(y1, pass->picture.y1);
    const int32_t length = (end - first) / MOST_PARTS, rest = (end - first) % MOST_PARTS;
    yf_write_padding(&self->padding, at, y0, y1);
    for (int32_t component = self->component; component < self->component + planes; component++) {
        rows.parts = MOST_PARTS;
        halve_parts(self, at, component, rows, first, length);
        rows.parts = 1;
        halve_parts(self, at, component, rows, end - rest, rest);
    }
}

const yf_kernel yf_repack_kernel = {"repack", accepts_repack, set_up, run_repack};
const yf_kernel yf_halve_kernel = {"halve", accepts_halve, set_up, run_halve};
