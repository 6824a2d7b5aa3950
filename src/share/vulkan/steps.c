/* The commands that pass a frame between the graphics queue and the jobs. They are recorded
 * once. */
#include "share/vulkan/vulkan.h"

#define ANY_ACCESS (VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT)
#define THEIR_LAYOUT VK_IMAGE_LAYOUT_MAX_ENUM /* stands for that of each plane */
#define OUTSIDE VK_QUEUE_FAMILY_EXTERNAL
#define SAME VK_QUEUE_FAMILY_IGNORED

/* Records a full barrier that changes the layout or the queue family of every plane. */
static void move_images(const yf_vk_textures *textures, VkCommandBuffer commands,
                        VkImageLayout from, VkImageLayout to, uint32_t giver, uint32_t taker)
{
    VkImageMemoryBarrier barriers[3];
    for (int p = 0; p < textures->fenced.base.planes; p++) {
        const yf_vulkan_texture *plane = &textures->planes[p];
        barriers[p] = (VkImageMemoryBarrier){
            VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
            .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
            .dstAccessMask = ANY_ACCESS,
            .oldLayout = from == THEIR_LAYOUT ? plane->layout : from,
            .newLayout = to == THEIR_LAYOUT ? plane->layout : to,
            .srcQueueFamilyIndex = giver,
            .dstQueueFamilyIndex = taker,
            .image = plane->image,
            .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
        };
    }
    textures->vk->vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL,
                                       (uint32_t)textures->fenced.base.planes, barriers);
}

/* Records a barrier that takes the buffer or gives it back. Between copies it belongs to CUDA or to
 * the host. */
static void move_buffer(const yf_vk_textures *textures, VkCommandBuffer commands, bool takes)
{
    const bool is_shared = textures->fenced.base.route == YF_ROUTE_COPY;
    const uint32_t ours = is_shared ? textures->vk->given.queue_family : SAME;
    const uint32_t theirs = is_shared ? OUTSIDE : SAME;
    const VkBufferMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = ANY_ACCESS | VK_ACCESS_HOST_READ_BIT,
        .srcQueueFamilyIndex = takes ? theirs : ours,
        .dstQueueFamilyIndex = takes ? ours : theirs,
        .buffer = textures->buffer,
        .size = VK_WHOLE_SIZE,
    };
    textures->vk->vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT |
                                           VK_PIPELINE_STAGE_HOST_BIT,
                                       0, 0, NULL, 1, &barrier, 0, NULL);
}

static void record_copy(const yf_vk_textures *textures, VkCommandBuffer commands, bool to_images)
{
    const yf_fenced *fenced = &textures->fenced;
    const VkImageLayout layout =
        to_images ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    move_buffer(textures, commands, true);
    move_images(textures, commands, THEIR_LAYOUT, layout, SAME, SAME);
    for (int p = 0; p < fenced->base.planes; p++) {
        const yf_texture_shape shape = fenced->base.shapes[p];
        const VkBufferImageCopy copy = {
            .bufferOffset = (VkDeviceSize)fenced->offsets[p],
            .bufferRowLength =
                (uint32_t)(fenced->pitches[p] / shape.channels / shape.channel_bytes),
            .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1},
            .imageExtent = {(uint32_t)shape.width, (uint32_t)shape.height, 1},
        };
        VkImage image = textures->planes[p].image;
        if (to_images)
            textures->vk->vkCmdCopyBufferToImage(commands, textures->buffer, image, layout, 1,
                                                 &copy);
        else
            textures->vk->vkCmdCopyImageToBuffer(commands, image, layout, textures->buffer, 1,
                                                 &copy);
    }
    move_images(textures, commands, layout, THEIR_LAYOUT, SAME, SAME);
    move_buffer(textures, commands, false);
}

/* A change of owner keeps the layout, since CUDA has no barrier that could match a change of it. */
static void record_step(const yf_vk_textures *textures, yf_fence_step step)
{
    const VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
    const uint32_t ours = textures->vk->given.queue_family;
    VkCommandBuffer commands = textures->steps[step];
    if (step == YF_NOTHING) {
        move_images(textures, commands, VK_IMAGE_LAYOUT_UNDEFINED, THEIR_LAYOUT, SAME, SAME);
    } else if (textures->fenced.base.route != YF_ROUTE_SHARED) {
        record_copy(textures, commands, step == YF_TO_GRAPHICS);
    } else if (step == YF_TO_JOBS) {
        move_images(textures, commands, THEIR_LAYOUT, general, SAME, SAME);
        move_images(textures, commands, general, general, ours, OUTSIDE);
    } else {
        move_images(textures, commands, general, general, OUTSIDE, ours);
        move_images(textures, commands, general, THEIR_LAYOUT, SAME, SAME);
    }
}

static yf_status submit(yf_fenced *fenced, yf_fence_step step, uint64_t value, yf_error *error)
{
    yf_vk_textures *textures = (yf_vk_textures *)fenced;
    const yf_vk *vk = textures->vk;
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkTimelineSemaphoreSubmitInfo values = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                                  NULL,
                                                  1,
                                                  &value,
                                                  1,
                                                  &(uint64_t){value + 1}};
    const VkSubmitInfo batch = {
        VK_STRUCTURE_TYPE_SUBMIT_INFO,
        &values,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = &textures->fence,
        .pWaitDstStageMask = &stage,
        .commandBufferCount = step != YF_NOTHING || !textures->has_layout,
        .pCommandBuffers = &textures->steps[step],
        .signalSemaphoreCount = 1,
        .pSignalSemaphores = &textures->fence,
    };
    YF_VK(vkQueueSubmit, vk->given.queue, 1, &batch, VK_NULL_HANDLE);
    textures->has_layout = true;
    return YF_OK;
}

static yf_status wait_on_host(yf_fenced *fenced, uint64_t value, yf_error *error)
{
    const yf_vk_textures *textures = (yf_vk_textures *)fenced;
    const yf_vk *vk = textures->vk;
    const VkSemaphoreWaitInfo wanted = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                                        .pSemaphores = &textures->fence, .pValues = &value};
    YF_VK(vkWaitSemaphores, vk->device, &wanted, UINT64_MAX);
    return YF_OK;
}

yf_status yf_vk_record(yf_vk_textures *textures, yf_error *error)
{
    static const yf_fence_calls calls = {submit, wait_on_host};
    const yf_vk *vk = textures->vk;
    const VkCommandBufferAllocateInfo three = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               .commandPool = vk->pool, .commandBufferCount = 3};
    const VkCommandBufferBeginInfo reused = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                             .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    YF_VK(vkAllocateCommandBuffers, vk->device, &three, textures->steps);
    for (yf_fence_step step = 0; step <= YF_NOTHING; step++) {
        YF_VK(vkBeginCommandBuffer, textures->steps[step], &reused);
        record_step(textures, step);
        YF_VK(vkEndCommandBuffer, textures->steps[step]);
    }
    textures->fenced.calls = &calls;
    return yf_submit_step(&textures->fenced, YF_NOTHING, error);
}
