/* How filter and reduce see a source of any format: as groups of components, each a grid of words.
 */
#ifndef YF_KERNELS_GROUPS_H
#define YF_KERNELS_GROUPS_H

#include "gpu/kernels/general.h"

/* A group is the components that are interleaved in one plane, which are filtered down together. */
typedef struct __attribute__((aligned(16))) yf_group {
    uint64_t origin; /* of the lowest component's sample 0, 0 */
    int32_t component, components;
    int32_t bytes, step; /* the size of a word; the words from one sample to the next */
    int32_t low, high;   /* the words of a row that may be read */
    int32_t words;       /* from the lowest component's to the highest one's end */
    int32_t samples;     /* how many fit in a line of filter */
    int32_t is_codes;    /* aligned, unsigned, within 32-bit offsets, and not weighted by alpha */
    int32_t word_of[4];  /* the word of each component, counted from the lowest */
} yf_group;

YF_INLINE void yf_plan_group(YF_LOCAL const yf_block *block, int32_t component,
                             YF_LOCAL yf_group *g)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    YF_LOCAL const yf_surface *src = &pass->src;
    YF_LOCAL const yf_axis *axes = pass->axis[yf_component_grid(component)];
    const yf_component own = src->component[component];
    const int32_t bytes = yf_type_bytes(src->type);
    int32_t end = component + 1, lowest = own.offset, highest = own.offset;
    for (; end < 4 && src->type != YF_DTYPE_U32 && src->component[end].plane == own.plane &&
           src->component[end].step == own.step;
         end++) {
        lowest = yf_min(lowest, src->component[end].offset);
        highest = yf_max(highest, src->component[end].offset);
    }
    g->origin = yf_component_origin(src, block->at.src, component) - own.offset + (uint32_t)lowest;
    g->component = component;
    g->components = end - component;
    g->bytes = bytes;
    g->step = own.step >> (bytes / 2);
    g->words = ((highest - lowest) >> (bytes / 2)) + 1;
    g->low = (axes[0].first >> axes[0].shift) * g->step;
    g->high = (axes[0].last >> axes[0].shift) * g->step + g->words - 1;
    g->samples = yf_quotient(YF_LINE_WORDS - 3, yf_max(g->step, 1));
    const int64_t pitch = yf_component_pitch(src, component);
    g->is_codes = !yf_blends() && (src->type == YF_DTYPE_U8 || src->type == YF_DTYPE_U16) &&
                  !(pass->fields && yf_component_grid(component)) && (pitch & (bytes - 1)) == 0 &&
                  (g->origin & (uint32_t)(bytes - 1)) == 0 &&
                  fabsf((float)pitch) * (float)(axes[1].last + 1) < 0x1.fp30F;
    YF_NO_UNROLL
    for (int32_t s = component; s < end; s++)
        g->word_of[s - component] = (src->component[s].offset - lowest) >> (bytes / 2);
}

/* Reads a word of a row, of any type and alignment. One outside the row is replaced by the nearest
 * one inside. */
YF_INLINE float yf_read_word(YF_LOCAL const yf_pass *pass, YF_LOCAL const yf_group *g, int32_t word,
                             int32_t row)
{
    word = yf_clamp(word, g->low, g->high);
    const float value =
        yf_read_value(pass, g->component, yf_advance(g->origin, word, g->bytes), row);
    if (!yf_blends())
        return value;
    const int32_t alpha = (word & ~3) + g->word_of[3]; /* the group is whole pixels of four words */
    return word == alpha
               ? value
               : value * yf_read_opacity(pass, yf_advance(g->origin, alpha, g->bytes), row);
}

#endif
