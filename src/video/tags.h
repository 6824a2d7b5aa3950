/* FFmpeg's pixel formats and colour tags. yuvfuse/tags.h reads the tags, and this writes them. */
#ifndef YF_VIDEO_TAGS_H
#define YF_VIDEO_TAGS_H

#include <libavutil/pixfmt.h>
#include <yuvfuse/tags.h>

#include "video/common.h"

/* Each gives its type's "none" or "unset" for a value that the other side lacks. */
yf_format format_from_av(enum AVPixelFormat format);
enum AVPixelFormat format_to_av(yf_format format);
enum AVColorSpace matrix_to_av(yf_matrix matrix);
enum AVColorPrimaries primaries_to_av(yf_primaries primaries);
enum AVColorTransferCharacteristic transfer_to_av(yf_transfer transfer);
enum AVChromaLocation siting_to_av(yf_siting siting);

/* Whether it is one of the yuvj formats, which imply full range. */
bool is_jpeg_format(enum AVPixelFormat format);

/* Gives `image` its overrides, and the customary value for each tag that it still lacks. Siting
 * and orientation have no "unset", so `missing` holds yf_guess bits for such tags. Returns the
 * bits of all that is now a guess. */
uint32_t settle_tags(yf_image *image, const yf_overrides *overrides, uint32_t missing);

yf_status check_overrides(const yf_overrides *overrides, yf_error *error);

/* For messages: "1920x1080 yuv420p, BT.709, limited range". */
void summarize_image(const yf_image *image, char *text, size_t capacity);

/* Appends "BT.601, limited range, left-sited", or those of them that are in `bits`. */
void summarize_colour(const yf_image *image, uint32_t bits, char *text, size_t capacity);

#endif
