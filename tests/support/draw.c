#include "draw.h"

#include <math.h>
#include <string.h>

#include "maps.h"
#include "random.h"
#include "reference/color.h"
#include "reference/geometry.h"

/* Each draw is a statement of its own: compilers differ in the order in which they evaluate
 * arguments and initialisers, and a seed should name the same job under all of them. */

static yf_model model_of(yf_format format) { return format_of(format)->model; }

/* ---- Images ---- */

yf_format draw_format(void) { return random_int(1, FORMAT_COUNT - 1); }

yf_format draw_format_for(yf_format src)
{
    for (;;) {
        const yf_format dst = draw_format();
        if ((model_of(dst) == YF_MODEL_UV) == (model_of(src) == YF_MODEL_UV))
            return dst;
    }
}

yf_image draw_image(yf_format format, int width, int height)
{
    yf_image image = {.format = format, .width = width, .height = height};
    const int least = model_of(format) == YF_MODEL_YUV;
    image.matrix = one_in(2) ? YF_MATRIX_BT709 : random_int(least, YF_MATRIX_DERIVED);
    if (image.matrix == YF_MATRIX_DERIVED)
        image.primaries = random_int(YF_PRIMARIES_BT709, YF_PRIMARIES_BT470M);
    if (format_of(format)->has_alpha && one_in(2))
        image.alpha = YF_ALPHA_OPACITY;
    image.range = random_int(least, YF_RANGE_FULL);
    image.siting = random_int(0, YF_SITING_TOPLEFT);
    return image;
}

static void draw_aspect_and_fields(yf_image *image)
{
    if (one_in(6)) {
        image->aspect_num = random_int(8, 20);
        image->aspect_den = random_int(8, 20);
    }
    if (one_in(5))
        image->fields = random_int(YF_TOP_FIELD_FIRST, YF_BOTTOM_FIELD_FIRST);
}

void draw_source_tags(yf_image *src)
{
    draw_aspect_and_fields(src);
    if (one_in(8))
        src->field = random_int(YF_FIRST_FIELD, YF_SECOND_FIELD);
    if (one_in(3))
        src->orientation = random_int(0, YF_MIRROR_TURN_270);
    if (one_in(5) && model_of(src->format) != YF_MODEL_UV) {
        src->transfer = random_int(YF_TRANSFER_PQ, YF_TRANSFER_HLG);
        src->peak_nits = (float)ONE_OF(0, 100, 400, 1000, 4000, 10000);
    }
    if (src->transfer || one_in(4)) {
        src->primaries = random_int(src->matrix == YF_MATRIX_DERIVED, YF_PRIMARIES_BT470M);
        src->curve = random_int(0, YF_CURVE_LINEAR);
    }
}

image_layout draw_layout(bool allows_host)
{
    image_layout layout = {0};
    if (one_in(2)) {
        layout.pitch_multiple = ONE_OF(1, 16, 64, 256);
    } else {
        layout.row_gap = one_in(4) ? 0 : random_int(1, 40);
        layout.placement.misalignment = random_int(0, 63);
    }
    layout.placement.bare_edge = ONE_OF(NO_BARE_EDGE, NO_BARE_EDGE, BARE_START, BARE_END);
    if (setting("YF_TEST_BARE", 0) && layout.placement.bare_edge == NO_BARE_EDGE)
        layout.placement.bare_edge = BARE_END;
    layout.placement.stays_on_host = one_in(6) && allows_host;
    layout.bottom_up = one_in(6);
    layout.implies_pitch = one_in(2);
    layout.uses_offset = one_in(4);
    layout.names_memory = one_in(2);
    return layout;
}

/* ---- Values ---- */

