#include "device.h"

#include "cuda.h"

/* CUDA's handle for a stream that each thread has of its own. Unlike the default stream, it does
 * not hold up the other elements' streams. */
#define STREAM_PER_THREAD ((void *)2)

void finish_work(device *on)
{
    if (on->busy_stream)
        yf_wait(on->context, cuda_stream_handle(on->busy_stream), NULL);
    gst_clear_mini_object(&on->busy_stream);
}

bool open_device(device *opened, const yf_settings *settings, GstObject *cuda_context,
                 yf_error *error)
{
    yf_options options = {cuda_context ? "cuda" : "cpu"};
    yf_settings_to_options(settings, &options);
    if (!g_str_has_prefix(options.device, "cuda") && !g_str_equal(options.device, "auto"))
        cuda_context = NULL; /* GStreamer copies CUDA memory to the host as it is mapped */
    if (opened->context && g_str_equal(opened->name, options.device) &&
        opened->threads == options.threads && opened->cuda_context == cuda_context)
        return true;
    close_device(opened);
    options.native_context = cuda_context ? cuda_context_handle(cuda_context) : NULL;
    *opened = (device){yf_open(&options, error), g_strdup(options.device), options.threads,
                       cuda_context ? gst_object_ref(cuda_context) : NULL};
    return opened->context;
}

void close_device(device *opened)
{
    finish_work(opened);
    yf_close(opened->context);
    g_free(opened->name);
    gst_clear_object(&opened->cuda_context);
    *opened = (device){0};
}

/* The work goes on the result's stream, where its reader expects it, or else on the source's. The
 * host waits only if one of them is in CUDA memory that has no stream, as all is before GStreamer
 * 1.24, since its owner then takes it to be idle. */
bool run_jobs(device *on, const yf_job *jobs, int count, GstBuffer *in, GstBuffer *out,
              yf_error *error)
{
    yf_context *context = on->context;
    if (!on->cuda_context)
        return yf_convert(context, jobs, (size_t)count, NULL, error) == YF_OK;
    GstMiniObject *from = jobs->src.memory == YF_MEMORY_DEVICE ? cuda_stream_of(in) : NULL;
    GstMiniObject *to = jobs->dst.memory == YF_MEMORY_DEVICE ? cuda_stream_of(out) : NULL;
    GstMiniObject *ours = to ? to : from;
    void *working = ours ? cuda_stream_handle(ours) : STREAM_PER_THREAD;
    void *feeding = from ? cuda_stream_handle(from) : working;
    if (ours != on->busy_stream) {
        finish_work(on);
        on->busy_stream = ours ? gst_mini_object_ref(ours) : NULL;
    }
    const bool is_same = feeding == working;
    if ((!is_same && yf_follow(context, working, feeding, error) != YF_OK) ||
        yf_convert(context, jobs, (size_t)count, working, error) != YF_OK)
        return false;
    if (!from || !to)
        return yf_wait(context, working, error) == YF_OK;
    /* The source's next writer must come after our reads. */
    return is_same || yf_follow(context, feeding, working, error) == YF_OK;
}
