#include "snapshot.h"

painter open_snapshot_painter(const yf_vulkan_device *vulkan)
{
    return open_painter(vulkan, VK_FORMAT_R8G8B8A8_UNORM, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
}

snapshot open_snapshot(const painter *p, int width, int height)
{
    VkDevice device = p->vulkan.device;
    const VkImageCreateInfo image = {
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = p->format,
        .extent = {width, height, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                 VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    const VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                       .size = yf_image_size(YF_FORMAT_RGBA, width, height),
                                       .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    snapshot s;
    VkMemoryRequirements needs;
    VK(vkCreateImage, device, &image, NULL, &s.image);
    vkGetImageMemoryRequirements(device, s.image, &needs);
    s.image_memory = allocate_memory(&p->vulkan, needs, false);
    VK(vkBindImageMemory, device, s.image, s.image_memory, 0);
    VK(vkCreateBuffer, device, &buffer, NULL, &s.buffer);
    vkGetBufferMemoryRequirements(device, s.buffer, &needs);
    s.buffer_memory = allocate_memory(&p->vulkan, needs, true);
    VK(vkBindBufferMemory, device, s.buffer, s.buffer_memory, 0);
    VK(vkMapMemory, device, s.buffer_memory, 0, VK_WHOLE_SIZE, 0, &s.pixels);
    s.canvas = open_canvas(p, s.image, (VkExtent2D){width, height});
    return s;
}

void close_snapshot(const painter *p, const snapshot *s)
{
    VkDevice device = p->vulkan.device;
    close_canvas(p, &s->canvas);
    vkDestroyBuffer(device, s->buffer, NULL);
    vkDestroyImage(device, s->image, NULL);
    vkFreeMemory(device, s->buffer_memory, NULL);
    vkFreeMemory(device, s->image_memory, NULL);
}

void take_snapshot(const painter *p, const snapshot *s, const yf_textures *frame,
                   const yf_shader_constants *constants)
{
    const canvas *c = &s->canvas;
    const VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1},
                                   .imageExtent = {c->size.width, c->size.height, 1}};
    const VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                     VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    record_frame(p, c, frame, constants,
                 yf_make_rect(0, 0, (int)c->size.width, (int)c->size.height));
    vkCmdCopyImageToBuffer(c->commands, s->image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, s->buffer,
                           1, &all);
    vkCmdPipelineBarrier(c->commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0,
                         1, &to_host, 0, NULL, 0, NULL);
    submit_canvas(p, c, VK_NULL_HANDLE);
}

yf_image snapshot_image(const painter *p, const snapshot *s)
{
    const VkMappedMemoryRange all = {VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, NULL, s->buffer_memory,
                                     0, VK_WHOLE_SIZE};
    await_canvas(p, &s->canvas);
    VK(vkInvalidateMappedMemoryRanges, p->vulkan.device, 1, &all);
    return yf_image_packed(YF_FORMAT_RGBA, (int)s->canvas.size.width, (int)s->canvas.size.height,
                           s->pixels);
}
