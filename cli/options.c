#include "options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "messages.h"

#define WARPS "warp warp-box warp-quad landmarks warps"
#define RAW "input-format input-dtype input-layout input-channels"

/* clang-format off */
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
    {"cover-fraction",                    NEEDS,    "fit preset"},
    {"border",                            NEEDS,    WARPS " preset"},
};
/* clang-format on */

enum { FIRST_CODE = 256 };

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
    for (int i = 0; flags[i].name; i++)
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
    while (flags[index].name && strcmp(flags[index].name, name) != 0)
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

/* getopt_long takes any prefix too, but a script that used one would break as options are added. */
static bool is_spelled_out(const char *word, const struct flag *flag)
{
    return strcspn(word, "=") == strlen("--") + strlen(flag->name);
}

static int read_options(enum command command, int argc, char **argv, struct request *request,
                        bool *given)
{
    struct option options[MOST_FLAGS] = {0};
    for (int i = 0, count = 0; flags[i].name; i++)
        if (flags[i].kind && serves(&flags[i], command))
            options[count++] = (struct option){
                flags[i].name, flags[i].kind == &switch_value ? no_argument : required_argument,
                NULL, FIRST_CODE + i};

    const char *letters = command == CONVERT ? ":ho:q" : ":h";
    for (int code; (code = getopt_long(argc, argv, letters, options, NULL)) != -1;) {
        const char *word = argv[optind - 1 - (optarg == argv[optind - 1])];
        const int meant = code == ':' || code == '?' ? optopt : code;
        if (code == '?' && meant && meant < FIRST_CODE)
            return wrong_usage("unknown option -%c; see `yuvfuse %s --help`", meant, argv[0]);
        if (!meant || (meant >= FIRST_CODE && !is_spelled_out(word, &flags[flag_of(meant)])))
            return wrong_usage("unknown option %.*s; see `yuvfuse %s --help`",
                               (int)strcspn(word, "="), word, argv[0]);

        const struct flag *flag = &flags[flag_of(meant)];
        if (code != meant)
            return wrong_usage(code == ':' ? "%.*s needs a value" : "%.*s takes no value",
                               (int)strcspn(word, "="), word);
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
    request->input.has_track = given[find_flag("track")];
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
    request->output.drops_sound = request->drops_sound;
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
    bool given[MOST_FLAGS] = {0};
    int status = read_options(command, argc, argv, request, given);
    if (status || request->wants_help)
        return status;
    settle(request, given);
    status = check_rules(given);
    return status ? status : check_values(request, given);
}

void free_request(struct request *request) { free((void *)request->input.select.indices); }
