#include "video/decode/headers.h"

yf_status headers_describe(const AVStream *stream, const yf_packet *start, AVFrame *frame,
                           yf_error *error)
{
    (void)stream, (void)start, (void)error;
    frame->width = 0;
    return YF_OK;
}
