/* The suite on Vulkan, drawn by the player's own code. A stand-in is the path of the CUDA emulator.
 */
#include <dirent.h>
#include <string.h>

#include "cuda_stand_in.h"
#include "player/vulkan/snapshot.h"
#include "rig.h"
#include "vulkan_stand_in.h"

static yf_vulkan_device vulkan;
static painter brush;
static snapshot snapshots[SLOTS];

bool open_rig(void)
{
    uint8_t uuid[16] = {0};
    yf_context *gpu = stand_in ? NULL : yf_open(&(yf_options){"cuda"}, NULL);
    vulkan = open_device(open_instance(NULL, 0), gpu ? yf_context_device(gpu)->uuid : uuid, NULL);
    yf_close(gpu);
    if (!vulkan.device)
        return false;
    const VkPhysicalDeviceProperties chosen = describe_gpu(vulkan.physical_device, uuid);
    print_message("Vulkan: %s\n", chosen.deviceName);
    if (stand_in && chosen.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
        return false;
    if (stand_in) {
        load_cuda_stand_in(stand_in);
        vulkan = disguise_vulkan(vulkan);
    }
    brush = open_snapshot_painter(&vulkan);
    return true;
}

void close_rig(void)
{
    for (int slot = 0; slot < SLOTS; slot++)
        if (snapshots[slot].image)
            close_snapshot(&brush, &snapshots[slot]);
    close_painter(&brush);
    vkDestroyDevice(vulkan.device, NULL);
    vkDestroyInstance(vulkan.instance, NULL);
}

yf_bridge *open_bridge(yf_bridge_options options, yf_error *error)
{
    return yf_vulkan_bridge(&vulkan, &options, error);
}

void draw(int slot, const yf_textures *frame, const yf_shader_constants *constants, int width,
          int height)
{
    snapshot *s = &snapshots[slot];
    if (memcmp(&s->canvas.size, &(VkExtent2D){width, height}, sizeof(VkExtent2D)) != 0) {
        if (s->image)
            close_snapshot(&brush, s);
        *s = open_snapshot(&brush, width, height);
    }
    take_snapshot(&brush, s, frame, constants);
}

yf_image drawn(int slot) { return snapshot_image(&brush, &snapshots[slot]); }

static void begin_commands(const canvas *c)
{
    await_canvas(&brush, c);
    VK(vkResetCommandPool, vulkan.device, c->pool, 0);
    VK(vkBeginCommandBuffer, c->commands,
       &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
}

static void change_layout(const canvas *c, VkImage image, VkImageLayout from, VkImageLayout to)
{
    const VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          NULL,
                                          VK_ACCESS_MEMORY_WRITE_BIT,
                                          VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                          from,
                                          to,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          image,
                                          {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(c->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

void copy_drawn(int slot, const yf_textures *rgba)
{
    const canvas *c = &snapshots[slot].canvas;
    const yf_vulkan_texture target = yf_vulkan_plane(rgba, 0);
    const VkImageLayout layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    const VkImageSubresourceLayers all = {VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1};
    begin_commands(c);
    change_layout(c, target.image, target.layout, layout);
    vkCmdCopyImage(c->commands, snapshots[slot].image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                   target.image, layout, 1,
                   &(VkImageCopy){all, {0}, all, {0}, {c->size.width, c->size.height, 1}});
    change_layout(c, target.image, layout, target.layout);
    submit_canvas(&brush, c, VK_NULL_HANDLE);
}

int count_objects(void)
{
    int count = cuda ? cuda->objects : 0;
    DIR *descriptors = opendir("/proc/self/fd");
    while (readdir(descriptors))
        count++;
    closedir(descriptors);
    return count;
}

/* ---- Imports ---- */

static void exportable_images_are_imported_once(NO_STATE)
{
    yf_error error;
    yf_bridge *maker = open_bridge((yf_bridge_options){context, route}, &error);
    const yf_textures *theirs = yf_textures_create(maker, YF_FORMAT_P010, 33, 21, &error);
    const yf_vulkan_texture planes[] = {yf_vulkan_plane(theirs, 0), yf_vulkan_plane(theirs, 1)};
    assert_null(yf_vulkan_plane(theirs, 2).image);

    yf_textures *imported = yf_vulkan_import(bridge, YF_FORMAT_P010, 33, 21, planes, &error);
    const int imports = count_imports();
    assert_ptr_equal(yf_vulkan_import(bridge, YF_FORMAT_P010, 33, 21, planes, &error), imported);
    assert_int_equal(count_imports(), imports);
    assert_null(yf_vulkan_import(bridge, YF_FORMAT_UV16, 17, 11, planes + 1, &error));
    assert_contains(error.message, "already a plane of 33x21 p010le");

    check_shared_import(imported, theirs);
    yf_bridge_close(maker);
}

static void any_image_is_imported_by_copy(NO_STATE)
{
    draw_for_import();
    yf_error error;
    yf_vulkan_texture target = {snapshots[0].image, VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    yf_bridge *other = open_bridge((yf_bridge_options){context}, &error);
    assert_null(yf_vulkan_import(other, YF_FORMAT_RGBA, 40, 30, &target, &error));
    assert_contains(error.message, "planes[0].layout is unset");
    target.layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    assert_null(yf_vulkan_import(other, YF_FORMAT_RGBA, 40, 30, &target, &error));
    assert_contains(error.message, "needs TRANSFER_SRC and TRANSFER_DST");
    target.usage |= VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    yf_textures *imported = yf_vulkan_import(other, YF_FORMAT_RGBA, 40, 30, &target, &error);
    check_copied_import(imported);
    yf_bridge_close(other);
}

/* ---- Failures. The validation layer reports any object that is left. ---- */

static void a_failure_to_open_or_to_upload_is_an_error(NO_STATE)
{
    if (!stand_in || route != YF_ROUTE_UPLOAD)
        skip();
    yf_error error;
    fail_call(1);
    assert_null(open_bridge((yf_bridge_options){context, route}, &error));
    assert_string_equal(error.message, "vkCreateCommandPool is out of memory");
    check_each_failure();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(exportable_images_are_imported_once),
                                       TEST(any_image_is_imported_by_copy),
                                       TEST(a_failure_to_open_or_to_upload_is_an_error)};
    return run_suite(tests, COUNT(tests), argc, argv);
}
