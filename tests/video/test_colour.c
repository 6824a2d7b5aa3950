/* Files show in the colours that a player or a browser gives them. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clips.h"

/* One frame of a colour, such as "0xc82828@0.5", as RGBA, and then more filters. */
#define FLAT(colour) "-f lavfi -i color=" colour ":s=192x144,format=rgba -frames:v 1 "

static const yf_job to_rgb = {.dst.format = YF_FORMAT_RGB24, .tonemap = YF_TONEMAP_SDR};
static const yf_job to_rgba = {.dst.format = YF_FORMAT_RGBA, .tonemap = YF_TONEMAP_SDR};

/* `what` names the case in a failure. */
static void assert_flat(const char *name, yf_job job, const int wanted[4], int slack,
                        const char *what)
{
    clip read = read_clip((yf_input){name}, job);
    const size_t channels = job.dst.format == YF_FORMAT_RGBA ? 4 : 3;
    assert_int_equal(read.count, 1);
    for (size_t i = 0; i < read.frame_size; i++)
        if (abs(read.pixels[i] - wanted[i % channels]) > slack)
            fail_msg("%s: byte %zu is %d, not %d", what, i, read.pixels[i], wanted[i % channels]);
    free_clip(&read);
}

static yf_image image_of(const char *name)
{
    clip read = read_clip((yf_input){name}, to_rgb);
    const yf_image image = read.info.image;
    free_clip(&read);
    return image;
}

static const int red[4] = {200, 40, 40};

/* ---- Primaries and matrices. zimg makes the files. ---- */

static void make_red(const char *primaries, const char *transfer, const char *matrix,
                     const char *range)
{
    ffmpeg(
        FLAT("0xc82828") "-vf "
                         "format=gbrp,zscale=min=gbr:rin=full:pin=bt709:tin=%s:p=%s:t=%s:m=%s:r=%s,"
                         "format=yuv420p10le -color_primaries %s -color_trc %s -colorspace %s "
                         "-color_range %s "
                         "-c:v ffv1 a.mkv",
        transfer, primaries, transfer, matrix, range, primaries, transfer, matrix, range);
}

