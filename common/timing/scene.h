/* A workload laid out in a device's memory. */
#ifndef BENCH_SCENE_H
#define BENCH_SCENE_H

#include "gpu/gpu.h"
#include "samples.h"
#include "system/compiler.h"
#include "workloads.h"

/* Images of one shape, evenly spaced in one allocation. */
struct stack {
    yf_image image; /* every image's description, but for its planes */
    uint8_t *data;
    int64_t pitch;
    size_t stride; /* bytes from one image to the next */
    int count;
};

struct scene {
    const struct workload *work;
    yf_context *context;
    struct gpu *gpu; /* NULL on the CPU */

    /* Calls take turns over `sets` batches of sources, too many for any cache. */
    struct stack sources, outputs;
    int sets;

    yf_job job;     /* what all jobs share */
    yf_rect placed; /* where the picture lands in an output */
    size_t least_bytes;

    yf_image *frames; /* every source */
    yf_job *jobs;     /* one for each source */
    float *matrices;  /* of a warp's crops, in the device's memory */
    int32_t *frame_of_crop;

    void *blocks[64];
    int block_count;
    yf_error error; /* why a function returned false or NULL */
};

/* Close the scene even if this fails. `set_bytes` is the least that all sources take together. */
bool scene_open(struct scene *scene, const struct workload *work, yf_context *context,
                struct gpu *gpu, size_t set_bytes);
void scene_close(struct scene *scene);

/* Memory on the scene's device, aligned to 256 bytes, that lasts until scene_close. */
void *scene_alloc(struct scene *scene, size_t bytes);
void *scene_upload(struct scene *scene, const void *data, size_t bytes);

/* Copies to or from the device, after all queued work. */
bool scene_copy(struct scene *scene, void *dst, const void *src, size_t bytes);

/* Records a reason in scene->error, and returns false. */
bool scene_fail(struct scene *scene, const char *format, ...) YF_PRINTF(2, 3);

void scene_set_matrix(struct scene *scene, yf_matrix matrix);

/* Queues yuvfuse's conversion of one set of sources. */
bool scene_convert(struct scene *scene, int set);

/* The kernel that yuvfuse picks. */
bool scene_kernel_name(struct scene *scene, char *name, size_t capacity);

yf_image stack_image(const struct stack *stack, int index);

static inline const yf_image *scene_frame(const struct scene *scene, int set, int index)
{
    return &scene->frames[set * scene->work->frames + index];
}

/* A tensor's channel holds `gain * v + bias`, for v from 0 to 1. */
struct line {
    float gain, bias;
};

static inline struct line scene_channel(const struct scene *scene, int channel)
{
    const yf_normalization *n = &scene->job.normalize;
    const float std = n->std[channel] > 0 ? n->std[channel] : 1;
    const struct line line = {1 / std, -n->mean[channel] / std};
    return line;
}

#endif
