#include "video/schedule/cursor.h"

void cursor_free(yf_cursor *cursor)
{
    if (!cursor)
        return;
    track_close(&cursor->track);
    picture_maker_close(&cursor->maker);
    if (cursor->maker.stream)
        gpu_destroy_stream(cursor->gpu, cursor->maker.stream);
    av_free(cursor);
}

bool cursor_inherits(const yf_cursor *cursor)
{
    const AVStream *stream = cursor->track.stream;
    return stream && (stream->codecpar->codec_id == AV_CODEC_ID_H264 ||
                      stream->codecpar->codec_id == AV_CODEC_ID_HEVC);
}

static void inherit(const yf_image *first, yf_image *image, uint32_t guessed)
{
    if (guessed & YF_GUESSED_ORIENTATION)
        image->orientation = first->orientation;
    if (image->transfer == YF_TRANSFER_PQ && image->peak_nits == 0)
        image->peak_nits = first->peak_nits;
}

yf_status cursor_look(yf_cursor *cursor, const yf_overrides *overrides, const yf_image *first,
                      const yf_audience *audience, yf_picture **picture, yf_error *error)
{
    const yf_track *track = &cursor->track;
    uint32_t guessed;
    TRY(picture_describe(&cursor->maker, track, overrides, picture, &guessed, error));
    yf_image *image = &(*picture)->frame.src;
    if (cursor_inherits(cursor))
        inherit(first, image, guessed);
    cursor->frame_bytes = yf_image_size(image->format, image->width, image->height);
    return remark_on_frame(audience, track, cursor->wanted, image, guessed, error);
}

int64_t cursor_report(yf_cursor *cursor)
{
    const int64_t more = cursor->track.decoded - cursor->reported;
    cursor->reported = cursor->track.decoded;
    return more;
}
