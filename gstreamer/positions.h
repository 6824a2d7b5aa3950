/* Between positions in a result and those in its source, as that is stored. */
#ifndef YF_GST_POSITIONS_H
#define YF_GST_POSITIONS_H

#include <glib.h>
#include <yuvfuse/yuvfuse.h>

/* A 3x3 matrix by rows, for points where pixel i covers [i, i + 1). */
typedef struct point_map {
    double m[9];
} point_map;

/* The map that applies `first` and then `second`. */
point_map chain_maps(point_map first, point_map second);

/* From the pixels of an image as they are stored to its upright ones, and back. */
point_map to_upright(const yf_image *image);
point_map from_upright(const yf_image *image);

typedef struct way_back {
    int width, height; /* of the result */
    GBytes *matrix;    /* a point_map */

    /* In place of the matrix, for a job that has a map: floats for the x and y of the centre of
     * each pixel, row by row. They are NaN where the map shows nothing. */
    GBytes *positions;
} way_back;

static inline GBytes *bytes_of(const way_back *way)
{
    return way->matrix ? way->matrix : way->positions;
}

/* `to_stored` leads on from the job's upright source. */
way_back find_way_back(const yf_transform *transform, const yf_image *result, point_map to_stored);

void copy_way_back(way_back *to, const way_back *from);
void clear_way_back(way_back *way);

/* An empty way leaves the point as it is. */
yf_point point_to_source(const way_back *way, yf_point point);

/* The box around the pixels whose `positions` lie in a box of the source. It may be empty. */
yf_box find_in_positions(const way_back *way, yf_box box);

#endif
