/* A stand-in for libnvcuvid.so.1, beside the CUDA emulator. It decodes with libavcodec, behaves as
 * the driver does on an H200, and ends the program at any call that breaks the documented rules. */
#ifndef TESTS_NVDEC_STAND_IN_H
#define TESTS_NVDEC_STAND_IN_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include <ffnvcodec/dynlink_cuda.h>
#include <ffnvcodec/dynlink_nvcuvid.h>
#include <libavutil/frame.h>

enum { STAND_IN_ENGINES = 3 };

typedef struct nvdec_stand_in {
    /* How many have been made or done. */
    atomic_int made, resized, decoded, maps, questions;

    /* How many there are now, and the most decoders that there have been at once. */
    atomic_int decoders, parsers, mapped, most_decoders;

    /* A test may set these. Each is the value that its count has at the call that goes wrong. */
    int failing_resize, failing_decode, concealed_decode, failing_map;
    int room;            /* for so many decoders at once; 0 for any number */
    bool reuses_eagerly; /* the parser takes the first free surface, and not the longest unused */
    bool has_av1;
} nvdec_stand_in;

__attribute__((visibility("default"))) extern nvdec_stand_in stand_in;

/* ---- Between its two files ---- */

#define EXPORT(function) __attribute__((visibility("default"))) t##function function;
#define RULE(condition) obey(condition, #condition)
void obey(bool holds, const char *rule);

/* The parser has done the decoding already. It passes a reference to one of these, in the reserved
 * words of the picture's parameters. */
typedef struct parsed_picture {
    AVFrame *frame;
    bool is_damaged;
} parsed_picture;

#endif
