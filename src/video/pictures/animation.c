/* Animated WebP, through libwebp. */
#include <libavutil/imgutils.h>
#include <webp/demux.h>

#include "video/pictures/kind.h"
#include "video/pictures/marks.h"
#include "video/pictures/riff.h"
#include "video/pictures/still.h"

enum {
    /* An ANMF chunk begins with the frame's place, size, duration in milliseconds and flags. */
    FRAME_SIZE = 6,
    FRAME_DURATION = 12,
    FRAME_FLAGS = 15,
    FRAME_HEADER = 16,
    IS_CLEARED_AFTERWARDS = 0x01,

    /* Browsers show a frame that is no longer than the first of these for the second. */
    TOO_BRIEF = 10,
    BRIEF_STAND_IN = 100,
};

typedef struct yf_webp {
    uint8_t *whole_part; /* a copy of a file that is cut short, ending with its last whole frame */
    WebPAnimDecoder *decoder;
    uint8_t *canvas;
    bool has_alpha;
    int64_t drawn;    /* how many frames the canvas has had drawn on it */
    int64_t drawable; /* the index of the first frame that has failed, or the count */
} yf_webp;

static bool is_frame(yf_span file, size_t at)
{
    return !memcmp(file.data + at, "ANMF", 4) && AV_RL32(file.data + at + 4) >= FRAME_HEADER;
}

/* Whether the frame leaves clear canvas to be seen, which the file's alpha flag does not tell. */
static bool bares_the_canvas(yf_span file, const uint8_t *frame, bool is_first)
{
    return frame[FRAME_FLAGS] & IS_CLEARED_AFTERWARDS ||
           (is_first && memcmp(frame + FRAME_SIZE, file.data + WEBP_FEATURES + 4, 6) != 0);
}

/* Counts and times the whole frames. `end` is set to where the last of them ends. */
static yf_status list_frames(yf_album *album, yf_span file, size_t *end, yf_error *error)
{
    yf_webp *webp = album->state;
    int64_t count = 0;
    for (size_t at = RIFF_HEADER, next; (next = riff_chunk_end(file, at)); at = next)
        count += is_frame(file, at);
    if (count == 0)
        return fail(error, YF_ERROR_IO, "the animation is cut short before its first frame ends");
    album->facts.count = count;
    album->times = av_calloc((size_t)count + 1, sizeof *album->times);
    if (!album->times)
        return out_of_memory(error);

    int64_t index = 0, elapsed = 0;
    for (size_t at = RIFF_HEADER; index < count; at = *end) {
        *end = riff_chunk_end(file, at);
        if (!is_frame(file, at))
            continue;
        const uint8_t *frame = file.data + at + CHUNK_HEADER;
        webp->has_alpha |= bares_the_canvas(file, frame, index == 0);
        const int duration = AV_RL24(frame + FRAME_DURATION);
        elapsed += duration > TOO_BRIEF ? duration : BRIEF_STAND_IN;
        album->times[++index] = (double)elapsed / 1000;
    }
    AVRational *rate = &album->facts.rate;
    av_reduce(&rate->num, &rate->den, 1000 * count, elapsed, INT_MAX);
    return YF_OK;
}

/* Whether frames may be missing after `end`: the file is shorter than it says, or its chunks break
 * off, and no metadata, which comes last, has begun. */
static bool has_lost_frames(yf_span file, size_t end)
{
    const size_t promised = CHUNK_HEADER + (size_t)AV_RL32(file.data + 4);
    for (; end && end < promised; end = riff_chunk_end(file, end))
        if (end + 4 <= file.size &&
            (!memcmp(file.data + end, "EXIF", 4) || !memcmp(file.data + end, "XMP ", 4)))
            return false;
    return end == 0;
}

static yf_status open_animation(yf_album *album, yf_error *error)
{
    yf_webp *webp = album->state;
    album->facts.container = album->facts.codec = "webp";
    TRY(album_load(album, error));
    yf_span file = span_of(album->file);
    const uint8_t *features = file.data + WEBP_FEATURES;
    TRY(still_check_size(AV_RL24(features + 4) + 1, AV_RL24(features + 7) + 1, error));
    webp->has_alpha = features[0] & WEBP_HAS_ALPHA;
    const size_t promised = CHUNK_HEADER + (size_t)AV_RL32(file.data + 4);
    file.size = FFMIN(file.size, promised);
    size_t end = 0;
    TRY(list_frames(album, file, &end, error));
    webp->drawable = album->facts.count;
    album->facts.lost = album->facts.has_lost_more = has_lost_frames(file, end);

    /* libwebp refuses all of a file that breaks off, so it is given just the frames. The file's
     * padding makes up for a last chunk that lacks its own. */
    if (end < promised) {
        webp->whole_part = av_memdup(file.data, end);
        if (!webp->whole_part)
            return out_of_memory(error);
        AV_WL32(webp->whole_part + 4, end - CHUNK_HEADER);
        file = (yf_span){webp->whole_part, end};
    }
    webp->decoder = WebPAnimDecoderNew(&(WebPData){file.data, file.size}, NULL);
    return webp->decoder ? YF_OK : fail(error, YF_ERROR_IO, "the animation's headers are damaged");
}

/* A frame is drawn over those before it, so going back means starting again. */
static yf_status decode_animation(yf_album *album, int64_t index, AVFrame *frame, bool *is_damaged,
                                  yf_error *error)
{
    *is_damaged = false;
    yf_webp *webp = album->state;
    if (index < webp->drawn - 1) {
        WebPAnimDecoderReset(webp->decoder);
        webp->drawn = 0;
    }
    for (int time; webp->drawn <= index && index < webp->drawable; webp->drawn++) {
        if (!WebPAnimDecoderGetNext(webp->decoder, &webp->canvas, &time)) {
            webp->drawable = webp->drawn;
            webp->drawn = INT64_MAX; /* the canvas is spoilt, so the next call starts again */
            break;
        }
    }
    if (index >= webp->drawable)
        return fail(error, YF_ERROR_IO, "frame %" PRId64 " of the animation is damaged",
                    webp->drawable);

    WebPAnimInfo info;
    WebPAnimDecoderGetInfo(webp->decoder, &info);
    TRY(still_allocate(frame, webp->has_alpha ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB0,
                       info.canvas_width, info.canvas_height, error));
    av_image_copy_plane(frame->data[0], frame->linesize[0], webp->canvas, 4 * frame->width,
                        4 * frame->width, frame->height);
    TRY(still_add_profile(frame, riff_find(span_of(album->file), "ICCP"), error));
    return picture_amend(frame, AV_CODEC_ID_WEBP, album->file->data, album->file->size, error);
}

static void close_animation(yf_album *album)
{
    yf_webp *webp = album->state;
    WebPAnimDecoderDelete(webp->decoder);
    av_free(webp->whole_part);
}

const yf_album_kind animation_kind = {sizeof(yf_webp), open_animation, decode_animation,
                                      close_animation};
