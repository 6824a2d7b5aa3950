/* The work that the benchmark times, as data. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include <stdbool.h>

#include <yuvfuse/yuvfuse.h>

enum task {
    TASK_TO_RGB,    /* YUV to a picture of the same size */
    TASK_LETTERBOX, /* YUV to a detector's tensor, linear */
    TASK_SHRINK,    /* YUV to a model's normalised tensor, antialiased */
    TASK_WARP,      /* turned crops of YUV to tensors, linear */
    TASK_TO_YUV,    /* a picture to YUV of the same size */
    TASK_RESCALE,   /* YUV to smaller YUV, linear */
};

struct shape {
    yf_format format;
    int width, height;
};

struct workload {
    const char *name; /* a family, then perhaps a dash and the case */
    const char *summary;
    enum task task;
    struct shape src, dst;
    int frames; /* sources in one call */
    int crops;  /* outputs of a warp; other tasks have one for each frame */
    yf_chroma chroma;
    int threads;        /* on the CPU. 0 marks a GPU workload */
    bool is_cubic;      /* TASK_SHRINK takes cubic-aa, and not linear-aa */
    bool times_host;    /* the time that a call takes to queue its work, not to do it */
    const char *target; /* on an H100, microseconds or the share of a copy's rate; on the CPU, speed
                           over the fastest peer's */
};

/* Ends with a NULL name. */
extern const struct workload workloads[];

/* A crop advances this many source pixels for each of its own. */
static const double CROP_STEP = 1.5;

/* The job that `work` runs, with no planes yet. */
yf_job workload_job(const struct workload *work);

int workload_outputs(const struct workload *work);

/* The source-to-destination matrix of a crop, which lies inside its frame. */
void workload_crop(const struct workload *work, int index, float matrix[6]);

/* As workload_job, with the first crop of a warp. */
yf_job workload_first_job(const struct workload *work);

/* What a job cannot avoid reading and writing. */
size_t job_least_bytes(const yf_job *job);

#endif
