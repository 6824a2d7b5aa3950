/* Writes textures by one route, reads them back, and converts from them. */
#include <string.h>

#include "graphics.h"
#include "noise.h"
#include "report.h"

/* Odd sides show a wrong pitch, and a chroma plane that is rounded down. */
enum { WIDTH = 333, HEIGHT = 187, ROOM = 4 * WIDTH * HEIGHT };

struct images {
    uint8_t noise[ROOM], ours[ROOM], right[ROOM], ours_again[ROOM];
};

/* Runs a job whose `side` is the textures. */
static yf_status convert_with(yf_context *context, yf_textures *textures, yf_job job,
                              yf_access side, yf_error *error)
{
    if (yf_textures_acquire(textures, side, NULL, side == YF_READ ? &job.src : &job.dst, error))
        return error->status;
    const yf_status status = yf_convert(context, &job, 1, NULL, error);
    const yf_status released = yf_textures_release(textures, status ? NULL : error);
    return status ? status : released;
}

static yf_image image_at(yf_image like, uint8_t *data)
{
    yf_image_attach(&like, data);
    return like;
}

static yf_status try_format(yf_bridge *bridge, yf_format format, yf_context *portable,
                            struct difference *worst, yf_error *error)
{
    static struct images images;
    const yf_image noise = noise_image(format, WIDTH, HEIGHT, images.noise);
    const yf_image right = image_at(noise, images.right), ours = image_at(noise, images.ours),
                   again = image_at(noise, images.ours_again);
    memset(images.ours_again, 0, ROOM); /* or the last route's result could pass for this one's */
    const yf_job write = {noise, right}, read = {noise, again};
    yf_context *context = yf_bridge_context(bridge);
    yf_textures *textures = yf_textures_create(bridge, format, WIDTH, HEIGHT, error);
    if (!textures || yf_convert(portable, &write, 1, NULL, error) ||
        convert_with(context, textures, write, YF_WRITE, error) ||
        yf_textures_read(textures, images.ours, error) ||
        convert_with(context, textures, read, YF_READ, error))
        return error->status;
    const struct difference written = image_difference(&write, &ours, &right),
                            back = image_difference(&read, &again, &right);
    *worst = written.largest > back.largest ? written : back;
    return YF_OK;
}

void check_route(bridge_opener *open, void *device, yf_route route, yf_context *portable)
{
    static const char *const names[] = {[YF_ROUTE_SHARED] = "shared textures",
                                        [YF_ROUTE_COPY] = "a shared buffer",
                                        [YF_ROUTE_UPLOAD] = "upload"};
    static const yf_format formats[] = {YF_FORMAT_NV12, YF_FORMAT_P010, YF_FORMAT_RGBA};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        begin_check("%s by %s", yf_format_describe(formats[i])->name, names[route]);
        yf_error error;
        struct difference worst = {0};
        yf_bridge *bridge = open(device, &(yf_bridge_options){.route = route}, &error);
        if (bridge && !try_format(bridge, formats[i], portable, &worst, &error))
            judge_check(worst, formats[i], yf_context_device(yf_bridge_context(bridge))->name);
        else if (error.status == YF_ERROR_NO_DEVICE)
            skip_check(error.message);
        else
            fail_check("%s", error.message);
        yf_bridge_close(bridge);
    }
}
