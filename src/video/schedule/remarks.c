#include "video/schedule/remarks.h"

#include <inttypes.h>

#include <libavutil/avstring.h>

#include "video/tags.h"

void tell_once(const yf_audience *audience, yf_notice_kind kind, const char *format, ...)
{
    if (!audience->notice || atomic_fetch_or(audience->told, 1U << kind) & 1U << kind)
        return;
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    audience->notice(audience->listener, kind, text);
}

bool is_news(unsigned *told, yf_notice_kind kind, bool has_several, char *message, size_t capacity)
{
    if (kind != YF_NOTICE_GUESSED && kind != YF_NOTICE_SOFTWARE && kind != YF_NOTICE_SWSCALE)
        return true;
    const bool is_first = !(*told & 1U << kind);
    *told |= 1U << kind;
    if (has_several)
        av_strlcat(message, " (said only of the first such input)", capacity);
    return is_first;
}

static void tell_of_guesses(const yf_audience *audience, const yf_image *image, uint32_t guessed)
{
    if (yf_format_describe(image->format)->model != YF_MODEL_YUV ||
        !(guessed & (YF_GUESSED_MATRIX | YF_GUESSED_RANGE)))
        return;
    char colour[96] = "";
    summarize_colour(image, guessed, colour, sizeof colour);
    tell_once(audience, YF_NOTICE_GUESSED, "colour is untagged; guessing %s", colour);
}

/* Nobody expects a GPU to decode still pictures, or frames that are not compressed. */
static bool is_compressed_video(const yf_track *track)
{
    return track->stream && track->stream->codecpar->codec_id != AV_CODEC_ID_RAWVIDEO &&
           !strstr(track->container, "image2") && !strstr(track->container, "_pipe");
}

static yf_status check_hardware(const yf_audience *audience, const yf_track *track,
                                yf_decoder wanted, yf_error *error)
{
    const char *refusal = track->decoder ? track->decoder->refusal : "it is no coded video";
    if (wanted == YF_DECODER_SOFTWARE || !refusal)
        return YF_OK;
    char cause[192];
    snprintf(cause, sizeof cause, "NVDEC does not take this %s stream (%s)", track->codec, refusal);
    if (wanted == YF_DECODER_HARDWARE)
        return fail(error, YF_ERROR_NO_DEVICE, "%s", cause);
    if (is_compressed_video(track))
        tell_once(audience, YF_NOTICE_SOFTWARE, "%s, so it is decoded in software and uploaded",
                  cause);
    return YF_OK;
}

yf_status remark_on_frame(const yf_audience *audience, const yf_track *track, yf_decoder wanted,
                          const yf_image *image, uint32_t guessed, yf_error *error)
{
    TRY(check_hardware(audience, track, wanted, error));
    char text[256];
    if (!track->source.input->raw.format && repack_explain(track->frame, image, text, sizeof text))
        tell_once(audience, YF_NOTICE_SWSCALE, "%s", text);
    tell_of_guesses(audience, image, guessed);
    return YF_OK;
}

/* NVDEC and software lay the same samples out differently, and one input may meet both. */
static bool has_same_samples(yf_format one, yf_format other)
{
    const yf_format_info *a = yf_format_describe(one), *b = yf_format_describe(other);
    return one == other ||
           (a->model == YF_MODEL_YUV && b->model == YF_MODEL_YUV && a->depth == b->depth &&
            a->chroma_shift_x == b->chroma_shift_x && a->chroma_shift_y == b->chroma_shift_y);
}

bool explain_change(const yf_image *before, const yf_frame *frame, char *text, size_t capacity)
{
    const yf_image *now = &frame->src;
    if (now->width == before->width && now->height == before->height &&
        has_same_samples(now->format, before->format) && now->matrix == before->matrix &&
        now->range == before->range && now->transfer == before->transfer)
        return false;
    char from[96], to[96];
    summarize_image(before, from, sizeof from);
    summarize_image(now, to, sizeof to);
    snprintf(text, capacity, "at frame %" PRId64 " it changes from %s to %s", frame->index, from,
             to);
    return true;
}
