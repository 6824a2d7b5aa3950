/* A canvas in no window, whose pixels come back to the host as RGBA. */
#ifndef PLAYER_SNAPSHOT_H
#define PLAYER_SNAPSHOT_H

#include "painter.h"

typedef struct snapshot {
    canvas canvas;
    VkImage image;
    VkBuffer buffer;
    VkDeviceMemory image_memory, buffer_memory;
    void *pixels;
} snapshot;

/* The painter for snapshots. */
painter open_snapshot_painter(const yf_vulkan_device *vulkan);

snapshot open_snapshot(const painter *p, int width, int height);
void close_snapshot(const painter *p, const snapshot *s);

/* Queues the drawing of a frame over all of it, and the copy back. */
void take_snapshot(const painter *p, const snapshot *s, const yf_textures *frame,
                   const yf_shader_constants *constants);

/* Waits for those. */
yf_image snapshot_image(const painter *p, const snapshot *s);

#endif
