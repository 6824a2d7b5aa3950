/* Files as people have them, against what the ffmpeg program makes of them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clips.h"

static void assert_decodes_as_ffmpeg(const char *name, const char *map, yf_format format,
                                     int tolerance)
{
    ffmpeg("-i %s %s -fps_mode passthrough -pix_fmt %s -f rawvideo expected.raw", name, map,
           yf_format_describe(format)->name);
    clip read = read_file(name, format);
    assert_clip_is(&read, "expected.raw", tolerance);
    assert_int_equal(read.status.damaged, 0);
    free_clip(&read);
}

static void containers_and_codecs(NO_STATE)
{
    static const char *const made[][2] = {
        {"a.mp4", H264},
        {"a.ts", H264},
        {"a.h264", H264},
        {"a.avi", H264},
        {"a.flv", H264},
        {"fragments.mp4", H264 "-g 4 -movflags frag_keyframe+empty_moov"},
        {"cropped.mp4", H264 "-x264-params crop-rect=6,4,2,10"},
        {"a.mkv", HEVC},
        {"odd.webm", "-vf scale=163:145 -c:v libvpx-vp9 -deadline realtime"},
        {"a.y4m", ""},
    };
    for (size_t i = 0; i < COUNT(made); i++) {
        ffmpeg(PATTERN "-frames:v 11 %s %s", made[i][1], made[i][0]);
        ffmpeg("-flags unaligned -i %s -fps_mode passthrough -f rawvideo %s.raw", made[i][0],
               made[i][0]);
        char expected[32];
        snprintf(expected, sizeof expected, "%s.raw", made[i][0]);
        clip read = read_file(made[i][0], YF_FORMAT_YUV420P);
        assert_clip_is(&read, expected, 0);
        assert_int_equal(read.status.damaged, 0);
        for (size_t n = 0; n < read.count; n++) {
            assert_int_equal(read.frames[n].index, n);
            assert_float_equal(read.frames[n].time, (float)n / 25, 1e-6);
        }
        free_clip(&read);
    }
}

static void an_avif_with_its_boxes_in_another_order(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 1 -c:v libaom-av1 -cpu-used 8 -still-picture 1 a.avif");
    ffmpeg("-i a.avif -f rawvideo expected.raw");
    const bytes file = load("a.avif");
    uint8_t *box = file.data, pitm[14];
    while (memcmp(box + 4, "pitm", 4) != 0)
        box++;
    assert_memory_equal(box + sizeof pitm + 4, "iloc", 4);
    const size_t iloc_size = box[sizeof pitm + 3];
    memcpy(pitm, box, sizeof pitm);
    memmove(box, box + sizeof pitm, iloc_size);
    memcpy(box + iloc_size, pitm, sizeof pitm);
    save("b.avif", file.data, file.size);
    free(file.data);
    clip read = read_file("b.avif", YF_FORMAT_YUV420P);
    assert_clip_is(&read, "expected.raw", 0);
    free_clip(&read);
}

static void audio_and_cover_art_come_first(NO_STATE)
{
    ffmpeg("-f lavfi -i color=red:s=640x480 -frames:v 1 cover.png");
    ffmpeg("-f lavfi -i sine=d=1 -i cover.png " PATTERN "-t 0.4 -map 0 -map 1 -map 2 -c:v:0 copy "
           "-c:v:1 libx264 -disposition:v:0 attached_pic a.mp4");
    assert_decodes_as_ffmpeg("a.mp4", "-map 0:V", YF_FORMAT_YUV420P, 0);
    ffmpeg("-i a.mp4 -map 0:a -map 0:V -c copy -attach cover.png -metadata:s:t mimetype=image/png "
           "a.mkv");
    assert_decodes_as_ffmpeg("a.mkv", "-map 0:V", YF_FORMAT_YUV420P, 0);
}

static void put_big_endian(uint8_t *at, int32_t value)
{
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)((uint32_t)value >> (24 - 8 * i));
}

/* In the order of yf_orientation. */
static const struct {
    int32_t a, b, c, d;
    uint8_t exif;
    const char *filter;
} turns[] = {
    {1, 0, 0, 1, 1, "null"},          {0, 1, -1, 0, 6, "transpose=clock"},
    {-1, 0, 0, -1, 3, "hflip,vflip"}, {0, -1, 1, 0, 8, "transpose=cclock"},
    {-1, 0, 0, 1, 2, "hflip"},        {0, -1, -1, 0, 7, "hflip,transpose=clock"},
    {1, 0, 0, -1, 4, "vflip"},        {0, 1, 1, 0, 5, "hflip,transpose=cclock"},
};

