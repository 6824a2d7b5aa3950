/* The parser calls back, within nvdec_send, to start a sequence, to decode a picture into a surface
 * of its choice, and to show a surface. Pictures that are shown wait in a queue, and those that are
 * wanted are mapped as they leave it. Their numbers and tags come from us, not from the parser. */
#include "video/decode/nvdec.h"

#include "video/compat.h"
#include "video/decode/frame_headers.h"
#include "video/decode/nvdec_bitstream.h"
#include "video/decode/nvdec_frame.h"
#include "video/decode/nvdec_verdicts.h"

enum {
    /* Mapping waits for the picture, so the engine is first given this many packets more. */
    PACKETS_AHEAD = 2,

    /* A run holds two frames, and one in the queue is mapped early if its surface is needed. */
    WORK_OUTPUTS = 2 + PACKETS_AHEAD + 2,
    SPARE_SURFACES = PACKETS_AHEAD + 1,

    MOST_QUEUED = 2 * MOST_DECODE_SURFACES,
};
_Static_assert(NVDEC_MOST_HELD + WORK_OUTPUTS <= MOST_OUTPUT_SURFACES, "the driver has no more");

/* A frame, and where its pixels are to be had. */
typedef struct yf_nvdec_picture {
    AVFrame *frame;
    AVBufferRef *session; /* NULL once it is mapped, and if it is not wanted */
    int surface;
    yf_margins crop;
    int64_t sent; /* how many packets had been, when it was decoded */
} yf_nvdec_picture;

struct yf_nvdec {
    yf_nvdec_pool *pool;
    const AVCodecParameters *parameters;
    yf_decoder_options options;
    cudaVideoCodec codec;

    yf_headers headers;
    CUvideoparser parser;
    yf_sequence_header parsed; /* what the parser was made for */
    bool lacks_sets;           /* the container has brought new ones */
    bool lacks_references;     /* it began at no key frame, and has decoded nothing yet */
    int64_t order;             /* of the last picture, as in yf_facts */
    AVBufferRef *session;
    yf_bitstream bitstream;
    int slots[VP9_SLOTS]; /* the surface of each of VP9's references, or -1 */

    /* The packet that is being parsed. */
    int64_t number, sent;
    bool is_wanted;
    bool has_frame; /* to show; in VP8, VP9 and AV1, only until that is in the queue */
    yf_field_coding coding;

    yf_nvdec_picture unshown[MOST_DECODE_SURFACES]; /* by their surfaces */
    yf_nvdec_picture queue[MOST_QUEUED];
    int queued;
    bool is_draining;

    yf_verdicts verdicts;
    int failure; /* FFmpeg's code, which lasts until the restart */
    const char *refusal;
};

static yf_nvdec_session *session_of(const yf_nvdec *nvdec)
{
    return (yf_nvdec_session *)nvdec->session->data;
}

static bool has_units(const yf_nvdec *nvdec)
{
    return nvdec->codec == cudaVideoCodec_H264 || nvdec->codec == cudaVideoCodec_HEVC;
}

/* These two return false, which is also how a callback stops the parser. */
static bool refuse(yf_nvdec *nvdec, const char *reason)
{
    nvdec->failure = AVERROR(ENOSYS);
    nvdec->refusal = reason;
    return false;
}

static bool lack_memory(yf_nvdec *nvdec)
{
    nvdec->failure = AVERROR(ENOMEM);
    return false;
}

/* ---- Pictures ---- */

static void drop_picture(yf_nvdec_picture *picture)
{
    av_frame_free(&picture->frame);
    av_buffer_unref(&picture->session);
}

/* Makes the frame of the packet that is being parsed. */
static bool begin_picture(yf_nvdec *nvdec, yf_nvdec_picture *picture, int surface)
{
    const yf_headers *headers = &nvdec->headers;
    drop_picture(picture);
    *picture = (yf_nvdec_picture){nvdec_frame_alloc(nvdec_format_of(headers)), NULL, surface,
                                  headers_crop(headers), nvdec->sent};
    AVFrame *frame = picture->frame;
    if (!frame || !headers_tag(headers, frame))
        return lack_memory(nvdec);
    frame->pts = nvdec->number;
    if (nvdec->is_wanted)
        picture->session = av_buffer_ref(nvdec->session);
    else
        frame->buf[0] = av_buffer_ref(frame->hw_frames_ctx);
    return picture->session || frame->buf[0] || lack_memory(nvdec);
}

