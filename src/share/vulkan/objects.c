/* The Vulkan objects of a frame: its images, its buffer and its fence, and CUDA's view of them. */
#include "core/check.h"
#include "share/vulkan/vulkan.h"

/* ---- Memory ---- */

/* Returns the first allowed memory type that has the flags of both `needed` and `liked`, or else
 * the first with those of `needed`. */
static uint32_t memory_type(const yf_vk *vk, uint32_t allowed, VkMemoryPropertyFlags needed,
                            VkMemoryPropertyFlags liked)
{
    VkPhysicalDeviceMemoryProperties memory;
    vk->vkGetPhysicalDeviceMemoryProperties(vk->given.physical_device, &memory);
    uint32_t found = 0, best = 0;
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
        const VkMemoryPropertyFlags flags = memory.memoryTypes[i].propertyFlags;
        const uint32_t rank =
            allowed >> i & 1 && (flags & needed) == needed ? 1 + ((flags & liked) == liked) : 0;
        found = rank > best ? i : found;
        best = rank > best ? rank : best;
    }
    return found;
}

/* Allocates memory that is dedicated to the image or the buffer in `owner`. */
static yf_status allocate(const yf_vk *vk, VkMemoryDedicatedAllocateInfo owner,
                          VkMemoryRequirements needs, bool is_mapped, bool is_exported,
                          VkDeviceMemory *memory, yf_error *error)
{
    const VkExportMemoryAllocateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                                 .handleTypes = YF_VK_MEMORY_FD};
    owner.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO;
    owner.pNext = is_exported ? &exported : NULL;
    const VkMemoryAllocateInfo wanted = {
        VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &owner, needs.size,
        is_mapped ? memory_type(vk, needs.memoryTypeBits,
                                VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                    VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                                VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
                  : memory_type(vk, needs.memoryTypeBits, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)};
    YF_VK(vkAllocateMemory, vk->device, &wanted, NULL, memory);
    return YF_OK;
}

static yf_status share_memory(const yf_vk *vk, VkDeviceMemory memory, yf_export exported,
                              yf_texture_shape shape, yf_cuda_memory *imported, yf_error *error)
{
    const VkMemoryGetFdInfoKHR wanted = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL, memory,
                                         YF_VK_MEMORY_FD};
    YF_VK(vkGetMemoryFdKHR, vk->device, &wanted, &exported.descriptor);
    return yf_cuda_import_memory(vk->base.context, exported, shape, imported, error);
}

/* ---- Routes ---- */

static yf_status make_fence(yf_vk_textures *textures, bool is_shared, yf_error *error)
{
    const yf_vk *vk = textures->vk;
    const VkExportSemaphoreCreateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO,
                                                  .handleTypes = YF_VK_SEMAPHORE_FD};
    const VkSemaphoreTypeCreateInfo timeline = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                                is_shared ? &exported : NULL,
                                                VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo wanted = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline};
    YF_VK(vkCreateSemaphore, vk->device, &wanted, NULL, &textures->fence);
    if (!is_shared)
        return YF_OK;
    const VkSemaphoreGetFdInfoKHR fence = {VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, NULL,
                                           textures->fence, YF_VK_SEMAPHORE_FD};
    yf_export handle = {0};
    YF_VK(vkGetSemaphoreFdKHR, vk->device, &fence, &handle.descriptor);
    return yf_cuda_import_fence(vk->base.context, handle, &textures->fenced.cuda_fence, error);
}

/* Lays the planes out in the buffer, and returns its size. Rows are aligned, which suits both the
 * kernels and the copies. */
static uint64_t lay_out_buffer(yf_fenced *textures)
{
    const yf_image *image = &textures->base.image;
    int64_t used = 0;
    for (int p = 0; p < textures->base.planes; p++) {
        textures->offsets[p] = used;
        textures->pitches[p] =
            (yf_plane_row_bytes(image->format, p, image->width) + 255) / 256 * 256;
        used += textures->pitches[p] * textures->base.shapes[p].height;
    }
    return (uint64_t)used;
}