/* The ffmpeg program reads the tag itself, and the filter checks the table above. */
static void assert_turned(const char *name, const char *plain, size_t turn)
{
    const yf_job job = {.dst.format = YF_FORMAT_YUV444P, .filter = YF_FILTER_NEAREST};
    clip read = read_clip((yf_input){name}, job);
    assert_int_equal(read.info.image.orientation, turn);

    ffmpeg("-i %s -f rawvideo expected.raw", name);
    assert_clip_is(&read, "expected.raw", 0);
    ffmpeg("-i %s -vf %s -f rawvideo expected.raw", plain, turns[turn].filter);
    assert_clip_is(&read, "expected.raw", 0);
    free_clip(&read);

    read = read_clip((yf_input){name, .overrides.has_orientation = 1}, job);
    ffmpeg("-i %s -f rawvideo expected.raw", plain);
    assert_clip_is(&read, "expected.raw", 0);
    free_clip(&read);
}

static void all_display_matrices(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 2 -pix_fmt yuv444p" H264 "plain.mp4");
    const bytes file = load("plain.mp4");
    size_t box = file.size - 4;
    while (memcmp(file.data + box, "tkhd", 4) != 0)
        box--;
    uint8_t *matrix = file.data + box + 44;
    for (size_t i = 0; i < COUNT(turns); i++) {
        put_big_endian(matrix, turns[i].a * 65536);
        put_big_endian(matrix + 4, turns[i].b * 65536);
        put_big_endian(matrix + 12, turns[i].c * 65536);
        put_big_endian(matrix + 16, turns[i].d * 65536);
        save("turned.mp4", file.data, file.size);
        assert_turned("turned.mp4", "plain.mp4", i);
    }
    free(file.data);
}

static void all_exif_orientations(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 1 -pix_fmt yuvj444p plain.jpg");
    for (size_t i = 0; i < COUNT(turns); i++) {
        /* The start of a JPEG, and a TIFF directory with the one tag 0x112. */
        uint8_t head[] = "\xff\xd8\xff\xe1\0\x22"
                         "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0";
        head[31] = turns[i].exif;
        save("turned.jpg", head, sizeof head);
        shell("tail -c +3 plain.jpg >> turned.jpg");
        assert_turned("turned.jpg", "plain.jpg", i);
    }
}

static void a_turn_given_with_the_first_frame_holds_for_all(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 5" H264 "plain.h264");
    /* An SEI message of type 47: turn three quarters anticlockwise, until further notice. */
    static const uint8_t turn[] = {0, 0, 0, 1, 6, 47, 3, 0x18, 0x00, 0x09, 0x80};
    save("turned.h264", turn, sizeof turn);
    shell("cat plain.h264 >> turned.h264");
    clip read = read_file("turned.h264", YF_FORMAT_RGB24);
    assert_int_equal(read.count, 5);
    for (size_t i = 0; i < read.count; i++)
        assert_int_equal(read.frames[i].src.orientation, YF_TURN_90);
    free_clip(&read);
}

static void formats_outside_the_table_go_through_swscale(NO_STATE)
{
    static const struct {
        const char *name, *stored;
        yf_format format;
        int notices;
    } cases[] = {
        {"a.png", "pal8", YF_FORMAT_RGBA, 1},   {"a.png", "gray", YF_FORMAT_GRAY, 0},
        {"a.png", "monob", YF_FORMAT_GRAY, 1},  {"a.png", "gray16be", YF_FORMAT_GRAY16, 1},
        {"a.png", "ya8", YF_FORMAT_RGBA, 1},    {"a.png", "rgb48be", YF_FORMAT_RGB48, 1},
        {"a.bmp", "bgr24", YF_FORMAT_RGB24, 0},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        ffmpeg(PATTERN "-frames:v 1 -pix_fmt %s %s", cases[i].stored, cases[i].name);
        assert_decodes_as_ffmpeg(cases[i].name, "", cases[i].format, 0);
        clip read = read_file(cases[i].name, YF_FORMAT_RGB24);
        assert_string_equal(read.info.pixel_format, cases[i].stored);
        assert_int_equal(read.notices.count[YF_NOTICE_SWSCALE], cases[i].notices);
        free_clip(&read);
    }
}