static bool enqueue(yf_nvdec *nvdec, yf_nvdec_picture *picture)
{
    if (nvdec->queued == MOST_QUEUED)
        return refuse(nvdec, "a packet shows too many frames");
    nvdec->queue[nvdec->queued++] = *picture;
    *picture = (yf_nvdec_picture){0};
    nvdec->has_frame &= has_units(nvdec);
    return true;
}

static bool map(yf_nvdec *nvdec, yf_nvdec_picture *picture)
{
    const int result = nvdec_frame_map(picture->frame, picture->session, picture->surface,
                                       picture->crop.left, picture->crop.top);
    av_buffer_unref(&picture->session);
    if (result == AVERROR(ENOMEM))
        return lack_memory(nvdec);
    return result >= 0 ||
           refuse(nvdec, result == AVERROR(EBUSY) ? "too many of its frames are held"
                                                  : "the driver failed to give a frame");
}

/* Saves what is still needed of a surface that is about to be decoded into. */
static bool vacate(yf_nvdec *nvdec, int surface)
{
    for (yf_nvdec_picture *each = nvdec->queue; each < nvdec->queue + nvdec->queued; each++)
        if (each->session && each->session->data == nvdec->session->data &&
            each->surface == surface && !map(nvdec, each))
            return false;
    verdicts_collect(&nvdec->verdicts, surface);
    return true;
}

/* ---- The parser's callbacks ---- */

/* Whether each frame is shown as soon as it is decoded. The parser would hold it back unless the
 * sequence says so, where libavcodec believes the container. */
static bool shows_at_once(const yf_nvdec *nvdec)
{
    const yf_sequence_header *sequence = &nvdec->headers.sequence;
    if (sequence->states_reordering)
        return !sequence->reorders;
    return nvdec->options.is_urgent && !nvdec->parameters->video_delay;
}

static void leave_session(yf_nvdec *nvdec)
{
    for (int i = 0; i < MOST_DECODE_SURFACES; i++)
        verdicts_collect(&nvdec->verdicts, i);
    av_buffer_unref(&nvdec->session);
}

/* Returns the number of surfaces that the parser may use. */
static int CUDAAPI on_sequence(void *opaque, CUVIDEOFORMAT *format)
{
    yf_nvdec *nvdec = opaque;
    const yf_sequence_header *sequence = &nvdec->parsed;
    const yf_nvdec_shape shape = {
        nvdec->codec,
        format->chroma_format,
        8 + format->bit_depth_luma_minus8,
        (int)format->coded_width,
        (int)format->coded_height,
        FFMIN(format->min_num_decode_surfaces + SPARE_SURFACES, MOST_DECODE_SURFACES),
        nvdec->options.surfaces + WORK_OUTPUTS,
    };
    if ((int)shape.chroma != (int)sequence->chroma || shape.depth != sequence->depth ||
        shape.width < sequence->width || shape.height < sequence->height)
        return refuse(nvdec, "its format changes between key frames");
    if (nvdec->session && !nvdec_session_fits(session_of(nvdec), &shape))
        leave_session(nvdec);
    const char *refusal = NULL;
    if (!nvdec->session)
        nvdec->session = nvdec_pool_take(nvdec->pool, &shape, nvdec->options.stream, &refusal);
    return nvdec->session ? session_of(nvdec)->shape.surfaces : refuse(nvdec, refusal);
}

/* Whether VP9 or AV1 has scaled it, which NVDEC would undo in a way of its own. */
static bool has_other_size(const yf_nvdec *nvdec, const CUVIDPICPARAMS *picture)
{
    const unsigned width = (unsigned)nvdec->parsed.width, height = (unsigned)nvdec->parsed.height;
    const CUVIDVP9PICPARAMS *vp9 = &picture->CodecSpecific.vp9;
    const CUVIDAV1PICPARAMS *av1 = &picture->CodecSpecific.av1;
    if (nvdec->codec == cudaVideoCodec_VP9)
        return vp9->width != width || vp9->height != height;
    return nvdec->codec == cudaVideoCodec_AV1 && (av1->width != width || av1->height != height);
}

