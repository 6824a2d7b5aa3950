#include <string.h>
#include <yuvfuse/presets.h>

#include "core/check.h"
#include "plan/planner.h"

/* Geometry that no fit can give. */
typedef yf_status aim(yf_job *job, const yf_point *points, yf_error *error);

static yf_status upright_crop(const yf_job *job, yf_rect *crop, yf_error *error)
{
    yf_transform transform;
    const yf_job plain = {job->src, job->dst, job->crop};
    YF_TRY(yf_job_transform(&plain, &transform, error));
    *crop = transform.crop;
    return YF_OK;
}

/* Takes whole strides of a network away from the padding. */
static yf_status trim_padding(yf_job *job, const yf_point *points, yf_error *error)
{
    (void)points;
    yf_transform before, after;
    YF_TRY(yf_job_transform(job, &before, error));
    const yf_rect picture = before.placed;
    job->dst.width -= yf_max(job->dst.width - picture.width, 0) / 32 * 32;
    job->dst.height -= yf_max(job->dst.height - picture.height, 0) / 32 * 32;
    YF_TRY(yf_job_transform(job, &after, error));
    if (after.placed.width != picture.width || after.placed.height != picture.height) {
        const bool is_centered = job->anchor == YF_ANCHOR_CENTER;
        job->fit = YF_FIT_STRETCH;
        job->placed = yf_make_rect(is_centered * (job->dst.width - picture.width) / 2,
                                   is_centered * (job->dst.height - picture.height) / 2,
                                   picture.width, picture.height);
    }
    return YF_OK;
}

static yf_status round_to_strides(yf_job *job, const yf_point *points, yf_error *error)
{
    (void)points;
    yf_rect crop;
    YF_TRY(upright_crop(job, &crop, error));
    const double ratio =
        fmin(fmin((double)job->dst.width / crop.width, (double)job->dst.height / crop.height), 1);
    job->dst.width = 32 * yf_max((int32_t)rint(trunc(crop.width * ratio) / 32), 1);
    job->dst.height = 32 * yf_max((int32_t)rint(trunc(crop.height * ratio) / 32), 1);
    return YF_OK;
}

static void take_warp(yf_job *job, yf_warp warp)
{
    warp.border = job->warp.border;
    job->warp = warp;
}

/* InsightFace's places for the eyes, the nose and the corners of the mouth. */
static yf_status align_face(yf_job *job, const yf_point *points, yf_error *error)
{
    yf_point places[] = {{38.2946, 51.6963},
                         {73.5318, 51.5014},
                         {56.0252, 71.7366},
                         {41.5493, 92.3655},
                         {70.7299, 92.2041}};
    if (!points)
        return YF_OK;
    for (int i = 0; i < 5; i++)
        places[i] =
            (yf_point){places[i].x * job->dst.width / 112, places[i].y * job->dst.height / 112};
    take_warp(job, yf_warp_from_landmarks(points, places, 5));
    return isfinite(job->warp.matrix[0])
               ? YF_OK
               : yf_reject(error, "the landmarks must be finite, and differ");
}

static double longer_side(yf_point a, yf_point b, yf_point c, yf_point d)
{
    return fmax(floor(fmax(hypot(a.x - b.x, a.y - b.y), hypot(c.x - d.x, c.y - d.y))), 1);
}

/* PaddleOCR warps the quad to its own size, with the first corner on the centre of the first pixel,
 * turns it if it is tall, and resizes that. This is the three in one. */
static yf_status straighten_text(yf_job *job, const yf_point *points, yf_error *error)
{
    yf_rect c = {0};
    if (!points)
        YF_TRY(upright_crop(job, &c, error));
    const yf_point whole[] = {
        {c.x, c.y}, {c.x + c.width, c.y}, {c.x + c.width, c.y + c.height}, {c.x, c.y + c.height}};
    const yf_point *p = points ? points : whole;
    const double width = longer_side(p[0], p[1], p[2], p[3]),
                 height = longer_side(p[0], p[3], p[1], p[2]);
    const bool is_turned = height >= 1.5 * width;
    const double shape = is_turned ? height / width : width / height;
    yf_transform to_quad = {0};
    const yf_warp unit = yf_warp_from_quad(p, 1, 1);
    if (!isfinite(unit.matrix[0]))
        return yf_reject(error, "the corners must make a convex quad that has an area");
    memcpy(to_quad.to_src, unit.matrix, sizeof unit.matrix);

    yf_point corners[4];
    for (int i = 0; i < 4; i++) { /* a warp's coordinates are half a pixel less, on both sides */
        const int corner = (i + is_turned) % 4;
        const yf_point at =
            yf_point_to_src(&to_quad, (yf_point){(corner == 1 || corner == 2) - 0.5 / width - 0.5,
                                                 (corner >= 2) - 0.5 / height - 0.5});
        corners[i] = (yf_point){at.x + 1, at.y + 1};
    }
    const int32_t used = (int32_t)fmin(ceil(job->dst.height * shape), job->dst.width);
    take_warp(job, yf_warp_from_quad(corners, used, job->dst.height));
    job->placed = yf_make_rect(0, 0, used, job->dst.height);
    job->crop = points ? job->crop : (yf_rect){0};
    return YF_OK;
}

