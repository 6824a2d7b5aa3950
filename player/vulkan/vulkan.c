#include "vulkan.h"

void check_vulkan(VkResult result, const char *function)
{
    if (result < 0)
        die("%s failed with VkResult %d", function, result);
}

VkDeviceMemory allocate_memory(const yf_vulkan_device *vulkan, VkMemoryRequirements needs,
                               bool is_mapped)
{
    const VkMemoryPropertyFlags flags =
        is_mapped ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                  : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetPhysicalDeviceMemoryProperties(vulkan->physical_device, &kinds);
    uint32_t i = 0;
    while (i < kinds.memoryTypeCount && !(needs.memoryTypeBits >> i & 1 &&
                                          (kinds.memoryTypes[i].propertyFlags & flags) == flags))
        i++;
    if (i == kinds.memoryTypeCount)
        die("the GPU has no memory with the properties %#x", flags);
    const VkMemoryAllocateInfo wanted = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                         i};
    VkDeviceMemory memory;
    VK(vkAllocateMemory, vulkan->device, &wanted, NULL, &memory);
    return memory;
}
