/* Real clips by the player's path, from the decoder through textures to a drawing, against the
 * reference's picture of a software decoder's frame. On a GPU that is NVDEC and shared textures. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "player/feed.h"
#include "player/vulkan/snapshot.h"
#include "shown.h"
#include "support/harness.h"

static void check_clip(const char *name, int index)
{
    char path[4096];
    const char *folder = getenv("YF_TEST_MEDIA");
    snprintf(path, sizeof path, "%s/%s", folder ? folder : MEDIA_FOLDER, name);
    if (access(path, R_OK) != 0)
        skip();
    const yf_vulkan_device vulkan =
        open_device(open_instance(NULL, 0), yf_context_device(context)->uuid, NULL);
    if (!vulkan.device)
        skip();
    yf_error error;
    feed f = {yf_vulkan_bridge(&vulkan, &(yf_bridge_options){context}, &error), {path}, true};
    assert_non_null(f.bridge);
    seek_feed(&f, 0);
    const picture *shown = NULL;
    for (int i = 0; i <= index; i++)
        shown = next_picture(&f);
    assert_non_null(shown);
    assert_int_equal(yf_reader_status(f.reader, 0).is_hardware, on_gpu());
    assert_int_equal(yf_textures_route(shown->textures, NULL),
                     on_gpu() ? YF_ROUTE_SHARED : YF_ROUTE_UPLOAD);

    yf_context *cpu = yf_open(&(yf_options){"cpu"}, NULL);
    yf_reader *reader =
        yf_reader_open(cpu, &(yf_input){path, .select.start = index}, 1, NULL, NULL);
    yf_frame frame;
    size_t count;
    assert_ok(yf_read_sources(reader, &frame, 1, &count, NULL, &error), error);
    const bool is_turned = frame.src.orientation % 2;
    const painter p = open_snapshot_painter(&vulkan);
    const snapshot s = open_snapshot(&p, is_turned ? frame.src.height : frame.src.width,
                                     is_turned ? frame.src.width : frame.src.height);
    take_snapshot(&p, &s, shown->textures, &shown->constants);
    assert_shows(snapshot_image(&p, &s), &frame.src);

    close_snapshot(&p, &s);
    close_painter(&p);
    yf_reader_close(reader);
    yf_close(cpu);
    close_feed(&f);
    yf_bridge_close(f.bridge);
    vkDestroyDevice(vulkan.device, NULL);
    vkDestroyInstance(vulkan.instance, NULL);
}

static void coded_1088_rows(NO_STATE) { check_clip("h264_1080p_concert.mov", 40); }
static void turned_4k_in_full_range(NO_STATE) { check_clip("h264_4k_fullrange_bt601_rot.mp4", 0); }
static void tone_mapped_hlg(NO_STATE) { check_clip("hevc_1080p_hlg_chart.mp4", 4); }
static void after_a_change_of_size(NO_STATE) { check_clip("h264_res_change.h264", 60); }

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(coded_1088_rows), TEST(turned_4k_in_full_range),
                                       TEST(tone_mapped_hlg), TEST(after_a_change_of_size)};
    yf_silence_ffmpeg();
    return RUN_ON_DEVICE(tests, argc, argv);
}
