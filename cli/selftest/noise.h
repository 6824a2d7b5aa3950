#ifndef CLI_NOISE_H
#define CLI_NOISE_H

#include <stdint.h>

#include <yuvfuse/yuvfuse.h>

/* Describes a packed image of BT.709 at `data`, and fills it with the same random bits each time.
 * Noise hides no tap that is misplaced, as a smooth picture would. */
static inline yf_image noise_image(yf_format format, int32_t width, int32_t height, uint8_t *data)
{
    uint64_t state = 1;
    for (size_t i = 0, size = yf_image_size(format, width, height); i < size; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        data[i] = (uint8_t)(state >> 56);
    }
    yf_image image = yf_image_packed(format, width, height, data);
    image.matrix = YF_MATRIX_BT709;
    image.range = YF_RANGE_LIMITED;
    return image;
}

#endif
