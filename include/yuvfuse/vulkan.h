/* Textures in Vulkan 1.2, shared with CUDA. See textures.h and docs/textures.md. */
#ifndef YUVFUSE_VULKAN_H
#define YUVFUSE_VULKAN_H

#include <vulkan/vulkan_core.h>

#include "textures.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Your Vulkan objects, which must all outlive the bridge. The device needs the feature
 * timelineSemaphore, and for sharing the extensions VK_KHR_external_memory_fd and
 * VK_KHR_external_semaphore_fd. */
typedef struct yf_vulkan_device {
    PFN_vkGetInstanceProcAddr get_instance_proc_addr; /* the library links no Vulkan */
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkQueue queue; /* the one on which you use the textures */
    uint32_t queue_family;
    int32_t reserved[13];
} yf_vulkan_device;

/* Opens a bridge to a Vulkan device, which yf_bridge_close closes. `options` may be NULL for the
 * defaults. Returns NULL on failure. */
YF_API yf_bridge *yf_vulkan_bridge(const yf_vulkan_device *device, const yf_bridge_options *options,
                                   yf_error *error);

/* A 2D image of one level and layer, with optimal tiling and exclusive sharing. */
typedef struct yf_vulkan_texture {
    VkImage image;
    VkImageUsageFlags usage; /* a copy or an upload needs both kinds of transfer */
    VkImageLayout layout;    /* in which you leave it for an acquire, and find it after a release */
    VkImageView view;        /* of textures that we created; an import needs none */

    /* Set these only if the image and its memory were created for export as an opaque file
     * descriptor. Without them the image cannot be shared, and is copied. */
    VkDeviceMemory memory;
    VkDeviceSize memory_size, offset;
    int32_t is_dedicated;

    int32_t reserved[9];
} yf_vulkan_texture;

/* Imports your images, one for each plane, with the texels that yf_textures_create describes. They
 * must exist until the textures are freed. Until then, importing the same images again just returns
 * the same textures. Returns NULL on failure. */
YF_API yf_textures *yf_vulkan_import(yf_bridge *bridge, yf_format format, int32_t width,
                                     int32_t height, const yf_vulkan_texture *planes,
                                     yf_error *error);

/* Returns the image of a plane, or all zeros if the textures are not Vulkan's or have no such
 * plane. Images from yf_textures_create are in VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL. */
YF_API yf_vulkan_texture yf_vulkan_plane(const yf_textures *textures, int plane);

#ifdef __cplusplus
}
#endif
#endif
