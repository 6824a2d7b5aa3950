#include "workloads.h"

#include <math.h>

/* clang-format off */
const struct workload workloads[] = {
    {"G1-repeat", "32 x 1080p NV12 to RGB24, repeat", TASK_TO_RGB,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB24, 1920, 1080},
     .frames = 32, .chroma = YF_CHROMA_REPEAT, .target = "115"},
    {"G1-interpolate", "32 x 1080p NV12 to RGB24", TASK_TO_RGB,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB24, 1920, 1080}, .frames = 32, .target = "125"},
    {"G2-1080p", "32 x 1080p NV12 to 640 letterbox, f16", TASK_LETTERBOX,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB_CHW_F16, 640, 640}, .frames = 32, .target = "55"},
    {"G2-1520p", "32 x 1520p NV12 to 640 letterbox, f16", TASK_LETTERBOX,
     {YF_FORMAT_NV12, 2688, 1520}, {YF_FORMAT_RGB_CHW_F16, 640, 640},
     .frames = 32, .target = "75%"},
    {"G3", "32 x 4K NV12 to 640 letterbox, f16", TASK_LETTERBOX,
     {YF_FORMAT_NV12, 3840, 2160}, {YF_FORMAT_RGB_CHW_F16, 640, 640},
     .frames = 32, .target = "100"},
    {"G4", "32 x 1080p NV12 to 224 linear-aa, f16", TASK_SHRINK,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB_CHW_F16, 224, 224},
     .frames = 32, .target = "71%"},
    {"G5", "256 turned crops of 8 x 1080p NV12, f16", TASK_WARP,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB_CHW_F16, 112, 112},
     .frames = 8, .crops = 256, .target = "25"},
    {"G6", "32 x 1080p RGB24 to NV12", TASK_TO_YUV,
     {YF_FORMAT_RGB24, 1920, 1080}, {YF_FORMAT_NV12, 1920, 1080}, .frames = 32, .target = "120"},
    {"G7-nv12", "32 x 4K to 1080p, NV12", TASK_RESCALE,
     {YF_FORMAT_NV12, 3840, 2160}, {YF_FORMAT_NV12, 1920, 1080}, .frames = 32, .target = "200"},
    {"G7-p010", "32 x 4K to 1080p, P010", TASK_RESCALE,
     {YF_FORMAT_P010, 3840, 2160}, {YF_FORMAT_P010, 1920, 1080}, .frames = 32, .target = "400"},
    {"G8", "32 x 1080p NV12 to 224 cubic-aa", TASK_SHRINK,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB_CHW_F16, 224, 224},
     .frames = 32, .is_cubic = true, .target = "50%"},
    {"G9", "32 x 1080p NV12 to 1008x560 cubic-aa", TASK_SHRINK,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB_CHW_F16, 1008, 560},
     .frames = 32, .is_cubic = true, .target = "50%"},
    {"G10", "32 x 720p NV12 to 1288x728 cubic-aa", TASK_SHRINK,
     {YF_FORMAT_NV12, 1280, 720}, {YF_FORMAT_RGB_CHW_F16, 1288, 728},
     .frames = 32, .is_cubic = true, .target = "50%"},
    {"G11", "32 x 1080p NV12 to 1024 linear-aa", TASK_SHRINK,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB_CHW_F16, 1024, 1024},
     .frames = 32, .target = "56%"},
    {"G12", "32 x 4K NV12 to 448 cubic-aa", TASK_SHRINK,
     {YF_FORMAT_NV12, 3840, 2160}, {YF_FORMAT_RGB_CHW_F16, 448, 448},
     .frames = 32, .is_cubic = true, .target = "56%"},
    {"host-32", "host time of 32 letterbox jobs", TASK_LETTERBOX,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB_CHW_F16, 640, 640},
     .frames = 32, .times_host = true, .target = "15"},
    {"host-1", "host time of 1 letterbox job", TASK_LETTERBOX,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB_CHW_F16, 640, 640},
     .frames = 1, .times_host = true, .target = "base+2"},

    {"C1-rgba", "1080p NV12 to RGBA, repeat", TASK_TO_RGB,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGBA, 1920, 1080},
     .frames = 1, .chroma = YF_CHROMA_REPEAT, .threads = 1, .target = "1.0x"},
    {"C1-rgb24", "1080p NV12 to RGB24, repeat", TASK_TO_RGB,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB24, 1920, 1080},
     .frames = 1, .chroma = YF_CHROMA_REPEAT, .threads = 1, .target = "1.5x"},
    {"C1i-rgba", "1080p NV12 to RGBA", TASK_TO_RGB,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGBA, 1920, 1080},
     .frames = 1, .threads = 1, .target = "3x zimg"},
    {"C1i-rgb24", "1080p NV12 to RGB24", TASK_TO_RGB,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB24, 1920, 1080},
     .frames = 1, .threads = 1, .target = "3x zimg"},
    {"C2-1080p", "1080p NV12 to 640 letterbox, f32", TASK_LETTERBOX,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB_CHW_F32, 640, 640},
     .frames = 1, .threads = 1, .target = "1.5x"},
    {"C2-1520p", "1520p NV12 to 640 letterbox, f32", TASK_LETTERBOX,
     {YF_FORMAT_NV12, 2688, 1520}, {YF_FORMAT_RGB_CHW_F32, 640, 640},
     .frames = 1, .threads = 1, .target = "1.5x"},
    {"C2-4K", "4K NV12 to 640 letterbox, f32", TASK_LETTERBOX,
     {YF_FORMAT_NV12, 3840, 2160}, {YF_FORMAT_RGB_CHW_F32, 640, 640},
     .frames = 1, .threads = 1, .target = "1.5x"},
    {"C3-1t", "1080p NV12 to 224 linear-aa, f32", TASK_SHRINK,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB_CHW_F32, 224, 224},
     .frames = 1, .threads = 1, .target = "2x"},
    {"C3-2t", "the same on two threads", TASK_SHRINK,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB_CHW_F32, 224, 224},
     .frames = 1, .threads = 2, .target = "1.7x 1t"},
    {"C4", "1080p RGBA to NV12", TASK_TO_YUV,
     {YF_FORMAT_RGBA, 1920, 1080}, {YF_FORMAT_NV12, 1920, 1080},
     .frames = 1, .threads = 1, .target = "1.3x"},
    {"C5-nv12", "4K to 1080p, NV12", TASK_RESCALE,
     {YF_FORMAT_NV12, 3840, 2160}, {YF_FORMAT_NV12, 1920, 1080},
     .frames = 1, .threads = 1, .target = "1.2x"},
    {"C5-p010", "4K to 1080p, P010", TASK_RESCALE,
     {YF_FORMAT_P010, 3840, 2160}, {YF_FORMAT_P010, 1920, 1080},
     .frames = 1, .threads = 1, .target = "2x"},
    {"C6-1t", "32 turned crops of 1080p NV12, f32", TASK_WARP,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB_CHW_F32, 112, 112},
     .frames = 1, .crops = 32, .threads = 1, .target = "3x"},
    {"C6-2t", "the same on two threads", TASK_WARP,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB_CHW_F32, 112, 112},
     .frames = 1, .crops = 32, .threads = 2, .target = "1.7x 1t"},
    {"C7", "1080p NV12 to 224 cubic-aa, f32", TASK_SHRINK,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB_CHW_F32, 224, 224},
     .frames = 1, .is_cubic = true, .threads = 1, .target = "2x"},
    {"C8", "1080p NV12 to 1008x560 cubic-aa, f32", TASK_SHRINK,
     {YF_FORMAT_NV12, 1920, 1080}, {YF_FORMAT_RGB_CHW_F32, 1008, 560},
     .frames = 1, .is_cubic = true, .threads = 1, .target = "2x"},
    {0},
};
/* clang-format on */