static void note_coding(yf_nvdec *nvdec, const CUVIDPICPARAMS *picture)
{
    if (nvdec->codec != cudaVideoCodec_H264)
        return;
    const CUVIDH264PICPARAMS *h264 = &picture->CodecSpecific.h264;
    nvdec->coding.has_fields = picture->field_pic_flag || h264->MbaffFrameFlag;
    for (int bottom = 0; bottom < 2; bottom++)
        if (!picture->field_pic_flag || picture->bottom_field_flag == bottom)
            nvdec->coding.orders[bottom] = h264->CurrFieldOrderCnt[bottom];
}

/* Only H.264 and HEVC decide what a picture is shown as when they decode it. */
static bool note_picture(yf_nvdec *nvdec, const CUVIDPICPARAMS *picture, bool is_second_field)
{
    yf_nvdec_picture *unshown = &nvdec->unshown[picture->CurrPicIdx];
    if (!is_second_field && !begin_picture(nvdec, unshown, picture->CurrPicIdx))
        return false;
    note_coding(nvdec, picture);
    if (!unshown->frame || (picture->field_pic_flag && !is_second_field))
        return true;
    set_frame_fields(unshown->frame, headers_fields(&nvdec->headers, nvdec->coding));
    return !nvdec->has_frame || !shows_at_once(nvdec) || enqueue(nvdec, unshown);
}

static void note_references(yf_nvdec *nvdec, const CUVIDPICPARAMS *picture)
{
    const unsigned refreshed =
        vp9_refreshed_slots((yf_span){picture->pBitstreamData, picture->nBitstreamDataLen});
    for (int i = 0; i < VP9_SLOTS; i++)
        if (refreshed >> i & 1 || nvdec->slots[i] == picture->CurrPicIdx)
            nvdec->slots[i] = refreshed >> i & 1 ? picture->CurrPicIdx : -1;
}

static int CUDAAPI on_decode(void *opaque, CUVIDPICPARAMS *picture)
{
    yf_nvdec *nvdec = opaque;
    const int index = picture->CurrPicIdx;
    if (nvdec->failure)
        return false;
    if (!nvdec->session || index < 0 || index >= session_of(nvdec)->shape.surfaces)
        return refuse(nvdec, "the driver's parser has lost track of it");
    if (has_other_size(nvdec, picture))
        return refuse(nvdec, "its size changes between key frames");
    /* What it refers to would be whatever the surfaces last held, maybe of another file. */
    if (nvdec->lacks_references && !picture->intra_pic_flag)
        return refuse(nvdec, "it begins without a key frame");
    nvdec->lacks_references = false;
    const bool is_second_field = picture->field_pic_flag && picture->second_field;
    /* With film grain, AV1 puts the picture without it in another surface. */
    const int other =
        nvdec->codec == cudaVideoCodec_AV1 ? picture->CodecSpecific.av1.decodePicIdx : index;
    if (!is_second_field &&
        (!vacate(nvdec, index) || !vacate(nvdec, other & (MOST_DECODE_SURFACES - 1))))
        return false;
    if (CUVID(nvdec->pool, cuvidDecodePicture, session_of(nvdec)->handle, picture)) {
        session_of(nvdec)->has_failed = true;
        return refuse(nvdec, "the driver failed to decode a picture");
    }
    if (!is_second_field)
        verdicts_await(&nvdec->verdicts, nvdec->number, session_of(nvdec), index);
    if (nvdec->codec == cudaVideoCodec_VP9)
        note_references(nvdec, picture);
    return !has_units(nvdec) || note_picture(nvdec, picture, is_second_field);
}

/* VP8, VP9 and AV1 show a picture with the packet that asks for it, which may be a later one. */
static bool show_now(yf_nvdec *nvdec, int surface)
{
    if (!nvdec->has_frame)
        return refuse(nvdec, "the driver's parser shows a frame out of turn");
    yf_nvdec_picture *picture = &nvdec->unshown[surface];
    verdicts_add(&nvdec->verdicts, nvdec->number);
    return begin_picture(nvdec, picture, surface) && enqueue(nvdec, picture);
}