static yf_normalization draw_normalization(const yf_image *image)
{
    const ref_format *format = format_of(image->format);
    const bool is_full_gray = format->model == YF_MODEL_GRAY &&
                              (image->range != YF_RANGE_LIMITED || is_tensor_type(format));
    yf_normalization n = {0};
    if ((format->model != YF_MODEL_RGB && !is_full_gray) || !one_in(is_tensor_type(format) ? 2 : 8))
        return n;
    const bool floats = is_float(format);
    const double scale = floats ? ONE_OF(1, 2, 255) : ldexp(random_real(0.5, 1), format->depth);
    n.scale = scale == 1 ? 0 : (float)scale;
    if (floats && one_in(10))
        n.scale = (float)-scale;
    const bool has_mean = !one_in(4), has_std = !one_in(4);
    for (int c = 0; c < 3; c++) {
        if (has_mean)
            n.mean[c] = (float)(scale * random_real(0, is_tensor_type(format) ? 0.6 : 0.1));
        if (has_std)
            n.std[c] = (float)(floats ? scale * random_real(0.2, 1) : random_real(0.8, 1.5));
    }
    return n;
}

static void draw_pad(yf_job *job)
{
    const ref_format *format = format_of(job->dst.format);
    if (one_in(4))
        return;
    job->pad_kind = one_in(4) ? YF_PAD_FINAL : YF_PAD_RGB;
    for (int c = 0; c < 3; c++) {
        if (job->pad_kind == YF_PAD_RGB)
            job->pad[c] = (float)random_int(0, 255);
        else if (is_float(format))
            job->pad[c] = (float)random_real(-2, 2);
        else
            job->pad[c] = (float)random_int((int)lowest_code(format), (int)highest_code(format));
    }
}

void draw_output(yf_job *job)
{
    job->normalize = draw_normalization(&job->dst);
    draw_pad(job);
    job->chroma = one_in(3) ? YF_CHROMA_REPEAT : YF_CHROMA_INTERPOLATE;
    job->tonemap = one_in(3) ? YF_TONEMAP_OFF : YF_TONEMAP_SDR;
    job->tone_curve = random_int(0, YF_TONE_CURVE_BT2446A);
    job->white_nits = one_in(3) ? (float)(50 * pow(20, random_real(0, 1))) : 0;
    job->deinterlace = random_int(0, YF_DEINTERLACE_SECOND) * !one_in(3);
    job->background =
        ONE_OF(YF_BACKGROUND_AUTO, YF_BACKGROUND_AUTO, YF_BACKGROUND_NONE, YF_BACKGROUND_COLOR);
    for (int c = 0; c < 3 && job->background == YF_BACKGROUND_COLOR; c++)
        job->background_color[c] = (float)random_int(0, 255);
}

/* The entries of a row add up to 2 at most, which is as far as the usual bounds hold. */
void draw_color_matrix(float color[3][4])
{
    const double spread = ONE_OF(0, 1, 1) * 0.25;
    const int first = one_in(4) ? random_int(0, 2) : 0;
    for (int i = 0; i < 12; i++) {
        const bool is_main = i % 4 == (i / 4 + first) % 3;
        color[i / 4][i % 4] =
            (float)(is_main ? random_real(0.4, 1.5) : random_real(-spread, spread));
    }
}

/* ---- Geometry ---- */

static int draw_side(void) { return random_int(1, ONE_OF(4, 20, 70, 70, 150, 300)); }

static yf_image draw_image_of_any_size(yf_format format)
{
    int size[2];
    size[0] = draw_side();
    size[1] = draw_side();
    if (one_in(12)) {
        const int long_axis = one_in(3);
        size[long_axis] = random_int(500, 5000);
        size[!long_axis] = random_int(1, 10);
    }
    return draw_image(format, size[0], size[1]);
}

/* Within 0 to `size`, or else overhanging it by up to a half on each side. */
static void draw_span(int size, bool overhangs, int32_t *start, int32_t *length)
{
    const int margin = overhangs ? size / 2 + 2 : 0;
    *start = random_int(-margin, (size - 1) / (one_in(4) ? 1 : 3));
    *length = size + margin - *start;
    *length -= random_int(0, (*length - 1) / (one_in(4) ? 1 : 2));
}

