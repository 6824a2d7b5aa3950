#include "video/decode/headers.h"

#include <libavutil/avstring.h>
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>

#include "video/compat.h"
#include "video/decode/frame_headers.h"

static enum AVCodecID codec_of(const yf_headers *headers) { return headers->container->codec_id; }

/* ---- Reading ---- */

/* In H.264 a preferred transfer lasts until the next key frame, and the other messages are about
 * one frame. In HEVC those of the light last until the next key frame, and the others until they
 * are replaced. */
static void expire_messages(yf_headers *headers, const yf_facts *facts)
{
    yf_messages *messages = &headers->messages;
    const bool is_h264 = codec_of(headers) == AV_CODEC_ID_H264;
    if (is_h264 ? !headers->awaits_field : facts->is_key && !facts->may_be_led)
        messages->has_content_light = messages->has_display = false;
    if (is_h264 && !headers->awaits_field)
        messages->has_orientation = messages->has_pic_struct = false;
    messages->has_transfer &= !is_h264 || !facts->is_key;
    headers->awaits_field = facts->lacks_field;
}

bool unit_is_of_base_layer(enum AVCodecID codec, yf_span unit)
{
    enum { H264_FILLER = 12 }; /* the types after it belong to extensions */
    if (codec == AV_CODEC_ID_H264)
        return (unit.data[0] & 31) <= H264_FILLER;
    return unit.size >= 2 && !(unit.data[0] & 1) && !(unit.data[1] >> 3);
}

static void read_units(yf_headers *headers, const AVPacket *packet, const yf_facts *facts)
{
    enum { H264_SEI = 6, HEVC_PREFIX_SEI = 39 };
    const enum AVCodecID codec = codec_of(headers);
    if (headers->syntax->sequence)
        headers->sequence = *headers->syntax->sequence;
    expire_messages(headers, facts);
    yf_nal_units units = units_of_packet(headers->syntax, packet);
    for (yf_span unit; next_unit(&units, &unit);) {
        const bool is_hevc = codec == AV_CODEC_ID_HEVC;
        if (is_hevc && !unit_is_of_base_layer(codec, unit))
            headers->messages.is_unusual |= HEVC_DECODES_ALPHA;
        else if (is_hevc ? unit.data[0] >> 1 == HEVC_PREFIX_SEI : (unit.data[0] & 31) == H264_SEI)
            messages_read_sei(&headers->messages, codec, &headers->sequence,
                              payload_of(unit, 1 + is_hevc));
    }
}

/* The payload of the sequence header in force; empty if there is none. */
static yf_span av1_sequence_header(const yf_syntax *syntax)
{
    static const uint8_t nothing;
    yf_obu obu = {.payload = {&nothing, 0}};
    if (syntax->set_count)
        next_obu(&(yf_span){syntax->sets[0].data, syntax->sets[0].size}, &obu);
    return obu.payload;
}

static void read_obus(yf_headers *headers, yf_span rest, bool is_key)
{
    for (yf_obu obu; next_obu(&rest, &obu);) {
        if (obu.type == OBU_METADATA) {
            messages_read_av1(&headers->messages, obu.payload);
        } else if (is_key && (obu.type == OBU_FRAME || obu.type == OBU_FRAME_HEADER)) {
            headers->sequence = sequence_of_av1(av1_sequence_header(headers->syntax), obu.payload);
            is_key = false;
        }
    }
}

yf_status headers_read(yf_headers *headers, const AVPacket *packet, yf_facts *facts,
                       yf_error *error)
{
    const yf_span data = {packet->data, (size_t)packet->size};
    const enum AVCodecID codec = codec_of(headers);
    TRY(syntax_inspect(headers->syntax, packet, facts, error));
    if (codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC)
        read_units(headers, packet, facts);
    else if (codec == AV_CODEC_ID_AV1)
        read_obus(headers, data, facts->is_key);
    else if (codec == AV_CODEC_ID_VP9 && facts->is_key)
        headers->sequence = sequence_of_vp9(data);
    else if (codec == AV_CODEC_ID_VP8 && facts->is_key)
        headers->sequence = sequence_of_vp8(data);
    return YF_OK;
}

