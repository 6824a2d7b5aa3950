/* Gathers the channels' pictures into batches, and keeps them while a GPU may read them. */
#include "video/read/reader.h"

#include "video/read/round.h"
#include "video/read/turns.h"
#include "video/schedule/slots.h"
#include "video/source/pace.h"

enum { MOST_INPUTS = 1 << 20, MOST_OPEN_FILES = 4096, DEFAULT_OPEN_FILES = 16 };

/* How many cameras the cores are shared among, where one thread is not enough for a decoder. */
enum { CAMERAS_SIDE_BY_SIDE = 4 };

static const double default_patience = 0.05;

struct yf_reader {
    yf_hub hub;
    yf_turns turns;
    size_t camera_turn;
    yf_driver *gpu; /* NULL unless the context is CUDA's */
    void *fence;
    double patience_ends; /* for the batch that is being gathered; infinite until it has a frame */

    /* Each array has room for `capacity`. */
    size_t capacity;
    yf_job *jobs;
    yf_picture **batch; /* the first `lent` went to the caller; the rest await the next read */
    size_t gathered, lent;
    void *stream;         /* that the lent ones are read on */
    yf_picture **retired; /* lent before that, and free once the GPU has passed the fence */
    size_t retired_count;
};

struct yf_hold {
    size_t count;
    yf_picture *pictures[];
};

static bool is_cancelled(const yf_reader *reader) { return atomic_load(&reader->hub.stop); }

/* Needs the lock, but lets go of it while the caller's function runs. */
static void pass_on_notices(yf_reader *reader)
{
    yf_hub *hub = &reader->hub;
    for (yf_notice notice; hub_take_notice(hub, &notice);) {
        yf_unlock(&hub->lock);
        if (hub->options.notify)
            hub->options.notify(hub->options.user, notice.kind, notice.input, notice.message);
        yf_lock(&hub->lock);
    }
}

/* ---- The life of a picture ---- */

static void release_all(yf_picture **pictures, size_t *count)
{
    for (size_t i = 0; i < *count; i++)
        picture_release(pictures[i]);
    *count = 0;
}

static void await_retired(yf_reader *reader)
{
    if (reader->retired_count && reader->gpu)
        gpu_await_fence(reader->gpu, reader->fence);
    release_all(reader->retired, &reader->retired_count);
}

/* Takes back what the last read lent. The caller may so run one batch ahead of the GPU. */
static yf_status retire(yf_reader *reader, yf_error *error)
{
    if (!reader->lent)
        return YF_OK;
    await_retired(reader);
    if (reader->gpu)
        TRY(gpu_set_fence(reader->gpu, reader->fence, reader->stream, error));
    else /* OpenCL and HIP get no fence, so their work must be over before a frame is reused */
        TRY(yf_wait(reader->hub.context, reader->stream, error));
    memcpy(reader->retired, reader->batch, reader->lent * sizeof(yf_picture *));
    reader->retired_count = reader->lent;
    reader->gathered -= reader->lent;
    memmove(reader->batch, reader->batch + reader->lent, reader->gathered * sizeof(yf_picture *));
    reader->lent = 0;
    return YF_OK;
}

static void release_if_unread(yf_reader *reader)
{
    if (reader->retired_count && (!reader->gpu || gpu_passed_fence(reader->gpu, reader->fence)))
        release_all(reader->retired, &reader->retired_count);
}

static bool grow(void *array, size_t count, size_t size)
{
    void *old;
    memcpy(&old, array, sizeof old);
    void *grown = av_realloc_array(old, count, size);
    if (grown)
        memcpy(array, &grown, sizeof grown);
    return grown;
}

static yf_status reserve(yf_reader *reader, size_t capacity, yf_error *error)
{
    if (capacity <= reader->capacity)
        return YF_OK;
    if (!grow(&reader->jobs, capacity, sizeof(yf_job)) ||
        !grow(&reader->batch, capacity, sizeof(yf_picture *)) ||
        !grow(&reader->retired, capacity, sizeof(yf_picture *)))
        return out_of_memory(error);
    reader->capacity = capacity;
    return YF_OK;
}

