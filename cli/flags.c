#include "flags.h"

#include <stdio.h>

#define AT(member) offsetof(struct request, member)

/* clang-format off */
const struct flag flags[MOST_FLAGS] = {
    {"Output", .commands = CONVERT},
    {"output", &text_value, AT(output.name), "FILE",
     ".npy .png .jpg .y4m .mp4 .mkv .raw .yuv, or - (also -o)"},
    {"out-kind", &output_kind_value, AT(output.kind), "KIND",
     "one of those extensions, as for Y4M on a pipe"},
    {"metadata", &text_value, AT(metadata), "FILE",
     "each frame's time and transform as JSON lines, or -"},
    {"no-audio", &switch_value, AT(drops_sound), "", "leave the sound out of .mp4 and .mkv"},

    {"Model", .commands = CONVERT},
    {"preset", &preset_value, AT(preset), "NAME",
     "see `yuvfuse presets`; other options override it"},

    {"Frames", .commands = CONVERT},
    {"frames", &frames_value, AT(input.select), "START:STOP[:STEP]",
     "a Python slice, or a list of indices I,J,..."},
    {"from", &time_value, AT(input.select.from), "TIME", "start here, in seconds or [H:]M:S"},
    {"until", &later_time_value, AT(input.select.until), "TIME", "stop before this time"},
    {"fps", &positive_value, AT(input.select.rate), "RATE",
     "keep at most this many frames a second"},
    {"evenly", &count_value, AT(input.select.evenly), "N", "keep N evenly spaced frames"},

    {"Geometry", .commands = CONVERT},
    {"crop", &rect_value, AT(job.crop), "X,Y,W,H", "in upright pixels"},
    {"size", &loose_size_value, AT(size), "WxH",
     "Wx or xH keeps the shape (default: the source's)"},
    {"fit", &fit_choice, AT(job.fit), "stretch|letterbox|cover",
     "or shrink, yolox, scrfd, sam, torchvision, transformers"},
    {"cover-fraction", &fraction_value, AT(job.cover_fraction), "F",
     "a fit that covers keeps only this much"},
    {"anchor", &anchor_choice, AT(job.anchor), NULL,
     "where a letterboxed or covering picture lies"},
    {"place", &rect_value, AT(job.placed), "X,Y,W,H", "where the picture lands, in place of --fit"},
    {"pad", &colour_value, AT(job.pad), "V|R,G,B", "the colour of padding, 0 to 255 (default: 0)"},
    {"pad-value", &triple_value, AT(job.pad), "V|A,B,C",
     "what padding is stored as, in place of --pad"},
    {"background", &background_value, AT(job), "white|black|none|V|R,G,B|#rrggbb",
     "what lies behind alpha; none drops it"},
    {"rotate", &rotation_choice, AT(rotation), NULL, "clockwise (default: the file's own)"},
    {"flip", &flip_choice, AT(flip), NULL, "mirror the picture after turning it"},
    {"filter", &filter_choice, AT(job.filter), NULL, "default: linear-aa, and linear for a warp"},
    {"chroma", &chroma_choice, AT(job.chroma), NULL, "repeat matches OpenCV, libyuv and NPP"},

    {"Warps and many crops", .commands = CONVERT},
    {"warp", &matrix_value, AT(warp), "a,b,c,d,e,f[,g,h,i]", "source to destination, as in OpenCV"},
    {"warp-box", &box_value, AT(warp_box), "CX,CY,W,H,DEGREES",
     "fill the output with a box turned clockwise"},
    {"warp-quad", &quad_value, AT(warp_quad), "X,Y,...",
     "fill it with 4 corners, clockwise from the top left"},
    {"landmarks", &points_value, AT(landmarks), "X,Y,...", "turn, scale and shift these points..."},
    {"landmarks-to", &points_value, AT(landmarks_to), "X,Y,...", "...as near as can be to these"},
    {"boxes", &text_value, AT(boxes), "FILE", "an output for each line: [FRAME:] X0 Y0 X1 Y1, or CSV"},
    {"warps", &text_value, AT(warps), "FILE", "an output for each line: [FRAME:] 6 or 9 numbers"},
    {"inverse", &switch_value, AT(is_inverse), "", "matrices go from destination to source"},
    {"border", &border_choice, AT(job.warp.border), NULL, "what a warp finds outside the frame"},

    {"Tensor", .commands = CONVERT},
    {"dtype", &dtype_choice, AT(tensor.dtype), NULL, ""},
    {"layout", &layout_choice, AT(tensor.layout), NULL, ""},
    {"channels", &channels_choice, AT(tensor.channels), NULL, ""},
    {"scale", &scale_value, AT(job.normalize.scale), "S",
     "store (v * S - mean) / std, for v from 0 to 1"},
    {"mean", &triple_value, AT(job.normalize.mean), "V|R,G,B", "in the tensor's channel order"},
    {"std", &divisors_value, AT(job.normalize.std), "V|R,G,B", "in the tensor's channel order"},

    {"Picture and video", .commands = CONVERT},
    {"format", &format_value, AT(job.dst.format), "NAME",
     "rgb24, bgra, nv12, p010le...: see `yuvfuse formats`"},
    {"out-matrix", &matrix_choice, AT(job.dst.matrix), NULL, "default: a YUV source's; by size in .y4m and .yuv"},
    {"out-range", &range_choice, AT(job.dst.range), NULL, "default: a YUV source's, or limited"},
    {"out-siting", &siting_choice, AT(job.dst.siting), NULL, "default: a YUV source's, or left"},
    {"out-fields", &fields_choice, AT(job.dst.fields), NULL,
     "default: the source's, if its rows stay in place"},
    {"out-aspect", &ratio_value, AT(out_aspect), "W:H", "the shape of an output pixel"},
    {"out-rate", &ratio_value, AT(out_rate), "RATE", "play the frames at this rate (default: their own times)"},
    {"coded-size", &size_value, AT(coded_size), "WxH",
     "fill a larger surface by repeating the edge"},
    {"tonemap", &tonemap_choice, AT(tonemap), NULL,
     "to SDR; auto spares 10- to 16-bit movies and arrays"},
    {"encoder", &text_value, AT(output.encoder), "NAME",
     "FFmpeg's, for .mp4 and .mkv (default: H.264)"},
    {"encoder-options", &text_value, AT(output.encoder_options), "K=V,...",
     "such as crf=18,preset=fast"},

    {"Track", .commands = CONVERT | PROBE},
    {"track", &track_value, AT(input.track), "N", "which video track, from 0 (default: the main one)"},

    {"Source, in place of its tags", .commands = CONVERT | PROBE},
    {"matrix", &matrix_choice, AT(input.overrides.matrix), NULL, ""},
    {"range", &range_choice, AT(input.overrides.range), NULL, ""},
    {"siting", &siting_choice, AT(siting), NULL, ""},
    {"fields", &fields_choice, AT(fields), NULL, "interlaced, with the top or bottom field first"},
    {"aspect", &ratio_value, AT(aspect), "W:H", "the shape of a stored pixel"},
    {"transfer", &transfer_choice, AT(transfer), NULL, ""},
    {"primaries", &primaries_choice, AT(primaries), NULL, ""},
    {"peak-nits", &nits_value, AT(peak_nits), "N", "the brightest light in a PQ picture"},

    {"Raw input and streams", .commands = CONVERT | PROBE},
    {"input-format", &format_value, AT(input.raw.format), "NAME",
     "the input is raw frames of this format"},
    {"input-size", &size_value, AT(input_size), "WxH", "their visible size"},
    {"input-pitch", &count_value, AT(input.raw.pitch), "BYTES",
     "from one row of the first plane to the next"},
    {"input-rows", &rows_value, AT(input.raw.coded_height), "N", "the coded height"},
    {"input-rate", &ratio_value, AT(input_rate), "RATE", "frames a second (default: 25)"},
    {"input-dtype", &dtype_choice, AT(input_tensor.dtype), NULL, "the input is raw tensors"},
    {"input-layout", &layout_choice, AT(input_tensor.layout), NULL, ""},
    {"input-channels", &channels_choice, AT(input_tensor.channels), NULL, ""},
    {"input-options", &text_value, AT(input.ffmpeg_options), "K=V,...",
     "for FFmpeg's protocol and demuxer"},
    {"timeout", &positive_value, AT(input.timeout), "SECONDS",
     "fail an input that is silent for so long"},

    {"Tensors and planes as input", .commands = CONVERT},
    {"input-scale", &scale_value, AT(job.denormalize.scale), "S",
     "undo the --scale that a tensor was made with"},
    {"input-mean", &triple_value, AT(job.denormalize.mean), "V|R,G,B", "undo its --mean"},
    {"input-std", &divisors_value, AT(job.denormalize.std), "V|R,G,B", "undo its --std"},
    {"plane", &plane_value, AT(plane), "N", "take only this plane of each decoded frame"},

    {"Running", .commands = CONVERT},
    {"device", &text_value, AT(device.device), "NAME[:N]", "auto, cpu, cuda, hip or opencl"},
    {"decoder", &decoder_choice, AT(reader.decoder), NULL, "auto takes the GPU's where it can"},
    {"threads", &threads_value, AT(device.threads), "N",
     "to convert, and for each decoder (default: all cores)"},
    {"quiet", &switch_value, AT(is_quiet), "", "print only failures and damage (also -q)"},

    {"Other", .commands = PROBE | LIST},
    {"json", &switch_value, AT(as_json), "", "print JSON"},

    {"", .commands = CONVERT | PROBE | LIST},
    {"help", &switch_value, AT(wants_help), "", "print this (also -h)"},
};
/* clang-format on */

enum { HELP_COLUMN = 38 };

bool serves(const struct flag *flag, enum command command)
{
    while (flag->kind)
        flag--;
    return (flag->commands & command) != 0;
}

void print_flags(enum command command)
{
    for (const struct flag *flag = flags; flag->name; flag++) {
        if (!serves(flag, command))
            continue;
        if (!flag->kind) {
            printf(*flag->name ? "\n%s:\n" : "%s", flag->name);
            continue;
        }
        int column = printf("  --%s %s", flag->name,
                            flag->placeholder ? flag->placeholder : flag->kind->expected);
        if (*flag->help && column >= HELP_COLUMN - 1) {
            printf("\n");
            column = 0;
        }
        printf("%*s%s\n", *flag->help ? HELP_COLUMN - column : 0, "", flag->help);
    }
}