yf_status headers_open(yf_headers *headers, const AVCodecParameters *container,
                       const yf_packet *start, yf_error *error)
{
    const AVBufferRef *extradata = start->parameters.extradata, *sets = start->parameters.sets;
    *headers = (yf_headers){container, .was_interlaced = true};
    AVCodecParameters view = *container; /* it owns nothing */
    if (extradata) {
        view.extradata = extradata->data;
        view.extradata_size = (int)extradata->size;
    }
    TRY(syntax_open(&headers->syntax, &view, error));
    return sets ? syntax_learn(headers->syntax, (yf_span){sets->data, sets->size}, error) : YF_OK;
}

void headers_close(yf_headers *headers) { syntax_close(&headers->syntax); }

/* ---- Describing ---- */

bool headers_are_clear(const yf_headers *headers)
{
    const yf_sequence_header *sequence = &headers->sequence;
    const yf_margins crop = sequence->crop;
    const bool is_turned_twice =
        headers->messages.has_orientation && decoder_adds_display_matrix(headers->container);
    return !sequence->is_unusual && !headers->messages.is_unusual && !is_turned_twice &&
           sequence->chroma != CHROMA_NONE && crop.left + crop.right < (uint32_t)sequence->width &&
           crop.top + crop.bottom < (uint32_t)sequence->height &&
           av_image_check_size((unsigned)sequence->width, (unsigned)sequence->height,
                               AV_LOG_MAX_OFFSET, NULL) >= 0;
}

yf_margins headers_crop(const yf_headers *headers)
{
    const yf_sequence_header *sequence = &headers->sequence;
    const yf_margins crop = sequence->crop;
    const int width = sequence->width - (int)crop.right;
    const int height = sequence->height - (int)crop.bottom;
    /* H.264's decoder takes the container's size where that cuts into the last macroblocks. */
    const int stated_width = headers->container->width, stated_height = headers->container->height;
    if (codec_of(headers) != AV_CODEC_ID_H264 || crop.left || crop.top || stated_width > width ||
        stated_height > height || stated_width <= FFALIGN(width, 16) - 16 ||
        stated_height <= FFALIGN(height, 16) - 16)
        return crop;
    return (yf_margins){.right = (uint32_t)(sequence->width - stated_width),
                        .bottom = (uint32_t)(sequence->height - stated_height)};
}

enum AVColorRange headers_range(const yf_headers *headers)
{
    return headers->sequence.range ? headers->sequence.range : headers->container->color_range;
}

enum AVColorTransferCharacteristic headers_transfer(const yf_headers *headers)
{
    return headers->messages.has_transfer ? headers->messages.transfer : headers->sequence.transfer;
}

bool headers_say_rgb(const yf_headers *headers)
{
    const yf_sequence_header *sequence = &headers->sequence;
    const bool asks_container = codec_of(headers) == AV_CODEC_ID_H264 && !sequence->has_colour;
    return sequence->chroma == CHROMA_444 &&
           (asks_container ? headers->container->color_space : sequence->matrix) == AVCOL_SPC_RGB;
}

/* What is left unspecified is taken from the container by whoever describes the frame. */
static void tag_colour(const yf_headers *headers, AVFrame *frame)
{
    const yf_sequence_header *sequence = &headers->sequence;
    frame->color_range = headers_range(headers);
    frame->chroma_location = sequence->siting;
    frame->colorspace = sequence->matrix;
    frame->color_primaries = sequence->primaries;
    frame->color_trc = headers_transfer(headers);
}

bool headers_tag(const yf_headers *headers, AVFrame *frame)
{
    const yf_margins crop = headers_crop(headers);
    frame->width = headers->sequence.width - (int)(crop.left + crop.right);
    frame->height = headers->sequence.height - (int)(crop.top + crop.bottom);
    const bool is_silent =
        codec_of(headers) == AV_CODEC_ID_VP8 || codec_of(headers) == AV_CODEC_ID_VP9;
    const AVRational shape =
        is_silent ? headers->container->sample_aspect_ratio : headers->sequence.pixel_shape;
    if (av_image_check_sar((unsigned)frame->width, (unsigned)frame->height, shape) >= 0)
        frame->sample_aspect_ratio = shape;
    tag_colour(headers, frame);
    return messages_attach(&headers->messages, frame);
}