/* ---- The presets ---- */

typedef struct recipe {
    yf_preset about;
    int32_t width, height;
    yf_filter filter;
    yf_normalization normalize;
    yf_fit fit;
    yf_anchor anchor;
    float pad, cover_fraction;
    yf_pad_kind pad_kind;
    yf_border border;
    aim *aim;
} recipe;

/* clang-format off */
#define RGB YF_FORMAT_RGB_CHW_F32
#define BGR YF_FORMAT_BGR_CHW_F32
#define ALIKE(scale, mean, std) {scale, {mean, mean, mean}, {std, std, std}}
#define IMAGENET {1, {0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F}}
#define CLIP {1, {0.48145466F, 0.4578275F, 0.40821073F}, {0.26862954F, 0.26130258F, 0.27577711F}}

static const recipe recipes[] = {
    {{"yolo", "Ultralytics: a 640x640 letterbox, padded with 114; RGB from 0 to 1", RGB},
     640, 640, YF_FILTER_LINEAR, {1}, YF_FIT_LETTERBOX, .pad = 114},
    {{"yolo-rect", "The same, padded only to multiples of 32", RGB},
     640, 640, YF_FILTER_LINEAR, {1}, YF_FIT_LETTERBOX, .pad = 114, .aim = trim_padding},
    {{"yolox", "YOLOX: the top left of 640x640, padded with 114; BGR from 0 to 255", BGR},
     640, 640, YF_FILTER_LINEAR, {255}, YF_FIT_YOLOX, YF_ANCHOR_TOPLEFT, .pad = 114},
    {{"scrfd", "InsightFace's detector: the top left of 640x640; (RGB - 127.5) / 128", RGB},
     640, 640, YF_FILTER_LINEAR, ALIKE(255, 127.5F, 128), YF_FIT_SCRFD, YF_ANCHOR_TOPLEFT},
    {{"arcface", "InsightFace's recogniser: 112x112, aligned by 5 landmarks; RGB from -1 to 1", RGB, 5},
     112, 112, YF_FILTER_LINEAR, ALIKE(255, 127.5F, 127.5F), .aim = align_face},
    {{"imagenet", "torchvision: the short side to 256, then the centre 224x224; ImageNet's statistics", RGB},
     224, 224, YF_FILTER_LINEAR_AA, IMAGENET, YF_FIT_TORCHVISION, .cover_fraction = 0.875F},
    {{"clip", "CLIP: the short side to 224, bicubic, then the centre; CLIP's statistics", RGB},
     224, 224, YF_FILTER_CUBIC_AA, CLIP, YF_FIT_TORCHVISION},
    {{"clip-hf", "The same, centred as transformers does it", RGB},
     224, 224, YF_FILTER_CUBIC_AA, CLIP, YF_FIT_TRANSFORMERS},
    {{"siglip", "SigLIP: stretched to 224x224, bicubic; RGB from -1 to 1", RGB},
     224, 224, YF_FILTER_CUBIC_AA, ALIKE(1, 0.5F, 0.5F)},
    {{"sam", "Segment Anything: the top left of 1024x1024; ImageNet's statistics, then padded with 0", RGB},
     1024, 1024, YF_FILTER_LINEAR_AA, IMAGENET, YF_FIT_SAM, YF_ANCHOR_TOPLEFT, .pad_kind = YF_PAD_FINAL},
    {{"sam2", "SAM 2: stretched to 1024x1024; ImageNet's statistics", RGB},
     1024, 1024, YF_FILTER_LINEAR_AA, IMAGENET},
    {{"sam3", "SAM 3: stretched to 1008x1008; RGB from -1 to 1", RGB},
     1008, 1008, YF_FILTER_LINEAR_AA, ALIKE(1, 0.5F, 0.5F)},
    {{"paddle-det", "PaddleOCR's detector: at most 960, in multiples of 32; BGR with ImageNet's figures", BGR},
     960, 960, YF_FILTER_LINEAR, IMAGENET, .aim = round_to_strides},
    {{"paddle-rec", "PaddleOCR's recogniser: a quad of text, at the left of 320x48; BGR from -1 to 1", BGR, 4},
     320, 48, YF_FILTER_CUBIC, ALIKE(1, 0.5F, 0.5F), .pad_kind = YF_PAD_FINAL,
     .border = YF_BORDER_REPLICATE, .aim = straighten_text},
};
/* clang-format on */

