/* Makes lavapipe seem to be the emulator's GPU, and to export what NVIDIA's driver does. */
#ifndef TESTS_TEXTURES_VULKAN_STAND_IN_H
#define TESTS_TEXTURES_VULKAN_STAND_IN_H

#include "player/vulkan/vulkan.h"

/* Returns the device with another vkGetInstanceProcAddr. */
yf_vulkan_device disguise_vulkan(yf_vulkan_device real);

#endif
