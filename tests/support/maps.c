#include "maps.h"

#include "harness.h"
#include "reference/maps.h"

static const yf_map *kept(const yf_map_arrays *arrays)
{
    yf_error error;
    yf_map *map = yf_map_new(arrays, &error);
    assert_ok(map ? YF_OK : error.status, error);
    return keep_map(map);
}

const yf_map *new_map(yf_map_arrays like, image_layout layout)
{
    const int planes = like.type == YF_MAP_PAIRS ? 1 : 2;
    layout.placement.misalignment &= ~3;
    layout.row_gap &= ~3;
    layout.pitch_multiple = layout.pitch_multiple % 4 ? 0 : layout.pitch_multiple;
    for (int p = 0; p < planes; p++)
        like.planes[p] =
            new_image_in(layout, YF_FORMAT_RGBA, like.width * 2 / planes, like.height).planes[0];
    return kept(&like);
}

void set_entry(const yf_map *map, int column, int row, double x, double y)
{
    *entry_of(yf_map_describe(map), 0, column, row) = (float)x;
    *entry_of(yf_map_describe(map), 1, column, row) = (float)y;
}

const yf_map *new_row_map(value_list xs, bool wraps)
{
    const yf_map *map =
        new_map((yf_map_arrays){.width = xs.count, .height = 1, .wraps = wraps}, (image_layout){0});
    for (int x = 0; x < xs.count; x++)
        set_entry(map, x, 0, xs.at[x], 0);
    return map;
}

const yf_map *lend_map(const yf_map *map)
{
    if (!map || !is_in_block(yf_map_describe(map)->planes[0].data))
        return map;
    yf_map_arrays lent = *yf_map_describe(map);
    for (int p = 0; p < 2; p++)
        lent.planes[p].data = lend(lent.planes[p].data);
    if (lent.planes[0].data == yf_map_describe(map)->planes[0].data)
        return map;
    lent.memory = YF_MEMORY_DEVICE;
    return kept(&lent);
}
