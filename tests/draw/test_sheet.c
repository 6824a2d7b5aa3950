/* Contact sheets of results that lie on the device. Python's tests go through every layout. */
#include <yuvfuse/sheet.h>

#include "support/harness.h"

enum { WIDTH = 8, HEIGHT = 4, PATCH = 2, FRAMES = 2, GAP = 4, VALUES_A_FRAME = 3 * WIDTH * HEIGHT };

static uint8_t frames[FRAMES][HEIGHT][WIDTH][3];

/* Frame 0 becomes planes of BGR, and frame 1 patches with the channels last. */
static void make_jobs(yf_job jobs[FRAMES], void *tensor)
{
    for (size_t i = 0; i < sizeof frames; i++)
        ((uint8_t *)frames)[i] = (uint8_t)(i * 37);
    for (int i = 0; i < FRAMES; i++) {
        const yf_format format = i ? YF_FORMAT_RGB_HWC_F32 : YF_FORMAT_BGR_CHW_F32;
        jobs[i] = (yf_job){yf_image_packed(YF_FORMAT_RGB24, WIDTH, HEIGHT, frames[i]),
                           yf_image_packed(format, WIDTH, HEIGHT, tensor),
                           .normalize = {1, {0.4F, 0.5F, 0.6F}, {0.2F, 0.3F, 0.4F}}};
        jobs[i].dst.memory = yf_context_device(context)->memory;
    }
    const int64_t patch = sizeof(float[PATCH][PATCH][3]);
    jobs[1].dst.planes[0] = (yf_plane){tensor, .offset = sizeof(float[VALUES_A_FRAME])};
    jobs[1].patches = (yf_patches){.x = {{PATCH, .stride = patch}},
                                   .y = {{PATCH, .stride = patch * (WIDTH / PATCH)}}};
}

static void tensors_become_their_frames_again(NO_STATE)
{
    yf_error error;
    yf_job jobs[FRAMES];
    void *tensor = yf_alloc(context, sizeof(float[FRAMES][VALUES_A_FRAME]), &error);
    make_jobs(jobs, tensor);
    assert_ok(yf_convert(context, jobs, FRAMES, NULL, &error), error);

    const yf_sheet sheet = {jobs, FRAMES};
    uint8_t pixels[HEIGHT][WIDTH + GAP + WIDTH][3];
    yf_image image;
    assert_ok(yf_sheet_describe(&sheet, &image, &error), error);
    assert_int_equal(yf_image_size(image.format, image.width, image.height), sizeof pixels);
    assert_ok(yf_sheet_draw(context, &sheet, pixels, NULL, &error), error);
    for (int y = 0; y < HEIGHT; y++) {
        assert_memory_equal(pixels[y], frames[0][y], sizeof frames[0][y]);
        assert_int_equal(pixels[y][WIDTH][0] & pixels[y][WIDTH + GAP - 1][2], 255);
        assert_memory_equal(pixels[y][WIDTH + GAP], frames[1][y], sizeof frames[1][y]);
    }
    yf_free(context, tensor);
}

static void assert_refused(const yf_sheet *sheet, const char *words)
{
    yf_error error;
    assert_int_equal(yf_sheet_describe(sheet, &(yf_image){0}, &error), YF_ERROR_INVALID);
    assert_contains(error.message, words);
}

static void mistakes_are_named(NO_STATE)
{
    yf_job jobs[FRAMES];
    make_jobs(jobs, NULL);
    assert_refused(NULL, "at least one job");
    assert_refused(&(yf_sheet){jobs, FRAMES, .clip_length = 3}, "no multiple of clip_length");
    assert_refused(&(yf_sheet){jobs, FRAMES, .longest_side = -1}, "longest_side is -1");
    jobs[1].patches.x[0].size = 3;
    assert_refused(&(yf_sheet){jobs, FRAMES}, "job 1: patches.x[0].size is 3");
    jobs[0].dst.format = YF_FORMAT_NONE;
    assert_refused(&(yf_sheet){jobs, FRAMES}, "job 0: dst.format");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(tensors_become_their_frames_again),
                                       TEST(mistakes_are_named)};
    return RUN_ON_DEVICE(tests, argc, argv);
}
