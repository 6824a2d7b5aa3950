/* The kinds of output, and the frames that each can hold. */
#ifndef YF_VIDEO_KIND_H
#define YF_VIDEO_KIND_H

#include <libavcodec/avcodec.h>

#include "video/common.h"

typedef enum yf_family {
    FAMILY_RAW,
    FAMILY_NPY,
    FAMILY_PICTURE, /* a packet is a file */
    FAMILY_Y4M,
    FAMILY_MOVIE, /* has timestamps, and a choice of encoder */
} yf_family;

typedef struct yf_output_kind {
    const char *extension;
    yf_family family;
    yf_format usual_format;
    enum AVCodecID codec;
    bool is_data; /* for a program that is told what it holds, so no colour is assumed for it */
    const char *muxer;
} yf_output_kind;

/* For messages. */
const char *output_label(const yf_output *output);

/* Gives a YF_NOTICE_OUTPUT. */
__attribute__((format(printf, 2, 3))) void tell_of_output(const yf_output *output,
                                                          const char *format, ...);

yf_status kind_of(const yf_output *output, const yf_output_kind **kind, yf_error *error);

/* For the families that have one. */
yf_status kind_encoder(const yf_output_kind *kind, const yf_output *output, const AVCodec **codec,
                       yf_error *error);

/* The format nearest to `given` that the output holds. Fails if that is no mere repacking. */
yf_status kind_format(const yf_output_kind *kind, const yf_output *output, yf_format given,
                      yf_format *held, yf_error *error);

/* Whether `held` has less depth, chroma or alpha than `given`. */
bool format_loses(yf_format given, yf_format held);

#endif
