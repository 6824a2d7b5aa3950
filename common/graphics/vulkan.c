#include "graphics/vulkan.h"

#include <stdbool.h>
#include <string.h>

#include "system/system.h"

static void *loader;

/* A function of the loader, which exports all of Vulkan 1.2 and of its window systems. */
#define LOADED(function) ((PFN_##function)yf_find_function(loader, #function))

VkInstance open_instance(const char *const *extensions, uint32_t count)
{
    const VkApplicationInfo program = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                       .pApplicationName = "yuvfuse",
                                       .apiVersion = VK_API_VERSION_1_2};
    const VkInstanceCreateInfo wanted = {
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &program,
        .enabledExtensionCount = count, .ppEnabledExtensionNames = extensions};
    VkInstance instance;
    loader = yf_open_library(YF_LIBRARY("libvulkan.so.1", "vulkan-1.dll"), false);
    if (!loader || !LOADED(vkGetPhysicalDeviceProperties2) ||
        LOADED(vkCreateInstance)(&wanted, NULL, &instance) != VK_SUCCESS)
        return VK_NULL_HANDLE;
    return instance;
}

void close_instance(VkInstance instance)
{
    if (instance)
        LOADED(vkDestroyInstance)(instance, NULL);
}

uint32_t list_gpus(VkInstance instance, VkPhysicalDevice gpus[MOST_VULKAN_GPUS])
{
    uint32_t count = MOST_VULKAN_GPUS;
    return instance && LOADED(vkEnumeratePhysicalDevices)(instance, &count, gpus) >= 0 ? count : 0;
}

VkPhysicalDeviceProperties describe_gpu(VkPhysicalDevice gpu, uint8_t uuid[16])
{
    VkPhysicalDeviceIDProperties id = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &id};
    LOADED(vkGetPhysicalDeviceProperties2)(gpu, &all);
    memcpy(uuid, id.deviceUUID, VK_UUID_SIZE);
    return all.properties;
}

static bool can_show(VkPhysicalDevice gpu, uint32_t family, VkSurfaceKHR surface)
{
    VkBool32 can = !surface;
    if (surface)
        LOADED(vkGetPhysicalDeviceSurfaceSupportKHR)(gpu, family, surface, &can);
    return can;
}

/* Whether the GPU will do, and with which family of queues. */
static bool find_family(VkPhysicalDevice gpu, VkSurfaceKHR surface, uint32_t *family)
{
    if (describe_gpu(gpu, (uint8_t[VK_UUID_SIZE]){0}).apiVersion < VK_API_VERSION_1_2)
        return false;
    VkQueueFamilyProperties families[16];
    uint32_t count = 16;
    LOADED(vkGetPhysicalDeviceQueueFamilyProperties)(gpu, &count, families);
    for (*family = 0; *family < count; ++*family)
        if (families[*family].queueFlags & VK_QUEUE_GRAPHICS_BIT && can_show(gpu, *family, surface))
            return true;
    return false;
}

static bool has_extension(VkPhysicalDevice gpu, const char *name)
{
    static VkExtensionProperties all[1024];
    uint32_t count = sizeof all / sizeof *all;
    if (LOADED(vkEnumerateDeviceExtensionProperties)(gpu, NULL, &count, all) < 0)
        return false;
    while (count && strcmp(all[count - 1].extensionName, name) != 0)
        count--;
    return count;
}

yf_vulkan_device open_gpu(VkInstance instance, VkPhysicalDevice gpu, VkSurfaceKHR surface)
{
    yf_vulkan_device vulkan = {LOADED(vkGetInstanceProcAddr), instance, gpu};
    if (!find_family(gpu, surface, &vulkan.queue_family))
        return vulkan;
    static const char *const sharing[] = {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME,
                                          VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
    const char *extensions[3] = {VK_KHR_SWAPCHAIN_EXTENSION_NAME};
    uint32_t count = surface != VK_NULL_HANDLE;
    for (int i = 0; i < 2; i++)
        if (has_extension(gpu, sharing[i]))
            extensions[count++] = sharing[i];
    VkPhysicalDeviceVulkan12Features features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .timelineSemaphore = VK_TRUE};
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = vulkan.queue_family, .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo wanted = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       &features,
                                       .queueCreateInfoCount = 1,
                                       .pQueueCreateInfos = &queue,
                                       .enabledExtensionCount = count,
                                       .ppEnabledExtensionNames = extensions};
    VkDevice device;
    if (LOADED(vkCreateDevice)(gpu, &wanted, NULL, &device) != VK_SUCCESS)
        return vulkan;
    vulkan.device = device;
    LOADED(vkGetDeviceQueue)(device, vulkan.queue_family, 0, &vulkan.queue);
    return vulkan;
}

yf_vulkan_device open_device(VkInstance instance, const uint8_t uuid[16], VkSurfaceKHR surface)
{
    VkPhysicalDevice gpus[MOST_VULKAN_GPUS], chosen = VK_NULL_HANDLE;
    const uint32_t count = list_gpus(instance, gpus);
    for (uint32_t i = 0, best = 0, family; i < count; i++) {
        uint8_t id[VK_UUID_SIZE];
        const VkPhysicalDeviceProperties gpu = describe_gpu(gpus[i], id);
        const uint32_t rank =
            !memcmp(id, uuid, sizeof id) ? 3 : 1 + (gpu.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU);
        if (rank > best && find_family(gpus[i], surface, &family)) {
            best = rank;
            chosen = gpus[i];
        }
    }
    return chosen ? open_gpu(instance, chosen, surface) : (yf_vulkan_device){.instance = instance};
}

void close_device(const yf_vulkan_device *vulkan)
{
    if (vulkan->device)
        LOADED(vkDestroyDevice)(vulkan->device, NULL);
}
