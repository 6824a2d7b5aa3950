#include "video/schedule/tasks.h"

enum { TASKS_PER_WORKER = 4 }; /* so that all of them finish at about the same time */

/* ---- Order ---- */

static int compare_wants(const void *one, const void *other)
{
    const yf_want *a = one, *b = other;
    if (a->video != b->video)
        return FFDIFFSIGN((uintptr_t)a->video, (uintptr_t)b->video);
    return a->frame != b->frame ? FFDIFFSIGN(a->frame, b->frame) : FFDIFFSIGN(a->place, b->place);
}

static int compare_tasks(const void *one, const void *other)
{
    const yf_decoding_task *a = one, *b = other;
    return a->rank != b->rank ? FFDIFFSIGN(a->rank, b->rank) : FFDIFFSIGN(a->first, b->first);
}

static int64_t start_for(const yf_want *want) { return video_start_for(want->video, want->frame); }

/* How many of the wants from `first` on are decoded together. Frames that come in rising order need
 * not be held, so there may be any number of those. Others fill the window, and if they can, they
 * leave a run that does not fit for the next group. */
static size_t group_length(const yf_request *request, size_t first)
{
    const yf_want *wants = request->wants + first;
    const size_t rest = request->count - first;
    if (!request->window || rest <= request->window)
        return rest;
    size_t rising = 1;
    while (rising < rest && wants[rising - 1].frame <= wants[rising].frame)
        rising++;
    if (rising >= request->window)
        return rising;
    size_t length = request->window;
    const int64_t split = start_for(&wants[length]);
    while (length && start_for(&wants[length - 1]) == split)
        length--;
    return length ? length : request->window;
}

/* ---- Width ---- */

static int64_t pixels_of(const yf_video *video)
{
    if (!video->index)
        return 1;
    const AVCodecParameters *codec = index_contents(video->index)->stream->codecpar;
    return FFMAX((int64_t)codec->width * codec->height, 1);
}

static int64_t mean_run_length(const yf_video *video)
{
    if (!video->index)
        return INT_MAX;
    const yf_contents *contents = index_contents(video->index);
    return FFMAX(contents->frame_count / FFMAX(contents->start_count, 1), 1);
}

/* What the wants are like, once they are sorted. */
typedef struct yf_demand {
    size_t runs;
    int64_t frames; /* to decode, at most */
    int64_t longest_run;
    const yf_video *largest;
} yf_demand;

/* Whether `want` can be reached only from a later start than the one before it. */
static bool begins_run(const yf_want *want)
{
    return want->video != want[-1].video || want->frame < want[-1].frame ||
           (!video_is_serial(want->video) && start_for(want) > want[-1].frame);
}

static int64_t frames_to_reach(const yf_want *want, bool is_first)
{
    return is_first ? want->frame - start_for(want) + 1 : want->frame - want[-1].frame;
}

static yf_demand measure(const yf_request *request)
{
    yf_demand demand = {.largest = request->wants->video};
    for (const yf_want *want = request->wants; want < request->wants + request->count; want++) {
        const bool is_first = want == request->wants || begins_run(want);
        demand.frames += frames_to_reach(want, is_first);
        if (!is_first)
            continue;
        demand.runs++;
        demand.longest_run = FFMAX(demand.longest_run, mean_run_length(want->video));
        if (pixels_of(want->video) > pixels_of(demand.largest))
            demand.largest = want->video;
    }
    return demand;
}

/* Workers whose frames lie beyond the window would only wait. */
static int64_t workers_in_window(const yf_request *request, const yf_demand *demand,
                                 bool is_hardware)
{
    const yf_video *video = request->wants->video;
    if (video_is_serial(video))
        return 1;
    const int64_t runs_in_window =
        (int64_t)(request->window * demand->runs / FFMAX(request->count, 1));
    if (is_hardware)
        return runs_in_window + 1;
    /* For most frames in order, the threads of one decoder do as well, and in less memory. */
    const bool is_dense = demand->frames >= (int64_t)demand->runs * demand->longest_run * 3 / 4 &&
                          (int64_t)request->count * 4 >= demand->frames;
    if (!video->index || (is_dense && demand->longest_run > 1 && request->count > request->window))
        return 1;
    return FFMAX(runs_in_window, 1);
}

