#include "video/decode/canvas.h"

#include <libavutil/avstring.h>
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>

/* Marks lie in the middle of a macroblock, out of the reach of its neighbours' deblocking, and in
 * two rows, one for each field. */
enum { BAND = 16 };
static const uint8_t mark[8] = {0x81, 0x02, 0x7e, 0x01, 0x9b, 0x02, 0x64, 0x01};

static int marked_row(int number, int rows)
{
    return FFMIN(number / 2 * BAND + BAND / 2 + number % 2, rows - 1);
}

static int mark_count(int rows) { return 2 * ((rows + BAND - 1) / BAND); }

bool codec_needs_canvases(const AVCodec *codec)
{
    return av_match_name(codec->name, "h264,hevc,mpeg1video,mpeg2video,mpeg4,vp8,mjpeg,ffv1");
}

static yf_canvas *canvas_of(yf_canvases *canvases, int64_t number)
{
    return &canvases->each[(uint64_t)number % CANVASES];
}

static void blank(AVFrame *frame)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const int depth = format->comp[0].depth;
    const int gray = 1 << (depth - 1) % 8; /* in both bytes of a deep sample */
    for (int i = 0; i < 4 && frame->buf[i] && !(format->flags & AV_PIX_FMT_FLAG_PAL); i++)
        memset(frame->buf[i]->data, gray, frame->buf[i]->size);
}

int canvas_prepare(yf_canvases *canvases, enum AVCodecID codec, AVFrame *frame, bool blanks)
{
    const int row_size = av_image_get_linesize(frame->format, frame->width, 0);
    const bool has_room = row_size >= (int)sizeof mark;
    yf_canvas canvas = {frame->pts, av_buffer_ref(frame->buf[0]), frame->data[0] + row_size,
                        frame->linesize[0], has_room ? frame->height : 0};
    if (!canvas.buffer)
        return AVERROR(ENOMEM);
    if (blanks)
        blank(frame);
    for (int i = 0; i < mark_count(canvas.rows); i++) {
        const ptrdiff_t row = (ptrdiff_t)marked_row(i, canvas.rows) * canvas.pitch;
        memcpy(frame->data[0] + row + row_size - sizeof mark, mark, sizeof mark);
    }
    /* A packet may take more pictures than its own, to stand in for references that are missing, as
     * they are at a start with leading frames. H.264's decoder takes those first, and others last.
     */
    yf_lock(&canvases->lock);
    yf_canvas *kept = canvas_of(canvases, frame->pts);
    if (codec == AV_CODEC_ID_H264 || !kept->buffer || kept->number != frame->pts)
        FFSWAP(yf_canvas, canvas, *kept);
    yf_unlock(&canvases->lock);
    av_buffer_unref(&canvas.buffer);
    return 0;
}

yf_verdict canvas_judge(yf_canvases *canvases, int64_t number)
{
    yf_lock(&canvases->lock);
    const yf_canvas *canvas = canvas_of(canvases, number);
    yf_verdict verdict =
        canvas->buffer && canvas->number == number ? PICTURE_WHOLE : PICTURE_ABSENT;
    for (int i = 0; verdict == PICTURE_WHOLE && i < mark_count(canvas->rows); i++) {
        const ptrdiff_t row = (ptrdiff_t)marked_row(i, canvas->rows) * canvas->pitch;
        if (!memcmp(canvas->row_end + row - sizeof mark, mark, sizeof mark))
            verdict = PICTURE_PARTIAL;
    }
    yf_unlock(&canvases->lock);
    return verdict;
}

void canvas_release(yf_canvases *canvases, int64_t number)
{
    yf_lock(&canvases->lock);
    av_buffer_unref(&canvas_of(canvases, number)->buffer);
    yf_unlock(&canvases->lock);
}