yf_job workload_job(const struct workload *work)
{
    yf_job job = {.filter = YF_FILTER_LINEAR, .chroma = work->chroma};
    job.src = (yf_image){work->src.format, work->src.width, work->src.height};
    job.dst = (yf_image){work->dst.format, work->dst.width, work->dst.height};
    job.src.matrix = job.dst.matrix = YF_MATRIX_BT709;
    job.src.range = job.dst.range = YF_RANGE_LIMITED;

    if (work->task == TASK_LETTERBOX) {
        job.fit = YF_FIT_LETTERBOX;
        job.pad[0] = job.pad[1] = job.pad[2] = 114;
    } else if (work->task == TASK_SHRINK) {
        job.filter = work->is_cubic ? YF_FILTER_CUBIC_AA : YF_FILTER_LINEAR_AA;
        job.normalize = (yf_normalization){1, {0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F}};
    } else if (work->task == TASK_TO_RGB || work->task == TASK_TO_YUV) {
        job.filter = YF_FILTER_DEFAULT;
    }
    return job;
}

int workload_outputs(const struct workload *work)
{
    return work->task == TASK_WARP ? work->crops : work->frames;
}

/* Multiples of an irrational number spread evenly over [0, 1). */
static double spread(int index, double irrational) { return fmod((index + 1) * irrational, 1); }