/* Checks that a frame of plain 0xc04020 is that colour, to within the rounding of 8-bit YUV. */
static void assert_brick(const clip *read, size_t frame)
{
    static const uint8_t brick[] = {0xc0, 0x40, 0x20};
    for (size_t i = 0; i < read->frame_size; i++)
        assert_in_range(pixels_of(read, frame)[i], brick[i % 3] - 2, brick[i % 3] + 2);
}

static void make_brick(const char *name, const char *size, const char *matrix, const char *range)
{
    ffmpeg("-f lavfi -i color=0xc04020:s=%s,format=rgb24 -frames:v 4 -vf scale=out_color_matrix=%s:"
           "out_range=%s,format=yuv420p -colorspace %s -color_range %s" H264 "-qp 1 %s",
           size, matrix, range, matrix, range, name);
}

static void size_and_colour_change_in_mid_stream(NO_STATE)
{
    make_brick("1.h264", "192x144", "bt709", "tv");
    make_brick("2.h264", "192x144", "smpte170m", "pc");
    make_brick("3.h264", "256x160", "smpte170m", "tv");
    shell("cat 1.h264 2.h264 3.h264 > a.h264");
    clip read = read_file("a.h264", YF_FORMAT_RGB24);
    assert_int_equal(read.count, 12);
    for (size_t i = 0; i < read.count; i++) {
        assert_brick(&read, i);
        assert_int_equal(read.frames[i].transform.src_width, i < 8 ? 192 : 256);
        assert_true(i == 0 || read.frames[i].time > read.frames[i - 1].time);
    }
    assert_contains(read.notices.text[YF_NOTICE_CHANGED], "changes from 192x144");
    assert_int_equal(read.notices.count[YF_NOTICE_GUESSED], 0);
    free_clip(&read);
}

/* NVDEC takes the first part and turns down the second. */
static void the_format_changes_in_mid_stream(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 6" H264 "1.h264");
    ffmpeg(PATTERN "-frames:v 6 -pix_fmt yuv444p" H264 "2.h264");
    shell("cat 1.h264 2.h264 1.h264 > a.h264");
    for (int part = 1; part <= 2; part++)
        ffmpeg("-i %d.h264 -vf extractplanes=y -f rawvideo %d.raw", part, part);
    shell("cat 1.raw 2.raw 1.raw > expected.raw");
    clip read = read_clip((yf_input){"a.h264"},
                          (yf_job){.dst = {YF_FORMAT_GRAY, .range = YF_RANGE_LIMITED}});
    assert_clip_is(&read, "expected.raw", 0);
    assert_int_equal(read.notices.count[YF_NOTICE_SOFTWARE], on_cuda());
    free_clip(&read);
}

static void untagged_colour_is_guessed_aloud(NO_STATE)
{
    ffmpeg("-f lavfi -i color=0xc04020:s=192x144 -frames:v 2 -f rawvideo brick.yuv");
    ffmpeg("-s 192x144 -i brick.yuv" H264 "-qp 1 a.mp4");
    clip read = read_file("a.mp4", YF_FORMAT_RGB24);
    assert_brick(&read, 1);
    assert_int_equal(read.notices.count[YF_NOTICE_GUESSED], 1);
    assert_contains(read.notices.text[YF_NOTICE_GUESSED], "a.mp4: colour is untagged");
    assert_contains(read.notices.text[YF_NOTICE_GUESSED], "BT.601, limited range");
    free_clip(&read);

    read =
        read_clip((yf_input){"a.mp4", .overrides = {YF_MATRIX_BT709, YF_RANGE_FULL}}, (yf_job){0});
    assert_int_equal(read.frames[1].src.matrix, YF_MATRIX_BT709);
    assert_int_equal(read.notices.count[YF_NOTICE_GUESSED], 0);
    free_clip(&read);
}

static void interlaced_and_anamorphic(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 4 -vf setfield=bff,setsar=4/3 -flags +ildct+ilme" H264 "a.ts");
    assert_decodes_as_ffmpeg("a.ts", "", YF_FORMAT_YUV420P, 0);
    clip read = read_clip((yf_input){"a.ts"},
                          (yf_job){.dst = {YF_FORMAT_RGB24, 64, 64}, .fit = YF_FIT_LETTERBOX});
    assert_int_equal(read.frames[3].src.fields, YF_BOTTOM_FIELD_FIRST);
    assert_int_equal(read.frames[3].transform.placed.height, 36);
    assert_int_equal(read.info.guessed & (YF_GUESSED_FIELDS | YF_GUESSED_ASPECT), 0);
    free_clip(&read);
}

