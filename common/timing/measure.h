/* Checks and times everything that can run one workload. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "peer.h"
#include "pixels.h"

enum { OURS, BASELINE, FIRST_PEER, MOST_CONTENDERS = 10 };

struct score {
    const char *name;
    double microseconds;     /* the median call; 0 if it was not timed */
    struct difference error; /* ours from the portable back end, a peer's from ours */
    yf_error failure;
};

struct result {
    const struct workload *work;
    char kernel[128];
    size_t least_bytes;
    /* The baseline is a copy that moves `least_bytes`, or an empty launch for host time. */
    struct score scores[MOST_CONTENDERS];
    int count;
};

/* `peers` ends with NULL. Contenders take `rounds` turns each. Returns false if any failed. */
bool measure(const struct workload *work, yf_context *context, struct gpu *gpu,
             const struct peer *const *peers, int rounds, struct result *result);

#endif