static yf_rect draw_rect(int width, int height)
{
    yf_rect rect = {.is_set = 1};
    const bool overhangs = one_in(3);
    draw_span(width, overhangs, &rect.x, &rect.width);
    draw_span(height, overhangs, &rect.y, &rect.height);
    return rect;
}

static void draw_crop(yf_job *job)
{
    job->crop = draw_rect(axis_of(job, 0).src_size, axis_of(job, 1).src_size);
}

static void draw_fit(yf_job *job)
{
    job->fit = random_int(0, YF_FIT_TRANSFORMERS);
    job->cover_fraction = one_in(4) ? 0.875F : 0;
    job->anchor = one_in(3) ? YF_ANCHOR_TOPLEFT : YF_ANCHOR_CENTER;
}

yf_warp draw_warp(const yf_job *job, bool perspective)
{
    const upright_axis across = axis_of(job, 0), down = axis_of(job, 1);
    const double zoom = exp(random_real(-1, 1)), angle = random_real(-M_PI, M_PI);
    const double shear = random_real(-0.3, 0.3), mirror = one_in(8) ? -1 : 1;
    yf_warp warp = {{mirror * zoom * cos(angle), zoom * (shear * cos(angle) - sin(angle)), 0,
                     mirror * zoom * sin(angle), zoom * (shear * sin(angle) + cos(angle))}};
    double *m = warp.matrix;
    m[2] = across.src_size * random_real(0.2, 0.8) -
           (m[0] * across.dst_size + m[1] * down.dst_size) / 2;
    m[5] =
        down.src_size * random_real(0.2, 0.8) - (m[3] * across.dst_size + m[4] * down.dst_size) / 2;
    if (one_in(5)) /* positions on pixel centres and edges, where rules jump */
        for (int i = 0; i < 6; i++)
            m[i] = round(2 * m[i]) / 2;
    if (fabs(m[0] * m[4] - m[1] * m[3]) < 0.1)
        memcpy(m, (double[]){1, 0, m[2], 0, 1}, 5 * sizeof *m);
    m[8] = perspective || one_in(2);
    if (perspective) {
        m[6] = random_real(-0.25, 0.25) / (across.dst_size + fabs(m[2]) + fabs(m[5]));
        m[7] = random_real(-0.25, 0.25) / (down.dst_size + fabs(m[2]) + fabs(m[5]));
    }
    warp.border = one_in(2) ? YF_BORDER_REPLICATE : YF_BORDER_CONSTANT;
    warp.direction = YF_SRC_TO_DST;
    if (one_in(2))
        warp_to_src(&warp, m); /* inverts it */
    else
        warp.direction = YF_DST_TO_SRC;
    return warp;
}

/* A warp that bulges as a lens does. It may be rough, stay on ties, or have wild entries. */
static void fill_map(const yf_job *job, const yf_map *map)
{
    static const double wild[] = {NAN, INFINITY, -INFINITY, 1e30, -3e6, 70000, -1};
    const yf_map_arrays *arrays = yf_map_describe(map);
    yf_job plain = {job->src, {.width = arrays->width, .height = arrays->height}};
    if (arrays->src_width)
        plain.src = (yf_image){.width = arrays->src_width, .height = arrays->src_height};
    const yf_warp warp = draw_warp(&plain, false);
    const int period = axis_of(&plain, 0).src_size;
    const double bulge = one_in(3) ? 0 : random_real(-0.3, 0.3), rough = one_in(4) ? 3 : 0;
    const bool has_wild = one_in(3), stays_in_frame = arrays->wraps && one_in(2);
    double m[9];
    warp_to_src(&warp, m);
    for (int row = 0; row < arrays->height; row++) {
        for (int column = 0; column < arrays->width; column++) {
            const double dx = column - arrays->width / 2.0, dy = row - arrays->height / 2.0;
            const double gain =
                bulge * pow(hypot(dx, dy) / hypot(arrays->width, arrays->height), 2);
            const double x = column + gain * dx + rough * random_real(-1, 1), y = row + gain * dy;
            double at[2] = {(m[0] * x + m[1] * y + m[2]) / m[8],
                            (m[3] * x + m[4] * y + m[5]) / m[8]};
            at[0] -= stays_in_frame ? period * floor((at[0] + 0.5) / period) : 0;
            if (has_wild && one_in(50))
                at[one_in(2)] = wild[random_int(0, sizeof wild / sizeof *wild - 1)];
            set_entry(map, column, row, at[0], at[1]);
        }
    }
}

