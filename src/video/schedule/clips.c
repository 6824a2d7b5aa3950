/* yf_read_clips: a request whose frames are converted straight into their slots. */
#include <inttypes.h>

#include "video/schedule/crew.h"
#include "video/schedule/request.h"
#include "video/schedule/slots.h"

enum { MOST_FRAMES = 1 << 24 };

typedef struct yf_clip_call yf_clip_call;

typedef struct yf_clip_state {
    yf_clip_call *call;
    const yf_clip *clip;
    size_t first; /* the place of its first frame, among those of all the clips */
    yf_job job;
    yf_overrides overrides;
    atomic_bool has_failed;
    atomic_size_t flagged;
} yf_clip_state;

struct yf_clip_call {
    yf_decoder_pool *pool;
    yf_clip_state *states;
    size_t count;
    void *stream;
    void *fence; /* of the work that was queued before the call */
    yf_watch watch;

    atomic_bool has_failed;
    yf_error failure;
};

static yf_clip_state *state_of(const yf_clip_call *call, const yf_want *want)
{
    size_t low = 1, high = call->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (call->states[middle].first <= want->place)
            low = middle + 1;
        else
            high = middle;
    }
    return &call->states[low - 1];
}

static size_t number_of(const yf_clip_state *state)
{
    return (size_t)(state - state->call->states);
}

/* Returns whether the call goes on. */
static bool fail_clip(yf_clip_state *state, const yf_error *cause)
{
    yf_clip_call *call = state->call;
    const yf_clip *clip = state->clip;
    yf_error error = *cause;
    if (clip->video)
        blame(error.status, clip->video->label, &error);
    error.job = (int32_t)number_of(state);
    if (!atomic_exchange(&state->has_failed, true) && clip->error)
        *clip->error = error;
    if (!clip->error && !atomic_exchange(&call->has_failed, true)) {
        call->failure = error;
        atomic_store(&call->watch.stop, true);
    }
    return !atomic_load(&call->watch.stop);
}

/* ---- On the request's threads ---- */

static void leave_notice(void *listener, yf_notice_kind kind, const char *text)
{
    const yf_clip_state *state = listener;
    watch_tell(&state->call->watch, kind, number_of(state), state->clip->video->label, text);
}

static yf_audience audience_of(yf_clip_state *state)
{
    const bool listens = state->call->watch.observer.notify;
    return (yf_audience){&state->clip->video->told, listens ? leave_notice : NULL, state};
}

static yf_status look(yf_clip_state *state, yf_cursor *cursor, yf_picture **picture,
                      yf_error *error)
{
    const yf_audience audience = audience_of(state);
    const yf_first_frame *known = atomic_load(&cursor->video->first);
    if (cursor_inherits(cursor))
        TRY(video_first_frame(cursor->video, &state->call->watch.stop, &known, error));
    yf_image first = known ? known->info.image : (yf_image){0};
    TRY(cursor_look(cursor, &state->overrides, &first, &audience, picture, error));
    if (!known) /* a notice is not worth decoding another frame for */
        return YF_OK;
    first.matrix = state->overrides.matrix ? (*picture)->frame.src.matrix : first.matrix;
    first.range = state->overrides.range ? (*picture)->frame.src.range : first.range;
    char text[256];
    if (explain_change(&first, &(*picture)->frame, text, sizeof text))
        tell_once(&audience, YF_NOTICE_CHANGED, "%s", text);
    return YF_OK;
}

/* Settings that give the slot's format and size by themselves mean what they do anywhere else.
 * Others are made to fit it. */
static yf_status resolve(const yf_settings *settings, yf_job *job, yf_error *error)
{
    const yf_image slot = job->dst;
    yf_job unbound = *job;
    yf_image *dst = &unbound.dst;
    dst->format = YF_FORMAT_NONE;
    dst->width = dst->height = dst->memory = 0;
    memset(dst->planes, 0, sizeof dst->planes);
    if (yf_settings_resolve(settings, &unbound, NULL) != YF_OK || dst->format != slot.format ||
        dst->width != slot.width || dst->height != slot.height)
        return yf_settings_resolve(settings, job, error);
    dst->memory = slot.memory;
    memcpy(dst->planes, slot.planes, sizeof slot.planes);
    *job = unbound;
    return YF_OK;
}

