/* Names are those of annex D of ITU-T H.264 and H.265, and of AV1's section 5.8. */
#include "video/decode/messages.h"

#include <libavutil/display.h>
#include <libavutil/pixdesc.h>

#include "video/compat.h"

enum {
    SEI_PICTURE_TIMING = 1,
    SEI_REGISTERED_DATA = 4,
    SEI_FILM_GRAIN = 19,
    SEI_ORIENTATION = 47,
    SEI_MASTERING_DISPLAY = 137,
    SEI_CONTENT_LIGHT = 144,
    SEI_PREFERRED_TRANSFER = 147,
    AOM_PROVIDER = 0xb55890, /* of registered data, which is then AV1's kind of film grain */
};

static AVRational read_ratio(yf_bits *bits, uint32_t count, int denominator)
{
    return (AVRational){(int)read_bits(bits, count), denominator};
}

static void read_content_light(yf_messages *messages, yf_bits *bits)
{
    messages->has_content_light = true;
    messages->content_light.MaxCLL = read_bits(bits, 16);
    messages->content_light.MaxFALL = read_bits(bits, 16);
}

/* `first` is the colour that comes first, where red is 0. The rest are denominators. */
static void read_display(yf_messages *messages, yf_bits *bits, int first, int of_coordinates,
                         int of_peak, int of_black)
{
    AVMasteringDisplayMetadata *display = &messages->display;
    for (int i = 0; i < 4; i++) {
        AVRational *point =
            i < 3 ? display->display_primaries[(first + i) % 3] : display->white_point;
        point[0] = read_ratio(bits, 16, of_coordinates);
        point[1] = read_ratio(bits, 16, of_coordinates);
    }
    display->max_luminance = read_ratio(bits, 32, of_peak);
    display->min_luminance = read_ratio(bits, 32, of_black);
    display->has_primaries = display->has_luminance = 1;
    messages->has_display = true;
}

/* Whether the values are in the standard's ranges. Some versions of FFmpeg drop others, and a
 * black of 0 too in H.264, whose decoder we ask to be strict. */
static bool is_plausible(const AVMasteringDisplayMetadata *display, enum AVCodecID codec)
{
    for (int i = 0; i < 4; i++) {
        const AVRational *point = i < 3 ? display->display_primaries[i] : display->white_point;
        if (point[0].num < 5 || point[0].num > 37000 || point[1].num < 5 || point[1].num > 42000)
            return false;
    }
    const int peak = display->max_luminance.num, black = display->min_luminance.num;
    return peak >= 50000 && peak <= 100000000 && black >= (codec == AV_CODEC_ID_H264) &&
           black < 50000;
}

static void read_orientation(yf_messages *messages, yf_bits *bits)
{
    const bool is_cancelled = read_bit(bits);
    const uint32_t flips = is_cancelled ? 0 : read_bits(bits, 2);
    const uint32_t turn = is_cancelled ? 0 : read_bits(bits, 16);
    messages->has_orientation = flips || turn;
    /* The flips come before an anticlockwise turn, and in the matrix after a clockwise one. */
    const bool is_mirrored = flips == 1 || flips == 2;
    av_display_rotation_set(messages->orientation, turn * (is_mirrored ? 360.0 : -360.0) / 65536);
    av_display_matrix_flip(messages->orientation, flips >= 2, flips % 2 != 0);
}

static void skip_clock_timestamp(yf_bits *bits, const yf_sequence_header *sequence)
{
    const bool is_full = read_bits(bits, 17) >> 10 & 1;
    for (int part = 0; part < 3 && (is_full || read_bit(bits)); part++)
        read_bits(bits, part < 2 ? 6 : 5); /* seconds, minutes and hours */
    read_bits(bits, sequence->offset_bits);
}

static void read_timing(yf_messages *messages, yf_bits *bits, enum AVCodecID codec,
                        const yf_sequence_header *sequence)
{
    static const uint8_t clock_counts[16] = {1, 1, 1, 2, 2, 3, 3, 2, 3};
    read_bits(bits, sequence->delay_bits);
    messages->pic_struct = read_bits(bits, 4);
    messages->scan_types = 0;
    const int clocks = codec == AV_CODEC_ID_H264 ? clock_counts[messages->pic_struct] : 0;
    messages->has_pic_struct = clocks || codec != AV_CODEC_ID_H264;
    for (int i = 0; i < clocks; i++) {
        if (read_bit(bits)) {
            messages->scan_types |= 1U << read_bits(bits, 2);
            skip_clock_timestamp(bits, sequence);
        }
    }
}

static void read_message(yf_messages *messages, uint32_t type, yf_bits bits, enum AVCodecID codec,
                         const yf_sequence_header *sequence)
{
    const bool has_light = codec == AV_CODEC_ID_HEVC || H264_TELLS_OF_LIGHT;
    if (type == SEI_PICTURE_TIMING && sequence->has_pic_struct) {
        read_timing(messages, &bits, codec, sequence);
    } else if (type == SEI_REGISTERED_DATA) {
        messages->is_unusual |= read_bits(&bits, 24) == AOM_PROVIDER;
    } else if (type == SEI_FILM_GRAIN) {
        messages->is_unusual |= !read_bit(&bits);
    } else if (type == SEI_ORIENTATION) {
        read_orientation(messages, &bits);
    } else if (type == SEI_MASTERING_DISPLAY && has_light) {
        read_display(messages, &bits, 1, 50000, 10000, 10000);
        messages->is_unusual |=
            CHECKS_MASTERING_DISPLAY && !is_plausible(&messages->display, codec);
    } else if (type == SEI_CONTENT_LIGHT && has_light) {
        read_content_light(messages, &bits);
    } else if (type == SEI_PREFERRED_TRANSFER) {
        messages->transfer = read_bits(&bits, 8);
        messages->has_transfer = messages->transfer != AVCOL_TRC_UNSPECIFIED &&
                                 av_color_transfer_name(messages->transfer);
    }
}

void messages_read_sei(yf_messages *messages, enum AVCodecID codec,
                       const yf_sequence_header *sequence, yf_bits payload)
{
    yf_bits message;
    for (uint32_t type, size; next_sei_message(&payload, &type, &size, &message);)
        read_message(messages, type, message, codec, sequence);
}

void messages_read_av1(yf_messages *messages, yf_span metadata)
{
    enum { METADATA_CONTENT_LIGHT = 1, METADATA_MASTERING_DISPLAY };
    yf_bits bits = {metadata};
    const uint32_t type = read_bits(&bits, 8);
    if (type == METADATA_CONTENT_LIGHT)
        read_content_light(messages, &bits);
    else if (type == METADATA_MASTERING_DISPLAY)
        read_display(messages, &bits, 0, 1 << 16, 1 << 8, 1 << 14);
    messages->is_unusual |= bits.has_failed;
}

static bool attach(AVFrame *frame, enum AVFrameSideDataType type, const void *data, size_t size)
{
    const AVFrameSideData *added = av_frame_new_side_data(frame, type, size);
    return added && memcpy(added->data, data, size);
}

bool messages_attach(const yf_messages *messages, AVFrame *frame)
{
    return (!messages->has_content_light ||
            attach(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, &messages->content_light,
                   sizeof messages->content_light)) &&
           (!messages->has_display || attach(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA,
                                             &messages->display, sizeof messages->display)) &&
           (!messages->has_orientation ||
            attach(frame, AV_FRAME_DATA_DISPLAYMATRIX, messages->orientation,
                   sizeof messages->orientation));
}
