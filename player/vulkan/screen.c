/* The Vulkan device of a screen. */
#include <string.h>

#include "state.h"

const char graphics_api[] = "Vulkan";

screen *open_screen(const yf_device *preferred, bool has_window)
{
    static screen only;
    screen *s = &only;
    if (has_window)
        open_window(s);
    else
        s->instance = open_instance(NULL, 0);
    s->vulkan = open_device(s->instance, preferred->uuid, s->surface);
    if (!s->vulkan.device)
        die("no GPU has a driver for Vulkan 1.2; Mesa's lavapipe is one that needs no GPU");
    s->gpu = describe_gpu(s->vulkan.physical_device, s->uuid);
    return s;
}

void close_screen(screen *s)
{
    if (s->sdl)
        close_window(s);
    if (s->snapshot.image)
        close_snapshot(&s->painter, &s->snapshot);
    close_painter(&s->painter);
    close_device(&s->vulkan);
    close_instance(s->instance);
    SDL_Quit();
}

const char *gpu_name(const screen *s) { return s->gpu.deviceName; }

bool is_on_screen_gpu(const screen *s, const yf_device *device)
{
    return !memcmp(s->uuid, device->uuid, sizeof s->uuid);
}

yf_bridge *bridge_to_screen(const screen *s, const yf_bridge_options *options, yf_error *error)
{
    return yf_vulkan_bridge(&s->vulkan, options, error);
}

yf_image draw_to_host(screen *s, const picture *shown, int width, int height)
{
    s->painter = open_snapshot_painter(&s->vulkan);
    s->snapshot = open_snapshot(&s->painter, width, height);
    take_snapshot(&s->painter, &s->snapshot, shown->textures, &shown->constants);
    return snapshot_image(&s->painter, &s->snapshot);
}
