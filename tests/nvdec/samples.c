#include "samples.h"

#include <string.h>
#include <unistd.h>

#define VP9 " -c:v libvpx-vp9 -cpu-used 8 -deadline realtime "
#define AV1 " -c:v libaom-av1 -cpu-used 8 -usage realtime "
#define DISPLAY "G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50)"
#define SIZE "192x144"

/* clang-format off */
const sample samples[] = {
    {"plain.mp4",      SIZE,      H264, USUAL},
    {"cropped.mp4",    "202x150", H264 "-x264-params open-gop=1", USUAL},
    {"tagged.h264",    SIZE,      H264 "-vf setsar=4/3 -color_range pc -colorspace bt2020nc "
                                  "-color_trc smpte2084 -chroma_sample_location topleft -x264-params "
                                  "'crop-rect=4,8,2,6:cll=900,300:mastering-display=" DISPLAY "'", USUAL},
    {"turned.h264",    SIZE,      H264 "-profile:v baseline -color_trc bt2020-10 -x264-params "
                                  "alternative-transfer=arib-std-b67 -bsf:v h264_metadata="
                                  "display_orientation=insert:rotate=90:flip=horizontal", USUAL},
    {"interlaced.mkv", SIZE,      H264 "-flags +ilme+ildct -x264-params bff=1:nal-hrd=vbr "
                                  "-maxrate 1M -bufsize 1M", ON_NVDEC},
    {"hevc.mp4",       "202x150", HEVC, USUAL},
    {"hdr.ts",         SIZE,      HEVC "':transfer=smpte2084:colormatrix=bt2020nc:range=full:sar=2:"
                                  "max-cll=900,300:master-display=" DISPLAY "' -pix_fmt yuv420p10le", USUAL},
    {"12-bit.mp4",     SIZE,      HEVC " -pix_fmt yuv420p12le", USUAL},
    {"444.mp4",        SIZE,      HEVC " -pix_fmt yuv444p10le", USUAL},
    {"rgb.mp4",        SIZE,      HEVC " -pix_fmt gbrp", USUAL},
    {"odd.webm",       "201x151", VP9 "-pix_fmt yuv420p10le -colorspace bt709", USUAL},
    {"hidden.webm",    SIZE,      "-c:v libvpx-vp9 -cpu-used 5 -auto-alt-ref 6 -g 12", USUAL | IN_TWO_PASSES},
    {"vp8.webm",       "201x151", "-c:v libvpx -deadline realtime", USUAL},
    {"av1.mp4",        "201x151", AV1 "-color_range pc -colorspace bt709 -chroma_sample_location left "
                                  "-b:v 200k -aom-params timing-info=model", BY_HEADERS},
    {"full-12.mp4",    SIZE,      HEVC ":range=full -pix_fmt yuv420p12le", BY_HEADERS},
    {"422.mp4",        SIZE,      H264 "-pix_fmt yuv422p", BY_HEADERS},
    {"tiny.mp4",       "32x32",   H264, BY_HEADERS},
    {"mpeg4.avi",      SIZE,      "-c:v mpeg4", 0},
};
/* clang-format on */

const sample *const samples_end = samples + COUNT(samples);

const char *make_sample(const char *name)
{
    const sample *found = samples;
    while (strcmp(found->name, name) != 0)
        assert_true(++found < samples_end);
    const int passes = access(name, F_OK) == 0 ? 0 : found->traits & IN_TWO_PASSES ? 2 : 1;
    for (int pass = 1; pass <= passes; pass++)
        ffmpeg("-f lavfi -i testsrc2=r=25,scale=%s,setsar=1 -frames:v %d -g %d -pix_fmt yuv420p "
               "-threads 1 %s %s %s",
               found->size, SAMPLE_FRAMES, SAMPLE_FRAMES / 2, found->options,
               passes == 1 ? ""
               : pass == 1 ? "-pass 1"
                           : "-pass 2",
               name);
    return name;
}