/* ---- Batches ---- */

/* These two return whether the batch is complete, and if not when to look again. They need the
 * lock. */
static bool take_turns(yf_reader *reader, size_t wanted, double *deadline)
{
    yf_hub *hub = &reader->hub;
    /* So that the next batch can be decoded while this one is in use. */
    hub->share = (int)((wanted - 1) / hub->side_by_side + 1);
    if (!reader->gathered)
        reader->patience_ends = INFINITY;
    const yf_outlook outlook = turns_take(&reader->turns, reader->batch, &reader->gathered, wanted);
    if (reader->gathered)
        reader->patience_ends = fmin(reader->patience_ends, now() + hub->options.patience);
    *deadline = outlook == OUTLOOK_MAYBE ? reader->patience_ends : INFINITY;
    return reader->gathered >= wanted || outlook == OUTLOOK_NONE || now() >= *deadline;
}

static bool take_round(yf_reader *reader, size_t wanted, double *deadline)
{
    return reader->gathered || round_take(&reader->hub, &reader->camera_turn, reader->batch,
                                          &reader->gathered, wanted, deadline);
}

/* Returns false if the time `limit` came first. */
static bool gather(yf_reader *reader, size_t wanted, double limit)
{
    yf_hub *hub = &reader->hub;
    bool is_done = false;
    for (bool is_late = false; !is_done && !is_late && !is_cancelled(reader);) {
        release_if_unread(reader);
        yf_lock(&hub->lock);
        if (!reader->gathered)
            pass_on_notices(reader);
        double deadline = INFINITY;
        is_done = (hub->has_cameras ? take_round : take_turns)(reader, wanted, &deadline);
        is_late = !(now() < limit);
        if (!is_done && !is_late)
            await_until(&hub->news, &hub->lock, fmin(deadline, limit));
        yf_unlock(&hub->lock);
    }
    return is_done || is_cancelled(reader);
}

/* Has the next frames at the start of reader->batch, and their number in `*count`. */
static yf_status begin_read(yf_reader *reader, const yf_frame *frames, size_t capacity,
                            size_t *count, yf_error *error)
{
    if (count)
        *count = 0;
    if (!reader || !frames || !count)
        return reject(error, "reader, frames and count must not be NULL");
    if (capacity < 1 || capacity > YF_MAX_JOBS)
        return reject(error, "capacity is %zu, but must be 1 to %d", capacity, YF_MAX_JOBS);
    TRY(retire(reader, error));
    TRY(reserve(reader, capacity, error));
    gather(reader, capacity, INFINITY);
    *count = FFMIN(reader->gathered, capacity);
    return YF_OK;
}

/* Needs the lock. */
static yf_status fail_if_all_failed(const yf_reader *reader, yf_error *error)
{
    const yf_error *first = NULL;
    size_t failures = 0;
    for (size_t i = 0; i < reader->hub.channel_count; i++) {
        const yf_channel *channel = &reader->hub.channels[i];
        if (channel->membership != MEMBER_PRESENT)
            continue;
        if (!channel->failure.status)
            return YF_OK;
        first = failures++ ? first : &channel->failure;
    }
    const yf_status status = first ? fail_as(error, first) : YF_OK;
    return failures > 1 ? blame(status, "every input has failed", error) : status;
}

static yf_status lend(yf_reader *reader, size_t count, void *stream, yf_error *error)
{
    reader->lent = count;
    reader->stream = stream;
    yf_lock(&reader->hub.lock);
    for (size_t i = 0; i < count; i++)
        channel_count_returned(&reader->hub.channels[reader->batch[i]->frame.input],
                               reader->batch[i]);
    for (size_t i = count; i-- > 0;) /* so that the earliest frame of each input counts */
        sound_note_read(reader->hub.channels[reader->batch[i]->frame.input].sound,
                        reader->batch[i]->frame.time);
    pass_on_notices(reader);
    const yf_status status = count ? YF_OK : fail_if_all_failed(reader, error);
    yf_unlock(&reader->hub.lock);
    return status;
}

