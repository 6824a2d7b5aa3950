#include "vulkan_stand_in.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "cuda_stand_in.h"
#include "rig.h"

enum { OPAQUE_FD = 1, TIMELINE_FD = 9 }; /* CUDA's numbers */

static yf_vulkan_device vulkan;

/* Of the latest image, which the next memory is for; and of each memory that may be exported. */
static VkImageCreateInfo last_image;
static struct allocation {
    VkDeviceMemory memory;
    exported as;
    size_t pitch;
} allocations[64];
static VkSemaphore last_exportable;

static const void *in_chain(const void *first, VkStructureType type)
{
    const VkBaseInStructure *link = first;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

static struct allocation *allocation_of(VkDeviceMemory memory)
{
    for (size_t i = 0; i < COUNT(allocations); i++)
        if (allocations[i].memory == memory)
            return &allocations[i];
    return NULL;
}

/* ---- Failures ---- */

static bool is_refused(void) { return cuda->calls_to_fail > 0 && !--cuda->calls_to_fail; }

/* Their arguments are all integers and pointers. */
typedef uintptr_t word;
typedef VkResult any_function(word, word, word, word, word, word);

/* clang-format off */
#define REFUSABLE(X)                                                                            \
    X(vkAllocateCommandBuffers) X(vkAllocateMemory) X(vkBeginCommandBuffer) X(vkBindBufferMemory) \
    X(vkBindImageMemory) X(vkCreateBuffer) X(vkCreateCommandPool) X(vkCreateImage)              \
    X(vkCreateImageView) X(vkCreateSemaphore) X(vkEndCommandBuffer) X(vkGetMemoryFdKHR)         \
    X(vkGetSemaphoreFdKHR) X(vkMapMemory) X(vkQueueSubmit) X(vkWaitSemaphores)
/* clang-format on */

#define DEFINE_REFUSING(name)                                                       \
    static PFN_vkVoidFunction behind_##name;                                        \
    static VkResult refusing_##name(word a, word b, word c, word d, word e, word f) \
    {                                                                               \
        return is_refused() ? VK_ERROR_OUT_OF_HOST_MEMORY                           \
                            : ((any_function *)behind_##name)(a, b, c, d, e, f);    \
    }
REFUSABLE(DEFINE_REFUSING)

static PFN_vkVoidFunction refusable(const char *wanted, PFN_vkVoidFunction function)
{
#define CHOOSE_REFUSING(name)   \
    if (!strcmp(wanted, #name)) \
        return behind_##name = function, (PFN_vkVoidFunction)refusing_##name;
    REFUSABLE(CHOOSE_REFUSING)
    return function;
}

/* ---- Memory. Lavapipe's can be mapped, and its tiling is linear. ---- */

static void transfer(const exported *memory, uint8_t *copy, bool to_graphics)
{
    const size_t row = memory->width ? (size_t)memory->width * memory->texel_bytes : memory->bytes;
    const size_t pitch = allocation_of(memory->object)->pitch;
    uint8_t *mapped;
    VK(vkMapMemory, vulkan.device, memory->object, 0, VK_WHOLE_SIZE, 0, (void **)&mapped);
    for (int y = 0; y == 0 || y < memory->height; y++, copy += row, mapped += pitch)
        memcpy(to_graphics ? mapped : copy, to_graphics ? copy : mapped, row);
    vkUnmapMemory(vulkan.device, memory->object);
}

static VkResult create_image(VkDevice device, const VkImageCreateInfo *wanted,
                             const VkAllocationCallbacks *allocator, VkImage *image)
{
    last_image = *wanted;
    last_image.pNext = NULL;
    return vkCreateImage(device, wanted, allocator, image);
}

static void describe_last_image(struct allocation *made)
{
    VkImage twin;
    VkSubresourceLayout rows;
    const VkFormat format = last_image.format;
    last_image.tiling = VK_IMAGE_TILING_LINEAR;
    VK(vkCreateImage, vulkan.device, &last_image, NULL, &twin);
    vkGetImageSubresourceLayout(vulkan.device, twin,
                                &(VkImageSubresource){VK_IMAGE_ASPECT_COLOR_BIT}, &rows);
    vkDestroyImage(vulkan.device, twin, NULL);
    made->pitch = rows.rowPitch;
    made->as.width = (int)last_image.extent.width;
    made->as.height = (int)last_image.extent.height;
    made->as.is_render_target = last_image.usage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    made->as.texel_bytes = format == VK_FORMAT_R8_UNORM                                      ? 1
                           : format == VK_FORMAT_R8G8_UNORM || format == VK_FORMAT_R16_UNORM ? 2
                                                                                             : 4;
}

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *wanted,
                         const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    const VkMemoryDedicatedAllocateInfo *owner =
        in_chain(wanted, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
    const VkResult result = vkAllocateMemory(device, wanted, allocator, memory);
    if (result == VK_SUCCESS && in_chain(wanted, VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO)) {
        struct allocation *made = allocation_of(VK_NULL_HANDLE);
        *made = (struct allocation){
            *memory,
            {OPAQUE_FD, *memory, wanted->allocationSize, owner != NULL, .transfer = transfer}};
        if (!owner || owner->image)
            describe_last_image(made);
    }
    return result;
}

static void free_memory(VkDevice device, VkDeviceMemory memory,
                        const VkAllocationCallbacks *allocator)
{
    if (allocation_of(memory))
        allocation_of(memory)->memory = VK_NULL_HANDLE;
    vkFreeMemory(device, memory, allocator);
}

static VkResult give_descriptor(exported object, int *descriptor)
{
    *descriptor = open("/dev/null", O_RDONLY);
    export_as(*descriptor, object);
    return VK_SUCCESS;
}

static VkResult export_memory(VkDevice device, const VkMemoryGetFdInfoKHR *wanted, int *descriptor)
{
    assert_ptr_equal(device, vulkan.device);
    assert_non_null(allocation_of(wanted->memory));
    return give_descriptor(allocation_of(wanted->memory)->as, descriptor);
}

/* ---- Semaphores ---- */

static bool step(const exported *fence, bool signals, uint64_t value)
{
    VkSemaphore semaphore = fence->object;
    uint64_t reached;
    if (!signals)
        return vkWaitSemaphores(vulkan.device,
                                &(VkSemaphoreWaitInfo){VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL,
                                                       0, 1, &semaphore, &value},
                                20000000000) == VK_SUCCESS;
    VK(vkGetSemaphoreCounterValue, vulkan.device, semaphore, &reached);
    const VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, semaphore,
                                          value};
    return value > reached && vkSignalSemaphore(vulkan.device, &signal) == VK_SUCCESS;
}

static VkResult create_semaphore(VkDevice device, const VkSemaphoreCreateInfo *wanted,
                                 const VkAllocationCallbacks *allocator, VkSemaphore *semaphore)
{
    VkSemaphoreTypeCreateInfo type = *(VkSemaphoreTypeCreateInfo *)in_chain(
        wanted, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    type.pNext = NULL;
    const VkResult result = vkCreateSemaphore(
        device, &(VkSemaphoreCreateInfo){wanted->sType, &type}, allocator, semaphore);
    if (in_chain(wanted, VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO))
        last_exportable = *semaphore;
    return result;
}

static VkResult export_semaphore(VkDevice device, const VkSemaphoreGetFdInfoKHR *wanted,
                                 int *descriptor)
{
    assert_ptr_equal(device, vulkan.device);
    assert_ptr_equal(wanted->semaphore, last_exportable);
    return give_descriptor((exported){TIMELINE_FD, wanted->semaphore, .step = step}, descriptor);
}

/* ---- The GPU ---- */

static void describe_semaphores(VkPhysicalDevice gpu,
                                const VkPhysicalDeviceExternalSemaphoreInfo *wanted,
                                VkExternalSemaphoreProperties *found)
{
    (void)gpu, (void)wanted;
    found->externalSemaphoreFeatures = VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT;
}

static void describe(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2 *found)
{
    vkGetPhysicalDeviceProperties2(gpu, found);
    identify_gpu(((VkPhysicalDeviceIDProperties *)found->pNext)->deviceUUID, VK_UUID_SIZE);
}

static PFN_vkVoidFunction find_for_device(VkDevice device, const char *name);

static PFN_vkVoidFunction ours_or(const char *name, PFN_vkVoidFunction real)
{
#define OURS(theirs, ours)      \
    if (!strcmp(name, #theirs)) \
    return (PFN_vkVoidFunction)(PFN_##theirs){ours}
    OURS(vkGetDeviceProcAddr, find_for_device);
    OURS(vkGetPhysicalDeviceProperties2, describe);
    OURS(vkGetPhysicalDeviceExternalSemaphoreProperties, describe_semaphores);
    OURS(vkCreateImage, create_image);
    OURS(vkAllocateMemory, allocate);
    OURS(vkFreeMemory, free_memory);
    OURS(vkGetMemoryFdKHR, export_memory);
    OURS(vkCreateSemaphore, create_semaphore);
    OURS(vkGetSemaphoreFdKHR, export_semaphore);
    return real;
}

static PFN_vkVoidFunction find_for_device(VkDevice device, const char *name)
{
    return refusable(name, ours_or(name, vkGetDeviceProcAddr(device, name)));
}

static PFN_vkVoidFunction find(VkInstance instance, const char *name)
{
    return ours_or(name, vkGetInstanceProcAddr(instance, name));
}

yf_vulkan_device disguise_vulkan(yf_vulkan_device real)
{
    vulkan = real;
    real.get_instance_proc_addr = find;
    return real;
}
