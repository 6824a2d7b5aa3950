/* The clips of clips/, one for each codec, which CMake embeds. */
#ifndef CLI_CLIPS_H
#define CLI_CLIPS_H

#include <stdint.h>

struct clip {
    const char *name;
    int64_t size;
    const uint8_t *data;
};

/* Ends with a NULL name. */
extern const struct clip embedded_clips[];

#endif
