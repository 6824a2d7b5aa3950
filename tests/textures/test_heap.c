/* Each allocation fails in turn, from opening a bridge to filling its textures. */
#include <stdio.h>
#include <string.h>

#include "player/vulkan/vulkan.h"
#include "support/harness.h"
#include "watch/watch.h"

enum { SIDE = 16 };

static yf_vulkan_device vulkan;

static bool fill_textures(yf_error *error)
{
    static uint8_t gray[SIDE * SIDE];
    yf_job job = {yf_image_packed(YF_FORMAT_GRAY, SIDE, SIDE, gray)};
    job.src.range = YF_RANGE_FULL;
    yf_context *cpu = yf_open(&(yf_options){"cpu"}, error);
    const yf_bridge_options options = {cpu, YF_ROUTE_UPLOAD};
    yf_bridge *bridge = cpu ? yf_vulkan_bridge(&vulkan, &options, error) : NULL;
    yf_textures *textures =
        bridge ? yf_textures_create(bridge, YF_FORMAT_RGBA, SIDE, SIDE, error) : NULL;
    const bool is_filled =
        textures && !yf_textures_acquire(textures, YF_READ_WRITE, NULL, &job.dst, error) &&
        !yf_convert(cpu, &job, 1, NULL, error) && !yf_textures_release(textures, error);
    yf_bridge_close(bridge);
    yf_close(cpu);
    return is_filled;
}

static void each_failure_is_an_error_and_leaks_nothing(NO_STATE)
{
    int for_bridges = 0, for_textures = 0;
    for (int passing = 0;; passing++) {
        yf_error error = {YF_OK};
        refuse_after(passing);
        const bool is_filled = fill_textures(&error);
        const bool was_refused = stop_refusing() != NULL;
        assert_int_equal(error.status, was_refused ? YF_ERROR_NO_MEMORY : YF_OK);
        assert_int_equal(is_filled, !was_refused);
        assert_int_equal(held_from(HEAP).count, 0);
        if (is_filled)
            break;
        for_bridges += strstr(error.message, "for a bridge") != NULL;
        for_textures += strstr(error.message, "for textures") != NULL;
    }
    assert_true(for_bridges > 0 && for_textures > 0);
}

int main(void)
{
    vulkan = open_device(open_instance(NULL, 0), (uint8_t[16]){0}, VK_NULL_HANDLE);
    if (!vulkan.device) {
        puts("skipped: Vulkan has no device here");
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failure_is_an_error_and_leaks_nothing)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    vkDestroyDevice(vulkan.device, NULL);
    vkDestroyInstance(vulkan.instance, NULL);
    return failures != 0;
}
