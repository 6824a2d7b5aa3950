/* What an output adds to the defaults of a destination. */
#include "video/write/kind.h"

yf_status yf_job_complete_for_sized(yf_job *given, size_t job_size, const yf_output *output,
                                    yf_error *error)
{
    if (!output)
        return reject(error, "output is NULL");
    yf_job job;
    const yf_output_kind *kind;
    yf_format held;
    TRY(load_job(&job, given, job_size, error));
    TRY(kind_of(output, &kind, error));
    yf_image *dst = &job.dst;
    dst->format = dst->format ? dst->format : kind->usual_format;
    TRY(kind_format(kind, output, dst->format, &held, error));
    const yf_image asked = *dst;
    TRY(yf_job_complete(&job, error));
    if (kind->codec == AV_CODEC_ID_MJPEG &&
        yf_format_describe(dst->format)->model == YF_MODEL_YUV) {
        dst->matrix = asked.matrix ? asked.matrix : YF_MATRIX_BT601;
        dst->range = asked.range ? asked.range : YF_RANGE_FULL;
        dst->siting = asked.siting || job.given & YF_GIVEN_SITING ? asked.siting : YF_SITING_CENTER;
        dst->fields = asked.fields;
    }
    memcpy(given, &job, FFMIN(job_size, sizeof job));
    return YF_OK;
}
