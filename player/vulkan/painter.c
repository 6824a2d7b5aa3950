#include "painter.h"

static const uint32_t vertex_code[] = {
#include "frame.vert.inc"
};
static const uint32_t fragment_code[] = {
#include "frame.frag.inc"
};

/* ---- The pipeline ---- */

static VkRenderPass make_pass(VkDevice device, VkFormat format, VkImageLayout layout)
{
    const VkAttachmentDescription image = {.format = format,
                                           .samples = VK_SAMPLE_COUNT_1_BIT,
                                           .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                           .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                           .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                           .finalLayout = layout};
    const VkSubpassDescription only = {
        .colorAttachmentCount = 1,
        .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL}};
    const VkPipelineStageFlags drawing = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    const VkPipelineStageFlags copying = VK_PIPELINE_STAGE_TRANSFER_BIT;
    const VkAccessFlags drawn = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
    const VkSubpassDependency order[] = {
        {VK_SUBPASS_EXTERNAL, 0, drawing | copying, drawing, 0, drawn},
        {0, VK_SUBPASS_EXTERNAL, drawing, copying, drawn, VK_ACCESS_TRANSFER_READ_BIT}};
    const VkRenderPassCreateInfo wanted = {
        VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, NULL, 0, 1, &image, 1, &only, 2, order};
    VkRenderPass pass;
    VK(vkCreateRenderPass, device, &wanted, NULL, &pass);
    return pass;
}

static void make_layout(painter *p)
{
    VkDevice device = p->vulkan.device;
    VK(vkCreateSampler, device, &(VkSamplerCreateInfo){VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO}, NULL,
       &p->sampler);
    const VkDescriptorSetLayoutBinding planes = {0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 2,
                                                 VK_SHADER_STAGE_FRAGMENT_BIT};
    const VkDescriptorSetLayoutCreateInfo bindings = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
        .pBindings = &planes};
    VK(vkCreateDescriptorSetLayout, device, &bindings, NULL, &p->bindings);
    const VkPushConstantRange constants = {VK_SHADER_STAGE_FRAGMENT_BIT, 0,
                                           sizeof(yf_shader_constants)};
    const VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, &p->bindings, 1, &constants};
    VK(vkCreatePipelineLayout, device, &layout, NULL, &p->layout);
}

static VkPipelineShaderStageCreateInfo make_stage(VkDevice device, VkShaderStageFlagBits kind,
                                                  const uint32_t *code, size_t bytes)
{
    const VkShaderModuleCreateInfo wanted = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                             .codeSize = bytes, .pCode = code};
    VkPipelineShaderStageCreateInfo stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = kind, .pName = "main"};
    VK(vkCreateShaderModule, device, &wanted, NULL, &stage.module);
    return stage;
}

static void make_pipeline(painter *p)
{
    VkDevice device = p->vulkan.device;
    const VkPipelineShaderStageCreateInfo stages[] = {
        make_stage(device, VK_SHADER_STAGE_VERTEX_BIT, vertex_code, sizeof vertex_code),
        make_stage(device, VK_SHADER_STAGE_FRAGMENT_BIT, fragment_code, sizeof fragment_code)};
    const VkPipelineVertexInputStateCreateInfo vertices = {
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo triangles = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineViewportStateCreateInfo viewport = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
        .scissorCount = 1};
    const VkPipelineRasterizationStateCreateInfo filled = {
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples = {
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineColorBlendStateCreateInfo opaque = {
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
        .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 15}};
    const VkPipelineDynamicStateCreateInfo dynamic = {
        VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, .dynamicStateCount = 2,
        .pDynamicStates = (VkDynamicState[]){VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR}};
    const VkGraphicsPipelineCreateInfo wanted = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState = &vertices,
        .pInputAssemblyState = &triangles,
        .pViewportState = &viewport,
        .pRasterizationState = &filled,
        .pMultisampleState = &samples,
        .pColorBlendState = &opaque,
        .pDynamicState = &dynamic,
        .layout = p->layout,
        .renderPass = p->pass,
    };
    VK(vkCreateGraphicsPipelines, device, VK_NULL_HANDLE, 1, &wanted, NULL, &p->pipeline);
    for (int i = 0; i < 2; i++)
        vkDestroyShaderModule(device, stages[i].module, NULL);
}

painter open_painter(const yf_vulkan_device *vulkan, VkFormat format, VkImageLayout layout)
{
    painter p = {*vulkan, format, make_pass(vulkan->device, format, layout)};
    make_layout(&p);
    make_pipeline(&p);
    return p;
}

void close_painter(const painter *p)
{
    VkDevice device = p->vulkan.device;
    vkDestroyPipeline(device, p->pipeline, NULL);
    vkDestroyPipelineLayout(device, p->layout, NULL);
    vkDestroyDescriptorSetLayout(device, p->bindings, NULL);
    vkDestroySampler(device, p->sampler, NULL);
    vkDestroyRenderPass(device, p->pass, NULL);
}

