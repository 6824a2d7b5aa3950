#include "graphics/vulkan.h"

#include "graphics.h"
#include "report.h"

static yf_bridge *open_bridge(void *vulkan, const yf_bridge_options *options, yf_error *error)
{
    return yf_vulkan_bridge(vulkan, options, error);
}

void check_vulkan(yf_context *portable)
{
    VkInstance instance = open_instance(NULL, 0);
    VkPhysicalDevice gpus[MOST_VULKAN_GPUS];
    const uint32_t count = list_gpus(instance, gpus);
    if (!count)
        report_heading("Vulkan: missing: no loader, or no driver for it");
    for (uint32_t i = 0; i < count; i++) {
        const VkPhysicalDeviceProperties gpu = describe_gpu(gpus[i], (uint8_t[VK_UUID_SIZE]){0});
        yf_vulkan_device vulkan = open_gpu(instance, gpus[i], VK_NULL_HANDLE);
        report_heading("Vulkan: %s, driver %#x%s", gpu.deviceName, gpu.driverVersion,
                       vulkan.device ? "" : ": it gives no device of Vulkan 1.2 that can draw");
        for (yf_route route = YF_ROUTE_SHARED; vulkan.device && route <= YF_ROUTE_UPLOAD; route++)
            check_route(open_bridge, &vulkan, route, portable);
        close_device(&vulkan);
    }
    close_instance(instance);
}
