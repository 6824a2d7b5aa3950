#include "video/log.h"

#include <string.h>

#include <libavutil/log.h>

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
    (void)source, (void)level;
    if (!strcmp(format, "Picture size %ux%u is invalid\n")) {
        refused_width = (int)va_arg(arguments, unsigned);
        refused_height = (int)va_arg(arguments, unsigned);
    }
}

void yf_silence_ffmpeg(void)
{
    av_log_set_level(AV_LOG_QUIET);
    av_log_set_callback(overhear);
}
