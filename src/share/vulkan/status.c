/* Turns a VkResult into our status and message. */
#include "share/vulkan/vulkan.h"

yf_status yf_vk_status(VkResult result, const char *function, yf_error *error)
{
    if (result == VK_SUCCESS)
        return YF_OK;
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        return yf_fail(error, YF_ERROR_NO_MEMORY, "%s is out of memory", function);
    return yf_fail(error, YF_ERROR_DEVICE, "%s failed with VkResult %d%s", function, result,
                   result == VK_ERROR_DEVICE_LOST ? ": the device is lost" : "");
}
