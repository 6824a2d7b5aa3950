#include "video/write/descriptor_io.h"

#include "system/files.h"
#include "video/compat.h"

enum { FILE_BUFFER = 1 << 18, STREAM_BUFFER = 1 << 15 };

typedef struct yf_io_place {
    int descriptor;
    int64_t position; /* or YF_ONWARD */
} yf_io_place;

static int read_packet(void *opaque, uint8_t *data, int size)
{
    yf_io_place *place = opaque;
    const int got = (int)yf_read_at(place->descriptor, data, size, place->position);
    place->position += FFMAX(got, 0);
    return got ? got : AVERROR_EOF;
}

static int write_packet(void *opaque, yf_written_byte *data, int size)
{
    yf_io_place *place = opaque;
    const int result = yf_write_at(place->descriptor, data, size, place->position);
    if (place->position != YF_ONWARD)
        place->position += size;
    return result < 0 ? result : size;
}

/* avio_seek turns every seek into one from the start. */
static int64_t seek(void *opaque, int64_t offset, int whence)
{
    yf_io_place *place = opaque;
    if (!(whence & AVSEEK_SIZE))
        return offset < 0 ? AVERROR(EINVAL) : (place->position = offset);
    yf_file_facts facts;
    const int result = yf_descriptor_facts(place->descriptor, &facts);
    return result < 0 ? result : facts.size;
}

int descriptor_io_open(AVIOContext **io, int descriptor, yf_io_use use)
{
    const bool is_onward = use == IO_WRITE_ONWARD;
    const int size = use == IO_WRITE ? FILE_BUFFER : STREAM_BUFFER;
    yf_io_place *place = av_malloc(sizeof *place);
    uint8_t *buffer = av_malloc((size_t)size);
    *io = place && buffer ? avio_alloc_context(buffer, size, use != IO_READ, place, read_packet,
                                               write_packet, is_onward ? NULL : seek)
                          : NULL;
    if (!*io) {
        av_free(place);
        av_free(buffer);
        return AVERROR(ENOMEM);
    }
    *place = (yf_io_place){descriptor, is_onward ? YF_ONWARD : 0};
    (*io)->min_packet_size = is_onward ? 0 : size; /* below which a muxer does not flush a packet */
    return 0;
}

int close_any_io(AVIOContext **io)
{
    if (!*io || (*io)->write_packet != write_packet)
        return avio_closep(io);
    if ((*io)->write_flag)
        avio_flush(*io);
    const int result = (*io)->error;
    av_free((*io)->opaque);
    av_free((*io)->buffer);
    avio_context_free(io);
    return result;
}
