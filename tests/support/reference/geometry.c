#include "geometry.h"

#include <math.h>
#include <string.h>

static int64_t floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0); }

static upright_axis unplaced_axis(const yf_job *job, int direction)
{
    /* Whether upright x, and upright y, run against their stored axes. */
    static const bool flips[8][2] = {
        [YF_UPRIGHT] = {0, 0},         [YF_TURN_90] = {1, 0},         [YF_TURN_180] = {1, 1},
        [YF_TURN_270] = {0, 1},        [YF_MIRROR] = {1, 0},          [YF_MIRROR_TURN_90] = {1, 1},
        [YF_MIRROR_TURN_180] = {0, 1}, [YF_MIRROR_TURN_270] = {0, 0},
    };
    upright_axis a = {.stored = (direction + (int)job->src.orientation) % 2,
                      .flipped = flips[job->src.orientation][direction]};
    a.src_size = a.stored ? job->src.height : job->src.width;
    a.dst_size = direction ? job->visible_height : job->visible_width;
    if (!a.dst_size)
        a.dst_size = direction ? job->dst.height : job->dst.width;
    a.crop = (span){0, a.src_size};
    if (job->crop.is_set)
        a.crop = direction ? (span){job->crop.y, job->crop.height}
                           : (span){job->crop.x, job->crop.width};
    if (!job->remap && job->flip & (direction ? YF_FLIP_VERTICAL : YF_FLIP_HORIZONTAL)) {
        a.flipped = !a.flipped;
        a.crop.start = a.src_size - (a.crop.start + a.crop.length);
    }
    return a;
}

static double pixel_aspect(const yf_image *image)
{
    const double stored = image->aspect_num ? (double)image->aspect_num / image->aspect_den : 1;
    return image->orientation % 2 ? 1 / stored : stored;
}

static span fitted(const yf_job *job, int direction)
{
    const upright_axis across = unplaced_axis(job, 0), down = unplaced_axis(job, 1);
    const int size = direction ? down.dst_size : across.dst_size;
    if (job->fit == YF_FIT_STRETCH)
        return (span){0, size};
    const double aspect = pixel_aspect(&job->src) / pixel_aspect(&job->dst);
    const double w = (double)across.crop.length * aspect, h = (double)down.crop.length;
    const bool by_models_cover = job->fit == YF_FIT_TORCHVISION || job->fit == YF_FIT_TRANSFORMERS;
    const bool covers = job->fit == YF_FIT_COVER || by_models_cover;
    const double fraction = covers && job->cover_fraction > 0 ? job->cover_fraction : 1;
    const double W = floor(across.dst_size / fraction + 1e-4),
                 H = floor(down.dst_size / fraction + 1e-4);
    const double r = covers ? fmax(W / w, H / h) : fmin(W / w, H / h), q = h / w;
    const double scaled = (direction ? h : w) * (job->fit == YF_FIT_SHRINK ? fmin(r, 1) : r);
    const double scrfd[2][2] = {{W, floor(W * q)}, {floor(H / q), H}};
    const double short_side[2][2] = {{W, floor(W * h / w)}, {floor(H * w / h), H}};
    const double side = job->fit == YF_FIT_YOLOX   ? floor(scaled)
                        : job->fit == YF_FIT_SAM   ? floor(scaled + 0.5)
                        : job->fit == YF_FIT_SCRFD ? scrfd[q > H / W][direction]
                        : by_models_cover          ? short_side[H / h > W / w][direction]
                                                   : rint(scaled);
    const int64_t length = llrint(fmax(side, 1));
    const double cut = (double)(length - size) / 2;
    const double start = job->fit == YF_FIT_TORCHVISION    ? -rint(cut)
                         : job->fit == YF_FIT_TRANSFORMERS ? -trunc(cut)
                                                           : floor(-cut);
    return (span){job->anchor == YF_ANCHOR_CENTER ? llrint(start) : 0, length};
}

upright_axis axis_of(const yf_job *job, int direction)
{
    upright_axis a = unplaced_axis(job, direction);
    if (job->placed.is_set)
        a.placed = direction ? (span){job->placed.y, job->placed.height}
                             : (span){job->placed.x, job->placed.width};
    else
        a.placed = fitted(job, direction);
    return a;
}

double stored_position(const upright_axis *axis, double upright)
{
    return axis->flipped ? axis->src_size - 1 - upright : upright;
}

int64_t pixel_under(const upright_axis *axis, int64_t halves)
{
    return axis->crop.start +
           floor_divide((halves - 2 * axis->placed.start + 1) * axis->crop.length,
                        2 * axis->placed.length);
}

bool is_picture(const upright_axis *axis, int pixel)
{
    const int64_t inside = pixel - axis->placed.start;
    const int64_t source = pixel_under(axis, 2 * (int64_t)pixel);
    return pixel < axis->dst_size && inside >= 0 && inside < axis->placed.length && source >= 0 &&
           source < axis->src_size;
}

double chroma_origin(const yf_image *image, int direction)
{
    const bool cosited =
        image->siting == YF_SITING_TOPLEFT || (image->siting == YF_SITING_LEFT && direction == 0);
    return cosited ? 0 : 0.5;
}

bool is_interlaced_420(const yf_image *image)
{
    return image->fields != YF_PROGRESSIVE && format_of(image->format)->subsampled[1];
}

int sampled_field(const yf_job *job)
{
    const yf_image *src = &job->src;
    const upright_axis rows = axis_of(job, axis_of(job, 1).stored);
    const bool is_automatic = job->deinterlace == YF_DEINTERLACE_AUTO && !job->dst.fields &&
                              (is_warped(job) || rows.crop.length != rows.placed.length);
    const bool is_second =
        src->field ? src->field == YF_SECOND_FIELD : job->deinterlace == YF_DEINTERLACE_SECOND;
    if (!src->fields ||
        !(src->field || is_second || is_automatic || job->deinterlace == YF_DEINTERLACE_FIRST))
        return NO_FIELD;
    if (src->height < (is_interlaced_420(src) ? 3 : 2))
        return 0;
    return src->fields == YF_TOP_FIELD_FIRST ? is_second : !is_second;
}

void warp_to_src(const yf_warp *warp, double matrix[9])
{
    double m[3][3];
    memcpy(m, warp->matrix, sizeof m);
    if (m[2][0] == 0 && m[2][1] == 0 && m[2][2] == 0)
        m[2][2] = 1;
    memcpy(matrix, m, sizeof m);
    if (warp->direction == YF_DST_TO_SRC)
        return;
    /* The adjugate: a projective map does not depend on its matrix's scale. */
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            matrix[3 * j + i] = m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3] -
                                m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3];
}