yf_status yf_read_sources(yf_reader *reader, yf_frame *frames, size_t capacity, size_t *count,
                          void *stream, yf_error *error)
{
    TRY(begin_read(reader, frames, capacity, count, error));
    for (size_t i = 0; i < *count; i++)
        frames[i] = reader->batch[i]->frame;
    return lend(reader, *count, stream, error);
}

yf_hold *yf_reader_hold(yf_reader *reader, yf_error *error)
{
    yf_hold *hold = reader ? av_malloc(sizeof *hold + reader->lent * sizeof(yf_picture *)) : NULL;
    if (!hold) {
        set_error(error, reader ? YF_ERROR_NO_MEMORY : YF_ERROR_INVALID,
                  reader ? "out of memory" : "reader is NULL");
        return NULL;
    }
    for (hold->count = 0; hold->count < reader->lent; hold->count++)
        hold->pictures[hold->count] = picture_retain(reader->batch[hold->count]);
    return hold;
}

void yf_hold_release(yf_hold *hold)
{
    if (hold)
        release_all(hold->pictures, &hold->count);
    av_free(hold);
}

/* A camera's own, if it has one. */
static yf_job job_for(yf_hub *hub, const yf_frame *frame, const yf_job *common)
{
    if (!hub->has_cameras)
        return *common;
    yf_lock(&hub->lock);
    const yf_job *own = hub->channels[frame->input].job;
    const yf_job job = own ? *own : *common;
    yf_unlock(&hub->lock);
    return job;
}

static yf_status convert(yf_reader *reader, const yf_job *job, yf_frame *frames, size_t count,
                         void *stream, yf_error *error)
{
    for (size_t i = 0; i < count; i++) {
        yf_job *own = &reader->jobs[i];
        *own = job_for(&reader->hub, &reader->batch[i]->frame, job);
        own->src = reader->batch[i]->frame.src;
        own->dst = slot_at(&job->dst, 0, i);
        frames[i] = reader->batch[i]->frame;
        frames[i].dst = own->dst;
        TRY(yf_job_transform(own, &frames[i].transform, error));
    }
    return count ? yf_convert(reader->hub.context, reader->jobs, count, stream, error) : YF_OK;
}

yf_status yf_read_sized(yf_reader *reader, const yf_job *given, size_t job_size, yf_frame *frames,
                        size_t capacity, size_t *count, void *stream, yf_error *error)
{
    yf_job job;
    size_t ready;
    if (count)
        *count = 0;
    TRY(load_job(&job, given, job_size, error));
    TRY(slots_check(&job.dst, capacity, error));
    TRY(begin_read(reader, frames, capacity, count ? &ready : NULL, error));
    TRY(convert(reader, &job, frames, ready, stream, error));
    *count = ready;
    return lend(reader, ready, stream, error);
}

/* ---- Inputs ---- */

/* Takes the lock, and keeps it if there is such an input. */
static yf_status lock_input(yf_reader *reader, size_t input, yf_error *error)
{
    if (!reader)
        return reject(error, "reader is NULL");
    yf_lock(&reader->hub.lock);
    const size_t count = reader->hub.channel_count;
    if (input < count && reader->hub.channels[input].membership)
        return YF_OK;
    yf_unlock(&reader->hub.lock);
    return reject(error, "there is no input %zu among %zu", input, count);
}

/* Returns false if the time `limit` came first. Needs the lock. */
static bool await_opening(yf_reader *reader, const yf_channel *channel, double limit)
{
    while (channel->is_started && !channel->has_info && !channel->is_finished &&
           !is_cancelled(reader)) {
        if (!(now() < limit))
            return false;
        await_until(&reader->hub.news, &reader->hub.lock, limit);
        if (channel->connection == YF_RECONNECTING) /* which may take long, so it is told now */
            pass_on_notices(reader);
    }
    return true;
}

int yf_reader_wait(yf_reader *reader, size_t capacity, double seconds)
{
    const double limit = now() + seconds;
    if (!reader || capacity > YF_MAX_JOBS)
        return 1; /* the read says what is wrong, here and below */
    if (capacity)
        return retire(reader, NULL) || reserve(reader, capacity, NULL) ||
               gather(reader, capacity, limit);
    bool are_open = true;
    yf_lock(&reader->hub.lock);
    for (size_t i = 0; i < reader->hub.channel_count && are_open; i++)
        are_open = await_opening(reader, &reader->hub.channels[i], limit);
    yf_unlock(&reader->hub.lock);
    return are_open;
}