static void wide_primaries_become_bt709(NO_STATE)
{
    static const char *const cases[][3] = {
        {"bt2020", "bt709", "bt2020nc"},       {"bt2020", "bt2020-10", "bt2020nc"},
        {"bt2020", "iec61966-2-1", "bt709"},   {"smpte432", "bt709", "bt709"},
        {"smpte432", "iec61966-2-1", "bt709"}, {"smpte432", "linear", "bt709"},
        {"smpte431", "bt709", "bt709"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        make_red(cases[i][0], cases[i][1], cases[i][2], "tv");
        assert_flat("a.mkv", to_rgb, red, 1, cases[i][0]);
    }
}

static void matrices_follow_from_the_primaries(NO_STATE)
{
    static const char *const primaries[] = {"bt709",   "bt2020",    "smpte432",  "smpte431",
                                            "bt470bg", "smpte170m", "smpte240m", "bt470m"};
    for (size_t i = 0; i < COUNT(primaries); i++) {
        ffmpeg(FLAT("0xc82828") "-vf "
                                "format=gbrp,zscale=min=gbr:rin=full:pin=%s:p=%s:tin=bt709:t=bt709:"
                                "m=12:r=tv,"
                                "format=yuv420p10le -color_primaries %s -color_trc bt709 "
                                "-colorspace chroma-derived-nc -c:v ffv1 a.mkv",
               primaries[i], primaries[i], primaries[i]);
        const bool is_wide = i >= 1 && i <= 3;
        assert_flat("a.mkv", (yf_job){.dst = to_rgb.dst, .tonemap = !is_wide}, red, 0,
                    primaries[i]);
    }
    ffmpeg(FLAT("red") "-pix_fmt yuv420p -color_primaries film -colorspace chroma-derived-nc -c:v "
                       "ffv1 a.mkv");
    clip read = try_reading((yf_input){"a.mkv"}, to_rgb, (yf_reader_options){0});
    assert_contains(read.status.error.message, "derived from the primaries film");
    free_clip(&read);
}

static void ycgco_is_read(NO_STATE)
{
    for (int is_full = 0; is_full < 2; is_full++) {
        make_red("bt709", "bt709", "ycgco", is_full ? "pc" : "tv");
        assert_flat("a.mkv", to_rgb, red, 0, "ycgco");
    }
}

/* ---- ICC profiles ---- */

static uint8_t *put_word(uint8_t *at, uint32_t word)
{
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(word >> (24 - 8 * i));
    return at + 4;
}

static uint8_t *put_name(uint8_t *at, const char *name)
{
    return (uint8_t *)memcpy(at, name, 4) + 4;
}

enum {
    TAGS = 4,
    TAG_BYTES = 32,
    FIRST_TAG = 132 + 12 * TAGS,
    PROFILE_BYTES = FIRST_TAG + TAG_BYTES * TAGS
};

/* Three colorants, and the curve of sRGB. */
static void make_profile(uint8_t profile[PROFILE_BYTES], const double colorants[3][3])
{
    static const char *const names[TAGS] = {"rXYZ", "gXYZ", "bXYZ", "gTRC"};
    static const double srgb[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    put_word(profile, PROFILE_BYTES);
    uint8_t *entry = put_word(profile + 128, TAGS);
    for (uint32_t i = 0; i < TAGS; i++) {
        const uint32_t offset = FIRST_TAG + TAG_BYTES * i;
        entry = put_word(put_word(put_name(entry, names[i]), offset), TAG_BYTES);
        uint8_t *at = put_name(profile + offset, i < 3 ? "XYZ " : "para") + 4;
        at = i < 3 ? at : put_word(at, 3 << 16);
        for (int k = 0; k < (i < 3 ? 3 : 5); k++)
            at = put_word(at, (uint32_t)lrint(65536 * (i < 3 ? colorants[i][k] : srgb[k])));
    }
}

/* Writes b.jpg, which is a.jpg with the first `size` bytes of a profile. */
static void embed_profile(const uint8_t *profile, size_t size)
{
    static const char marker[] = "ICC_PROFILE\0\1\1";
    const bytes jpeg = load("a.jpg");
    const size_t length = 2 + sizeof marker - 1 + size;
    FILE *file = fopen("b.jpg", "wb");
    fwrite((uint8_t[]){0xff, 0xd8, 0xff, 0xe2, length >> 8, length & 0xff}, 1, 6, file);
    fwrite(marker, 1, sizeof marker - 1, file);
    fwrite(profile, 1, size, file);
    fwrite(jpeg.data + 2, 1, jpeg.size - 2, file);
    fclose(file);
    free(jpeg.data);
}

static void a_profile_of_display_p3_is_honoured(NO_STATE)
{
    static const double p3[3][3] = {
        {0.51512, 0.24120, -0.00105}, {0.29198, 0.69225, 0.04189}, {0.15710, 0.06657, 0.78407}};
    static const double srgb[3][3] = {
        {0.43607, 0.22249, 0.01392}, {0.38515, 0.71687, 0.09708}, {0.14307, 0.06061, 0.71410}};
    const int stored[4] = {184, 56, 49}; /* `red`, in Display P3 */
    uint8_t profile[PROFILE_BYTES] = {0};
    ffmpeg(FLAT("0xb83831") "-q:v 1 a.jpg");
    make_profile(profile, srgb);
    embed_profile(profile, sizeof profile);
    assert_flat("b.jpg", to_rgb, stored, 2, "sRGB");
    make_profile(profile, p3);
    embed_profile(profile, sizeof profile);
    assert_flat("b.jpg", to_rgb, red, 3, "Display P3");

    for (size_t size = 120; size < sizeof profile; size += 17) {
        embed_profile(profile, size);
        assert_int_equal(image_of("b.jpg").primaries, YF_PRIMARIES_UNSET);
    }
}

/* ---- Alpha ---- */

static void alpha_is_kept_or_laid_over_white(NO_STATE)
{
    static const char *const cases[][2] = {
        {"a.png", "-pix_fmt rgba"},
        {"a.png", "-pix_fmt rgba64be"},
        {"a.mov", "-pix_fmt argb -c:v qtrle"},
        {"a.mov", "-pix_fmt yuva444p10le -c:v prores_ks -profile:v 4444"},
        {"a.nut", "-pix_fmt gbrap -c:v rawvideo"},
        {"a.nut", "-pix_fmt yuva420p9be -c:v rawvideo"},
        {"a.mkv", "-pix_fmt yuva420p -c:v ffv1"},
        {"a.mkv", "-vf scale=out_color_matrix=bt709:out_range=pc,format=yuva422p10le "
                  "-colorspace bt709 -color_range pc -c:v ffv1"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        ffmpeg(FLAT("0xc8643280") "%s %s", cases[i][1], cases[i][0]);
        assert_flat(cases[i][0], to_rgba, (int[]){200, 100, 50, 128}, 2, cases[i][1]);
        assert_flat(cases[i][0], to_rgb, (int[4]){227, 177, 152}, 1, cases[i][1]);
    }
    ffmpeg(FLAT("0x50505080") "-pix_fmt ya8 a.png");
    assert_flat("a.png", to_rgb, (int[4]){167, 167, 167}, 1, "ya8");
}

static void yuv_with_alpha_takes_overrides(NO_STATE)
{
    ffmpeg(
        FLAT("0xc8643280") "-vf scale=out_color_matrix=bt709,format=yuva420p -c:v rawvideo a.nut");
    clip read = read_clip((yf_input){"a.nut", .overrides.matrix = YF_MATRIX_BT709}, to_rgba);
    assert_in_range(read.pixels[0], 199, 201);
    assert_in_range(read.pixels[1], 99, 101);
    assert_int_equal(read.info.guessed & (YF_GUESSED_MATRIX | YF_GUESSED_RANGE), YF_GUESSED_RANGE);
    free_clip(&read);
}

static void what_is_opaque_is_known_to_be(NO_STATE)
{
    for (int i = 0; i < 4; i++) { /* at most the last pixel is a code short of opaque */
        const bool is_deep = i / 2, is_opaque = i % 2;
        ffmpeg(
            FLAT("black") "-vf \"format=%s,geq=r=0:g=0:b=0:a='%d-%d*eq(X*Y,191*143)':i=n\" a.png",
            is_deep ? "gbrap16" : "gbrap", is_deep ? 65535 : 255, !is_opaque);
        assert_int_equal(image_of("a.png").is_opaque, is_opaque);
    }
    ffmpeg(PATTERN "-frames:v 1 -pix_fmt pal8 a.png");
    assert_int_equal(image_of("a.png").alpha, YF_ALPHA_UNKNOWN);
    ffmpeg(FLAT(
        "black@0") "-vf 'trim=end_frame=1,split[a][b];[a]palettegen[p];[b][p]paletteuse' a.png");
    assert_flat("a.png", to_rgb, (int[4]){255, 255, 255}, 0, "a clear palette");
}

static void the_spare_byte_of_an_uncompressed_avi_is_no_alpha(NO_STATE)
{
    ffmpeg(FLAT("0xc82828@0") "-pix_fmt bgra -c:v rawvideo a.avi");
    assert_flat("a.avi", to_rgb, red, 0, "BI_RGB");
}

static void premultiplied_colours_are_divided(NO_STATE)
{
    ffmpeg(FLAT("0x64321980") "-pix_fmt gbrapf32le a.exr");
    assert_flat("a.exr", to_rgba, (int[]){199, 100, 50, 128}, 2, "OpenEXR");
}

/* ---- Formats outside the table ---- */

static void odd_formats_keep_their_colour(NO_STATE)
{
    static const char *const formats[] = {"xyz12le",     "yuv410p",  "yuv440p", "yuv420p9le",
                                          "yuv422p14be", "gbrp14le", "bgr48be", "0bgr"};
    for (size_t i = 0; i < COUNT(formats); i++) {
        ffmpeg(FLAT("0xc82828") "-pix_fmt %s -c:v rawvideo a.nut", formats[i]);
        assert_flat("a.nut", to_rgb, red, 2, formats[i]);
    }
}

/* ---- Crops that split chroma ---- */

/* Writes b.mkv, which is a.mkv with the numbers of its display aspect ratio as the margins at the
 * left and the top. */
static void turn_aspect_into_crop(uint8_t left, uint8_t top)
{
    const uint8_t aspect[] = {0x54, 0xb0, 0x81, left, 0x54, 0xba, 0x81, top};
    const bytes file = load("a.mkv");
    size_t at = 0;
    while (memcmp(file.data + at, aspect, sizeof aspect) != 0)
        assert_true(++at + sizeof aspect < file.size);
    file.data[at + 1] = 0xcc;
    file.data[at + 5] = 0xbb;
    save("b.mkv", file.data, file.size);
    free(file.data);
}

static void an_odd_crop_is_that_part_of_the_whole_frame(NO_STATE)
{
    static const char *const cases[] = {
        "-pix_fmt yuv420p" H264, /* which a GPU may decode */
        "-pix_fmt yuv420p -flags +ildct" H264,
        "-pix_fmt yuv422p10le -c:v ffv1",
        "-pix_fmt yuva420p -c:v ffv1",
    };
    enum { LEFT = 5, TOP = 3 };
    for (size_t i = 0; i < COUNT(cases); i++) {
        ffmpeg(PATTERN "-frames:v 1 %s -aspect %d:%d -write_crc32 0 a.mkv", cases[i], LEFT, TOP);
        turn_aspect_into_crop(LEFT, TOP);
        yf_job part = to_rgb;
        part.crop = yf_make_rect(LEFT, TOP, 192 - LEFT, 144 - TOP);
        clip expected = read_clip((yf_input){"a.mkv"}, part);
        save("expected.raw", expected.pixels, expected.frame_size);
        clip cropped = read_clip((yf_input){"b.mkv"}, to_rgb);
        assert_clip_is(&cropped, "expected.raw", 2); /* chroma is rounded once more */
        free_clip(&expected);
        free_clip(&cropped);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(wide_primaries_become_bt709),
        TEST(matrices_follow_from_the_primaries),
        TEST(ycgco_is_read),
        TEST(a_profile_of_display_p3_is_honoured),
        TEST(alpha_is_kept_or_laid_over_white),
        TEST(yuv_with_alpha_takes_overrides),
        TEST(what_is_opaque_is_known_to_be),
        TEST(the_spare_byte_of_an_uncompressed_avi_is_no_alpha),
        TEST(premultiplied_colours_are_divided),
        TEST(odd_formats_keep_their_colour),
        TEST(an_odd_crop_is_that_part_of_the_whole_frame),
    };
    return RUN_IN_SCRATCH(tests, argc, argv);
}
