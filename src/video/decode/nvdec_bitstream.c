#include "video/decode/nvdec_bitstream.h"

static bool append(yf_bitstream *bitstream, yf_span data, bool is_unit)
{
    static const uint8_t start_code[] = {0, 0, 1};
    const size_t prefix = is_unit ? sizeof start_code : 0;
    const size_t size = bitstream->size + prefix + data.size;
    uint8_t *grown =
        av_fast_realloc(bitstream->data, &bitstream->capacity, size + AV_INPUT_BUFFER_PADDING_SIZE);
    if (!grown)
        return false;
    memcpy(grown + bitstream->size, start_code, prefix);
    memcpy(grown + bitstream->size + prefix, data.data, data.size);
    memset(grown + size, 0, AV_INPUT_BUFFER_PADDING_SIZE);
    bitstream->data = grown;
    bitstream->size = size;
    return true;
}

bool bitstream_fill(yf_bitstream *bitstream, const yf_headers *headers, const AVPacket *packet,
                    bool needs_sets)
{
    yf_syntax *syntax = headers->syntax;
    const bool has_units = syntax->inspector->has_units;
    bitstream->size = 0;
    for (int i = 0; needs_sets && i < syntax->set_count; i++)
        if (!append(bitstream, (yf_span){syntax->sets[i].data, syntax->sets[i].size}, has_units))
            return false;
    if (!has_units)
        return append(bitstream, (yf_span){packet->data, (size_t)packet->size}, false);
    yf_nal_units units = units_of_packet(syntax, packet);
    for (yf_span unit; next_unit(&units, &unit);)
        if (unit_is_of_base_layer(syntax->codec, unit) && !append(bitstream, unit, true))
            return false;
    return true;
}