/* Creates the buffer, and shares it with CUDA or else maps it to `*host`. */
static yf_status make_buffer(yf_vk_textures *textures, bool is_shared, void **host, yf_error *error)
{
    const yf_vk *vk = textures->vk;
    const VkExternalMemoryBufferCreateInfo exported = {
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = YF_VK_MEMORY_FD};
    const VkBufferCreateInfo wanted = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, is_shared ? &exported : NULL,
        .size = lay_out_buffer(&textures->fenced),
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements needs;
    YF_VK(vkCreateBuffer, vk->device, &wanted, NULL, &textures->buffer);
    vk->vkGetBufferMemoryRequirements(vk->device, textures->buffer, &needs);
    YF_TRY(allocate(vk, (VkMemoryDedicatedAllocateInfo){.buffer = textures->buffer}, needs,
                    !is_shared, is_shared, &textures->buffer_memory, error));
    YF_VK(vkBindBufferMemory, vk->device, textures->buffer, textures->buffer_memory, 0);
    if (is_shared)
        return share_memory(vk, textures->buffer_memory,
                            (yf_export){.bytes = needs.size, .is_dedicated = true},
                            (yf_texture_shape){0}, textures->fenced.cuda, error);
    YF_VK(vkMapMemory, vk->device, textures->buffer_memory, 0, VK_WHOLE_SIZE, 0, host);
    return YF_OK;
}

/* Creates the fence, the buffer and the CUDA imports that the textures' route needs. */
static yf_status join(yf_vk_textures *textures, yf_error *error)
{
    const yf_textures *base = &textures->fenced.base;
    void *host = NULL;
    YF_TRY(make_fence(textures, base->route != YF_ROUTE_UPLOAD, error));
    if (base->route != YF_ROUTE_SHARED)
        YF_TRY(make_buffer(textures, base->route == YF_ROUTE_COPY, &host, error));
    for (int p = 0; p < base->planes && base->route == YF_ROUTE_SHARED; p++) {
        const yf_vulkan_texture *plane = &textures->planes[p];
        const yf_export memory = {.bytes = plane->memory_size,
                                  .offset = plane->offset,
                                  .is_dedicated = plane->is_dedicated};
        yf_texture_shape shape = base->shapes[p];
        shape.is_render_target = plane->usage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
        YF_TRY(share_memory(textures->vk, plane->memory, memory, shape, &textures->fenced.cuda[p],
                            error));
    }
    yf_describe_fenced(&textures->fenced, host);
    return yf_vk_record(textures, error);
}

/* ---- Images of our own ---- */

static VkImageCreateInfo describe_image(const yf_textures *base, int plane)
{
    static const VkFormat formats[2][2] = {{VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8_UNORM},
                                           {VK_FORMAT_R16_UNORM, VK_FORMAT_R16G16_UNORM}};
    const yf_texture_shape shape = base->shapes[plane];
    const VkFormat pixel =
        yf_is_bgra(base->image.format) ? VK_FORMAT_B8G8R8A8_UNORM : VK_FORMAT_R8G8B8A8_UNORM;
    return (VkImageCreateInfo){
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format =
            shape.channels == 4 ? pixel : formats[shape.channel_bytes - 1][shape.channels - 1],
        .extent = {(uint32_t)shape.width, (uint32_t)shape.height, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_SAMPLED_BIT | YF_VK_TRANSFERS |
                 (shape.is_render_target ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : 0),
    };
}

static bool is_possible(const yf_vk *vk, const VkImageCreateInfo *image, bool is_exported)
{
    const VkPhysicalDeviceExternalImageFormatInfo handle = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO,
        .handleType = YF_VK_MEMORY_FD};
    const VkPhysicalDeviceImageFormatInfo2 wanted = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2,
        is_exported ? &handle : NULL,
        image->format,
        image->imageType,
        image->tiling,
        image->usage};
    VkExternalImageFormatProperties external = {VK_STRUCTURE_TYPE_EXTERNAL_IMAGE_FORMAT_PROPERTIES};
    VkImageFormatProperties2 found = {VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2, &external};
    return vk->vkGetPhysicalDeviceImageFormatProperties2(vk->given.physical_device, &wanted,
                                                         &found) == VK_SUCCESS &&
           image->extent.width <= found.imageFormatProperties.maxExtent.width &&
           image->extent.height <= found.imageFormatProperties.maxExtent.height &&
           (!is_exported || external.externalMemoryProperties.externalMemoryFeatures &
                                VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT);
}

