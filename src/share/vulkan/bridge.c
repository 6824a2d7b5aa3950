/* The functions of vulkan.h: opening a bridge to the caller's device, and importing images. */
#include "core/check.h"
#include "share/vulkan/vulkan.h"

static yf_status load(yf_vk *vk, yf_error *error)
{
    const yf_vulkan_device *given = &vk->given;
    const char *missing = NULL;
#define LOAD(name, function) \
    vk->name = (PFN_##name)(function), missing = vk->name || missing ? missing : #name;
#define FROM_INSTANCE(name) LOAD(name, given->get_instance_proc_addr(given->instance, #name))
#define FROM_DEVICE(name) LOAD(name, vk->vkGetDeviceProcAddr(vk->device, #name))
    YF_VK_INSTANCE_FUNCTIONS(FROM_INSTANCE)
    if (!missing) {
        YF_VK_DEVICE_FUNCTIONS(FROM_DEVICE)
    }
    if (missing)
        return yf_reject(error, "the instance and the device must be of Vulkan 1.2, but lack %s",
                         missing);
    YF_VK_SHARING_FUNCTIONS(FROM_DEVICE)
    return YF_OK;
}

static bool can_export(const yf_vk *vk)
{
    const VkSemaphoreTypeCreateInfo timeline = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                                .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkPhysicalDeviceExternalSemaphoreInfo fence = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO, &timeline, YF_VK_SEMAPHORE_FD};
    const VkPhysicalDeviceExternalBufferInfo buffer = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
        .handleType = YF_VK_MEMORY_FD};
    VkExternalSemaphoreProperties fences = {VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
    VkExternalBufferProperties buffers = {VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
    vk->vkGetPhysicalDeviceExternalSemaphoreProperties(vk->given.physical_device, &fence, &fences);
    vk->vkGetPhysicalDeviceExternalBufferProperties(vk->given.physical_device, &buffer, &buffers);
    return fences.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT &&
           buffers.externalMemoryProperties.externalMemoryFeatures &
               VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT;
}

static yf_status start(yf_vk *vk, const yf_vulkan_device *given, yf_error *error)
{
    if (!given || !given->get_instance_proc_addr || !given->instance || !given->physical_device ||
        !given->device || !given->queue)
        return yf_reject(error, "device is NULL, or lacks its function or one of its four handles");
    YF_TRY(yf_check_reserved("device.", given->reserved, sizeof given->reserved, error));
    vk->given = *given;
    vk->device = given->device;
    YF_TRY(load(vk, error));

    VkPhysicalDeviceIDProperties id = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 gpu = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &id};
    vk->vkGetPhysicalDeviceProperties2(given->physical_device, &gpu);
    YF_TRY(yf_match_cuda(&vk->base, id.deviceUUID, VK_UUID_SIZE, gpu.properties.deviceName, error));
    if (!vk->vkGetMemoryFdKHR || !vk->vkGetSemaphoreFdKHR)
        yf_hinder(&vk->base, "the VkDevice was created without VK_KHR_external_%s_fd",
                  vk->vkGetMemoryFdKHR ? "semaphore" : "memory");
    else if (!can_export(vk))
        yf_hinder(&vk->base, "the Vulkan driver cannot export buffers and timeline semaphores");

    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = given->queue_family};
    YF_VK(vkCreateCommandPool, vk->device, &pool, NULL, &vk->pool);
    return YF_OK;
}

static void close_bridge(yf_bridge *bridge)
{
    const yf_vk *vk = (yf_vk *)bridge;
    if (vk->pool)
        vk->vkDestroyCommandPool(vk->device, vk->pool, NULL);
}

static const yf_graphics vulkan = {
    .name = "Vulkan",
    .can_copy = true,
    .bridge_size = sizeof(yf_vk),
    .textures_size = sizeof(yf_vk_textures),
    .create = yf_vk_create,
    .destroy = yf_vk_destroy,
    .close = close_bridge,
    .acquire = yf_acquire_fenced,
    .release = yf_release_fenced,
    .offer = yf_offer_fenced,
};

yf_bridge *yf_vulkan_bridge(const yf_vulkan_device *device, const yf_bridge_options *options,
                            yf_error *error)
{
    yf_bridge *bridge;
    if (yf_new_bridge(&vulkan, options, &bridge, error) != YF_OK)
        return NULL;
    return yf_finish_bridge(bridge, start((yf_vk *)bridge, device, error), error);
}

yf_textures *yf_vulkan_import(yf_bridge *bridge, yf_format format, int32_t width, int32_t height,
                              const yf_vulkan_texture *planes, yf_error *error)
{
    if (yf_check_bridge(bridge, &vulkan, error) != YF_OK)
        return NULL;
    if (!planes) {
        yf_set_error(error, YF_ERROR_INVALID, "planes is NULL");
        return NULL;
    }
    const yf_format_info *info = yf_format_describe(format);
    uint64_t key[4] = {0};
    for (int p = 0; info && p < info->planes; p++)
        key[p] = (uint64_t)planes[p].image;
    yf_textures *textures;
    if (yf_new_textures(bridge, format, width, height, key, &textures, error) != YF_OK ||
        textures->route)
        return textures;
    return yf_finish_textures(textures, yf_vk_adopt((yf_vk_textures *)textures, planes, error));
}

yf_vulkan_texture yf_vulkan_plane(const yf_textures *textures, int plane)
{
    if (!yf_has_plane(textures, &vulkan, plane))
        return (yf_vulkan_texture){0};
    return ((const yf_vk_textures *)textures)->planes[plane];
}
