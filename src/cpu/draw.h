/* Drawing on the CPU. */
#ifndef YF_CPU_DRAW_H
#define YF_CPU_DRAW_H

#include "cpu/schedule.h"
#include "cpu/words.h"

/* Where the samples of one component of a frame lie. */
typedef struct yf_raster {
    uint8_t *origin;
    int64_t pitch;
    int32_t step, shift, type;
    uint32_t largest;
} yf_raster;

static inline yf_raster yf_raster_of(const yf_frame_plan *plan, const yf_drawn_frame *target,
                                     int32_t c)
{
    return (yf_raster){(uint8_t *)(uintptr_t)target->at[c].address,
                       plan->pitch[c],
                       plan->component[c].step,
                       plan->component[c].shift,
                       plan->type,
                       yf_max_code(plan->depth)};
}

YF_INLINE uint8_t *yf_raster_at(yf_raster raster, int32_t x, int32_t y)
{
    return raster.origin + y * raster.pitch + (ptrdiff_t)x * raster.step;
}

/* In these two, `type` is the raster's, and is given apart so that it can be a constant. */
YF_INLINE float yf_get_value(int32_t type, yf_raster raster, const uint8_t *at)
{
    if (type != YF_DTYPE_U16 && type != YF_DTYPE_U32)
        return yf_read_sample(at, type, 0);
    return (float)(int32_t)(yf_read_word(at, yf_type_bytes(type)) >> raster.shift & raster.largest);
}

YF_INLINE void yf_set_value(int32_t type, yf_raster raster, uint8_t *at, float value)
{
    uint32_t word = yf_to_word(value, type, (float)raster.largest);
    if (type == YF_DTYPE_U16 || type == YF_DTYPE_U32)
        word <<= raster.shift;
    if (type == YF_DTYPE_U32) /* the other components share the word */
        word |= yf_read_word(at, 4) & ~(raster.largest << raster.shift);
    yf_write_word(at, yf_type_bytes(type), word);
}

/* Calls function(type, step, ...) for a raster, with constants for the type and, where bytes have
 * their commonest steps, for the step. Loops over such bytes then vectorise. */
#define YF_WITH_LAYOUT(raster, function, ...)                                                   \
    ((raster).type == YF_DTYPE_U8 && (raster).step == 1 ? function(YF_DTYPE_U8, 1, __VA_ARGS__) \
     : (raster).type == YF_DTYPE_U8 && (raster).step == 2                                       \
         ? function(YF_DTYPE_U8, 2, __VA_ARGS__)                                                \
         : YF_WITH_TYPE((raster).type, function, (raster).step, __VA_ARGS__))

/* paint.c: makes each sample of a region `value` plus 1 - `alpha` of what it was. */
void yf_tint(yf_raster raster, yf_region region, float value, float alpha);

/* paint.c: paints all the marks of a target, within a band of its pixels' rows. The band begins on
 * an even row, and ends on one or beyond the frame. */
void yf_paint_band(const yf_figure *figure, const yf_drawn_frame *target, int32_t top,
                   int32_t bottom);

/* hide.c: blurs or pixelates what belongs to one mark of a target. */
void yf_hide_mark(const yf_figure *figure, const yf_drawn_frame *target, int32_t index);

/* draw.c: draws a figure, which has marks, on as many threads as it repays. */
void yf_draw_on_threads(const yf_scheduler *scheduler, const yf_figure *figure);

#endif
