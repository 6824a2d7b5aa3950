/* Reading frames through a pool of decoders, and comparing what two pools give. */
#ifndef TESTS_NVDEC_READS_H
#define TESTS_NVDEC_READS_H

#include "samples.h"

/* An odd side keeps both decoders' frames off the matrix units. Those would take only the frames
 * that happen to be aligned, and their rounding would hide a small change in a sample. */
enum { TENSOR_SIDE = 23, TENSOR_VALUES = 3 * TENSOR_SIDE * TENSOR_SIDE, MOST_READ = 64 };

typedef struct reading {
    size_t count;
    yf_frame frames[MOST_READ];
    float tensors[MOST_READ][TENSOR_VALUES];
    notices notices;
    yf_error error;
} reading;

yf_decoder_pool *open_pool(yf_decoder decoder, int64_t gpu_memory);

/* Opens a file, reads `count` frames or else all, and closes it. The result is for free. */
reading *read_frames(yf_decoder_pool *pool, const char *name, const int64_t *indices, size_t count);

/* Fails the test unless software gives the same tensors and says the same of each frame. */
void assert_as_in_software(const reading *read, const char *name, const int64_t *indices);

/* Both of those, for a read that is expected to succeed. Returns the notices. */
notices check_frames(yf_decoder_pool *pool, const char *name, const int64_t *indices, size_t count);

#endif
