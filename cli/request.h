/* What the command line asks for. */
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include <stdbool.h>

#include <yuvfuse/settings.h>
#include <yuvfuse/video.h>

#include "map_file.h"

enum { EXIT_USAGE = 2, UNSET = -1 };

struct request {
    char **input_names;
    int input_count;
    yf_settings *settings;
    const char *map_name;
    struct map_file map; /* of --remap, if that names a file */

    /* The command line's own options, each NULL unless it is given. */
    const char *output, *metadata, *boxes, *warps, *quiet, *json, *device, *help;
};

/* The file of --boxes or --warps, or NULL. */
static inline const char *list_name(const struct request *request)
{
    return request->boxes ? request->boxes : request->warps;
}

#endif
