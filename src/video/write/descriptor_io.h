/* FFmpeg's buffered reading and writing, on a descriptor of the system's. FFmpeg's own opens files
 * by name, which one that is being written has not got. */
#ifndef YF_VIDEO_DESCRIPTOR_IO_H
#define YF_VIDEO_DESCRIPTOR_IO_H

#include <libavformat/avio.h>

typedef enum yf_io_use {
    IO_READ,         /* a file, from its start */
    IO_WRITE,        /* the same, or a device that can seek */
    IO_WRITE_ONWARD, /* anything, from where it stands and with no seeking */
} yf_io_use;

/* The descriptor stays the caller's. Several may share one, as each has its own position. */
int descriptor_io_open(AVIOContext **io, int descriptor, yf_io_use use);

/* Closes one of these, one from avio_open, or NULL. Returns the first failure of its writing. */
int close_any_io(AVIOContext **io);

#endif
