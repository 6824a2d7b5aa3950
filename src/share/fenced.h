/* Textures that pass between the graphics queue and the jobs at a timeline fence, as those of
 * Vulkan and Direct3D 12 do. Each frame has its own fence, whose value rises with every step on
 * either side. */
#ifndef YF_FENCED_H
#define YF_FENCED_H

#include "share/share.h"

/* What the graphics queue does in a step. Shared textures only change their owner and state; any
 * others are copied to or from their buffer. */
typedef enum yf_fence_step { YF_TO_JOBS, YF_TO_GRAPHICS, YF_NOTHING } yf_fence_step;

typedef struct yf_fenced yf_fenced;

typedef struct yf_fence_calls {
    /* Queues a wait for `value`, the step, and a signal of `value + 1`. */
    yf_status (*submit)(yf_fenced *textures, yf_fence_step step, uint64_t value, yf_error *error);
    yf_status (*wait_on_host)(yf_fenced *textures, uint64_t value, yf_error *error);
} yf_fence_calls;

struct yf_fenced {
    yf_textures base;
    const yf_fence_calls *calls;
    uint64_t value;  /* the last value that either side has been told to signal */
    bool is_offered; /* the step YF_TO_JOBS has been submitted */
    void *cuda_fence;
    yf_cuda_memory cuda[3]; /* the planes, or the buffer */

    /* Where the planes lie in the buffer of a copy or an upload. */
    int64_t offsets[3], pitches[3];
};

/* Fills in the memory and planes of the textures' image, once CUDA has imported them or their
 * buffer is mapped at `host`. */
void yf_describe_fenced(yf_fenced *textures, void *host);

yf_status yf_submit_step(yf_fenced *textures, yf_fence_step step, yf_error *error);

/* The members of a yf_graphics. */
yf_status yf_acquire_fenced(yf_textures *base, yf_error *error);
yf_status yf_release_fenced(yf_textures *base, yf_error *error);
yf_status yf_offer_fenced(yf_textures *base, yf_error *error);

/* Waits until both sides are done with the textures, if `calls` is set, and frees CUDA's
 * objects. */
void yf_retire_fenced(yf_fenced *textures);

#endif
