/* Draws a frame's Y and UV textures onto an image. */
#ifndef PLAYER_PAINTER_H
#define PLAYER_PAINTER_H

#include "vulkan.h"

typedef struct painter {
    yf_vulkan_device vulkan;
    VkFormat format;
    VkRenderPass pass;
    VkSampler sampler;
    VkDescriptorSetLayout bindings;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} painter;

/* For images of `format`, which it leaves in `layout`. */
painter open_painter(const yf_vulkan_device *vulkan, VkFormat format, VkImageLayout layout);
void close_painter(const painter *p);

/* An image to draw on, with what one drawing needs while it is under way. */
typedef struct canvas {
    VkExtent2D size;
    VkImageView view;
    VkFramebuffer framebuffer;
    VkDescriptorPool descriptors;
    VkDescriptorSet planes;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence done;
} canvas;

canvas open_canvas(const painter *p, VkImage image, VkExtent2D size);
void close_canvas(const painter *p, const canvas *c);

/* Waits for the canvas's last drawing. */
void await_canvas(const painter *p, const canvas *c);

/* Waits so too, and records into its commands the frame at `placed`, with black around it. */
void record_frame(const painter *p, const canvas *c, const yf_textures *frame,
                  const yf_shader_constants *constants, yf_rect placed);

/* Ends and submits the commands. The semaphore is optional. */
void submit_canvas(const painter *p, const canvas *c, VkSemaphore signalled);

#endif