static int CUDAAPI on_display(void *opaque, CUVIDPARSERDISPINFO *shown)
{
    yf_nvdec *nvdec = opaque;
    const int index = shown->picture_index;
    if (nvdec->failure || !nvdec->session || index < 0 || index >= MOST_DECODE_SURFACES)
        return !nvdec->failure;
    yf_nvdec_picture *unshown = &nvdec->unshown[index];
    if (has_units(nvdec) && unshown->frame && shown->repeat_first_field < 0)
        return refuse(nvdec, "one of its frames lacks a field");
    if (has_units(nvdec))
        return !unshown->frame || enqueue(nvdec, unshown);
    return show_now(nvdec, index);
}

/* ---- The parser ---- */

static CUresult parse(yf_nvdec *nvdec, yf_span data, unsigned long flags)
{
    CUVIDSOURCEDATAPACKET packet = {flags, data.size, data.data};
    return CUVID(nvdec->pool, cuvidParseVideoData, nvdec->parser, &packet);
}

static void close_parser(yf_nvdec *nvdec)
{
    if (nvdec->parser)
        nvdec->pool->cuvid->cuvidDestroyVideoParser(nvdec->parser);
    nvdec->parser = NULL;
    for (int i = 0; i < MOST_DECODE_SURFACES; i++)
        drop_picture(&nvdec->unshown[i]);
}

/* Shows all that it holds back. */
static void finish_parser(yf_nvdec *nvdec)
{
    if (nvdec->parser)
        parse(nvdec, (yf_span){0}, CUVID_PKT_ENDOFSTREAM);
    close_parser(nvdec);
}

static bool open_parser(yf_nvdec *nvdec)
{
    CUVIDPARSERPARAMS parameters = {
        .CodecType = nvdec->codec,
        .ulMaxNumDecodeSurfaces = 1, /* until on_sequence says */
        .ulErrorThreshold = 100,     /* damaged pictures are decoded too, and then judged */
        .pUserData = nvdec,
        .pfnSequenceCallback = on_sequence,
        .pfnDecodePicture = on_decode,
        .pfnDisplayPicture = on_display,
    };
    nvdec->parsed = nvdec->headers.sequence;
    for (int i = 0; i < VP9_SLOTS; i++)
        nvdec->slots[i] = -1;
    if (nvdec->pool->cuvid->cuvidCreateVideoParser(&nvdec->parser, &parameters) == CUDA_SUCCESS)
        return true;
    nvdec->parser = NULL;
    return refuse(nvdec, "this driver has no parser for its codec");
}

static bool is_same_format(const yf_sequence_header *one, const yf_sequence_header *other)
{
    return one->width == other->width && one->height == other->height &&
           one->chroma == other->chroma && one->depth == other->depth;
}

/* ---- Packets ---- */

/* The parser passes over VP9's show_existing_frame. */
static bool show_missed_frame(yf_nvdec *nvdec, yf_span packet)
{
    const int slot = nvdec->codec == cudaVideoCodec_VP9 ? vp9_shown_slot(packet) : -1;
    if (slot >= 0 && nvdec->slots[slot] >= 0)
        return show_now(nvdec, nvdec->slots[slot]);
    return refuse(nvdec, "the driver's parser leaves out a frame");
}

/* False if it was wrong to believe the container. */
static bool keeps_order(yf_nvdec *nvdec, const yf_facts *facts)
{
    const bool goes_back = nvdec->parser && facts->order < nvdec->order;
    nvdec->order = facts->order;
    return !goes_back || facts->follows_loss || nvdec->headers.sequence.states_reordering ||
           !shows_at_once(nvdec);
}

