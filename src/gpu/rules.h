/* What the host knows about each kernel: the passes that it can run, the traits and the alignment
 * that it runs them with, and its tiles. variants.c makes a table of these. */
#ifndef YF_RULES_H
#define YF_RULES_H

#include "gpu/kernels/launch.h"

/* A pass, with the answers that the rules of several kernels need. */
typedef struct yf_pass_facts {
    const yf_pass *pass;
    bool has_items;    /* the device plans the geometry, so that of the pass means nothing yet */
    int word_bytes;    /* of the source */
    int channels;      /* for YF_TRAIT_CHANNEL, or 0 if the destination cannot be stored in spans */
    bool mixes;        /* whole pixels become YUV or gray */
    bool makes_pixels; /* it writes all colour components, and not just luma or chroma */
    bool is_regular;   /* it has what every fast kernel needs */
    bool reads_codes;  /* it also has what all of them but encode need: see rules.c */
} yf_pass_facts;

yf_pass_facts yf_facts_of(const yf_pass *pass, bool has_items);

/* How a kernel runs one pass. */
typedef struct yf_specialization {
    int traits; /* all but YF_TRAIT_ALIGNED */

    /* That trait is added if the addresses and pitches of each side are multiples of these. A
     * source alignment of 0 rules it out. */
    int src_alignment, dst_alignment;
} yf_specialization;

typedef struct yf_kernel_rules {
    bool (*suits)(const yf_pass_facts *facts);
    yf_specialization (*specialize)(const yf_pass_facts *facts);
    yf_tiling (*tile)(const yf_pass *pass, bool has_items);
    const char *own_trait; /* its name for YF_TRAIT_OWN, or NULL if it has no use for that */
} yf_kernel_rules;

extern const yf_kernel_rules yf_encode_rules, yf_sample_rules, yf_convert_rules, yf_separable_rules,
    yf_gather_rules, yf_copy_rules, yf_plane_y_rules, yf_plane_uv_rules, yf_filter_rules,
    yf_warp_rules;

/* An alignment divides all three pitches if it divides this. */
static inline uint64_t yf_pitch_bits(const yf_surface *surface)
{
    return (uint64_t)(surface->pitch[0] | surface->pitch[1] | surface->pitch[2]);
}

#endif
