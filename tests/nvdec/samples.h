/* Short clips of each kind of stream that NVDEC is given, and of some that it is not. */
#ifndef TESTS_NVDEC_SAMPLES_H
#define TESTS_NVDEC_SAMPLES_H

#include "video/clips.h"

enum { SAMPLE_FRAMES = 12 };

typedef struct sample {
    const char *name, *size, *options; /* of ffmpeg's output */
    enum {
        ON_NVDEC = 1,   /* on an H100 */
        BY_HEADERS = 2, /* it can be described without decoding */
        USUAL = ON_NVDEC | BY_HEADERS,
        IN_TWO_PASSES = 4,
    } traits;
} sample;

extern const sample samples[];
extern const sample *const samples_end;

/* Makes the sample of this name in the present folder, unless it is there. Returns the name. */
const char *make_sample(const char *name);

#endif
