#include "cpu/subplanes.h"

/* Finds or adds the subplane of a component. Packed RGB makes one subplane although its components
 * are on two grids, since for RGB those grids are equal. */
static yf_subplane *subplane_for(yf_subplanes *subplanes, const yf_surface *src, int32_t component)
{
    const yf_component place = src->component[component];
    const uint32_t mask = yf_component_mask(src, component);
    yf_subplane *subplane = subplanes->subplane;
    for (; subplane < subplanes->subplane + subplanes->count; subplane++)
        if (subplane->plane == place.plane && subplane->step == place.step &&
            subplane->mask == mask)
            return subplane;
    subplanes->count++;
    *subplane = (yf_subplane){place.plane, yf_component_grid(component), src->type,
                              place.step,  .start = place.offset,        .mask = mask};
    return subplane;
}

yf_subplanes yf_find_subplanes(const yf_surface *src)
{
    yf_subplanes subplanes = {0};
    for (int32_t component = 0; component < 4; component++) {
        if (src->components >> component & 1) {
            yf_subplane *subplane = subplane_for(&subplanes, src, component);
            subplane->component[subplane->channels++] = component;
            subplane->start = yf_min(subplane->start, src->component[component].offset);
        }
    }
    for (yf_subplane *subplane = subplanes.subplane;
         subplane < subplanes.subplane + subplanes.count; subplane++) {
        for (int32_t i = 0; i < subplane->channels; i++) {
            subplane->offset[i] = src->component[subplane->component[i]].offset - subplane->start;
            subplane->extent =
                yf_max(subplane->extent, subplane->offset[i] + yf_type_bytes(src->type));
        }
    }
    return subplanes;
}
