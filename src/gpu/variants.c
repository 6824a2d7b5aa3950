/* Chooses the variant for a pass from a table of the modules, and names it. */
#include "gpu/variants.h"

#include <stdio.h>

#include "gpu/rules.h"

/* There is a row for each line of modules.cmake, so a kernel without rules does not compile. */
static const struct {
    const char *name;
    const yf_kernel_rules *rules;
    int word_bytes; /* of the sources that it reads, or 0 for any */
} modules[YF_MODULES] = {
#define YF_MODULE(name, kernel, word_bytes, blocks, definitions) \
    {#name, &yf_##kernel##_rules, word_bytes},
#include "modules.inc"
#undef YF_MODULE
};

const char *yf_module_name(int module) { return modules[module].name; }

/* The general kernels are last, and one of them suits every pass. */
static int first_suitable(const yf_pass_facts *facts, int module)
{
    while ((modules[module].word_bytes && modules[module].word_bytes != facts->word_bytes) ||
           !modules[module].rules->suits(facts))
        module++;
    return module;
}

static bool is_multiple(uint64_t value, int alignment)
{
    return (value & (uint64_t)(alignment - 1)) == 0;
}

yf_choice yf_choose(const yf_pass *pass, bool has_items)
{
    const yf_pass_facts facts = yf_facts_of(pass, has_items);
    const int best = first_suitable(&facts, 0), general = first_suitable(&facts, YF_MODULE_filter);
    const yf_specialization own = modules[best].rules->specialize(&facts);
    const bool is_aligned = own.src_alignment &&
                            is_multiple(yf_pitch_bits(&pass->src), own.src_alignment) &&
                            is_multiple(yf_pitch_bits(&pass->dst), own.dst_alignment);
    const int variant = best * YF_TRAITS + own.traits;
    return (yf_choice){
        .aligned = (yf_variant)(variant + is_aligned * YF_TRAIT_ALIGNED),
        .unaligned = (yf_variant)variant,
        .general =
            (yf_variant)(general * YF_TRAITS + modules[general].rules->specialize(&facts).traits),
        .word_bytes = (uint8_t)facts.word_bytes,
        .src_alignment = (uint8_t)own.src_alignment,
        .dst_alignment = (uint8_t)own.dst_alignment,
    };
}

static uint64_t all_bits(const uint64_t values[3]) { return values[0] | values[1] | values[2]; }

yf_variant yf_variant_for(const yf_choice *choice, const yf_addresses *at, int64_t dst_stride)
{
    const uint64_t src = all_bits(at->src), dst = all_bits(at->dst) | (uint64_t)dst_stride;
    if (!is_multiple(src, choice->word_bytes))
        return choice->general;
    const bool is_aligned =
        is_multiple(src, choice->src_alignment) && is_multiple(dst, choice->dst_alignment);
    return is_aligned ? choice->aligned : choice->unaligned;
}

yf_tiling yf_choose_tiling(int module, const yf_pass *pass, bool has_items)
{
    return modules[module].rules->tile(pass, has_items);
}

void yf_name_variant(const char *backend, const yf_pass *pass, const yf_addresses *at, char *name,
                     size_t capacity)
{
    const yf_choice choice = yf_choose(pass, false);
    const yf_variant variant = yf_variant_for(&choice, at, 0);
    const int module = variant / YF_TRAITS;
    const struct {
        int bit;
        const char *name;
    } traits[] = {{YF_TRAIT_OWN, modules[module].rules->own_trait},
                  {YF_TRAIT_MIX, "mix"},
                  {YF_TRAIT_SDR_420, "sdr420"},
                  {YF_TRAIT_ALIGNED, "aligned"}};
    size_t used = (size_t)snprintf(name, capacity, "%s/%s", backend, modules[module].name);
    for (size_t i = 0; i < sizeof traits / sizeof *traits && used < capacity; i++)
        if (variant & traits[i].bit)
            used += (size_t)snprintf(name + used, capacity - used, "+%s", traits[i].name);
}