yf_status yf_reader_info(yf_reader *reader, size_t input, yf_video_info *info, yf_error *error)
{
    if (!info)
        return reject(error, "info is NULL");
    TRY(lock_input(reader, input, error));
    const yf_channel *channel = &reader->hub.channels[input];
    if (!channel->is_started && !is_cancelled(reader)) {
        yf_unlock(&reader->hub.lock);
        return channel_probe(channel, info, error);
    }
    await_opening(reader, channel, INFINITY);
    pass_on_notices(reader);
    yf_status status = YF_OK;
    if (channel->has_info)
        *info = channel->info;
    else if (channel->failure.status)
        status = fail_as(error, &channel->failure);
    else
        status = blame(fail(error, YF_ERROR_IO, "cancelled before its first frame"),
                       input_label(&channel->input), error);
    yf_unlock(&reader->hub.lock);
    return status;
}

yf_input_status yf_reader_status(yf_reader *reader, size_t input)
{
    yf_input_status status = {.state = YF_INPUT_FAILED};
    if (lock_input(reader, input, &status.error) != YF_OK)
        return status;
    status = channel_status(&reader->hub.channels[input]);
    yf_unlock(&reader->hub.lock);
    return status;
}

const yf_channel *reader_lock_input(yf_reader *reader, size_t input)
{
    return lock_input(reader, input, NULL) == YF_OK ? &reader->hub.channels[input] : NULL;
}

void reader_keep_all(yf_reader *reader, size_t input)
{
    if (lock_input(reader, input, NULL) != YF_OK)
        return;
    input_keep_all_by_default(&reader->hub.channels[input].input);
    yf_unlock(&reader->hub.lock);
}

yf_hub *reader_hub(yf_reader *reader) { return &reader->hub; }

void yf_reader_cancel(yf_reader *reader)
{
    if (reader)
        atomic_store(&reader->hub.stop, true);
}

/* ---- Opening and closing ---- */

static yf_status check_options(const yf_context *context, const yf_reader_options *options,
                               yf_error *error)
{
    if (!context)
        return reject(error, "context is NULL");
    if (!(options->patience >= 0))
        return reject(error, "patience is %g, but must be 0 or more seconds", options->patience);
    if (options->pool && options->pool->context != context)
        return reject(error, "the pool is another context's");
    if ((unsigned)options->order > YF_INPUTS_IN_SEQUENCE)
        return reject(error, "order is %d, which is no yf_order_of_inputs", options->order);
    if (options->open_files < 0 || options->open_files > MOST_OPEN_FILES)
        return reject(error, "open_files is %d, but must be 0 to %d", options->open_files,
                      MOST_OPEN_FILES);
    return YF_OK;
}

static yf_status check_inputs(const yf_input *inputs, size_t count, yf_error *error)
{
    if (!inputs)
        return reject(error, "inputs is NULL");
    if (count < 1 || count > MOST_INPUTS)
        return reject(error, "there are %zu inputs, but must be 1 to %d", count, MOST_INPUTS);
    for (size_t i = 0; i < count; i++) {
        char label[32];
        snprintf(label, sizeof label, "input %zu", i);
        const yf_status status = input_check(&inputs[i], error);
        TRY(count > 1 ? blame(status, label, error) : status);
    }
    return YF_OK;
}

static void open_hub(yf_hub *hub, yf_context *context, const yf_reader_options *options)
{
    hub->context = context;
    hub->options = *options;
    if (options->patience == 0)
        hub->options.patience = default_patience;
    if (options->order == YF_INPUTS_IN_SEQUENCE)
        hub->options.open_files = 1;
    else if (!options->open_files)
        hub->options.open_files = DEFAULT_OPEN_FILES;
    hub->share = 1;
    yf_mutex_init(&hub->lock);
    yf_condition_init(&hub->news);
}

