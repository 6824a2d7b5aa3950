#include "cpu/streams.h"

/* Packed RGB is one stream though its components are on two grids, since those are equal. */
static yf_stream *stream_for(yf_streams *streams, const yf_surface *src, int32_t component)
{
    const yf_component place = src->component[component];
    const uint32_t mask = yf_component_mask(src, component);
    yf_stream *stream = streams->stream;
    for (; stream < streams->stream + streams->count; stream++)
        if (stream->plane == place.plane && stream->step == place.step && stream->mask == mask)
            return stream;
    streams->count++;
    *stream = (yf_stream){place.plane, yf_component_grid(component), src->type,
                          place.step,  .start = place.offset,        .mask = mask};
    return stream;
}

yf_streams yf_find_streams(const yf_surface *src)
{
    yf_streams streams = {0};
    for (int32_t component = 0; component < 4; component++) {
        if (src->components >> component & 1) {
            yf_stream *stream = stream_for(&streams, src, component);
            stream->component[stream->channels++] = component;
            stream->start = yf_min(stream->start, src->component[component].offset);
        }
    }
    for (yf_stream *stream = streams.stream; stream < streams.stream + streams.count; stream++) {
        for (int32_t i = 0; i < stream->channels; i++) {
            stream->offset[i] = src->component[stream->component[i]].offset - stream->start;
            stream->extent = yf_max(stream->extent, stream->offset[i] + yf_type_bytes(src->type));
        }
    }
    return streams;
}
