/* From a renderer's RGBA to an encoder's surfaces: one at its own size and two smaller, in a call.
 *
 *     renditions [DEVICE]
 *
 * It prints the last luma sample of each surface, which lies in the encoder's padding. */
#include <stdio.h>
#include <stdlib.h>

#include <yuvfuse/yuvfuse.h>

enum { WIDTH = 1366, HEIGHT = 767, RENDITIONS = 3, BLOCK = 16 };

static yf_error error;

static void require(int succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

/* Your renderer goes here. This one paints the frame red, in host memory. */
static yf_image render(void)
{
    static uint8_t pixels[WIDTH * HEIGHT][4];
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        pixels[i][0] = pixels[i][3] = 255;
    return yf_image_packed(YF_FORMAT_RGBA, WIDTH, HEIGHT, pixels);
}

static int32_t in_whole_blocks(int32_t side) { return (side + BLOCK - 1) / BLOCK * BLOCK; }

static yf_job rendition(yf_context *context, yf_image frame, int32_t width, int32_t height)
{
    const int32_t coded_width = in_whole_blocks(width), coded_height = in_whole_blocks(height);
    const size_t bytes = yf_image_size(YF_FORMAT_NV12, coded_width, coded_height);
    void *surface = yf_alloc(context, bytes, &error);
    require(surface != NULL);
    yf_job job = {frame, yf_image_packed(YF_FORMAT_NV12, coded_width, coded_height, surface),
                  .visible_width = width, .visible_height = height};
    job.dst.matrix = YF_MATRIX_BT709;
    job.dst.range = YF_RANGE_LIMITED;
    return job;
}

int main(int argc, char **argv)
{
    yf_context *context = yf_open(&(yf_options){argc > 1 ? argv[1] : NULL}, &error);
    require(context != NULL);

    const yf_image frame = render();
    const yf_job jobs[RENDITIONS] = {rendition(context, frame, WIDTH, HEIGHT),
                                     rendition(context, frame, 960, 540),
                                     rendition(context, frame, 640, 360)};
    require(yf_convert(context, jobs, RENDITIONS, NULL, &error) == YF_OK);

    for (int i = 0; i < RENDITIONS; i++) {
        const yf_image *surface = &jobs[i].dst;
        uint8_t *luma = surface->planes[0].data, last;
        const size_t samples = (size_t)surface->width * surface->height;
        require(yf_copy(context, &last, luma + samples - 1, 1, NULL, &error) == YF_OK);
        printf("%dx%d ends in %d\n", surface->width, surface->height, last);
        yf_free(context, luma);
    }
    yf_close(context);
}
