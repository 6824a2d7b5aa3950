/* libyuvfuse-video: files, pipes and streams in and out of yuvfuse, through FFmpeg.
 *
 * A reader decodes any number of inputs on threads of its own and converts them in batches.
 * A writer puts frames into a file. docs/video.md has examples.
 *
 * The rules of yuvfuse.h hold: zero is every field's default, and structs that end in `reserved`
 * keep their size for ever. A reader or a writer serves one thread at a time, unless a comment
 * says otherwise; separate ones are independent. */
#ifndef YUVFUSE_VIDEO_H
#define YUVFUSE_VIDEO_H

#include "cameras.h"
#include "clips.h"
#include "reader.h"
#include "writer.h"

#endif
