/* The kernel "convert": subsampled YUV to 8-bit RGB of the same size, in 16-bit fixed point. Before
 * the last rounding it is within 0.1 of a code. */
#include "cpu/weights.h"
#include "cpu/writer.h"

typedef struct converter {
    const yf_pass *pass;
    const yf_direct_dsp *dsp;
    yf_row_writer padding;
    yf_to_rgb how;
    int32_t channel[3];      /* the components of the destination, with green in the middle */
    int32_t first_component; /* the chroma component that the first channel depends on */
    uint16_t *chroma[2];     /* a line of each chroma component */
} converter;
_Static_assert(sizeof(converter) <= YF_STATE_BYTES, "the state must fit");

/* How chroma lies under the pixels: repeated, co-sited or centred. Returns -1 for any other way. */
static int32_t siting_of(const yf_pass *pass)
{
    const yf_axis *luma = &pass->axis[0][0], *chroma = &pass->axis[1][0];
    if (chroma->shift)
        return YF_CHROMA_REPEATED;
    if (pass->filter != YF_FILTER_LINEAR || chroma->step != YF_ONE / 2)
        return -1;
    const int64_t lag = luma->origin / 2 - chroma->origin;
    return lag == 0 ? YF_CHROMA_COSITED : lag == YF_ONE / 4 ? YF_CHROMA_CENTERED : -1;
}

/* Whether red and blue each depend on one chroma component, as they do in any matrix but YCgCo. */
static bool has_color_differences(const yf_pass *pass)
{
    int32_t zeros = 0;
    for (int32_t i = 0; i < 3; i++)
        zeros += (pass->decode[i][1] == 0) + (pass->decode[i][2] == 0);
    return zeros == 2;
}

static bool accepts(const yf_pass *pass)
{
    const yf_surface *src = &pass->src;
    if (!yf_keeps_size(pass) || src->components != YF_COMPONENTS_COLOR ||
        !yf_reads_short_codes(pass) || src->component[0].step != yf_type_bytes(src->type) ||
        !yf_encodes_full_bytes(pass) || pass->filter > YF_FILTER_LINEAR || pass->recolors ||
        !has_color_differences(pass))
        return false;
    return yf_whole(pass->axis[0][0].origin) % 2 == 0 && siting_of(pass) >= 0;
}

/* Finds the constants of yf_to_rgb. Red and blue each depend on one chroma component, and green
 * falls as either rises. */
static void set_up(void *state, const yf_pass *pass, const yf_dsp *dsp, yf_arena *arena)
{
    converter *self = state;
    const yf_surface *src = &pass->src;
    const int32_t lift = 16 - src->depth - src->component[0].shift;
    const bool green_first = pass->decode[0][1] != 0 && pass->decode[0][2] != 0; /* as in GBRP */
    const int32_t channel[3] = {green_first, !green_first, 2};
    const float *m[3] = {pass->decode[channel[0]], pass->decode[channel[1]], pass->decode[2]};
    const int32_t a = m[0][1] != 0 ? 1 : 2, b = 3 - a;
    const double one = 255 << YF_RGB_FRACTION_BITS, per_lifted = one / (1 << lift);
    const float chroma[4] = {m[0][a], m[1][a], m[1][b], m[2][b]};

    *self = (converter){pass, &dsp->direct, .channel = {channel[0], channel[1], channel[2]},
                        .first_component = a};
    self->how = (yf_to_rgb){{yf_type_bytes(src->type), lift, (uint16_t)yf_component_mask(src, 0)},
                            siting_of(pass),
                            yf_rgb_layout(&pass->dst),
                            (uint16_t)lrint(m[0][0] * per_lifted * 0x1p16)};
    for (int32_t i = 0; i < 4; i++)
        self->how.chroma[i] = (uint16_t)lrint(fabsf(chroma[i]) * per_lifted * 0x1p16);
    /* The offsets include half a code for rounding. They also make up for truncating the chroma
     * products, of which green subtracts two and the other channels add one. */
    for (int32_t i = 0; i < 3; i++)
        self->how.offset[i] = (int16_t)lrint(m[i][3] * one + one / 255 / 2 + (i == 1 ? -1 : 0.5));
    yf_set_up_writer(&self->padding, pass, pass->dst.components, &dsp->floats, arena);
    for (int32_t i = 0; i < 2; i++)
        self->chroma[i] = yf_take(arena, pass->width / 2 + 2 * YF_SLACK, sizeof(uint16_t));
}