static void variable_frame_rate(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 9 -vf 'setpts=N*N+50' -fps_mode passthrough" H264 "a.mkv");
    clip read = read_file("a.mkv", YF_FORMAT_RGB24);
    assert_int_equal(read.count, 9);
    for (size_t i = 0; i < read.count; i++) {
        assert_float_equal(read.frames[i].time, (float)(i * i) / 25, 1e-6);
        assert_float_equal(read.frames[i].origin, 2, 1e-6);
    }
    free_clip(&read);
}

static void awkward_names(NO_STATE)
{
    static const char *const names[] = {"two words.png", "vidéo ü.png", "100%.png",     "a%03d.png",
                                        "a%d.JPG",       "12:30.png",   "concat:a.png", "pipe:0",
                                        "-a.png",        "a*[1].jpg",   "UPPER.PNG"};
    ffmpeg(PATTERN "-frames:v 1 picture.png");
    ffmpeg(PATTERN "-frames:v 1 picture.jpg");
    for (size_t i = 0; i < COUNT(names); i++) {
#ifdef _WIN32
        if (strpbrk(names[i], ":*"))
            continue;
#endif
        const bool is_jpeg = strstr(names[i], "jpg") || strstr(names[i], "JPG");
        shell("cp picture.%s './%s'", is_jpeg ? "jpg" : "png", names[i]);
        clip read = read_file(names[i], YF_FORMAT_RGB24);
        assert_int_equal(read.count, 1);
        free_clip(&read);
    }
    ffmpeg(PATTERN "-frames:v 3 series%%02d.png");
    assert_decodes_as_ffmpeg("series%02d.png", "", YF_FORMAT_RGB24, 0);
}

static void raw_frames_with_a_pitch_and_coded_rows(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 3 -pix_fmt nv12 -f rawvideo expected.raw");
    ffmpeg(PATTERN "-frames:v 3 -vf pad=256:160 -pix_fmt nv12 -f rawvideo padded.raw");
    const yf_raw raw = {YF_FORMAT_NV12, 192, 144, 160, 256, 30000, 1001};
    clip read = read_clip((yf_input){"padded.raw", .raw = raw}, (yf_job){0});
    assert_clip_is(&read, "expected.raw", 0);
    assert_int_equal(read.info.frames, 3);
    assert_float_equal(read.frames[2].time, 2 * 1.001 / 30, 1e-7);
    free_clip(&read);
}

static void probing_describes_the_first_frame(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 10 -pix_fmt yuv420p10le" HEVC ":colormatrix=bt2020nc:"
                   "colorprim=bt2020:transfer=smpte2084:max-cll=600,200 a.mp4");
    yf_video_info info;
    yf_error error;
    assert_ok(yf_probe(&(yf_input){"a.mp4"}, &info, &error), error);
    assert_string_equal(info.codec, "hevc");
    assert_string_equal(info.pixel_format, "yuv420p10le");
    assert_string_equal(info.transfer, "smpte2084");
    assert_true(info.image.transfer == YF_TRANSFER_PQ && info.image.peak_nits == 600);
    assert_true(info.image.width == 192 && !info.image.planes[0].data);
    assert_true(info.frames == 10 && info.rate_num == 25 && info.rate_den == 1);
    assert_float_equal(info.duration, 0.4, 1e-3);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(containers_and_codecs),
        TEST(an_avif_with_its_boxes_in_another_order),
        TEST(audio_and_cover_art_come_first),
        TEST(all_display_matrices),
        TEST(all_exif_orientations),
        TEST(a_turn_given_with_the_first_frame_holds_for_all),
        TEST(formats_outside_the_table_go_through_swscale),
        TEST(size_and_colour_change_in_mid_stream),
        TEST(the_format_changes_in_mid_stream),
        TEST(untagged_colour_is_guessed_aloud),
        TEST(interlaced_and_anamorphic),
        TEST(variable_frame_rate),
        TEST(awkward_names),
        TEST(raw_frames_with_a_pitch_and_coded_rows),
        TEST(probing_describes_the_first_frame),
    };
    return RUN_IN_SCRATCH(tests, argc, argv);
}
