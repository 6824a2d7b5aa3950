/* The C front end of tests/python/test_settings.py. Usage: resolve [NAME VALUE]...
 * It converts a frame of 48x32 NV12 from standard input to standard output. */
#include <stdio.h>
#include <stdlib.h>

#include <yuvfuse/settings.h>

int main(int argc, char **argv)
{
    static char frame[48 * 48];
    yf_error error = {.message = "the frame is short"};
    yf_context *context = yf_open(&(yf_options){"cpu"}, &error);
    yf_settings *settings = yf_settings_new(YF_SCOPE_CONVERSION, YF_SPELL_NAMES, &error);
    yf_job job = {yf_image_packed(YF_FORMAT_NV12, 48, 32, frame)};
    int failed = !context || !settings || !fread(frame, sizeof frame, 1, stdin);
    for (int i = 1; !failed && i + 1 < argc; i += 2)
        failed = yf_settings_set(settings, argv[i], argv[i + 1], &error) != YF_OK;
    yf_tensor tensor = {0};
    const int is_tensor = yf_settings_need_tensor(settings);
    failed = failed || (is_tensor ? yf_settings_tensor(settings, &job.src, 1, &tensor, &error)
                                  : yf_settings_resolve(settings, &job, &error));

    const size_t size = tensor.size + yf_image_size(job.dst.format, job.dst.width, job.dst.height);
    void *result = malloc(size + 1);
    yf_image_attach(&job.dst, result);
    failed = failed ||
             (is_tensor ? yf_convert_tensor(context, settings, &job.src, 1, result, NULL, &error)
                        : yf_convert(context, &job, 1, NULL, &error));
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        fwrite(result, size, 1, stdout);
    free(result);
    yf_settings_free(settings);
    yf_close(context);
    return failed;
}
