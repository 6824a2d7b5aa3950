/* What an input may reach. A file or a stream reaches nothing but itself unless its name says that
 * it is a list, and a server must prove who it is. */
#ifndef YF_VIDEO_GUARD_H
#define YF_VIDEO_GUARD_H

#include "video/source/source.h"

/* Fills source->tls, before anything is opened. */
yf_status guard_connections(yf_source *source, yf_error *error);

/* Returns `status`. FFmpeg reports a refused certificate as any failure to connect, so such a
 * `result` gets a hint added to its message. */
yf_status guard_explain_failure(const yf_source *source, yf_status status, int result,
                                yf_error *error);

/* Limits the protocols that a demuxer of `kind` can use through `format`, which is yet to be
 * opened. Fails if the source is a list that is not named as one. */
yf_status guard_demuxer(const yf_source *source, const AVInputFormat *kind, AVFormatContext *format,
                        yf_error *error);

/* Fails if a part of a list, at `url`, cannot be fetched from a verified server. */
yf_status guard_part(const yf_source *source, const char *url, yf_error *error);

#endif