static void choose_width(const yf_request *request, const yf_demand *demand, yf_agenda *agenda)
{
    const yf_decoder_pool *pool = request->pool;
    const int share = FFMAX(request->share, 1), threads = pool_threads(pool, share);
    const yf_index *index = demand->largest->index;
    const AVCodecParameters *codec = index ? index_contents(index)->stream->codecpar : NULL;
    const bool is_hardware =
        codec && pool_uses_hardware(pool) && !gpu_refusal(pool->gpu, codec->codec_id);
    int64_t width = threads;
    if (is_hardware)
        width = (gpu_decoder_limit(pool->gpu, codec->width, codec->height) - 1) / share + 1;
    if (request->window)
        width = FFMIN(width, workers_in_window(request, demand, is_hardware));
    agenda->workers = (int)av_clip64((int64_t)demand->runs, 1, FFMAX(width, 1));
    /* Threads decode successive frames, so they are of use only in runs that have enough. */
    const bool is_unbroken = agenda->workers == 1 && (int64_t)request->count >= demand->frames;
    const int64_t useful =
        is_unbroken ? FFMAX(demand->frames, demand->longest_run) : demand->longest_run;
    agenda->threads = (int)FFMIN3((threads - 1) / agenda->workers + 1, MOST_DECODER_THREADS,
                                  request->is_for_key_frames ? 1 : useful);
}

/* ---- Cutting ---- */

/* A task takes more runs until it has `enough` frames to decode, since a decoder that has to stop
 * and start stands idle. Without a window the longest go first, so that none is left for last. */
static yf_status cut_group(const yf_request *request, size_t first, size_t end, int64_t enough,
                           size_t most, yf_agenda *agenda, yf_error *error)
{
    const yf_want *wants = request->wants;
    while (first < end) {
        size_t next = first + 1, place = wants[first].place;
        int64_t frames = frames_to_reach(&wants[first], true);
        for (; next < end && wants[next].video == wants[first].video; next++) {
            const bool is_first = begins_run(&wants[next]);
            if (is_first && (frames >= enough || next - first >= most))
                break;
            frames += frames_to_reach(&wants[next], is_first);
            place = FFMIN(place, wants[next].place);
        }
        const int64_t cost = frames * pixels_of(wants[first].video);
        const yf_decoding_task task = {first, next - first,
                                       request->window ? (int64_t)place : -cost};
        TRY(APPEND(agenda->tasks, agenda->count, task, error));
        first = next;
    }
    return YF_OK;
}

yf_status plan_tasks(yf_request *request, yf_agenda *agenda, yf_error *error)
{
    *agenda = (yf_agenda){0};
    size_t *ends = NULL;
    int groups = 0;
    for (size_t first = 0, end; first < request->count; first = end) {
        end = first + group_length(request, first);
        qsort(request->wants + first, end - first, sizeof *request->wants, compare_wants);
        TRY(APPEND(ends, groups, end, error));
    }
    const yf_demand demand = measure(request);
    choose_width(request, &demand, agenda);
    const bool is_alone = agenda->workers == 1;
    const int64_t enough =
        is_alone ? INT64_MAX : demand.frames / ((int64_t)TASKS_PER_WORKER * agenda->workers);
    const size_t most =
        request->window && !is_alone ? request->window / 2 / (size_t)agenda->workers : SIZE_MAX;
    yf_status status = YF_OK;
    for (int i = 0; i < groups && status == YF_OK; i++)
        status = cut_group(request, i ? ends[i - 1] : 0, ends[i], enough, most, agenda, error);
    av_free(ends);
    if (agenda->count > 1)
        qsort(agenda->tasks, (size_t)agenda->count, sizeof *agenda->tasks, compare_tasks);
    return status;
}
