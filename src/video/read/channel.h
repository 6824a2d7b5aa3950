/* One of a reader's inputs: the thread that plays it, and the queue that it fills. */
#ifndef YF_VIDEO_CHANNEL_H
#define YF_VIDEO_CHANNEL_H

#include <pthread.h>

#include "video/decode/gpu.h"
#include "video/read/feed.h"

enum { SHORTEST_QUEUE = 4, LONGEST_QUEUE = 32, NOTICE_KINDS = YF_NOTICE_FAILED + 1 };

/* What a reader's channels share. */
typedef struct yf_hub {
    yf_context *context;
    yf_driver *gpu; /* NULL unless the context is CUDA's */
    yf_reader_options options;
    size_t channel_count;
    atomic_bool stop;

    pthread_mutex_t lock; /* of what follows, here and in each channel */
    pthread_cond_t news;  /* a channel has something for the reader */
    int queue_length;
    bool has_notices;
} yf_hub;

static inline bool is_on_gpu(const yf_hub *hub)
{
    return yf_context_device(hub->context)->memory == YF_MEMORY_DEVICE;
}

typedef struct yf_channel {
    yf_hub *hub;
    int32_t index;
    yf_input input; /* a deep copy */
    bool is_live;
    yf_picture_maker maker;
    pthread_t thread;
    bool has_thread;

    pthread_cond_t room;
    yf_picture queue[LONGEST_QUEUE];
    int head, queued;
    int64_t delivered, returned;
    yf_feed_progress progress;
    yf_video_info info;
    bool has_info, is_finished;
    bool end_is_told;
    yf_error failure;
    char notices[NOTICE_KINDS][sizeof(yf_error){0}.message]; /* the oldest untold of each kind */
} yf_channel;

/* `channel` starts as zeros, and needs closing after a failure too. */
yf_status channel_open(yf_channel *channel, yf_hub *hub, int32_t index, const yf_input *input,
                       yf_error *error);

/* Needs hub->stop set, and nothing to hold its pictures. */
void channel_close(yf_channel *channel);

/* The rest need the lock. */

bool channel_take(yf_channel *channel, yf_picture *picture);
yf_input_status channel_status(const yf_channel *channel);

/* Leaves a notice of how it ended, once its last frame has been returned. */
void channel_tell_end(yf_channel *channel);

#endif
