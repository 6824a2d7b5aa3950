/* The jobs for one kind of frame, and running them on buffers. */
#ifndef YF_GST_CONVERSION_H
#define YF_GST_CONVERSION_H

#include "agreement.h"
#include "device.h"
#include "frames.h"
#include "positions.h"

enum { MOST_JOBS = 2 }; /* tiles and their thumbnail, or patches and their rows of zeros */

/* Resolving takes longer than a launch, so this is kept while frames stay alike. */
typedef struct conversion {
    yf_image source; /* before the settings describe it */
    yf_job jobs[MOST_JOBS];
    int job_count; /* 0 if there is no conversion yet */
    bool is_copy;

    /* Between the result and the visible part of the input, as that is stored. */
    point_map to_result; /* it does not hold for a job that has a map */
    way_back back;
    yf_box shown; /* the part of the result that is not padding around a crop */
    bool moves_pixels;
} conversion;

/* Makes `planned` suit the frame, unless it does already. */
bool plan_conversion(conversion *planned, const agreement *agreed, const frame_view *view,
                     yf_error *error);

void clear_conversion(conversion *planned);

/* `field` is that of the source, where a frame gives two results. */
bool convert_buffer(const conversion *planned, const agreement *agreed, const frame_view *view,
                    yf_field field, device *on, GstBuffer *in, GstBuffer *out, yf_error *error);

#endif
