/* How large the tiles of each kernel are. */
#include "gpu/variants.h"

/* The most columns whose taps, on both grids, lie within `bytes` of a source row. */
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

/* A multiple of 4, at most `most` if that is one, that divides `side` about evenly. */
static int32_t even_share(int32_t side, int32_t most)
{
    const int32_t fitting = yf_max(most & ~3, 4), tiles = (side + fitting - 1) / fitting;
    return ((side + tiles - 1) / tiles + 3) & ~3;
}

yf_tiling yf_separable_tile(const yf_pass *pass)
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
    if (pass->average[0]) /* less its margin */
        columns = yf_max(columns - 4, 0);
    return (yf_tiling){(uint16_t)columns, (uint16_t)(rows & ~7)};
}

static yf_tiling tiling_of(const yf_pass *pass, int32_t width, int32_t height)
{
    return (yf_tiling){(uint16_t)width, (uint16_t)height,
                       (uint16_t)((pass->width + width - 1) / width),
                       (uint16_t)((pass->height + height - 1) / height)};
}

yf_tiling yf_choose_tiling(int module, const yf_pass *pass, bool items)
{
    const int32_t margin = pass->average[0] ? 4 : 0; /* see subsample.h */
    switch (module) {
    case YF_MODULE_convert8:
    case YF_MODULE_convert16:
    case YF_MODULE_encode8:
    case YF_MODULE_encode16:
    case YF_MODULE_encode32:
        return tiling_of(pass, YF_WIDE_TILE, YF_CONVERT_TILE_ROWS);
    case YF_MODULE_sample8:
    case YF_MODULE_sample16:
        return tiling_of(pass, even_share(pass->width, 2 * (YF_SAMPLE_PART - margin)),
                         even_share(pass->height, YF_SAMPLE_PART));
    case YF_MODULE_separable8:
    case YF_MODULE_separable16: {
        const yf_tiling most = yf_separable_tile(pass);
        return tiling_of(pass, even_share(pass->width, most.width), most.height);
    }
    case YF_MODULE_copy: { /* the pieces of a row may begin before it */
        const int32_t step = pass->src.component[pass->src.components != YF_COMPONENTS_LUMA].step;
        yf_tiling tiling = tiling_of(pass, YF_COPY_TILE_BYTES / step, YF_COPY_TILE_ROWS);
        tiling.columns =
            (uint16_t)((pass->width * step + YF_COPY_PIECE - 2) / YF_COPY_TILE_BYTES + 1);
        return tiling;
    }
    case YF_MODULE_filter:
    case YF_MODULE_warp:
        break;
    default:
        return tiling_of(pass,
                         margin ? even_share(pass->width, YF_WIDE_TILE - margin) : YF_WIDE_TILE,
                         YF_RESIZE_TILE_ROWS);
    }
    /* Sides stay multiples of 4, which keeps chroma samples and fields within a tile. */
    const int turned = pass->transposed;
    int32_t columns = YF_TILE_COLUMNS - 4 * (pass->average[turned] == YF_AVERAGE_COSITED);
    int32_t rows = YF_TILE_ROWS - 4 * (pass->average[!turned] == YF_AVERAGE_COSITED);
    if (module == YF_MODULE_warp || items)
        columns = YF_TILE_COLUMNS / 2;
    else
        columns = even_share(
            turned ? pass->height : pass->width,
            columns_within(pass, (YF_LINE_WORDS - 3) * yf_type_bytes(pass->src.type), columns));
    if (module == YF_MODULE_filter && !items && pass->axis[0][1].width > 64)
        rows = 4; /* so great a reduction leaves few tiles otherwise */
    return turned ? tiling_of(pass, rows, columns) : tiling_of(pass, columns, rows);
}
