/* Opens a Vulkan device that suits a bridge. The loader is found at run time. */
#ifndef COMMON_VULKAN_H
#define COMMON_VULKAN_H

#include <yuvfuse/vulkan.h>

enum { MOST_VULKAN_GPUS = 32 };

/* VK_NULL_HANDLE where there is no loader or no driver. */
VkInstance open_instance(const char *const *extensions, uint32_t count);
void close_instance(VkInstance instance);

/* Returns how many there are, which is 0 with no instance. */
uint32_t list_gpus(VkInstance instance, VkPhysicalDevice gpus[MOST_VULKAN_GPUS]);

/* Opens a device with one queue. `uuid` is that of the GPU to prefer. `surface`, which it must be
 * able to show, is optional. The result has no `device` if no GPU will do. */
yf_vulkan_device open_device(VkInstance instance, const uint8_t uuid[16], VkSurfaceKHR surface);

/* The same for one GPU. */
yf_vulkan_device open_gpu(VkInstance instance, VkPhysicalDevice gpu, VkSurfaceKHR surface);
void close_device(const yf_vulkan_device *vulkan);

VkPhysicalDeviceProperties describe_gpu(VkPhysicalDevice gpu, uint8_t uuid[16]);

#endif