static yf_status convert(yf_clip_state *state, const yf_cursor *cursor, yf_frame frame, size_t slot,
                         yf_error *error)
{
    const yf_clip_call *call = state->call;
    const yf_clip *clip = state->clip;
    yf_job job = state->job;
    job.src = frame.src;
    if (clip->settings)
        TRY(resolve(clip->settings, &job, error));
    job.dst = slot_at(&job.dst, clip->dst_stride, slot);
    if (clip->frames) {
        TRY(yf_job_transform(&job, &frame.transform, error));
        memset(frame.src.planes, 0, sizeof frame.src.planes);
        frame.dst = job.dst;
        frame.input = (int32_t)number_of(state);
        clip->frames[slot] = frame;
    }
    atomic_fetch_add(&state->flagged, frame.is_damaged != 0);
    if (call->fence)
        gpu_await_fence(call->pool->gpu, call->fence);
    return yf_convert(call->pool->context, &job, 1,
                      call->fence ? cursor->maker.stream : call->stream, error);
}

static yf_status take(void *self, yf_cursor *cursor, const yf_want *wants, size_t count,
                      yf_error *error)
{
    yf_clip_call *call = self;
    yf_status status = YF_OK;
    for (const yf_want *want = wants; want < wants + count && status == YF_OK; want++) {
        yf_clip_state *state = state_of(call, want);
        if (atomic_load(&state->has_failed))
            continue;
        yf_picture *picture = NULL;
        yf_error cause;
        if (look(state, cursor, &picture, &cause) != YF_OK ||
            convert(state, cursor, picture->frame, want->place - state->first, &cause) != YF_OK)
            fail_clip(state, &cause);
        else if (call->fence) /* the decoder gets its surface back */
            status = yf_wait(call->pool->context, cursor->maker.stream, error);
        picture_release(picture);
        atomic_fetch_add(&call->watch.done, 1);
    }
    return status ? status : source_check(&cursor->track.source, 0, "read it", error);
}

static bool fail_wants(void *self, const yf_want *wants, size_t count, const yf_error *error)
{
    bool goes_on = true;
    for (size_t i = 0; i < count && wants[i].frame == wants->frame; i++)
        goes_on &= fail_clip(state_of(self, &wants[i]), error);
    return goes_on;
}

static bool is_moot(void *self, const yf_want *want)
{
    return atomic_load(&state_of(self, want)->has_failed);
}

/* ---- On the caller's thread ---- */

/* A mistake in the slots fails the call, since they could not be given their zeros. */
static yf_status prepare_slots(yf_clip_state *state, size_t job_size, yf_error *error)
{
    const yf_clip *clip = state->clip;
    if (clip->count && !clip->indices && clip->video)
        return reject(error, "indices is NULL, but count is not 0");
    TRY(load_job(&state->job, clip->job, job_size, error));
    return clip->dst_stride ? YF_OK : slots_check(&state->job.dst, clip->count, error);
}

static yf_status add_wants(yf_clip_state *state, yf_request *request, yf_error *error)
{
    const yf_clip *clip = state->clip;
    if (!clip->video)
        return reject(error, "clip %zu has no video", number_of(state));
    yf_input input = {.overrides = clip->video->input.overrides};
    if (clip->settings)
        yf_settings_to_input(clip->settings, &input);
    state->overrides = input.overrides;
    yf_want *wants = request->wants + request->count;
    for (size_t i = 0; i < clip->count; i++) {
        wants[i] = (yf_want){clip->video, .place = state->first + i};
        TRY(timeline_place(&clip->video->timeline, clip->indices[i], clip->repeats_last,
                           &wants[i].frame, error));
    }
    request->count += clip->count;
    return YF_OK;
}

