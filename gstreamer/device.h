/* The device that converts, and the order of its work among the pipeline's streams. */
#ifndef YF_GST_DEVICE_H
#define YF_GST_DEVICE_H

#include <stdbool.h>

#include <gst/gst.h>
#include <yuvfuse/settings.h>

typedef struct device {
    yf_context *context;
    char *name; /* the settings that it was opened with */
    int32_t threads;
    GstObject *cuda_context;    /* the pipeline's, if `context` works in it */
    GstMiniObject *busy_stream; /* the stream on which work of ours may still be queued */
} device;

/* Opens the device that the settings name, unless it is open. By default that is where the frames
 * lie: in `cuda_context` if either pad has CUDA memory, and else, for NULL, on the CPU. */
bool open_device(device *opened, const yf_settings *settings, GstObject *cuda_context,
                 yf_error *error);

/* Waits for all that is queued. Closing does so too. */
void finish_work(device *on);

void close_device(device *opened);

/* Runs jobs whose images are those of two mapped buffers. */
bool run_jobs(device *on, const yf_job *jobs, int count, GstBuffer *in, GstBuffer *out,
              yf_error *error);

#endif
