/* yuvfuse selftest: holds each device, decoder and bridge of this machine to the CPU. */
#include <stdio.h>
#include <stdlib.h>

#include <libavutil/avutil.h>

#include "checks.h"
#include "commands.h"
#include "graphics.h"
#include "messages.h"
#include "report.h"

/* Fails if the device cannot be opened, and has then reported nothing. */
static yf_status check_device(const struct request *request, const char *name, yf_context *portable,
                              yf_error *error)
{
    yf_context *context = yf_open(&(yf_options){name}, error);
    if (!context)
        return error->status;
    const yf_device *device = yf_context_device(context);
    report_heading("%s: %s", device->name, device->description);
    check_kernels(context, portable);
    check_decoders(context, portable, request->input_names, request->input_count);
    yf_close(context);
    return YF_OK;
}

static int check_all(const struct request *request, yf_context *portable)
{
    const size_t count = yf_list_devices(NULL, 0);
    yf_device *devices = calloc(count, sizeof *devices);
    if (!devices)
        return failure("out of memory");
    yf_list_devices(devices, count);
    for (const yf_device *device = devices; device < devices + count; device++) {
        yf_error error;
        if (!device->is_usable) {
            report_heading("%s: missing: %s", device->name, device->description);
        } else if (check_device(request, device->name, portable, &error)) {
            report_heading("%s: %s", device->name, device->description);
            begin_check("opening it");
            fail_check("%s", error.message);
        }
    }
    free(devices);
#ifdef HAS_VULKAN
    check_vulkan(portable);
#endif
#ifdef HAS_D3D12
    check_direct3d(portable);
#endif
    return 0;
}

static int check(const struct request *request, yf_context *portable)
{
    /* A mistyped name is the user's to mend, and no part of a report. */
    yf_error error;
    for (int i = 0; i < request->input_count; i++)
        if (yf_probe(&(yf_input){request->input_names[i]}, &(yf_video_info){0}, &error))
            return library_failure(&error);
    printf("yuvfuse %s for %s, with FFmpeg %s\n", yf_version(), BUILT_FOR, av_version_info());
    if (!request->device)
        return check_all(request, portable);
    return check_device(request, request->device, portable, &error) ? library_failure(&error) : 0;
}

int run_selftest(const struct request *request)
{
    yf_error error;
    yf_context *portable = yf_open(&(yf_options){.device = "cpu:c"}, &error);
    if (!portable)
        return library_failure(&error);
    const int status = check(request, portable);
    yf_close(portable);
    if (status || end_report())
        return status;
    return failure("some checks have failed; please send this report to yuvfuse's developers");
}