/* Most maps have an entry for each pixel. The others keep the job's crop and fit. */
static void draw_map(yf_job *job)
{
    yf_map_arrays like = {.width = axis_of(job, 0).dst_size,
                          .height = axis_of(job, 1).dst_size,
                          .type = one_in(4) ? YF_MAP_PAIRS : YF_MAP_FLOATS,
                          .wraps = one_in(4)};
    if (one_in(3)) {
        like.width = random_int(1, 150);
        like.height = random_int(1, 100);
    } else {
        job->crop = job->placed = (yf_rect){0};
        job->fit = YF_FIT_STRETCH;
    }
    if (one_in(3)) {
        const int scale = like.wraps ? 0 : random_int(1, 3);
        like.src_width = scale ? scale * axis_of(job, 0).src_size : random_int(20, 200);
        like.src_height = scale ? scale * axis_of(job, 1).src_size : random_int(20, 200);
    }
    job->warp = (yf_warp){.border = one_in(2) ? YF_BORDER_REPLICATE : YF_BORDER_CONSTANT};
    job->filter = random_int(0, YF_FILTER_CUBIC);
    job->remap = new_map(like, draw_layout(true));
    fill_map(job, job->remap);
}

/* ---- Families ---- */

static yf_job anything(void)
{
    yf_job job = {.src = draw_image_of_any_size(draw_format())};
    draw_source_tags(&job.src);
    job.dst = draw_image_of_any_size(draw_format_for(job.src.format));
    draw_aspect_and_fields(&job.dst);
    job.denormalize = draw_normalization(&job.src);
    const bool warps = one_in(4);
    if (!warps && one_in(3))
        draw_crop(&job);
    if (one_in(5))
        job.dst.width = (int)axis_of(&job, 0).crop.length;
    if (one_in(5))
        job.dst.height = (int)fmin((double)axis_of(&job, 1).crop.length, 1e5 / job.dst.width);
    if (one_in(8)) {
        job.visible_width = job.dst.width;
        job.visible_height = job.dst.height;
        job.dst.width += random_int(0, 17);
        job.dst.height += random_int(0, 17);
    }
    job.filter = random_int(0, warps ? YF_FILTER_CUBIC : YF_FILTER_LANCZOS_AA);
    if (warps)
        job.warp = draw_warp(&job, one_in(2));
    if (one_in(5))
        job.placed = draw_rect(job.dst.width, job.dst.height);
    else if (!warps && one_in(2))
        draw_fit(&job);
    return job;
}

static yf_format common_420(void)
{
    return ONE_OF(YF_FORMAT_NV12, YF_FORMAT_NV12, YF_FORMAT_NV12, YF_FORMAT_NV21, YF_FORMAT_YUV420P,
                  YF_FORMAT_YUV420P, YF_FORMAT_P010, YF_FORMAT_P010, YF_FORMAT_P016,
                  YF_FORMAT_YUV420P10);
}

static yf_format common_picture(void)
{
    return ONE_OF(YF_FORMAT_RGB24, YF_FORMAT_RGB24, YF_FORMAT_BGR24, YF_FORMAT_RGBA, YF_FORMAT_RGBA,
                  YF_FORMAT_BGRA, YF_FORMAT_ARGB, YF_FORMAT_BGR0);
}