static yf_status make_image(yf_vk_textures *textures, int p, yf_error *error)
{
    const yf_vk *vk = textures->vk;
    const bool is_shared = textures->fenced.base.route == YF_ROUTE_SHARED;
    const VkExternalMemoryImageCreateInfo exported = {
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, .handleTypes = YF_VK_MEMORY_FD};
    VkImageCreateInfo wanted = describe_image(&textures->fenced.base, p);
    wanted.pNext = is_shared ? &exported : NULL;
    yf_vulkan_texture *plane = &textures->planes[p];
    *plane = (yf_vulkan_texture){.usage = wanted.usage,
                                 .layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL,
                                 .is_dedicated = true};
    VkMemoryRequirements needs;
    YF_VK(vkCreateImage, vk->device, &wanted, NULL, &plane->image);
    textures->fenced.base.key[p] = (uint64_t)plane->image;
    vk->vkGetImageMemoryRequirements(vk->device, plane->image, &needs);
    YF_TRY(allocate(vk, (VkMemoryDedicatedAllocateInfo){.image = plane->image}, needs, false,
                    is_shared, &textures->own_memory[p], error));
    YF_VK(vkBindImageMemory, vk->device, plane->image, textures->own_memory[p], 0);
    plane->memory = is_shared ? textures->own_memory[p] : VK_NULL_HANDLE;
    plane->memory_size = needs.size;
    const VkImageViewCreateInfo view = {
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = plane->image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = wanted.format,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    YF_VK(vkCreateImageView, vk->device, &view, NULL, &plane->view);
    return YF_OK;
}

yf_status yf_vk_create(yf_textures *base, yf_error *error)
{
    yf_vk_textures *textures = (yf_vk_textures *)base;
    const yf_vk *vk = textures->vk = (yf_vk *)base->bridge;
    const char *hindrance = NULL;
    for (int p = 0; p < base->planes; p++) {
        const VkImageCreateInfo image = describe_image(base, p);
        if (!is_possible(vk, &image, false))
            return yf_reject(error, "the Vulkan device has no %ux%u image of VkFormat %d, for %s",
                             image.extent.width, image.extent.height, image.format,
                             yf_format_describe(base->image.format)->name);
        if (!*vk->base.hindrance && !is_possible(vk, &image, true))
            hindrance = "the Vulkan driver cannot export images of that format";
    }
    YF_TRY(yf_settle_route(base, hindrance, error));
    for (int p = 0; p < base->planes; p++)
        YF_TRY(make_image(textures, p, error));
    return join(textures, error);
}

void yf_vk_destroy(yf_textures *base)
{
    yf_vk_textures *textures = (yf_vk_textures *)base;
    const yf_vk *vk = (yf_vk *)base->bridge;
    yf_retire_fenced(&textures->fenced);
    vk->vkFreeCommandBuffers(vk->device, vk->pool, 3, textures->steps);
    vk->vkDestroySemaphore(vk->device, textures->fence, NULL);
    vk->vkDestroyBuffer(vk->device, textures->buffer, NULL);
    vk->vkFreeMemory(vk->device, textures->buffer_memory, NULL);
    for (int p = 0; p < base->planes && !base->is_imported; p++) {
        vk->vkDestroyImageView(vk->device, textures->planes[p].view, NULL);
        vk->vkDestroyImage(vk->device, textures->planes[p].image, NULL);
        vk->vkFreeMemory(vk->device, textures->own_memory[p], NULL);
    }
}

/* ---- The caller's images ---- */

yf_status yf_vk_adopt(yf_vk_textures *textures, const yf_vulkan_texture *planes, yf_error *error)
{
    yf_textures *base = &textures->fenced.base;
    const char *hindrance = NULL;
    textures->vk = (yf_vk *)base->bridge;
    textures->has_layout = true;
    for (int p = 0; p < base->planes; p++) {
        const yf_vulkan_texture *plane = &planes[p];
        textures->planes[p] = *plane;
        YF_TRY(yf_check_reserved("a plane's ", plane->reserved, sizeof plane->reserved, error));
        if (!plane->image || !plane->layout || (plane->memory && !plane->memory_size))
            return yf_reject(error, "planes[%d].%s is unset", p,
                             !plane->image    ? "image"
                             : !plane->layout ? "layout"
                                              : "memory_size");
        hindrance = plane->memory ? hindrance : "the images came without exportable memory";
    }
    YF_TRY(yf_settle_route(base, hindrance, error));
    for (int p = 0; p < base->planes && base->route != YF_ROUTE_SHARED; p++)
        if ((planes[p].usage & YF_VK_TRANSFERS) != YF_VK_TRANSFERS)
            return yf_reject(error,
                             "planes[%d].usage needs TRANSFER_SRC and TRANSFER_DST, since the "
                             "textures are not shared: %s",
                             p, base->why);
    return join(textures, error);
}