/* ---- Canvases ---- */

canvas open_canvas(const painter *p, VkImage image, VkExtent2D size)
{
    VkDevice device = p->vulkan.device;
    canvas c = {size};
    const VkImageViewCreateInfo view = {
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = image, .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = p->format, .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    VK(vkCreateImageView, device, &view, NULL, &c.view);
    const VkFramebufferCreateInfo framebuffer = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                 NULL,
                                                 0,
                                                 p->pass,
                                                 1,
                                                 &c.view,
                                                 size.width,
                                                 size.height,
                                                 1};
    VK(vkCreateFramebuffer, device, &framebuffer, NULL, &c.framebuffer);

    const VkDescriptorPoolCreateInfo descriptors = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 2}};
    VK(vkCreateDescriptorPool, device, &descriptors, NULL, &c.descriptors);
    const VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                             c.descriptors, 1, &p->bindings};
    VK(vkAllocateDescriptorSets, device, &set, &c.planes);

    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = p->vulkan.queue_family};
    VK(vkCreateCommandPool, device, &pool, NULL, &c.pool);
    const VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                  .commandPool = c.pool, .commandBufferCount = 1};
    VK(vkAllocateCommandBuffers, device, &commands, &c.commands);
    const VkFenceCreateInfo done = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO,
                                    .flags = VK_FENCE_CREATE_SIGNALED_BIT};
    VK(vkCreateFence, device, &done, NULL, &c.done);
    return c;
}

void await_canvas(const painter *p, const canvas *c)
{
    VK(vkWaitForFences, p->vulkan.device, 1, &c->done, VK_TRUE, UINT64_MAX);
}

void close_canvas(const painter *p, const canvas *c)
{
    VkDevice device = p->vulkan.device;
    await_canvas(p, c);
    vkDestroyFence(device, c->done, NULL);
    vkDestroyCommandPool(device, c->pool, NULL);
    vkDestroyDescriptorPool(device, c->descriptors, NULL);
    vkDestroyFramebuffer(device, c->framebuffer, NULL);
    vkDestroyImageView(device, c->view, NULL);
}

/* ---- Drawing ---- */

static void bind_planes(const painter *p, const canvas *c, const yf_textures *frame)
{
    VkDescriptorImageInfo planes[2];
    for (int i = 0; i < 2; i++) {
        const yf_vulkan_texture plane = yf_vulkan_plane(frame, i);
        planes[i] = (VkDescriptorImageInfo){p->sampler, plane.view, plane.layout};
    }
    const VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = c->planes, .descriptorCount = 2,
        .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .pImageInfo = planes};
    vkUpdateDescriptorSets(p->vulkan.device, 1, &write, 0, NULL);
    vkCmdBindDescriptorSets(c->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, p->layout, 0, 1,
                            &c->planes, 0, NULL);
}

void record_frame(const painter *p, const canvas *c, const yf_textures *frame,
                  const yf_shader_constants *constants, yf_rect placed)
{
    const VkViewport viewport = {
        (float)placed.x, (float)placed.y, (float)placed.width, (float)placed.height, 0, 1};
    const VkRect2D scissor = {{placed.x, placed.y}, {placed.width, placed.height}};
    const VkRenderPassBeginInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                        NULL,
                                        p->pass,
                                        c->framebuffer,
                                        {.extent = c->size},
                                        1,
                                        &(VkClearValue){.color.float32 = {0, 0, 0, 1}}};
    await_canvas(p, c);
    VK(vkResetCommandPool, p->vulkan.device, c->pool, 0);
    VK(vkBeginCommandBuffer, c->commands,
       &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
    vkCmdBeginRenderPass(c->commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(c->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, p->pipeline);
    bind_planes(p, c, frame);
    vkCmdPushConstants(c->commands, p->layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof *constants,
                       constants);
    vkCmdSetViewport(c->commands, 0, 1, &viewport);
    vkCmdSetScissor(c->commands, 0, 1, &scissor);
    vkCmdDraw(c->commands, 3, 1, 0, 0);
    vkCmdEndRenderPass(c->commands);
}

void submit_canvas(const painter *p, const canvas *c, VkSemaphore signalled)
{
    const VkSubmitInfo batch = {
        VK_STRUCTURE_TYPE_SUBMIT_INFO,   .commandBufferCount = 1,
        .pCommandBuffers = &c->commands, .signalSemaphoreCount = signalled != VK_NULL_HANDLE,
        .pSignalSemaphores = &signalled,
    };
    VK(vkEndCommandBuffer, c->commands);
    VK(vkResetFences, p->vulkan.device, 1, &c->done);
    VK(vkQueueSubmit, p->vulkan.queue, 1, &batch, c->done);
}
