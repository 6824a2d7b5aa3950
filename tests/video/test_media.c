/* Real clips, from the folder in YF_TEST_MEDIA or beside the checkout. Skipped without it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clips.h"

typedef struct facts {
    const char *name;
    size_t frames;
    int32_t width, height;
    yf_matrix matrix;
    yf_range range;
    bool is_guessed;
    yf_transfer transfer;
    yf_orientation orientation;
} facts;

static const facts media[] = {
    {"h264_1080p_concert.mov", 100, 1920, 1080, YF_MATRIX_BT709, YF_RANGE_LIMITED},
    {"h264_720p_person.mp4", 247, 1280, 720, YF_MATRIX_BT709, YF_RANGE_LIMITED},
    {"h264_432p_cars_bt601.mp4", 377, 768, 432, YF_MATRIX_BT601, YF_RANGE_LIMITED},
    {"h264_480p_person_fullrange.mkv", 51, 640, 480, YF_MATRIX_BT601, YF_RANGE_FULL, true},
    {"h264_4k_fullrange_bt601_rot.mp4", 18, 3840, 2160, YF_MATRIX_BT601, YF_RANGE_FULL,
     .orientation = YF_TURN_90},
    {"h264_720p_444.mp4", 280, 1280, 720, YF_MATRIX_BT709, YF_RANGE_LIMITED, true},
    {"h264_res_change.h264", 96, 848, 464, YF_MATRIX_BT601, YF_RANGE_LIMITED, true},
    {"hevc_1080p_pq.mp4", 28, 1920, 1080, YF_MATRIX_BT2020, YF_RANGE_LIMITED,
     .transfer = YF_TRANSFER_PQ},
    {"hevc_1080p_hlg_chart.mp4", 9, 1920, 1080, YF_MATRIX_BT2020, YF_RANGE_LIMITED,
     .transfer = YF_TRANSFER_HLG},
    {"av1_8bit_face.mp4", 30, 1080, 720, YF_MATRIX_BT709, YF_RANGE_LIMITED, true},
    {"vp9_odd_161x121.webm", 30, 161, 121, YF_MATRIX_BT601, YF_RANGE_LIMITED, true},
    {"av1_422_8bit_odd.avif", 1, 1203, 799, YF_MATRIX_BT2020, YF_RANGE_LIMITED},
    {"jpeg_paris.jpg", 1, 403, 302, YF_MATRIX_BT601, YF_RANGE_FULL},
    {"face_astronaut.png", 1, 512, 512, YF_MATRIX_UNSET, YF_RANGE_FULL},
};

static const yf_job to_tensor = {
    .dst = {YF_FORMAT_RGB_CHW_F32, 96, 96}, .fit = YF_FIT_LETTERBOX, .filter = YF_FILTER_LINEAR};

static const char *folder(void)
{
    const char *chosen = getenv("YF_TEST_MEDIA");
    return chosen ? chosen : MEDIA_FOLDER;
}

static yf_input input_for(const facts *file)
{
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder(), file->name);
    return (yf_input){path};
}

static void assert_as_known(const clip *read, const facts *file)
{
    const yf_image *image = &read->info.image;
    assert_int_equal(read->count, file->frames);
    assert_true(image->width == file->width && image->height == file->height);
    assert_true(image->matrix == file->matrix && image->range == file->range);
    assert_true(image->transfer == file->transfer && image->orientation == file->orientation);
    assert_int_equal(read->notices.count[YF_NOTICE_GUESSED], file->is_guessed);
    assert_int_equal(read->notices.count[YF_NOTICE_CHANGED], !!strstr(file->name, "change"));
    assert_int_equal(read->status.damaged, 0);
}

static void assert_same_frames_by_seeking(const clip *all, const facts *file)
{
    yf_input input = input_for(file);
    input.select.evenly = 3;
    clip some = read_clip(input, to_tensor);
    assert_int_equal(some.count, 3);
    for (size_t i = 0; i < some.count; i++) {
        const size_t index = (i * (all->count - 1) + 1) / 2;
        assert_int_equal(some.frames[i].index, index);
        assert_true(some.frames[i].time == all->frames[index].time);
        assert_memory_equal(pixels_of(&some, i), pixels_of(all, index), some.frame_size);
    }
    free_clip(&some);
}

static void assert_same_as_software(const clip *read, const facts *file)
{
    clip software = try_reading(input_for(file), to_tensor,
                                (yf_reader_options){.decoder = YF_DECODER_SOFTWARE});
    assert_true(software.count == read->count && !software.status.is_hardware);
    const float *expected = (const float *)software.pixels, *got = (const float *)read->pixels;
    float worst = 0;
    for (size_t i = 0; i < read->count * read->frame_size / sizeof *got; i++)
        worst = fmaxf(worst, isfinite(got[i]) ? fabsf(got[i] - expected[i]) : INFINITY);
    print_message("  %s, at most %g from software\n",
                  read->status.is_hardware ? "NVDEC" : "uploaded", (double)worst);
    assert_true(worst <= 1.0F / 1024);
    const bool is_still = file->frames == 1;
    assert_int_equal(read->notices.count[YF_NOTICE_SOFTWARE],
                     !read->status.is_hardware && !is_still);
    free_clip(&software);
}

static void reads_as_known(void **state)
{
    const facts *file = *state;
    clip read = read_clip(input_for(file), to_tensor);
    assert_as_known(&read, file);
    if (on_cuda())
        assert_same_as_software(&read, file);
    assert_same_frames_by_seeking(&read, file);
    free_clip(&read);
}

int main(int argc, char **argv)
{
    if (access(folder(), R_OK) != 0) {
        printf("skipped: there are no clips in %s\n", folder());
        return SKIPPED;
    }
    yf_silence_ffmpeg();
    struct CMUnitTest tests[COUNT(media)];
    for (size_t i = 0; i < COUNT(media); i++)
        tests[i] =
            (struct CMUnitTest){media[i].name, reads_as_known, .initial_state = (void *)&media[i]};
    return RUN_ON_DEVICE(tests, argc, argv);
}
