/* Named cameras that come and go while their frames are read. docs/cameras.md has the whole story.
 *
 *     yf_reader *cameras = yf_cameras_open(context, NULL, &error);
 *     yf_cameras_add(cameras, "door", &(yf_input){"rtsp://door.local/main"}, &error);
 *     while (!yf_read(cameras, &job, frames, 32, &count, stream, &error) && count > 0)
 *         detect(frames, count);
 *     yf_reader_close(cameras);
 *
 * A set of cameras is a reader, so all of reader.h applies. A read gives at most one frame of each
 * camera, with its name in yf_frame.camera. It returns once every connected camera has a frame, and
 * before any frame has waited for the others as long as it lasts, or as long as `patience`.
 *
 * A read waits while the set is empty or all its cameras are down. It gives nothing once all have
 * ended, and fails once all have failed; more can still be added.
 *
 * The functions here are safe on any thread, also while a read waits. */
#ifndef YUVFUSE_CAMERAS_H
#define YUVFUSE_CAMERAS_H

#include "reader.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { YF_MAX_CAMERAS = 1024 };

/* Returns a set with no cameras, or NULL. `options` may be NULL; its `order` and `open_files` have
 * no effect. */
YF_API yf_reader *yf_cameras_open(yf_context *context, const yf_reader_options *options,
                                  yf_error *error);

/* Starts a camera and returns at once, with its number as an input, or -1 on failure. The arguments
 * are copied. Any input will do: a file gives all its frames, and then ends. */
YF_API int32_t yf_cameras_add(yf_reader *cameras, const char *name, const yf_input *input,
                              yf_error *error);

/* Disconnects a camera. Reads that begin afterwards have none of its frames, and from then on its
 * number may go to another. Its name is free at once. */
YF_API yf_status yf_cameras_remove(yf_reader *cameras, const char *name, yf_error *error);

/* Never waits. A name that is no camera's reads as failed. */
YF_API yf_input_status yf_cameras_status(yf_reader *cameras, const char *name);

/* Has only a camera's key frames decoded, which costs little, or again all from the next one on.
 * A file cannot be switched. */
YF_API yf_status yf_cameras_set_key_frames(yf_reader *cameras, const char *name, int only,
                                           yf_error *error);

YF_API yf_status yf_cameras_set_job_sized(yf_reader *cameras, const char *name, const yf_job *job,
                                          size_t job_size, yf_error *error);

/* Gives a camera a job of its own, such as one with a crop, which yf_read then uses in place of the
 * read's. Its src and dst are ignored. It is copied, and NULL takes it away. */
static inline yf_status yf_cameras_set_job(yf_reader *cameras, const char *name, const yf_job *job,
                                           yf_error *error)
{
    return yf_cameras_set_job_sized(cameras, name, job, sizeof *job, error);
}

#ifdef __cplusplus
}
#endif
#endif
