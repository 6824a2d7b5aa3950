/* Cuts a request into tasks, and decides how many threads take them. */
#ifndef YF_VIDEO_TASKS_H
#define YF_VIDEO_TASKS_H

#include "video/schedule/request.h"

/* Some of the request's wants: of one video, and in the order of their frames. */
typedef struct yf_decoding_task {
    size_t first, count;
    int64_t rank; /* tasks are begun in rising order of this */
} yf_decoding_task;

typedef struct yf_agenda {
    yf_decoding_task *tasks; /* for av_free, after a failure too */
    int count;
    int workers;
    int threads; /* for each worker's decoder, if that is in software */
} yf_agenda;

yf_status plan_tasks(yf_request *request, yf_agenda *agenda, yf_error *error);

#endif