static yf_row_pair chroma_rows_of(const yf_pass *pass, int32_t line)
{
    const yf_row_pair rows = yf_pair_at(&pass->axis[1][1], pass->filter, line);
    return pass->fields ? yf_field_rows(pass->fields, pass->chroma_rows, rows.upper) : rows;
}

/* Fills the chroma lines from index YF_SLACK on, and the neighbour at each end that interpolation
 * reads. */
static void load_chroma(const converter *self, const yf_addresses *at, yf_row_pair pair)
{
    const yf_pass *pass = self->pass;
    const yf_axis *axis = &pass->axis[1][0];
    const int32_t start = yf_whole(pass->axis[0][0].origin) / 2;
    const int32_t end = start + yf_subsampled(yf_outputs_along(pass, 0), 1);
    const int32_t first = yf_max(start - 1, axis->first >> axis->shift);
    const int32_t count = yf_min(end, axis->last >> axis->shift) - first + 1;

    const yf_component *components = &pass->src.component[1];
    yf_chroma_rows rows = {self->how.words, components[0].plane == components[1].plane,
                           .blend = (uint16_t)(pair.blend * 0x1p16F),
                           .ahead = pass->src.pitch[components[0].plane]};
    uint16_t *out[2];
    for (int32_t i = 0; i < 2; i++) {
        const ptrdiff_t offset = components[i].offset + (ptrdiff_t)first * components[i].step;
        rows.upper[i] = yf_src_row(pass, at, components[i].plane, pair.upper) + offset;
        rows.lower[i] = yf_src_row(pass, at, components[i].plane, pair.lower) + offset;
        out[i] = self->chroma[i] + YF_SLACK + (first - start);
    }
    self->dsp->filter_chroma(out, &rows, count);
    for (int32_t i = 0; i < 2; i++) {
        out[i][-1] = out[i][0];
        out[i][count] = out[i][count - 1];
    }
}

static void run(void *state, const yf_addresses *at, int32_t y0, int32_t y1)
{
    const converter *self = state;
    const yf_pass *pass = self->pass;
    const yf_region picture = pass->picture;
    yf_yuv_row row = {.chroma = {self->chroma[self->first_component - 1] + YF_SLACK,
                                 self->chroma[2 - self->first_component] + YF_SLACK},
                      .ahead = pass->src.pitch[0]};
    yf_row_pair loaded = {-1};
    yf_write_padding(&self->padding, at, y0, y1);
    for (int32_t y = yf_max(y0, picture.y0); y < yf_min(y1, picture.y1); y++) {
        const yf_row_pair pair = chroma_rows_of(pass, y - picture.y0);
        if (pair.upper != loaded.upper || pair.lower != loaded.lower || pair.blend != loaded.blend)
            load_chroma(self, at, pair);
        loaded = pair;
        row.luma =
            yf_src_sample(pass, at, 0, yf_whole(pass->axis[0][0].origin),
                          yf_pair_at(&pass->axis[0][1], YF_FILTER_NEAREST, y - picture.y0).upper);
        for (int32_t i = 0; i < 3; i++) {
            const yf_component place = pass->dst.component[self->channel[i]];
            row.dst[i] = yf_dst_row(pass, at, place.plane, y) + (ptrdiff_t)picture.x0 * place.step;
        }
        self->dsp->to_rgb(&self->how, &row, 0, picture.x1 - picture.x0);
    }
}

const yf_kernel yf_convert_kernel = {"convert", accepts, set_up, run};
