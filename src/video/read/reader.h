/* What the rest of the library may do with a reader. */
#ifndef YF_VIDEO_READ_READER_H
#define YF_VIDEO_READ_READER_H

#include "video/read/channel.h"

/* For a set of cameras: its hub has room for YF_MAX_CAMERAS channels, and none yet. */
yf_reader *reader_open_empty(yf_context *context, const yf_reader_options *options,
                             yf_error *error);
yf_hub *reader_hub(yf_reader *reader);

/* Takes the hub's lock, and keeps it unless there is no such input. */
const yf_channel *reader_lock_input(yf_reader *reader, size_t input);

/* From now on an input keeps all its frames, unless it was told otherwise. Safe on any thread. */
void reader_keep_all(yf_reader *reader, size_t input);

#endif
