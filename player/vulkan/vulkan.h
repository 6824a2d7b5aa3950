/* What all of the player's Vulkan code uses. */
#ifndef PLAYER_VULKAN_H
#define PLAYER_VULKAN_H

#include <stdbool.h>

#include "graphics/vulkan.h"
#include "player/die.h"

void check_vulkan(VkResult result, const char *function);
#define VK(function, ...) check_vulkan(function(__VA_ARGS__), #function)

VkDeviceMemory allocate_memory(const yf_vulkan_device *vulkan, VkMemoryRequirements needs,
                               bool is_mapped);

#endif
