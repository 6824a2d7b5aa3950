/* Some damage shows nowhere but in FFmpeg's log, so whoever silences that listens to it. */
#include "video/log.h"

#include "video/decode/decoder.h"

static _Thread_local int refused_width, refused_height;

yf_status explain_refused_size(yf_status status, yf_error *error)
{
    if (status == YF_ERROR_IO && refused_width > 0 && refused_height > 0)
        set_error(error, status, "it is %dx%d, but " FFMPEG_SIZE_LIMIT, refused_width,
                  refused_height);
    refused_width = refused_height = 0;
    return status;
}

static void overhear(void *source, int level, const char *format, va_list arguments)
{
    if (!strcmp(format, "Picture size %ux%u is invalid\n")) {
        refused_width = (int)va_arg(arguments, unsigned);
        refused_height = (int)va_arg(arguments, unsigned);
    }
    const AVClass *class = source ? *(const AVClass **)source : NULL;
    if (class == avcodec_get_class())
        decoder_overhear(source, format);
    else if (class == avformat_get_class())
        demux_overhear(source, level);
}

void yf_silence_ffmpeg(void)
{
    av_log_set_level(AV_LOG_QUIET);
    av_log_set_callback(overhear);
}
