/* The names of a series of pictures or of segments. Results are for av_free, and NULL if there is
 * no memory. */
#ifndef YF_VIDEO_NAMING_H
#define YF_VIDEO_NAMING_H

#include "video/common.h"

/* Whether the file's own name has a %d, %3d, %03d or %010d. Any other % is a letter like the rest,
 * as in "100%.png", "50%done.png" and "a%20d.png". */
bool has_number(const char *pattern);

/* The name for `*number`, which is then advanced. With `skips_taken`, that of the first number from
 * there on which no file has. */
char *next_numbered_name(const char *pattern, int64_t *number, bool skips_taken);

/* When a segment begins. */
typedef struct yf_segment_time {
    double seconds; /* since 1970 if `is_date`, and else since the movie's start */
    bool is_date;
    bool needs_fraction; /* segments are so short that whole seconds would not tell them apart */
} yf_segment_time;

/* Whether the file's own name has codes of strftime that tell the time. */
bool has_time_codes(const char *pattern);

/* Fills in those codes, or else puts the time before the extension. */
char *timed_name(const char *pattern, yf_segment_time moment);

/* The pattern for the segments of an HLS playlist, with no letter that means something in a URL. */
char *segment_pattern(const char *playlist);

#endif
