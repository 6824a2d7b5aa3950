#include "gpu/tiling.h"

/* The columns that a fast kernel computes before its tile to average chroma: see subsample.h. */
static int32_t halo_of(const yf_pass *pass) { return pass->average[0] ? 4 : 0; }

/* The most output columns, up to `most`, whose taps on both grids lie within `bytes` of a source
 * row. */
static int32_t columns_within(const yf_pass *pass, int32_t bytes, int32_t most)
{
    double columns = most;
    for (int s = 0; s < 3; s++) {
        const yf_axis *axis = &pass->axis[yf_component_grid(s)][0];
        const int step = pass->src.component[s].step;
        if (step && axis->step) {
            const int taps = (bytes / step - axis->shift) << axis->shift;
            const double spare = taps - ceil(2.0 * yf_filter_reach(pass->filter, axis->width)) - 1;
            columns = fmin(columns, spare / fabs((double)axis->step / YF_ONE) + 1);
        }
    }
    return (int32_t)fmax(columns, 0);
}

/* The side of a tile that divides `side` about evenly. It is a multiple of 4, and at most `most`
 * unless that is below 4. */
static int32_t even_side(int32_t side, int32_t most)
{
    const int32_t fitting = yf_max(most & ~3, 4), tiles = (side + fitting - 1) / fitting;
    return ((side + tiles - 1) / tiles + 3) & ~3;
}

yf_tiling yf_largest_separable_tile(const yf_pass *pass)
{
    const int components = pass->src.components;
    int32_t columns = yf_min(
        YF_ROW_COLUMNS, YF_ROW_SAMPLES / (pass->average[0] ? 3 : yf_component_count(components)));
    int32_t rows = YF_SEPARABLE_TILE_ROWS, weights = 0;
    for (int grid = !(components & YF_COMPONENTS_LUMA); grid <= (components != YF_COMPONENTS_LUMA);
         grid++) {
        weights += yf_most_samples(pass, grid, 0) | 1;
        rows = yf_min(rows, YF_WEIGHTS_DOWN / (yf_most_samples(pass, grid, 1) | 1));
    }
    columns =
        columns_within(pass, YF_LINE_BYTES - 15, yf_min(columns, YF_WEIGHTS_ACROSS / weights));
    columns = yf_max(columns - halo_of(pass), 0);
    return (yf_tiling){(uint16_t)columns, (uint16_t)(rows & ~7)};
}

static yf_tiling tiling_of(const yf_pass *pass, int32_t width, int32_t height)
{
    return (yf_tiling){(uint16_t)width, (uint16_t)height,
                       (uint16_t)((pass->width + width - 1) / width),
                       (uint16_t)((pass->height + height - 1) / height)};
}

yf_tiling yf_tile_patches(const yf_pass *pass, bool has_items)
{
    (void)has_items;
    return tiling_of(pass, YF_WIDE_TILE, YF_CONVERT_TILE_ROWS);
}

yf_tiling yf_tile_two_taps(const yf_pass *pass, bool has_items)
{
    (void)has_items;
    const int32_t halo = halo_of(pass);
    return tiling_of(pass, halo ? even_side(pass->width, YF_WIDE_TILE - halo) : YF_WIDE_TILE,
                     YF_RESIZE_TILE_ROWS);
}

yf_tiling yf_tile_sample(const yf_pass *pass, bool has_items)
{
    (void)has_items;
    return tiling_of(pass, even_side(pass->width, 2 * (YF_SUBTILE_SIDE - halo_of(pass))),
                     even_side(pass->height, YF_SUBTILE_SIDE));
}

yf_tiling yf_tile_separable(const yf_pass *pass, bool has_items)
{
    (void)has_items;
    const yf_tiling most = yf_largest_separable_tile(pass);
    return tiling_of(pass, even_side(pass->width, most.width), most.height);
}

/* Vectors are aligned in the destination, so those of a row may begin up to 15 bytes before it. */
yf_tiling yf_tile_copy(const yf_pass *pass, bool has_items)
{
    (void)has_items;
    const int32_t step = pass->src.component[pass->src.components != YF_COMPONENTS_LUMA].step;
    yf_tiling tiling = tiling_of(pass, YF_COPY_TILE_BYTES / step, YF_COPY_TILE_ROWS);
    tiling.columns = (uint16_t)((pass->width * step + YF_COPY_VECTOR - 2) / YF_COPY_TILE_BYTES + 1);
    return tiling;
}

/* What is left of the general kernels' longest side along stored axis `a`, after any halo. Sides
 * stay multiples of 4, so that no chroma sample or field is split between tiles. */
static int32_t general_side(const yf_pass *pass, int a)
{
    const int32_t halo = pass->average[a != pass->transposed] == YF_AVERAGE_COSITED ? 4 : 0;
    return (a ? YF_TILE_ROWS : YF_TILE_COLUMNS) - halo;
}

static yf_tiling general_tiling(const yf_pass *pass, int32_t columns, int32_t rows)
{
    return pass->transposed ? tiling_of(pass, rows, columns) : tiling_of(pass, columns, rows);
}

yf_tiling yf_tile_warp(const yf_pass *pass, bool has_items)
{
    (void)has_items;
    return general_tiling(pass, YF_TILE_COLUMNS / 2, general_side(pass, 1));
}

yf_tiling yf_tile_filter(const yf_pass *pass, bool has_items)
{
    if (has_items) /* the ratios are not known yet */
        return yf_tile_warp(pass, has_items);
    const int32_t line_bytes = (YF_LINE_WORDS - 3) * yf_type_bytes(pass->src.type);
    const int32_t columns = even_side(pass->transposed ? pass->height : pass->width,
                                      columns_within(pass, line_bytes, general_side(pass, 0)));
    /* A great reduction has few output rows, which tall tiles would leave to too few blocks. */
    return general_tiling(pass, columns, pass->axis[0][1].width > 64 ? 4 : general_side(pass, 1));
}