void workload_crop(const struct workload *work, int index, float matrix[6])
{
    const double margin = CROP_STEP * hypot(work->dst.width, work->dst.height) / 2 + 4;
    const double x = margin + spread(index, sqrt(2)) * (work->src.width - 2 * margin);
    const double y = margin + spread(index, sqrt(3)) * (work->src.height - 2 * margin);
    const double turn = (spread(index, sqrt(5)) * 60 - 30) * M_PI / 180;
    const double c = cos(turn) / CROP_STEP, s = sin(turn) / CROP_STEP;
    const double rows[6] = {c,  s, (work->dst.width - 1) / 2.0 - c * x - s * y,
                            -s, c, (work->dst.height - 1) / 2.0 + s * x - c * y};
    for (int i = 0; i < 6; i++)
        matrix[i] = (float)rows[i];
}

/* The rows of a plane that have any weight in a resize to `out` rows. */
static int rows_with_weight(yf_filter filter, int in, int out)
{
    if (filter == YF_FILTER_NEAREST && out < in)
        return out;
    if (filter != YF_FILTER_LINEAR)
        return in;
    int count = 0, last = -1;
    for (int i = 0; i < out; i++) {
        const double position = fmin(fmax((i + 0.5) * in / out - 0.5, 0), in - 1);
        const int above = (int)floor(position), below = (int)ceil(position);
        count += (above > last) + (below > above && below > last);
        last = below;
    }
    return count;
}

size_t job_least_bytes(const yf_job *job)
{
    const yf_image *src = &job->src, *dst = &job->dst;
    size_t bytes = yf_image_size(dst->format, dst->width, dst->height);
    yf_transform transform;
    if (yf_job_transform(job, &transform, NULL) != YF_OK)
        return 0;
    if (job->warp.direction) {
        const double *m = transform.to_src, step = sqrt(fabs(m[0] * m[4] - m[1] * m[3]));
        return bytes + yf_image_size(src->format, (int)lround(dst->width * step),
                                     (int)lround(dst->height * step));
    }
    const int out = src->orientation % 2 ? transform.placed.width : transform.placed.height;
    for (int plane = 0; plane < yf_format_describe(src->format)->planes; plane++)
        bytes += yf_plane_row_bytes(src->format, plane, src->width) *
                 rows_with_weight(job->filter, yf_plane_rows(src->format, plane, src->height), out);
    return bytes;
}

yf_job workload_first_job(const struct workload *work)
{
    yf_job job = workload_job(work);
    if (work->task == TASK_WARP) {
        float matrix[6];
        workload_crop(work, 0, matrix);
        for (int i = 0; i < 6; i++)
            job.warp.matrix[i] = matrix[i];
        job.warp.direction = YF_SRC_TO_DST;
    }
    return job;
}
