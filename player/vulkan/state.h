/* What a screen is, with Vulkan and SDL. */
#ifndef PLAYER_VULKAN_STATE_H
#define PLAYER_VULKAN_STATE_H

#include <SDL.h>

#include "player/screen.h"
#include "snapshot.h"

enum { MOST_IMAGES = 16 };

struct screen {
    VkInstance instance;
    yf_vulkan_device vulkan;
    VkPhysicalDeviceProperties gpu;
    uint8_t uuid[VK_UUID_SIZE];
    painter painter; /* for the window, or else for the snapshot */
    snapshot snapshot;

    SDL_Window *sdl;
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
    uint32_t image_count;
    canvas canvases[MOST_IMAGES];
    VkSemaphore drawn[MOST_IMAGES];
    VkFence acquired;
};

/* Opens a hidden window, with its instance and surface. */
void open_window(screen *s);

/* The painter, the instance and the device are left. */
void close_window(screen *s);

#endif
