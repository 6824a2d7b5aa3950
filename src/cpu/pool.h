/* A context's own threads, which have the same interface as a pool that the user supplies. */
#ifndef YF_CPU_POOL_H
#define YF_CPU_POOL_H

#include <yuvfuse/yuvfuse.h>

typedef struct yf_pool yf_pool;

/* Starts `threads - 1` threads, since a caller works too. NULL if the system refuses. */
yf_pool *yf_pool_open(int threads);
void yf_pool_close(yf_pool *pool);

/* A yf_parallel_for. Any number of threads may call it at once. */
void yf_pool_run(void *opaque, int count, void (*task)(void *argument, int index), void *argument);

#endif
