/* Another library's way to do a task. */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include "scene.h"

/* A peer leaves in scene->outputs what yuvfuse would. One on the CPU gets one frame a call. */
struct peer {
    const char *name;
    enum task task;

    /* Returns the peer's state. NULL declines the workload, or fails if scene->error is set. */
    void *(*open)(struct scene *scene);
    bool (*run)(void *state, int set);
    void (*close)(void *state);

    yf_matrix matrix; /* what it converts by, if it cannot use the workload's */
    bool on_gpu;      /* `run` queues on the scene's stream, and is replayed from a CUDA graph */
};

/* Each ends with a NULL name. */
extern const struct peer libyuv_peers[], npp_peers[], opencv_peers[], swscale_peers[], zimg_peers[];

#endif
