/* What the host and the kernels agree on: traits, tiles, and the one argument of a launch. */
#ifndef YF_LAUNCH_H
#define YF_LAUNCH_H

#include "plan/geometry.h"

/* The traits of a kernel are a constant that is fixed when it is loaded, so one module
 * serves every store, and the driver's compiler drops the rest.
 *
 * The low bits are the destination's type, and how many of its samples lie together: 1 for
 * planes, 2 for chroma pairs, 3 for packed RGB and 4 for a 32-bit pixel. With 0, a general
 * kernel stores each sample by itself.
 *
 * YF_TRAIT_PLAIN promises what decoders and tensors nearly always are: YUV is SDR and has
 * interleaved chroma, nothing is transposed, rows on both sides are aligned to a quad, and the
 * width is a multiple of 4. Without it a kernel finds these things out as it goes.
 *
 * YF_TRAIT_USUAL is the part of that which does not depend on the layout, for convert and sample:
 * SDR 4:2:0 to RGB. convert then has chroma that is not centred across, and bytes that are not
 * normalised; sample has a linear affine warp.
 *
 * With YF_TRAIT_MIX, whole pixels become YUV or gray: `encode` is a full matrix, and chroma may be
 * averaged. */
enum {
    YF_TRAIT_TYPE = 7,
    YF_TRAIT_CHANNEL = 8, /* times 1 to 4 */
    YF_TRAIT_REPEAT = 64, /* 4:2:0 chroma is repeated; for convert and sample */
    YF_TRAIT_HALVE = 64,  /* for a plain plane: the taps of a quad are eight samples in a row */
    YF_TRAIT_BLEND = 64,  /* for the general kernels: colours are weighted by alpha */
    YF_TRAIT_PLAIN = 128,
    YF_TRAIT_USUAL = 256,
    YF_TRAIT_MIX = 512,
    YF_TRAITS = 1024,
};

/* SDR, from 0 to 255. A usual convert kernel with a u8 destination counts on it. */
YF_INLINE bool yf_makes_plain_bytes(YF_LOCAL const yf_pass *pass)
{
    bool plain = !pass->transfer;
    YF_UNROLLED (s, 3)
        plain &= pass->encode[s][s] == 255.0F && pass->encode[s][3] == 0.0F;
    return plain;
}

/* A block makes one tile of one pass. In the fast kernels a thread stores quads: four pixels of
 * a row. */
enum { YF_BLOCK_THREADS = 256 };
enum { YF_WIDE_TILE = 128 }; /* a quad for each of 32 threads */
enum { YF_CONVERT_TILE_ROWS = 32, YF_RESIZE_TILE_ROWS = 32 };
enum { YF_SAMPLE_PART = 64 }; /* a side, at most; a tile is two parts wide */
enum { YF_COPY_PIECE = 16, YF_COPY_TILE_BYTES = 32 * YF_COPY_PIECE, YF_COPY_TILE_ROWS = 32 };

/* What the separable kernel has room for: a line of the source, a row of the tile, and the weights
 * of the tile: across for both grids, and down for each. */
enum { YF_LINE_BYTES = 512, YF_ROW_COLUMNS = 256, YF_ROW_SAMPLES = 384 };
enum { YF_SEPARABLE_TILE_ROWS = 32, YF_WEIGHTS_ACROSS = 2432, YF_WEIGHTS_DOWN = 512 };

/* The most real samples that the taps of one output can lie among. */
YF_INLINE int32_t yf_most_samples(YF_LOCAL const yf_pass *pass, int32_t grid, int32_t a)
{
    YF_LOCAL const yf_axis *axis = &pass->axis[grid][a];
    const int32_t taps = pass->filter == YF_FILTER_NEAREST
                             ? 1
                             : (int32_t)ceilf(2.0F * yf_filter_reach(pass->filter, axis->width));
    return a && grid && pass->fields ? taps / 2 + 5 : (taps >> axis->shift) + axis->shift;
}

/* The general kernels: the largest tile with its margin, along the stored axes of the source,
 * and the words of a source row that are filtered at a time. */
enum { YF_TILE_COLUMNS = 64, YF_TILE_ROWS = 16, YF_LINE_WORDS = 256 };

typedef struct yf_tiling {
    uint16_t width, height; /* of a tile */
    uint16_t columns, rows; /* of tiles */
} yf_tiling;

/* Here the pitches of a pass, and the addresses of a task, go by colour component and not by plane.
 * An address is that of the component's own first sample. Alpha lies in the plane of component 0.
 */
typedef struct yf_kernel_plan {
    yf_tiling tiling;
    yf_pass pass;
    yf_framing framing; /* in a launch with items only */
} yf_kernel_plan;

/* A task. Keys ascend: each is the task's first block or, with items, its frame. */
typedef struct yf_record {
    yf_addresses at;
    uint32_t key;
    uint32_t plan; /* the word at which it begins */
} yf_record;

enum {
    YF_RECORD_WORDS = sizeof(yf_record) / 8,
    YF_PLAN_WORDS = (sizeof(yf_tiling) + sizeof(yf_pass)) / 8,
    YF_ITEM_PLAN_WORDS = sizeof(yf_kernel_plan) / 8,
};

#ifndef YF_LAUNCH_WORDS
#define YF_LAUNCH_WORDS 500 /* what is left of the 4 KiB that arguments may take */
#endif

/* The arrays that a launch may read, besides pixels. */
enum { YF_TABLE, YF_ITEM_VALUES, YF_ITEM_FRAMES, YF_ITEM_FITS, YF_ITEM_COUNT, YF_ARRAYS };

/* Arrays on the device; an address of 0 leaves the default. */
typedef struct yf_launch_items {
    uint64_t values, frame, fit, count;
    int64_t dst_stride;
    int32_t values_stride, frame_stride, fit_stride;
    int32_t frame_count; /* 0 in a launch without items */
    int32_t given_to_src;
    int32_t value_count; /* of an item */
} yf_launch_items;

/* The records come first, and then their plans. They travel in `words` if they fit, which costs
 * no copy and needs no memory that outlives the call; otherwise they lie at `table`.
 *
 * The grid is the columns of tiles, their rows, and the tasks or items. If tasks differ in their
 * tiles, or are too many for that, it is `flat`: one row with every tile in turn. */
typedef struct yf_launch {
    uint64_t table;
    uint32_t records;
    uint8_t flat;
    uint8_t first_item;  /* a grid is at most 65535 deep */
    uint16_t word_count; /* of `words`, which are all that the kernel reads */
    yf_launch_items items;
    uint64_t words[YF_LAUNCH_WORDS];
} yf_launch;

#endif