static yf_format common_rgb(void)
{
    if (one_in(3))
        return common_picture();
    if (one_in(2))
        return ONE_OF(YF_FORMAT_RGB_CHW_F16, YF_FORMAT_RGB_CHW_F32);
    return random_int(YF_FORMAT_RGB_HWC_I8, YF_FORMAT_BGR_CHW_F32);
}

/* A destination, and a source `ratio` times as large; or of any size, for a ratio of 0. */
static yf_job pair(yf_format src, yf_format (*draw_dst)(void), int ratio)
{
    const int multiple = ONE_OF(1, 2, 16), most = ratio > 2 ? 64 : 192;
    const int width = multiple * random_int(1, most / multiple);
    const int height = multiple == 1 ? random_int(1, most / 2) : 2 * random_int(1, most / 4);
    const int src_width = ratio ? ratio * width : random_int(1, 500);
    const int src_height = ratio ? ratio * height : random_int(1, 250);
    yf_job job = {.src = draw_image(src, src_width, src_height)};
    job.dst = draw_image(draw_dst(), width, height);
    return job;
}

/* Moves the picture into a larger source, or a larger destination, at the same scale. */
static void sometimes_inset(yf_job *job)
{
    for (int side = 0; side < 2; side++) {
        if (!one_in(5))
            continue;
        yf_image *image = side ? &job->dst : &job->src;
        const int x = ONE_OF(0, 0, 1, 2, 7, 16), y = random_int(0, 9);
        *(side ? &job->placed : &job->crop) = yf_make_rect(x, y, image->width, image->height);
        image->width += x + ONE_OF(0, 0, 1, 2, 16);
        image->height += y + random_int(0, 4);
    }
}

static yf_job unscaled_to_rgb(void)
{
    yf_job job = pair(common_420(), one_in(2) ? common_picture : common_rgb, 1);
    sometimes_inset(&job);
    return job;
}

static yf_job resized_to_rgb(void)
{
    const int ratio = ONE_OF(0, 0, 0, 2, 3, 6);
    yf_job job = pair(one_in(8) ? common_picture() : common_420(), common_rgb, ratio);
    job.filter = ONE_OF(YF_FILTER_DEFAULT, YF_FILTER_LINEAR, YF_FILTER_LINEAR, YF_FILTER_LINEAR_AA);
    if (ratio)
        sometimes_inset(&job);
    else
        draw_fit(&job);
    if (!ratio && one_in(4))
        draw_crop(&job);
    return job;
}

static yf_job rgb_to_420(void)
{
    yf_job job = pair(common_picture(), common_420, 1);
    sometimes_inset(&job);
    return job;
}

static yf_job yuv_to_yuv(void)
{
    const int ratio = ONE_OF(0, 1, 2, 2);
    yf_job job = pair(common_420(), common_420, ratio);
    if (one_in(2))
        job.dst.format = job.src.format;
    job.dst.matrix = job.src.matrix;
    job.dst.primaries = job.src.primaries;
    if (!one_in(4)) {
        job.dst.range = job.src.range;
        job.dst.siting = job.src.siting;
    }
    if (one_in(8))
        job.src.fields = job.dst.fields = YF_TOP_FIELD_FIRST;
    job.filter = one_in(2) ? YF_FILTER_LINEAR : random_int(0, YF_FILTER_LANCZOS_AA);
    sometimes_inset(&job);
    return job;
}

static yf_job affine_crop(void)
{
    yf_job job = pair(common_420(), common_rgb, ONE_OF(0, 3));
    job.warp = draw_warp(&job, false);
    return job;
}

/* Any two formats, often interlaced or turned. */
static yf_job unscaled(void)
{
    yf_job job = pair(one_in(2) ? common_420() : draw_format(), common_rgb, 1);
    if (one_in(2) || model_of(job.src.format) == YF_MODEL_UV) {
        const yf_format format = one_in(3) ? job.src.format : draw_format_for(job.src.format);
        job.dst = draw_image(format, job.dst.width, job.dst.height);
    }
    if (one_in(2))
        job.src.fields = YF_TOP_FIELD_FIRST;
    if (one_in(4))
        job.src.orientation = random_int(0, YF_MIRROR_TURN_270);
    job.dst.width = axis_of(&job, 0).src_size;
    job.dst.height = axis_of(&job, 1).src_size;
    sometimes_inset(&job);
    return job;
}

