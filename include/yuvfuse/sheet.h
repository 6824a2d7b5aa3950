/* Contact sheets: one RGB picture of what jobs have made, for people to look at.
 *
 *     const yf_sheet sheet = {jobs, count};
 *     yf_image image;
 *     if (yf_sheet_describe(&sheet, &image, &error) == YF_OK)
 *         pixels = malloc(yf_image_size(image.format, image.width, image.height));
 *     if (pixels)
 *         yf_sheet_draw(context, &sheet, pixels, NULL, &error);
 *
 * It shows what a model sees. The normalization is undone, the channels come in their right order,
 * and patches and tiles are put together again. The rules at the top of yuvfuse.h hold here too. */
#ifndef YUVFUSE_SHEET_H
#define YUVFUSE_SHEET_H

#include "yuvfuse.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A sheet has at most so many columns, and as many rows. Of more pictures, or more clips, it shows
 * a choice that is spread evenly from the first to the last. */
enum { YF_SHEET_SIDE = 8 };

typedef struct yf_sheet {
    /* The jobs that have made the pictures. Only their dst, normalize and patches are read. */
    const yf_job *jobs;
    size_t count;

    /* The pictures are clips of this many frames, and each clip takes a row. Default: no clips */
    size_t clip_length;

    /* The pictures are made smaller if the sheet would otherwise be wider or higher than this.
     * Default: 8192 */
    int32_t longest_side;
    int32_t reserved[9];
} yf_sheet;

YF_API yf_status yf_sheet_describe_sized(const yf_sheet *sheet, size_t job_size, yf_image *image,
                                         yf_error *error);
YF_API yf_status yf_sheet_draw_sized(yf_context *context, const yf_sheet *sheet, size_t job_size,
                                     void *pixels, void *stream, yf_error *error);

/* Gives the sheet's size, as an image of rgb24 without planes. A sheet of one picture has no
 * margin, and so is that picture. */
static inline yf_status yf_sheet_describe(const yf_sheet *sheet, yf_image *image, yf_error *error)
{
    return yf_sheet_describe_sized(sheet, sizeof(yf_job), image, error);
}

/* Fills `pixels`, which are on the host and packed as that image, after the work that is queued on
 * `stream`. It allocates, and waits. */
static inline yf_status yf_sheet_draw(yf_context *context, const yf_sheet *sheet, void *pixels,
                                      void *stream, yf_error *error)
{
    return yf_sheet_draw_sized(context, sheet, sizeof(yf_job), pixels, stream, error);
}

#ifdef __cplusplus
}
#endif
#endif
