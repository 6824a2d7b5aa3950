/* The Direct3D 12 device of a screen. */
#include <string.h>

#include "state.h"

const char graphics_api[] = "Direct3D 12";

/* Opens the first adapter that has Direct3D 12, of those that `only` is on, or of all for NULL. */
static ID3D12CommandQueue *open_queue(screen *s, const yf_device *only)
{
    ID3D12CommandQueue *queue = NULL;
    for (UINT i = 0; !queue && (s->adapter = open_adapter(i)); i++) {
        s->gpu = describe_adapter(s->adapter);
        if (!only || is_on_screen_gpu(s, only))
            queue = open_d3d12_queue(s->adapter);
        if (!queue)
            COM(s->adapter, Release);
    }
    return queue;
}

screen *open_screen(const yf_device *preferred, bool has_window)
{
    static screen only;
    screen *s = &only;
    ID3D12CommandQueue *queue = open_queue(s, preferred);
    if (!queue && !(queue = open_queue(s, NULL)))
        die("no GPU has a driver for Direct3D 12");
    s->painter = open_painter(queue);
    if (has_window)
        open_window(s);
    return s;
}

void close_screen(screen *s)
{
    if (s->window)
        close_window(s);
    if (s->snapshot.target)
        close_canvas(&s->snapshot);
    close_painter(&s->painter);
    COM(s->adapter, Release); /* last, since Wine unloads its driver with it */
}

const char *gpu_name(const screen *s) { return s->gpu.name; }

bool is_on_screen_gpu(const screen *s, const yf_device *device)
{
    return !memcmp(s->gpu.luid, device->luid, sizeof s->gpu.luid);
}

yf_bridge *bridge_to_screen(const screen *s, const yf_bridge_options *options, yf_error *error)
{
    return yf_d3d12_bridge(s->painter.queue, options, error);
}

yf_image draw_to_host(screen *s, const picture *shown, int width, int height)
{
    s->snapshot = open_canvas(&s->painter, NULL, width, height);
    paint(&s->painter, &s->snapshot, shown->textures, &shown->constants,
          yf_make_rect(0, 0, width, height));
    return painted(&s->snapshot);
}