static yf_status equip(yf_reader *reader, size_t channels, yf_error *error)
{
    yf_hub *hub = &reader->hub;
    const yf_decoder_pool_options own = {hub->options.decoder, hub->options.threads,
                                         hub->options.gpu_memory};
    yf_error cause;
    hub->pool = hub->options.pool ?: yf_decoder_pool_open(hub->context, &own, &cause);
    if (!hub->pool)
        return fail_as(error, &cause);
    reader->gpu = hub->pool->gpu;
    if (reader->gpu)
        TRY(gpu_create_fence(reader->gpu, &reader->fence, error));
    reader->hub.channels = av_calloc(channels, sizeof *reader->hub.channels);
    hub->notices = new_queue(sizeof(yf_notice));
    return reader->hub.channels && hub->notices ? YF_OK : out_of_memory(error);
}

/* With room for so many channels, and none yet. */
static yf_reader *new_reader(yf_context *context, size_t channels, const yf_reader_options *options,
                             yf_error *error)
{
    static const yf_reader_options defaults;
    options = options ? options : &defaults;
    if (check_options(context, options, error) != YF_OK)
        return NULL;
    yf_reader *reader = av_mallocz(sizeof *reader);
    if (!reader) {
        out_of_memory(error);
        return NULL;
    }
    open_hub(&reader->hub, context, options);
    if (equip(reader, channels, error) == YF_OK)
        return reader;
    yf_reader_close(reader);
    return NULL;
}

static yf_status start(yf_reader *reader, const yf_input *inputs, size_t count, yf_error *error)
{
    yf_hub *hub = &reader->hub;
    hub->channel_count = count;
    for (size_t i = 0; i < count; i++)
        TRY(channel_open(&hub->channels[i], hub, (int32_t)i, &inputs[i], error));
    return turns_open(&reader->turns, hub, error);
}

yf_reader *yf_reader_open(yf_context *context, const yf_input *inputs, size_t count,
                          const yf_reader_options *options, yf_error *error)
{
    if (check_inputs(inputs, count, error) != YF_OK)
        return NULL;
    yf_reader *reader = new_reader(context, count, options, error);
    if (!reader || start(reader, inputs, count, error) == YF_OK)
        return reader;
    yf_reader_close(reader);
    return NULL;
}

yf_reader *reader_open_empty(yf_context *context, const yf_reader_options *options, yf_error *error)
{
    yf_reader *reader = new_reader(context, YF_MAX_CAMERAS, options, error);
    if (reader) {
        reader->hub.has_cameras = true;
        reader->hub.side_by_side = CAMERAS_SIDE_BY_SIDE;
    }
    return reader;
}

void yf_reader_close(yf_reader *reader)
{
    if (!reader)
        return;
    yf_reader_cancel(reader);
    for (size_t i = 0; i < reader->hub.channel_count; i++) /* so that they stop side by side */
        atomic_store(&reader->hub.channels[i].stop, true);
    retire(reader, NULL);
    await_retired(reader);
    release_all(reader->batch, &reader->gathered);
    for (size_t i = 0; i < reader->hub.channel_count; i++)
        channel_stop(&reader->hub.channels[i]);
    yf_lock(&reader->hub.lock);
    for (size_t i = 0; i < reader->hub.channel_count; i++) {
        channel_tell_damage(&reader->hub.channels[i], true);
        channel_tell_drops(&reader->hub.channels[i]);
    }
    pass_on_notices(reader);
    yf_unlock(&reader->hub.lock);
    for (size_t i = 0; i < reader->hub.channel_count; i++)
        channel_close(&reader->hub.channels[i]);
    turns_close(&reader->turns);
    av_fifo_freep2(&reader->hub.notices);
    if (reader->gpu)
        gpu_destroy_fence(reader->gpu, reader->fence);
    if (!reader->hub.options.pool)
        yf_decoder_pool_close(reader->hub.pool);
    yf_condition_destroy(&reader->hub.news);
    yf_mutex_destroy(&reader->hub.lock);
    av_free(reader->hub.channels);
    av_free(reader->jobs);
    av_free(reader->batch);
    av_free(reader->retired);
    av_free(reader);
}
