/* The state of a bridge to Vulkan, and of its textures. */
#ifndef YF_SHARE_VULKAN_H
#define YF_SHARE_VULKAN_H

#include <yuvfuse/vulkan.h>

#include "share/fenced.h"

/* clang-format off */
#define YF_VK_INSTANCE_FUNCTIONS(X)                                                                \
    X(vkGetDeviceProcAddr) X(vkGetPhysicalDeviceProperties2)                                       \
    X(vkGetPhysicalDeviceMemoryProperties) X(vkGetPhysicalDeviceImageFormatProperties2)            \
    X(vkGetPhysicalDeviceExternalBufferProperties) X(vkGetPhysicalDeviceExternalSemaphoreProperties)
#define YF_VK_DEVICE_FUNCTIONS(X)                                                                  \
    X(vkAllocateMemory) X(vkFreeMemory) X(vkMapMemory)                                             \
    X(vkCreateImage) X(vkDestroyImage) X(vkGetImageMemoryRequirements) X(vkBindImageMemory)        \
    X(vkCreateImageView) X(vkDestroyImageView)                                                     \
    X(vkCreateBuffer) X(vkDestroyBuffer) X(vkGetBufferMemoryRequirements) X(vkBindBufferMemory)    \
    X(vkCreateSemaphore) X(vkDestroySemaphore) X(vkWaitSemaphores) X(vkQueueSubmit)                \
    X(vkCreateCommandPool) X(vkDestroyCommandPool) X(vkAllocateCommandBuffers)                     \
    X(vkFreeCommandBuffers) X(vkBeginCommandBuffer) X(vkEndCommandBuffer)                          \
    X(vkCmdPipelineBarrier) X(vkCmdCopyBufferToImage) X(vkCmdCopyImageToBuffer)
#define YF_VK_SHARING_FUNCTIONS(X) X(vkGetMemoryFdKHR) X(vkGetSemaphoreFdKHR)
/* clang-format on */

#define YF_VK_MEMORY_FD VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT
#define YF_VK_SEMAPHORE_FD VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT
#define YF_VK_TRANSFERS (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)

typedef struct yf_vk {
    yf_bridge base;
    yf_vulkan_device given;
    VkDevice device;
    VkCommandPool pool;
#define YF_VK_MEMBER(name) PFN_##name name;
    YF_VK_INSTANCE_FUNCTIONS(YF_VK_MEMBER)
    YF_VK_DEVICE_FUNCTIONS(YF_VK_MEMBER)
    YF_VK_SHARING_FUNCTIONS(YF_VK_MEMBER)
} yf_vk;

typedef struct yf_vk_textures {
    yf_fenced fenced;
    const yf_vk *vk;
    yf_vulkan_texture planes[3];
    VkDeviceMemory own_memory[3];
    VkBuffer buffer;
    VkDeviceMemory buffer_memory;
    VkSemaphore fence;
    VkCommandBuffer steps[3]; /* by yf_fence_step; the last gives new images their layout, once */
    bool has_layout;
} yf_vk_textures;

yf_status yf_vk_status(VkResult result, const char *function, yf_error *error);

/* Returns from the calling function, which has `vk` and `error`, if the call fails. */
#define YF_VK(function, ...) YF_TRY(yf_vk_status(vk->function(__VA_ARGS__), #function, error))

/* objects.c: these two are members of a yf_graphics. */
yf_status yf_vk_create(yf_textures *base, yf_error *error);
void yf_vk_destroy(yf_textures *base);

/* objects.c: makes the caller's images the planes of blank textures, and prepares their route. */
yf_status yf_vk_adopt(yf_vk_textures *textures, const yf_vulkan_texture *planes, yf_error *error);

/* steps.c: records the steps, for textures that have their route and their fence. */
yf_status yf_vk_record(yf_vk_textures *textures, yf_error *error);

#endif
