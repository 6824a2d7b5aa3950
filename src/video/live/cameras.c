/* A set of cameras is a reader whose channels have names, and come and go. */
#include "system/quote.h"
#include "video/read/reader.h"

enum { LONGEST_CAMERA_NAME = 200 };

yf_reader *yf_cameras_open(yf_context *context, const yf_reader_options *options, yf_error *error)
{
    return reader_open_empty(context, options, error);
}

static yf_status check_call(yf_reader *cameras, const char *name, yf_error *error)
{
    if (!cameras || !name)
        return reject(error, "%s is NULL", cameras ? "the camera's name" : "cameras");
    if (!reader_hub(cameras)->has_cameras)
        return reject(error, "the reader is not from yf_cameras_open");
    return YF_OK;
}

/* Needs the lock. */
static yf_channel *find(const yf_hub *hub, const char *name)
{
    for (yf_channel *each = hub->channels; each < hub->channels + hub->channel_count; each++)
        if (each->membership == MEMBER_PRESENT && !strcmp(each->name, name))
            return each;
    return NULL;
}

/* Takes the lock, and keeps it if there is such a camera. If not, the call is invalid. */
static yf_channel *lock_camera(yf_reader *cameras, const char *name, yf_error *error)
{
    if (check_call(cameras, name, error) != YF_OK)
        return NULL;
    yf_hub *hub = reader_hub(cameras);
    yf_lock(&hub->lock);
    yf_channel *camera = find(hub, name);
    if (!camera) {
        yf_unlock(&hub->lock);
        set_error(error, YF_ERROR_INVALID, "there is no camera \"%s\"", YF_QUOTE(name));
    }
    return camera;
}

static void unlock(yf_reader *cameras) { yf_unlock(&reader_hub(cameras)->lock); }

static bool is_file(const yf_channel *camera)
{
    return camera->place == PLACE_FILE || camera->place == PLACE_PATTERN;
}

/* Needs the lock. */
static yf_status add(yf_hub *hub, const char *name, const yf_input *input, int32_t *number,
                     yf_error *error)
{
    if (find(hub, name))
        return reject(error, "there is already a camera \"%s\"", YF_QUOTE(name));
    size_t place = 0;
    while (place < hub->channel_count && hub->channels[place].membership != MEMBER_NONE)
        place++;
    if (place == YF_MAX_CAMERAS)
        return reject(error, "a set has at most %d cameras, with those removed since the last read",
                      YF_MAX_CAMERAS);
    hub->channel_count = FFMAX(hub->channel_count, place + 1);
    yf_channel *camera = &hub->channels[place];
    yf_status status = channel_open(camera, hub, (int32_t)place, input, error);
    if (status == YF_OK && !(camera->name = av_strdup(name)))
        status = out_of_memory(error);
    if (status != YF_OK) {
        channel_vacate(camera);
        return status;
    }
    if (!input->has_reconnect && input->reconnect == 0)
        camera->input.reconnect = INFINITY;
    if (!is_file(camera)) { /* so that it can be switched back */
        camera->wants_only_keys = input->select.key_frames;
        camera->input.select.key_frames = 0;
    }
    channel_start(camera);
    *number = camera->index;
    return YF_OK;
}

static yf_status check_camera(const char *name, const yf_input *input, yf_error *error)
{
    if (!name[0] || strlen(name) > LONGEST_CAMERA_NAME)
        return reject(error, "a camera's name must have 1 to %d bytes", LONGEST_CAMERA_NAME);
    return blame(input_check(input, error), name, error);
}

int32_t yf_cameras_add(yf_reader *cameras, const char *name, const yf_input *input, yf_error *error)
{
    int32_t number = -1;
    if (check_call(cameras, name, error) != YF_OK || check_camera(name, input, error) != YF_OK)
        return number;
    yf_lock(&reader_hub(cameras)->lock);
    add(reader_hub(cameras), name, input, &number, error);
    unlock(cameras);
    return number;
}

yf_status yf_cameras_remove(yf_reader *cameras, const char *name, yf_error *error)
{
    yf_channel *camera = lock_camera(cameras, name, error);
    if (!camera)
        return YF_ERROR_INVALID;
    camera->membership = MEMBER_STOPPING;
    unlock(cameras);
    channel_stop(camera);
    return YF_OK;
}

yf_input_status yf_cameras_status(yf_reader *cameras, const char *name)
{
    yf_input_status status = {.state = YF_INPUT_FAILED};
    const yf_channel *camera = lock_camera(cameras, name, &status.error);
    if (camera) {
        status = channel_status(camera);
        unlock(cameras);
    }
    return status;
}

yf_status yf_cameras_set_key_frames(yf_reader *cameras, const char *name, int only, yf_error *error)
{
    yf_channel *camera = lock_camera(cameras, name, error);
    if (!camera)
        return YF_ERROR_INVALID;
    const bool can_switch = !is_file(camera);
    atomic_store(&camera->wants_only_keys, can_switch && only);
    unlock(cameras);
    return can_switch
               ? YF_OK
               : reject(error, "camera \"%s\" is a file, whose frames are chosen when it is added",
                        YF_QUOTE(name));
}

yf_status yf_cameras_set_job_sized(yf_reader *cameras, const char *name, const yf_job *given,
                                   size_t job_size, yf_error *error)
{
    yf_job job;
    if (given)
        TRY(load_job(&job, given, job_size, error));
    yf_job *copy = given ? av_memdup(&job, sizeof job) : NULL;
    if (given && !copy)
        return out_of_memory(error);
    yf_channel *camera = lock_camera(cameras, name, error);
    if (camera) {
        FFSWAP(yf_job *, camera->job, copy);
        unlock(cameras);
    }
    av_free(copy);
    return camera ? YF_OK : YF_ERROR_INVALID;
}
