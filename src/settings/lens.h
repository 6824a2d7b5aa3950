/* The text of the setting `remap`: a lens and a view, as in
 * "fisheye:size=1920x1080:camera=600,600,960,540:distortion=-0.02,0.004:fov=100". */
#ifndef YF_SETTINGS_LENS_H
#define YF_SETTINGS_LENS_H

#include <yuvfuse/lenses.h>

/* Makes the map that `text` describes. The message of a failure does not name the setting. */
yf_status yf_parse_lens(const char *text, yf_map **map, yf_error *error);

#endif
