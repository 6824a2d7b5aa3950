/* What a HEIC or AVIF item's properties make of its decoded picture. */
#include <libavutil/intreadwrite.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/pixdesc.h>

#include "video/pictures/item.h"
#include "video/pictures/still.h"

static const uint8_t *contents(const yf_heif_items *items, yf_iso_box box)
{
    return box.end ? items->file->data + box.start : NULL;
}

/* A grid's data repeats its size, and that is the one for which libheif allocates. */
yf_status item_check_size(const yf_heif_items *items, const yf_heif_item *item, yf_error *error)
{
    if (item->width)
        TRY(still_check_size(item->width, item->height, error));
    if (!item_is(item, "grid"))
        return YF_OK;
    AVBufferRef *bytes = NULL;
    yf_status status = item_load(items, item, &bytes, error);
    if (status == YF_OK) {
        const uint8_t *grid = bytes->data;
        status = grid[1] & 1 ? still_check_size(AV_RB32(grid + 4), AV_RB32(grid + 8), error)
                             : still_check_size(AV_RB16(grid + 4), AV_RB16(grid + 6), error);
    }
    av_buffer_unref(&bytes);
    return status;
}

enum AVColorRange item_range(const yf_heif_items *items, const yf_heif_item *item,
                             enum AVColorRange otherwise)
{
    const uint8_t *nclx = contents(items, item->nclx);
    if (!nclx)
        return otherwise;
    return nclx[10] & 0x80 ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
}

/* The item's tags win over the bitstream's. Where neither names a matrix, browsers use BT.601. */
static void set_colour(const yf_heif_items *items, const yf_heif_item *item, AVFrame *frame)
{
    const uint8_t *nclx = contents(items, item->nclx);
    const bool is_rgb = av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_RGB;
    if (nclx && AV_RB16(nclx + 4) != AVCOL_PRI_UNSPECIFIED)
        frame->color_primaries = AV_RB16(nclx + 4);
    if (nclx && AV_RB16(nclx + 6) != AVCOL_TRC_UNSPECIFIED)
        frame->color_trc = AV_RB16(nclx + 6);
    if (is_rgb)
        return;
    if (nclx && AV_RB16(nclx + 8) != AVCOL_SPC_UNSPECIFIED)
        frame->colorspace = AV_RB16(nclx + 8);
    frame->color_range = item_range(items, item, frame->color_range);
    if (frame->colorspace == AVCOL_SPC_UNSPECIFIED)
        frame->colorspace = AVCOL_SPC_SMPTE170M;

    /* With the identity matrix the planes are green, blue and red. */
    const char *name = av_get_pix_fmt_name(frame->format);
    if (frame->colorspace == AVCOL_SPC_RGB && strstr(name, "444p")) {
        char rgb_name[32];
        snprintf(rgb_name, sizeof rgb_name, "gbrp%s", strstr(name, "444p") + 4);
        frame->format = av_get_pix_fmt(rgb_name);
    }
}

static yf_status set_light(const uint8_t *level, const uint8_t *mastering, AVFrame *frame,
                           yf_error *error)
{
    if (level) {
        av_frame_remove_side_data(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL);
        AVContentLightMetadata *light = av_content_light_metadata_create_side_data(frame);
        if (!light)
            return out_of_memory(error);
        *light = (AVContentLightMetadata){AV_RB16(level), AV_RB16(level + 2)};
    }
    if (!mastering)
        return YF_OK;
    av_frame_remove_side_data(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
    AVMasteringDisplayMetadata *display = av_mastering_display_metadata_create_side_data(frame);
    if (!display)
        return out_of_memory(error);
    AVRational *const points[] = {display->display_primaries[1], display->display_primaries[2],
                                  display->display_primaries[0], display->white_point};
    for (size_t i = 0; i < 8; i++)
        points[i / 2][i % 2] = (AVRational){AV_RB16(mastering + 2 * i), 50000};
    display->max_luminance = (AVRational){(int)AV_RB32(mastering + 16), 10000};
    display->min_luminance = (AVRational){(int)AV_RB32(mastering + 20), 10000};
    display->has_primaries = display->has_luminance = 1;
    return YF_OK;
}

yf_status item_describe(const yf_heif_items *items, const yf_heif_item *item, AVFrame *frame,
                        yf_error *error)
{
    const yf_margins *crop = &item->crop;
    if (crop->top || crop->bottom || crop->left || crop->right) {
        if (item->width != (uint32_t)frame->width || item->height != (uint32_t)frame->height)
            return fail(error, YF_ERROR_IO, "its picture is not of the size that its header gives");
        frame->crop_top = crop->top;
        frame->crop_bottom = crop->bottom;
        frame->crop_left = crop->left;
        frame->crop_right = crop->right;
        TRY(check_av(av_frame_apply_cropping(frame, AV_FRAME_CROP_UNALIGNED), "crop it", error));
    }
    const uint8_t *shape = contents(items, item->pixel_shape);
    if (shape && AV_RB32(shape + 4))
        av_reduce(&frame->sample_aspect_ratio.num, &frame->sample_aspect_ratio.den, AV_RB32(shape),
                  AV_RB32(shape + 4), INT_MAX);
    set_colour(items, item, frame);
    TRY(set_light(contents(items, item->light_level), contents(items, item->mastering), frame,
                  error));
    const uint8_t *profile = contents(items, item->profile);
    if (profile)
        TRY(still_add_profile(
            frame, (yf_span){profile + 4, (size_t)(item->profile.end - item->profile.start - 4)},
            error));
    return exif_orient(frame, (uint32_t)item->orientation, error);
}