/* Chroma is averaged over pixels that were resized, warped or tone mapped. */
static yf_job pixels_to_420(void)
{
    yf_job job = pair(one_in(3) ? YF_FORMAT_P010 : common_picture(), common_420, ONE_OF(0, 1, 2));
    draw_source_tags(&job.src);
    draw_aspect_and_fields(&job.dst);
    job.filter = ONE_OF(YF_FILTER_DEFAULT, YF_FILTER_NEAREST, YF_FILTER_LINEAR, YF_FILTER_CUBIC);
    if (one_in(2))
        job.warp = draw_warp(&job, one_in(3));
    else if (one_in(2))
        draw_fit(&job);
    return job;
}

/* Deep HDR keeps its size, on its way to RGB or to an encoder. */
static yf_job unscaled_hdr(void)
{
    const yf_format src =
        ONE_OF(YF_FORMAT_P010, YF_FORMAT_P010, YF_FORMAT_YUV420P10, YF_FORMAT_P216,
               YF_FORMAT_YUV422P10, YF_FORMAT_YUV444P10, YF_FORMAT_P416);
    yf_job job = pair(src, one_in(2) ? common_rgb : common_420, 1);
    job.src.transfer = random_int(YF_TRANSFER_PQ, YF_TRANSFER_HLG);
    job.src.peak_nits = (float)ONE_OF(0, 400, 4000);
    sometimes_inset(&job);
    return job;
}

/* Colours are weighted by alpha, which is then kept or laid over a background. */
static yf_job translucent(void)
{
    yf_job job = anything();
    job.src.format =
        ONE_OF(YF_FORMAT_RGBA, YF_FORMAT_BGRA, YF_FORMAT_ARGB, YF_FORMAT_ABGR, YF_FORMAT_RGBA64);
    job.src.alpha = YF_ALPHA_OPACITY;
    job.denormalize = draw_normalization(&job.src);
    if (one_in(3) || model_of(job.dst.format) == YF_MODEL_UV)
        job.dst.format = ONE_OF(YF_FORMAT_RGBA, YF_FORMAT_ABGR, YF_FORMAT_RGBA64);
    return job;
}

static yf_job draw_job_in(bool allows_host)
{
    static yf_job (*const families[])(void) = {
        unscaled_to_rgb, resized_to_rgb, resized_to_rgb, rgb_to_420,  yuv_to_yuv,
        affine_crop,     unscaled,       pixels_to_420,  translucent, unscaled_hdr};
    const int family_count = sizeof families / sizeof *families;
    yf_job job = one_in(2) ? anything() : families[random_int(0, family_count - 1)]();
    if (!job.src.fields && one_in(8))
        job.src.fields = random_int(YF_TOP_FIELD_FIRST, YF_BOTTOM_FIELD_FIRST);
    draw_output(&job);
    if (one_in(8) && model_of(job.src.format) != YF_MODEL_UV)
        draw_color_matrix(job.color);
    if (one_in(8) && !job.warp.direction)
        job.flip = random_int(YF_FLIP_HORIZONTAL, YF_FLIP_BOTH);
    allocate_image(&job.src, draw_layout(allows_host), &job.denormalize);
    allocate_image(&job.dst, draw_layout(allows_host), NULL);
    return job;
}

yf_job draw_job(void) { return draw_job_in(true); }

yf_job draw_job_or_remap(void)
{
    yf_job job = draw_job_in(true);
    if (one_in(8))
        draw_map(&job);
    return job;
}

yf_job draw_job_on_device(void) { return draw_job_in(false); }