static yf_status prepare(yf_clip_call *call, const yf_clip *clips, size_t job_size,
                         yf_request *request, yf_error *error)
{
    size_t total = 0;
    for (size_t i = 0; i < call->count; i++) {
        call->states[i] = (yf_clip_state){call, &clips[i], total};
        if (clips[i].count > MOST_FRAMES - total)
            return reject(error, "a call takes at most %d frames", MOST_FRAMES);
        total += clips[i].count;
        call->watch.has_several |= clips[i].video != clips[0].video;
        const yf_status status = prepare_slots(&call->states[i], job_size, error);
        if (status != YF_OK && error)
            error->job = (int32_t)i;
        TRY(status);
    }
    call->watch.total = (int64_t)total;
    request->wants = av_malloc_array(total + 1, sizeof *request->wants);
    if (!request->wants)
        return out_of_memory(error);
    for (yf_clip_state *state = call->states; state < call->states + call->count; state++) {
        yf_error cause;
        if (state->clip->error)
            *state->clip->error = (yf_error){YF_OK, -1};
        if (add_wants(state, request, &cause) != YF_OK && !fail_clip(state, &cause))
            return fail_as(error, &call->failure);
    }
    yf_driver *gpu = call->pool->gpu;
    if (!gpu)
        return YF_OK;
    TRY(gpu_create_fence(gpu, &call->fence, error));
    return gpu_set_fence(gpu, call->fence, call->stream, error);
}

static yf_status finish_clip(yf_clip_state *state, yf_error *error)
{
    const yf_clip *clip = state->clip;
    const yf_clip_call *call = state->call;
    const size_t flagged = atomic_load(&state->flagged);
    if (!atomic_load(&state->has_failed)) {
        const yf_audience audience = audience_of(state);
        if (flagged)
            tell_once(&audience, YF_NOTICE_DAMAGED,
                      "it is damaged: flagged %zu of the %zu frames read", flagged, clip->count);
        return YF_OK;
    }
    for (size_t i = 0; i < clip->count && clip->frames; i++)
        clip->frames[i] = (yf_frame){.dst = slot_at(&state->job.dst, clip->dst_stride, i),
                                     .index = -1,
                                     .input = (int32_t)number_of(state),
                                     .is_damaged = true};
    return slots_clear(call->pool->context, &state->job, clip->dst_stride, clip->count,
                       call->stream, error);
}

static yf_status read_clips(yf_clip_call *call, const yf_clip *clips, size_t job_size,
                            yf_request *request, yf_error *error)
{
    TRY(prepare(call, clips, job_size, request, error));
    TRY(request_run(request, error));
    if (atomic_load(&call->has_failed))
        return fail_as(error, &call->failure);
    for (size_t i = 0; i < call->count && !call->watch.is_cancelled; i++)
        TRY(finish_clip(&call->states[i], error));
    return YF_OK;
}

yf_status yf_read_clips_sized(yf_decoder_pool *pool, const yf_clip *clips, size_t count,
                              size_t job_size, const yf_observer *observer, void *stream,
                              yf_error *error)
{
    if (!pool || (count && !clips))
        return reject(error, "%s is NULL", pool ? "clips" : "pool");
    if (count > MOST_FRAMES)
        return reject(error, "a call takes at most %d clips", MOST_FRAMES);
    yf_clip_call call = {pool, av_calloc(count + 1, sizeof *call.states), count, stream};
    if (!call.states)
        return out_of_memory(error);
    watch_begin(&call.watch, observer);
    yf_request request = {pool, &call.watch.stop, {take, fail_wants, is_moot, &call}};
    yf_status status = read_clips(&call, clips, job_size, &request, error);
    status = watch_status(&call.watch, status, error);
    if (call.fence)
        gpu_destroy_fence(pool->gpu, call.fence);
    av_free(request.wants);
    av_free(call.states);
    watch_end(&call.watch);
    return status;
}