static bool is_h264_interlaced(const yf_headers *headers, bool has_fields)
{
    enum { SCAN_PROGRESSIVE = 1, SCAN_INTERLACED = 2 };
    const yf_messages *messages = &headers->messages;
    if (!messages->has_pic_struct)
        return has_fields;
    if (messages->pic_struct > PIC_BOTTOM_TOP)
        return false;
    if (messages->scan_types & (SCAN_PROGRESSIVE | SCAN_INTERLACED))
        return messages->scan_types & SCAN_INTERLACED;
    /* Between frames that repeat a field, as in telecine, one of two fields is progressive too. */
    if (messages->pic_struct >= PIC_TOP_BOTTOM)
        return has_fields || headers->was_interlaced;
    return messages->pic_struct != PIC_FRAME;
}

yf_fields headers_fields(yf_headers *headers, yf_field_coding coding)
{
    const yf_messages *messages = &headers->messages;
    if (codec_of(headers) != AV_CODEC_ID_H264)
        return YF_PROGRESSIVE; /* in HEVC, each field is a picture of its own */
    headers->was_interlaced = is_h264_interlaced(headers, coding.has_fields);
    if (!headers->was_interlaced)
        return YF_PROGRESSIVE;
    bool is_top_first = !messages->has_pic_struct || messages->pic_struct == PIC_TOP_BOTTOM;
    if (coding.orders[0] != coding.orders[1])
        is_top_first = coding.orders[0] < coding.orders[1];
    return is_top_first ? YF_TOP_FIELD_FIRST : YF_BOTTOM_FIELD_FIRST;
}

/* ---- One start ---- */

static enum AVPixelFormat software_format(const yf_headers *headers, const AVFrame *frame)
{
    static const char *const samplings[] = {"", "420", "422", "444"};
    const yf_sequence_header *sequence = &headers->sequence;
    const bool has_full_range_twin =
        codec_of(headers) == AV_CODEC_ID_H264 ||
        (codec_of(headers) == AV_CODEC_ID_HEVC && sequence->chroma == CHROMA_420);
    const bool is_twin =
        has_full_range_twin && sequence->depth == 8 && frame->color_range == AVCOL_RANGE_JPEG;
    char name[32] = "gbrp";
    if (!headers_say_rgb(headers))
        snprintf(name, sizeof name, "yuv%s%sp", is_twin ? "j" : "", samplings[sequence->chroma]);
    if (sequence->depth > 8)
        av_strlcatf(name, sizeof name, "%d", sequence->depth);
    return av_get_pix_fmt(name);
}

static yf_status describe(yf_headers *headers, const AVPacket *packet, AVFrame *frame,
                          yf_error *error)
{
    yf_facts facts;
    TRY(headers_read(headers, packet, &facts, error));
    if (!facts.is_key || facts.is_broken || !headers_are_clear(headers) ||
        headers->sequence.may_code_fields || headers_fields(headers, (yf_field_coding){0}))
        return YF_OK;
    if (!headers_tag(headers, frame))
        return out_of_memory(error);
    frame->format = software_format(headers, frame);
    if (frame->format == AV_PIX_FMT_NONE)
        av_frame_unref(frame);
    return YF_OK;
}

yf_status headers_describe(const AVStream *stream, const yf_packet *start, AVFrame *frame,
                           yf_error *error)
{
    if (stream_has_alpha(stream) || !avcodec_find_decoder(stream->codecpar->codec_id))
        return YF_OK;
    yf_headers headers;
    yf_status status = headers_open(&headers, stream->codecpar, start, error);
    if (status == YF_OK)
        status = describe(&headers, start->data, frame, error);
    headers_close(&headers);
    return status;
}

bool stream_has_alpha(const AVStream *stream)
{
    const enum AVCodecID codec = stream->codecpar->codec_id;
    const AVDictionaryEntry *mode = av_dict_get(stream->metadata, "alpha_mode", NULL, 0);
    return mode && !strcmp(mode->value, "1") &&
           (codec == AV_CODEC_ID_VP8 || codec == AV_CODEC_ID_VP9);
}
