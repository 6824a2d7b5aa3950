/* yuvfuse devices, formats and presets. */
#include <stdio.h>
#include <stdlib.h>

#include <yuvfuse/presets.h>

#include "commands.h"
#include "json.h"
#include "messages.h"

static const char *entry_start(size_t index) { return index ? "},\n  {" : "[\n  {"; }

static int end_list(const struct request *request)
{
    if (request->json)
        printf("}\n]\n");
    return 0;
}

int run_devices(const struct request *request)
{
    const size_t count = yf_list_devices(NULL, 0);
    yf_device *devices = calloc(count, sizeof *devices);
    if (!devices)
        return failure("out of memory");
    yf_list_devices(devices, count);
    for (size_t i = 0; i < count; i++) {
        const yf_device *device = &devices[i];
        if (request->json) {
            json_string(stdout, entry_start(i), "name", device->name);
            json_bool(stdout, ", ", "usable", device->is_usable);
            json_string(stdout, ", ", device->is_usable ? "description" : "reason",
                        device->description);
        } else {
            printf("%-9s %s%s\n", device->name,
                   device->is_usable ? "" : "missing: ", device->description);
        }
    }
    free(devices);
    return end_list(request);
}

int run_formats(const struct request *request)
{
    static const char *const models[] = {[YF_MODEL_RGB] = "rgb",
                                         [YF_MODEL_YUV] = "yuv",
                                         [YF_MODEL_GRAY] = "gray",
                                         [YF_MODEL_UV] = "uv"};
    const yf_format_info *info;
    for (size_t i = 0; (info = yf_format_describe((yf_format)(i + 1))); i++) {
        if (request->json) {
            json_string(stdout, entry_start(i), "name", info->name);
            json_string(stdout, ", ", "model", models[info->model]);
            json_number(stdout, ", ", "depth", info->depth);
            json_number(stdout, ", ", "planes", info->planes);
        } else {
            printf("%-15s %-4s %2d bits, %d plane%s\n", info->name, models[info->model],
                   info->depth, info->planes, info->planes > 1 ? "s" : "");
        }
    }
    return end_list(request);
}

int run_presets(const struct request *request)
{
    const yf_preset *preset;
    for (size_t i = 0; (preset = yf_preset_at(i)); i++) {
        if (request->json) {
            json_string(stdout, entry_start(i), "name", preset->name);
            json_string(stdout, ", ", "description", preset->description);
            json_string(stdout, ", ", "format", yf_format_describe(preset->format)->name);
            json_number(stdout, ", ", "points", preset->points);
            printf(", \"settings\": ");
            for (const char *const *pair = preset->settings; *pair; pair += 2)
                json_string(stdout, pair == preset->settings ? "{" : ", ", pair[0], pair[1]);
            printf("}");
        } else {
            printf("%-14s %s\n%14s", preset->name, preset->description, "");
            for (const char *const *pair = preset->settings; *pair; pair += 2)
                printf(" --%s %s", yf_setting_by_name(pair[0])->option, pair[1]);
            printf("\n");
        }
    }
    return end_list(request);
}
