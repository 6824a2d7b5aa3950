#include "options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "messages.h"
#include "values.h"

/* A row with no kind is a heading, which also says what commands the rows below it serve. */
struct flag {
    const char *name;
    const struct value_kind *kind;
    size_t field;
    const char *placeholder; /* default: a choice's words */
    const char *help;
    unsigned commands;
};

#define AT(member) offsetof(struct request, member)

/* clang-format off */
static const struct flag flags[] = {
    {"Output", .commands = CONVERT},
    {"output", &text_value, AT(output.name), "FILE",
     ".npy .png .jpg .y4m .mp4 .mkv .raw .yuv, or - (also -o)"},
    {"out-kind", &output_kind_value, AT(output.kind), "KIND",
     "one of those extensions, as for Y4M on a pipe"},
    {"metadata", &text_value, AT(metadata), "FILE",
     "each frame's time and transform as JSON lines, or -"},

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
    {"boxes", &text_value, AT(boxes), "FILE", "an output for each line: [FRAME:] X0 Y0 X1 Y1"},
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
    {"out-matrix", &matrix_choice, AT(job.dst.matrix), NULL, "default: a YUV source's, or bt709"},
    {"out-range", &range_choice, AT(job.dst.range), NULL, "default: a YUV source's, or limited"},
    {"out-siting", &siting_choice, AT(job.dst.siting), NULL, "default: a YUV source's, or left"},
    {"out-fields", &fields_choice, AT(job.dst.fields), NULL,
     "default: the source's, if its rows stay in place"},
    {"out-aspect", &ratio_value, AT(out_aspect), "W:H", "the shape of an output pixel"},
    {"out-rate", &ratio_value, AT(out_rate), "RATE", "the frame rate that the file states"},
    {"coded-size", &size_value, AT(coded_size), "WxH",
     "fill a larger surface by repeating the edge"},
    {"tonemap", &tonemap_choice, AT(tonemap), NULL,
     "HDR to SDR; auto spares 10- to 16-bit pictures"},
    {"encoder", &text_value, AT(output.encoder), "NAME",
     "FFmpeg's, for .mp4 and .mkv (default: H.264)"},
    {"encoder-options", &text_value, AT(output.encoder_options), "K=V,...",
     "such as crf=18,preset=fast"},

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

    {"Other", .commands = CONVERT},
    {"input-scale", &scale_value, AT(job.denormalize.scale), "S",
     "undo the --scale that a tensor was made with"},
    {"input-mean", &triple_value, AT(job.denormalize.mean), "V|R,G,B", "undo its --mean"},
    {"input-std", &divisors_value, AT(job.denormalize.std), "V|R,G,B", "undo its --std"},
    {"plane", &plane_value, AT(plane), "N", "take only this plane of each decoded frame"},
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

#define WARPS "warp warp-box warp-quad landmarks warps"
#define RAW "input-format input-dtype input-layout input-channels"

/* No option of `some` may be given with another of `others`, or else each needs one of them. */
static const struct rule {
    const char *some;
    enum { EXCLUDES, NEEDS } relation;
    const char *others;
} rules[] = {
    {"format",                            EXCLUDES, "dtype layout channels"},
    {"input-format",                      EXCLUDES, RAW},
    {"pad",                               EXCLUDES, "pad-value"},
    {"fps",                               EXCLUDES, "evenly"},
    {"place",                             EXCLUDES, "fit anchor"},
    {"boxes warps",                       EXCLUDES, "crop place"},
    {WARPS,                               EXCLUDES, WARPS " boxes crop fit anchor"},
    {RAW,                                 NEEDS,    "input-size"},
    {"input-size input-pitch input-rows input-rate", NEEDS, RAW},
    {"boxes warps warp-box warp-quad",    NEEDS,    "size preset"},
    {"landmarks",                         NEEDS,    "landmarks-to preset"},
    {"landmarks-to",                      NEEDS,    "landmarks"},
    {"inverse",                           NEEDS,    "warp warps"},
    {"border",                            NEEDS,    WARPS " preset"},
};
/* clang-format on */

enum { FLAGS = sizeof flags / sizeof *flags, FIRST_CODE = 256, HELP_COLUMN = 38 };

static bool serves(const struct flag *flag, enum command command)
{
    while (flag->kind)
        flag--;
    return (flag->commands & command) != 0;
}

void print_options(enum command command)
{
    for (const struct flag *flag = flags; flag < flags + FLAGS; flag++) {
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

static bool is_listed(const char *name, const char *list)
{
    const size_t length = strlen(name);
    for (const char *at = list; (at = strstr(at, name)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

/* The first option of a list that was given, other than `except`. */
static const char *first_given(const bool *given, const char *list, const char *except)
{
    for (int i = 0; i < FLAGS; i++)
        if (given[i] && flags[i].name != except && is_listed(flags[i].name, list))
            return flags[i].name;
    return NULL;
}

static int check_rules(const bool *given)
{
    for (const struct rule *rule = rules; rule < rules + sizeof rules / sizeof *rules; rule++) {
        const char *name = first_given(given, rule->some, NULL);
        const char *other = first_given(given, rule->others, name);
        if (name && other && rule->relation == EXCLUDES)
            return wrong_usage("--%s and --%s cannot be used together", name, other);
        if (name && !other && rule->relation == NEEDS)
            return wrong_usage("--%s needs --%.*s%s", name, (int)strcspn(rule->others, " "),
                               rule->others, strchr(rule->others, ' ') ? " or the like" : "");
    }
    return 0;
}

static int find_flag(const char *name)
{
    int index = 0;
    while (strcmp(flags[index].name, name) != 0)
        index++;
    return index;
}

/* The row for what getopt_long returned. */
static int flag_of(int code)
{
    if (code >= FIRST_CODE)
        return code - FIRST_CODE;
    if (code == 'h')
        return find_flag("help");
    return find_flag(code == 'o' ? "output" : "quiet");
}

static int read_options(enum command command, int argc, char **argv, struct request *request,
                        bool *given)
{
    struct option options[FLAGS + 1] = {0};
    for (int i = 0, count = 0; i < FLAGS; i++)
        if (flags[i].kind && serves(&flags[i], command))
            options[count++] = (struct option){
                flags[i].name, flags[i].kind == &switch_value ? no_argument : required_argument,
                NULL, FIRST_CODE + i};

    const char *letters = command == CONVERT ? ":ho:q" : ":h";
    for (int code; (code = getopt_long(argc, argv, letters, options, NULL)) != -1;) {
        if (code == ':')
            return wrong_usage("%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt >= FIRST_CODE)
            return wrong_usage("--%s takes no value", flags[flag_of(optopt)].name);
        if (code == '?')
            return wrong_usage("unknown option %s; see `yuvfuse %s --help`",
                               optopt ? (char[]){'-', (char)optopt, 0} : argv[optind - 1], argv[0]);

        const struct flag *flag = &flags[flag_of(code)];
        if (!flag->kind->parse(flag->kind, optarg, (char *)request + flag->field))
            return wrong_usage("--%s takes %s, not '%s'", flag->name, flag->kind->expected, optarg);
        given[flag - flags] = true;
    }
    request->input_names = argv + optind;
    request->input_count = argc - optind;
    return 0;
}

static struct tensor over_preset(struct tensor given, const yf_preset *preset)
{
    if (!preset)
        return given;
    const bool is_bgr =
        preset->format == yf_tensor_format(YF_DTYPE_F32, YF_LAYOUT_CHW, YF_CHANNELS_BGR);
    return (struct tensor){given.dtype == UNSET ? YF_DTYPE_F32 : given.dtype,
                           given.layout == UNSET ? YF_LAYOUT_CHW : given.layout,
                           given.channels == UNSET ? is_bgr : given.channels};
}

static void mark_given(struct request *request, const bool *given)
{
    static const struct {
        const char *name;
        yf_given bit;
    } zeros[] = {{"fit", YF_GIVEN_FIT},           {"anchor", YF_GIVEN_ANCHOR},
                 {"border", YF_GIVEN_BORDER},     {"chroma", YF_GIVEN_CHROMA},
                 {"pad", YF_GIVEN_PAD},           {"mean", YF_GIVEN_MEAN},
                 {"out-siting", YF_GIVEN_SITING}, {"out-fields", YF_GIVEN_FIELDS}};
    for (size_t i = 0; i < sizeof zeros / sizeof *zeros; i++)
        request->job.given |= given[find_flag(zeros[i].name)] ? zeros[i].bit : 0;
}

static yf_format tensor_format(struct tensor tensor, yf_format otherwise)
{
    if (tensor.dtype == UNSET && tensor.layout == UNSET && tensor.channels == UNSET)
        return otherwise;
    return yf_tensor_format(tensor.dtype == UNSET ? YF_DTYPE_U8 : (yf_dtype)tensor.dtype,
                            tensor.layout == UNSET ? YF_LAYOUT_HWC : (yf_layout)tensor.layout,
                            tensor.channels == UNSET ? YF_CHANNELS_RGB
                                                     : (yf_channels)tensor.channels);
}

/* Moves into the library's structs what the table could not put there. */
static void settle(struct request *request, const bool *given)
{
    yf_raw *raw = &request->input.raw;
    raw->format = tensor_format(request->input_tensor, raw->format);
    raw->width = request->input_size.first;
    raw->height = request->input_size.second;
    raw->rate_num = request->input_rate.first;
    raw->rate_den = request->input_rate.second;

    yf_overrides *overrides = &request->input.overrides;
    overrides->has_siting = request->siting != UNSET;
    overrides->has_orientation = request->rotation != UNSET;
    if (overrides->has_siting)
        overrides->siting = (yf_siting)request->siting;
    if (overrides->has_orientation)
        overrides->orientation = (yf_orientation)request->rotation;
    request->reader.threads = request->device.threads;

    yf_job *job = &request->job;
    job->pad_kind = given[find_flag("pad-value")] ? YF_PAD_FINAL : YF_PAD_RGB;
    if (!job->dst.format)
        job->dst.format =
            tensor_format(over_preset(request->tensor, request->preset), YF_FORMAT_NONE);
    mark_given(request, given);
    job->dst.width = request->size.first;
    job->dst.height = request->size.second;
    job->dst.aspect_num = request->out_aspect.first;
    job->dst.aspect_den = request->out_aspect.second;
    request->output.rate_num = request->out_rate.first;
    request->output.rate_den = request->out_rate.second;
}

static int check_values(const struct request *request, const bool *given)
{
    const yf_raw *raw = &request->input.raw;
    const yf_selection *select = &request->input.select;
    const char *needs_size = first_given(given, "boxes warps warp-box warp-quad", NULL);
    if (raw->pitch && raw->pitch < yf_plane_row_bytes(raw->format, 0, raw->width))
        return wrong_usage("--input-pitch is %lld, but a row takes %lld bytes",
                           (long long)raw->pitch,
                           (long long)yf_plane_row_bytes(raw->format, 0, raw->width));
    if (raw->coded_height && raw->coded_height < raw->height)
        return wrong_usage("--input-rows is %d, but --input-size has %d", raw->coded_height,
                           raw->height);
    if (select->until > 0 && select->until <= select->from)
        return wrong_usage("--until must be later than --from");
    const int points = request->preset ? request->preset->points : 0;
    if (request->landmarks.count && !request->landmarks_to.count &&
        (points != 5 || request->landmarks.count != 10))
        return wrong_usage("--landmarks needs --landmarks-to, or 5 points and a preset for faces");
    if (request->landmarks_to.count && request->landmarks.count != request->landmarks_to.count)
        return wrong_usage("--landmarks has %d points, but --landmarks-to has %d",
                           request->landmarks.count / 2, request->landmarks_to.count / 2);
    if (needs_size && !request->preset && (!request->size.first || !request->size.second))
        return wrong_usage("--%s needs both sides of --size", needs_size);
    return 0;
}

int parse_request(enum command command, int argc, char **argv, struct request *request)
{
    *request = (struct request){
        .input_tensor = {UNSET, UNSET, UNSET},
        .tensor = {UNSET, UNSET, UNSET},
        .siting = UNSET,
        .rotation = UNSET,
        .fields = UNSET,
        .transfer = UNSET,
        .plane = UNSET,
    };
    bool given[FLAGS] = {0};
    int status = read_options(command, argc, argv, request, given);
    if (status || request->wants_help)
        return status;
    settle(request, given);
    status = check_rules(given);
    return status ? status : check_values(request, given);
}

void free_request(struct request *request) { free((void *)request->input.select.indices); }
