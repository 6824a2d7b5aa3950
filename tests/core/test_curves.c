/* Tone mapping where approximations of its curves are weakest. */
#include "support/jobs.h"

static void fill_with_saturated_colors(const yf_image *image)
{
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            const double bright = y / (image->height - 1.0), other = bright * (1 - x / 256.0);
            set_sample(image, y % 3, x, y, bright);
            set_sample(image, (y + 1) % 3, x, y, y % 2 ? other : 0);
            set_sample(image, (y + 2) % 3, x, y, other);
        }
    }
}

/* A change of gamut can leave a channel of a bright colour nearly black.
 * Ten bits leave the least room for error. */
static void curves_hold_at_every_peak(NO_STATE)
{
    static const float peaks[] = {0, 100, 203, 204, 400, 1000, 4000, 10000};
    for (size_t i = 0; i < COUNT(peaks); i++, free_blocks()) {
        yf_job job = {new_image(YF_FORMAT_RGB_CHW_F32, 96, 120),
                      new_image(yf_format_by_name("x2rgb10le"), 96, 120),
                      .tonemap = YF_TONEMAP_SDR};
        job.src.transfer = peaks[i] > 0 ? YF_TRANSFER_PQ : YF_TRANSFER_HLG;
        job.src.peak_nits = peaks[i];
        fill_with_saturated_colors(&job.src);
        convert(job);
    }
}

/* Here too a channel falls to black, where the curve back is steepest. */
static void sdr_curves_hold_in_every_wide_gamut(NO_STATE)
{
    for (int i = 0; i < 3 * (YF_CURVE_LINEAR + 1); i++, free_blocks()) {
        yf_job job = {new_image(YF_FORMAT_RGB_CHW_F32, 96, 120),
                      new_image(YF_FORMAT_X2RGB10, 96, 120), .tonemap = YF_TONEMAP_SDR};
        job.src.primaries = YF_PRIMARIES_BT2020 + i % 3;
        job.src.curve = i / 3;
        fill_with_saturated_colors(&job.src);
        convert(job);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(curves_hold_at_every_peak),
        TEST(sdr_curves_hold_in_every_wide_gamut),
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