static bool decode_packet(yf_nvdec *nvdec, const AVPacket *packet)
{
    yf_headers *headers = &nvdec->headers;
    yf_facts facts;
    if (headers_read(headers, packet, &facts, NULL) != YF_OK)
        return lack_memory(nvdec);
    nvdec->lacks_sets |= !!av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL);
    if (!nvdec->parser && !facts.has_picture)
        return true;
    if (!headers_are_clear(headers) || nvdec_format_of(headers) == AV_PIX_FMT_NONE)
        return refuse(nvdec, "it might come out otherwise than in software");
    if (facts.has_picture && !keeps_order(nvdec, &facts))
        return refuse(nvdec, "it reorders its frames without saying so");
    if (!is_same_format(&nvdec->parsed, &headers->sequence))
        finish_parser(nvdec);
    if (!nvdec->parser)
        nvdec->lacks_references = !facts.is_key;
    const bool needs_sets = !nvdec->parser || nvdec->lacks_sets;
    if (!nvdec->parser && !open_parser(nvdec))
        return false;
    if (!bitstream_fill(&nvdec->bitstream, headers, packet, needs_sets))
        return lack_memory(nvdec);
    nvdec->lacks_sets = false;
    nvdec->has_frame = facts.is_shown || (has_units(nvdec) && !facts.has_picture);
    /* If the parser fails by itself, the packet is left without a picture, and is judged so. */
    const yf_span data = {nvdec->bitstream.data, nvdec->bitstream.size};
    const bool is_parsed = data.size && !parse(nvdec, data, CUVID_PKT_ENDOFPICTURE);
    if (nvdec->failure)
        return false;
    if (!nvdec->session)
        return refuse(nvdec, "the driver's parser finds no sequence in it");
    return has_units(nvdec) || !nvdec->has_frame || !is_parsed || show_missed_frame(nvdec, data);
}

int nvdec_send(yf_nvdec *nvdec, const yf_packet *packet, int64_t number)
{
    if (nvdec->is_draining)
        return AVERROR_EOF;
    nvdec->is_draining = !packet;
    if (packet) {
        nvdec->number = number;
        nvdec->is_wanted = !packet->is_unwanted;
        nvdec->sent++;
    }
    if (!packet)
        finish_parser(nvdec);
    else if (!nvdec->failure && packet->data->size)
        decode_packet(nvdec, packet->data);
    return nvdec->failure;
}

int nvdec_receive(yf_nvdec *nvdec, AVFrame *frame)
{
    yf_nvdec_picture *next = nvdec->queue;
    av_frame_unref(frame);
    if (nvdec->failure)
        return nvdec->failure;
    if (!nvdec->queued)
        return nvdec->is_draining ? AVERROR_EOF : AVERROR(EAGAIN);
    const bool may_wait = !nvdec->is_draining && !nvdec->options.is_urgent;
    if (next->session && may_wait && nvdec->sent - next->sent < PACKETS_AHEAD)
        return AVERROR(EAGAIN);
    if (next->session && !map(nvdec, next))
        return nvdec->failure;
    av_frame_move_ref(frame, next->frame);
    drop_picture(next);
    memmove(next, next + 1, (size_t)--nvdec->queued * sizeof *next);
    return 0;
}

yf_verdict nvdec_judge(yf_nvdec *nvdec, int64_t number)
{
    return verdicts_judge(&nvdec->verdicts, number);
}

const char *nvdec_refusal(const yf_nvdec *nvdec) { return nvdec->refusal; }

/* ---- Opening ---- */

static void forget_pictures(yf_nvdec *nvdec)
{
    close_parser(nvdec);
    while (nvdec->queued)
        drop_picture(&nvdec->queue[--nvdec->queued]);
    nvdec->verdicts = (yf_verdicts){0};
    headers_close(&nvdec->headers);
}

yf_status nvdec_restart(yf_nvdec *nvdec, const yf_packet *start, yf_error *error)
{
    forget_pictures(nvdec);
    nvdec->is_draining = false;
    nvdec->failure = 0;
    return headers_open(&nvdec->headers, nvdec->parameters, start, error);
}

void nvdec_rest(yf_nvdec *nvdec)
{
    forget_pictures(nvdec);
    av_buffer_unref(&nvdec->session);
    nvdec->is_draining = true;
}

yf_status nvdec_open(yf_nvdec **opened, const AVCodecParameters *parameters,
                     const yf_decoder_options *options, const char **refusal, yf_error *error)
{
    *opened = NULL;
    *refusal = gpu_refusal(options->gpu, parameters->codec_id);
    if (*refusal)
        return YF_OK;
    yf_nvdec *nvdec = *opened = av_mallocz(sizeof *nvdec);
    if (!nvdec)
        return out_of_memory(error);
    nvdec->pool = gpu_nvdec_pool(options->gpu);
    nvdec->parameters = parameters;
    nvdec->options = *options;
    nvdec->codec = nvdec_codec_for(parameters->codec_id);
    return YF_OK;
}

void nvdec_close(yf_nvdec **nvdec)
{
    if (!*nvdec)
        return;
    nvdec_rest(*nvdec);
    av_free((*nvdec)->bitstream.data);
    av_freep(nvdec);
}