const yf_preset *yf_preset_at(size_t index)
{
    return index < sizeof recipes / sizeof *recipes ? &recipes[index].about : NULL;
}

const yf_preset *yf_preset_by_name(const char *name)
{
    const yf_preset *preset = NULL;
    for (size_t i = 0; name && (preset = yf_preset_at(i)) && strcmp(preset->name, name) != 0;)
        i++;
    return preset;
}

/* ---- Filling in a job ---- */

#define FILL(field, value) ((field) = (field) ? (field) : (value))
#define FILL_UNLESS(bit, field, value) FILL(field, job->given &(bit) ? 0 : (value))

static bool is_set(const float three[3]) { return three[0] != 0 || three[1] != 0 || three[2] != 0; }

/* A channel keeps its statistics when the order of channels is overridden. */
static void fill_values(const recipe *r, const yf_format_info *dst, yf_job *job)
{
    yf_normalization *n = &job->normalize;
    const bool has_mean = is_set(n->mean) || job->given & YF_GIVEN_MEAN;
    const bool has_std = is_set(n->std);
    const bool is_float = yf_type_is_float((int32_t)dst->dtype);
    if (!is_set(job->pad) && !job->pad_kind && !(job->given & YF_GIVEN_PAD)) {
        job->pad[0] = job->pad[1] = job->pad[2] = r->pad;
        job->pad_kind = is_float ? r->pad_kind : YF_PAD_RGB;
    }
    if (!is_float)
        return;
    FILL(n->scale, r->normalize.scale);
    const yf_order ours = yf_memory_order(r->about.format),
                   asked = yf_memory_order(job->dst.format);
    for (int to = 0; to < 3; to++) {
        const int colour = dst->model == YF_MODEL_GRAY ? 1 : asked.component[to]; /* green's */
        const int from = ours.component[colour]; /* RGB and BGR are their own inverses */
        n->mean[to] = has_mean ? n->mean[to] : r->normalize.mean[from];
        n->std[to] = has_std ? n->std[to] : r->normalize.std[from];
    }
}

static yf_status fill(const recipe *r, const yf_point *points, yf_job *job, yf_error *error)
{
    FILL(job->dst.format, r->about.format);
    FILL(job->dst.width, r->width);
    FILL(job->dst.height, r->height);
    FILL_UNLESS(YF_GIVEN_CHROMA, job->chroma, YF_CHROMA_REPEAT);
    FILL_UNLESS(YF_GIVEN_BORDER, job->warp.border, r->border);
    const yf_format_info *dst = yf_format_describe(job->dst.format);
    if (!dst)
        return yf_reject(error, "dst.format is %d, which is not a format", job->dst.format);
    fill_values(r, dst, job);
    if (job->warp.direction) {
        FILL(job->filter, r->filter == YF_FILTER_CUBIC_AA    ? YF_FILTER_CUBIC
                          : r->filter == YF_FILTER_LINEAR_AA ? YF_FILTER_LINEAR
                                                             : r->filter);
        return YF_OK;
    }
    FILL(job->filter, r->filter);
    if (job->placed.is_set)
        return YF_OK;
    FILL_UNLESS(YF_GIVEN_FIT, job->fit, r->fit);
    FILL_UNLESS(YF_GIVEN_ANCHOR, job->anchor, r->anchor);
    FILL(job->cover_fraction, r->cover_fraction);
    return r->aim ? r->aim(job, points, error) : YF_OK;
}

yf_status yf_job_preset_sized(yf_job *job, size_t job_size, const char *name,
                              const yf_point *points, size_t count, yf_error *error)
{
    const recipe *r = (const recipe *)yf_preset_by_name(name);
    yf_job own;
    YF_TRY(yf_load_job(&own, job, job_size, error));
    if (!r)
        return yf_reject(error, "no preset is named \"%.64s\"", name ? name : "");
    if (count && (!points || count != (size_t)r->about.points))
        return yf_reject(error, "the preset %s takes %d points, not %zu", name, r->about.points,
                         count);
    YF_TRY(fill(r, count ? points : NULL, &own, error));
    yf_store_job(job, job_size, &own);
    return YF_OK;
}
