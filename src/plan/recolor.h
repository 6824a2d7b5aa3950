/* Gives a pass the colour matrix of its job. A GPU runs this same code for the matrices of items
 * that only it can read. */
#ifndef YF_RECOLOR_H
#define YF_RECOLOR_H

#include "plan/tone.h"

#define YF_MAX_COLOR_ENTRY 16.0F

/* Whether the 12 values of a matrix, which may hold any bits, are within the limit. */
YF_INLINE bool yf_is_color_matrix(YF_LOCAL const float *matrix)
{
    bool is_valid = true;
    for (int i = 0; i < 12; i++)
        is_valid &= fabsf(matrix[i]) <= YF_MAX_COLOR_ENTRY;
    return is_valid;
}

/* Whether the matrix is a step of its own. Otherwise it is part of `decode`, and costs nothing. */
YF_INLINE bool yf_recolors_late(YF_LOCAL const yf_pass *pass)
{
    return pass->recolors && (pass->transfer || pass->blending);
}

/* `matrix` is for R, G and B, and `order` says which of those each component of the pass's colour
 * is. The pass must not have had a matrix yet. */
YF_INLINE void yf_set_color_matrix(YF_LOCAL yf_pass *pass, YF_LOCAL const int32_t *order,
                                   YF_LOCAL const float *matrix)
{
    for (int i = 0; i < 12; i++)
        pass->color[i / 4][i % 4] = matrix[4 * order[i / 4] + (i % 4 < 3 ? order[i % 4] : 3)];
    for (int j = 0; j < 4 && !yf_recolors_late(pass); j++) {
        const yf_color column = {{pass->decode[0][j], pass->decode[1][j], pass->decode[2][j]}};
        for (int i = 0; i < 3; i++)
            pass->decode[i][j] =
                yf_dot(pass->color[i], column) + (j == 3 ? pass->color[i][3] : 0.0F);
    }
}

/* The late step. `share` is the part of the pixel that is picture, and not a warp's border. */
YF_INLINE yf_color yf_recolor(YF_LOCAL const yf_pass *pass, yf_color c, float share)
{
    yf_color result;
    YF_UNROLLED (i, 3)
        result.c[i] = yf_dot(pass->color[i], c) + pass->color[i][3] * share;
    return result;
}

#endif
