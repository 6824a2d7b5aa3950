/* Turns frames of any format, size and device into those of an output, for yf_write_converted. */
#ifndef YF_VIDEO_INTAKE_H
#define YF_VIDEO_INTAKE_H

#include "video/write/kind.h"

/* Set the first field. */
typedef struct yf_intake {
    const yf_settings *settings;
    yf_job job;        /* its dst has the last result */
    bool keeps_values; /* tensors stay normalized */
    bool is_verbatim;  /* no setting asks for a change, and the output holds anything */
    uint8_t *pixels;
} yf_intake;

/* Settles job.dst by the first frame. */
yf_status intake_plan(yf_intake *intake, const yf_output *output, const yf_output_kind *kind,
                      const yf_image *first, const yf_normalization *made_with, yf_error *error);

yf_status intake_convert(yf_intake *intake, const yf_output *output, yf_context *context,
                         const yf_image *frame, const yf_normalization *made_with, void *stream,
                         yf_error *error);

void intake_close(yf_intake *intake);

#endif
