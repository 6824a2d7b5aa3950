/* Points and boxes through the map of a transform. Each function goes between the map's own picture
 * and the source, and gives NaN where there is no answer. */
#ifndef YF_MAP_POINTS_H
#define YF_MAP_POINTS_H

#include <yuvfuse/yuvfuse.h>

yf_point yf_point_through_map(const yf_transform *transform, yf_point in_map);
yf_point yf_point_against_map(const yf_transform *transform, yf_point in_source);

/* The smallest box around all that the box with these opposite corners shows. It is empty if that
 * is nothing. */
yf_box yf_box_through_map(const yf_transform *transform, yf_point from, yf_point to);

#endif
