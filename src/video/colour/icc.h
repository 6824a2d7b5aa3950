/* Recognises the ICC profiles that stand for wide primaries, as a phone's Display P3 does. */
#ifndef YF_VIDEO_ICC_H
#define YF_VIDEO_ICC_H

#include <stddef.h>

#include "video/avframe.h"

/* Sets the primaries and the transfer of `tags` if the profile is plainly of P3 or BT.2020, with an
 * SDR curve. Any other profile, or any other bytes, leave them as they are. */
void icc_read_tags(const uint8_t *profile, size_t size, yf_colour_tags *tags);

#endif
