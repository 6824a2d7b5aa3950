/* What the command line asks for. */
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include <stdbool.h>

#include <yuvfuse/presets.h>
#include <yuvfuse/video.h>

enum { EXIT_USAGE = 2, UNSET = -1, MOST_NUMBERS = 512 };

enum flip { FLIP_NONE, FLIP_HORIZONTAL, FLIP_VERTICAL };
enum tonemap { TONEMAP_AUTO, TONEMAP_OFF, TONEMAP_ON };

struct numbers {
    int count;
    double values[MOST_NUMBERS];
};

/* A width and a height, or a numerator and a denominator. 0 where not given. */
struct pair {
    int32_t first, second;
};

/* Each is UNSET, or a value of the library's enum. */
struct tensor {
    int32_t dtype, layout, channels;
};

/* Options that the library takes as they are go straight into its structs. */
struct request {
    char **input_names;
    int input_count;
    yf_input input; /* what all inputs share */
    struct tensor input_tensor;
    struct pair input_size, input_rate;
    yf_reader_options reader;

    /* These replace a source's tags, unless UNSET or 0. */
    int32_t siting, rotation, fields, transfer, primaries;
    struct pair aspect;
    float peak_nits;
    enum flip flip;
    int32_t plane;

    const yf_preset *preset;
    yf_job job;
    struct pair size, coded_size;
    struct numbers warp, warp_box, warp_quad, landmarks, landmarks_to;
    const char *boxes, *warps; /* files */
    bool is_inverse;
    enum tonemap tonemap;

    yf_output output;
    struct tensor tensor;
    struct pair out_aspect, out_rate;
    const char *metadata;
    bool drops_sound;

    yf_options device;
    bool is_quiet, as_json, wants_help;
};

/* The file of --boxes or --warps, or NULL. */
static inline const char *list_name(const struct request *request)
{
    return request->boxes ? request->boxes : request->warps;
}

#endif
