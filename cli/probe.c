/* yuvfuse probe: what an input is, and how much of that is a guess. */
#include <math.h>
#include <stdio.h>

#include "commands.h"
#include "json.h"
#include "messages.h"

enum { MOST_FACTS = 8 };

/* Something that tags can say about the pixels. */
struct fact {
    const char *name;
    char value[48];
    const char *origin; /* "tagged", "guessed" or "given" */
};

struct size {
    int32_t width, height;
};

struct probe {
    const yf_settings *settings;
    yf_video_info info;
    yf_image image;
    struct fact facts[MOST_FACTS];
    int fact_count;
};

/* `name` is also that of the setting that can replace it. */
static void add_fact(struct probe *probe, const char *name, const char *value, yf_guess guess)
{
    struct fact *fact = &probe->facts[probe->fact_count++];
    fact->name = name;
    snprintf(fact->value, sizeof fact->value, "%s", value);
    fact->origin = probe->info.guessed & guess ? "guessed" : "tagged";
    if (yf_settings_get(probe->settings, guess == YF_GUESSED_ORIENTATION ? "rotate" : name))
        fact->origin = "given";
}

static void add_word(struct probe *probe, const char *name, int32_t value, yf_guess guess)
{
    add_fact(probe, name, yf_word_for(name, value), guess);
}

static int rotation_of(const yf_image *image) { return (int)image->orientation % 4 * 90; }

static void gather_facts(struct probe *probe)
{
    const yf_image *image = &probe->image;
    const yf_format_info *format = yf_format_describe(image->format);
    if (format->model == YF_MODEL_YUV)
        add_word(probe, "matrix", image->matrix, YF_GUESSED_MATRIX);
    if (format->model != YF_MODEL_RGB)
        add_word(probe, "range",
                 image->range == YF_RANGE_LIMITED ? YF_RANGE_LIMITED : YF_RANGE_FULL,
                 YF_GUESSED_RANGE);
    if (format->chroma_shift_x)
        add_word(probe, "siting", image->siting, YF_GUESSED_SITING);
    add_word(probe, "transfer", image->transfer, YF_GUESSED_TRANSFER);
    add_fact(probe, "primaries",
             image->primaries ? yf_word_for("primaries", image->primaries) : probe->info.primaries,
             YF_GUESSED_PRIMARIES);
    add_word(probe, "fields", image->fields, YF_GUESSED_FIELDS);

    char text[48];
    snprintf(text, sizeof text, "%d:%d", image->aspect_num ? image->aspect_num : 1,
             image->aspect_den ? image->aspect_den : 1);
    add_fact(probe, "aspect", text, YF_GUESSED_ASPECT);
    snprintf(text, sizeof text, "%s%d degrees clockwise",
             image->orientation >= YF_MIRROR ? "mirrored, then " : "", rotation_of(image));
    add_fact(probe, "rotation", image->orientation ? text : "none", YF_GUESSED_ORIENTATION);
}

static struct size upright_size(const yf_image *image)
{
    return rotation_of(image) % 180 ? (struct size){image->height, image->width}
                                    : (struct size){image->width, image->height};
}

static void print_text(const struct probe *probe)
{
    const yf_video_info *info = &probe->info;
    const yf_image *image = &probe->image;
    const struct size upright = upright_size(image);
    printf("%-10s %s\n%-10s %s\n", "container", info->container, "codec", info->codec);
    if (info->tracks > 1)
        printf("%-10s %d, of %d counted from 0\n", "track", info->track, info->tracks);
    printf("%-10s %dx%d", "size", image->width, image->height);
    if (upright.width != image->width)
        printf(", and %dx%d upright", upright.width, upright.height);
    printf("\n%-10s %s\n", "format", info->pixel_format);
    if (image->alpha == YF_ALPHA_OPACITY)
        printf("%-10s yes\n", "alpha");
    if (info->frames)
        printf("%-10s %lld\n", "frames", (long long)info->frames);
    if (info->rate_num)
        printf("%-10s %.5g frames a second\n", "rate", (double)info->rate_num / info->rate_den);
    if (info->duration > 0)
        printf("%-10s %.3f s\n", "duration", info->duration);
    for (const struct fact *fact = probe->facts; fact < probe->facts + probe->fact_count; fact++)
        printf("%-10s %s (%s)\n", fact->name, fact->value, fact->origin);
    if (image->peak_nits > 0)
        printf("%-10s %g nits\n", "peak", image->peak_nits);
}

static double or_null(double value) { return value > 0 ? value : NAN; }

static void print_json(const struct probe *probe)
{
    static const char next[] = ",\n  ";
    const yf_video_info *info = &probe->info;
    const yf_image *image = &probe->image;
    json_string(stdout, "{\n  ", "container", info->container);
    json_string(stdout, next, "codec", info->codec);
    json_number(stdout, next, "track", info->track);
    json_number(stdout, next, "tracks", info->tracks);
    json_number(stdout, next, "width", image->width);
    json_number(stdout, next, "height", image->height);
    json_number(stdout, next, "upright_width", upright_size(image).width);
    json_number(stdout, next, "upright_height", upright_size(image).height);
    json_string(stdout, next, "format", info->pixel_format);
    json_bool(stdout, next, "alpha", image->alpha == YF_ALPHA_OPACITY);
    json_number(stdout, next, "frames", or_null((double)info->frames));
    json_number(stdout, next, "rate",
                info->rate_num ? (double)info->rate_num / info->rate_den : NAN);
    json_number(stdout, next, "duration", or_null(info->duration));
    for (int i = 0; i < probe->fact_count - 1; i++) /* the last is the rotation, in words */
        json_string(stdout, next, probe->facts[i].name, probe->facts[i].value);
    json_number(stdout, next, "rotation", rotation_of(image));
    json_bool(stdout, next, "mirrored", image->orientation >= YF_MIRROR);
    json_number(stdout, next, "peak_nits", or_null(image->peak_nits));
    printf("%s\"origin\": ", next);
    for (int i = 0; i < probe->fact_count; i++)
        json_string(stdout, i ? ", " : "{", probe->facts[i].name, probe->facts[i].origin);
    printf("}\n}\n");
}

int run_probe(const struct request *request)
{
    if (request->input_count != 1)
        return wrong_usage("probe takes one input; see `yuvfuse probe --help`");
    yf_input input = {request->input_names[0]};
    yf_settings_to_input(request->settings, &input);
    struct probe probe = {request->settings};
    yf_error error;
    if (yf_probe(&input, &probe.info, &error) != YF_OK)
        return library_failure(&error);

    probe.image = probe.info.image;
    if (yf_settings_describe(request->settings, &probe.image, &error) != YF_OK)
        return library_failure(&error);
    gather_facts(&probe);
    (request->json ? print_json : print_text)(&probe);
    return 0;
}
