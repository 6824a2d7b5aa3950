/* What an output adds to the defaults of a job, and of the reader that feeds it. */
#include "video/write/colour.h"
#include "video/write/dubbing.h"
#include "video/write/stills.h"

yf_status yf_reader_options_for(yf_reader_options *options, const yf_output *output,
                                yf_error *error)
{
    if (!options)
        return reject(error, "options is NULL");
    const yf_output_kind *kind;
    TRY(kind_of(output, &kind, error));
    if (joins_inputs(kind))
        options->order = YF_INPUTS_IN_SEQUENCE;
    options->keeps_all = !is_sent(output->name);
    options->keeps_sound = !output->drops_sound && !sound_obstacle(output, kind);
    return YF_OK;
}

/* No picture holds floats, signed bytes or patches. */
static bool makes_model_input(const yf_settings *settings)
{
    const char *format = yf_settings_get(settings, "format");
    const char *dtype = yf_settings_get(settings, "dtype");
    if (yf_settings_need_tensor(settings))
        return true;
    if (!format)
        return dtype && strcmp(dtype, yf_word_for("dtype", YF_DTYPE_U8)) != 0;
    /* A name that is not found is one without its "le", and so is of no tensor. */
    const yf_format_info *info = yf_format_describe(yf_format_by_name(format));
    return info && info->dtype != YF_DTYPE_U8 && info->dtype <= YF_DTYPE_F32;
}

yf_showing yf_output_showing(const yf_output *output, const yf_settings *settings)
{
    const yf_output_kind *kind;
    yf_error unused;
    if (!settings || kind_of(output, &kind, &unused) != YF_OK || !kind->codec ||
        !makes_model_input(settings))
        return YF_SHOW_NOTHING;
    return kind->family == FAMILY_PICTURE && is_one_still(output->name) ? YF_SHOW_SHEET
                                                                        : YF_SHOW_FRAMES;
}

/* A PNG keeps the alpha of any source, and the depth of another picture. Deep video still gives 8
 * bits, which is what people who take frames from it go on to use. */
static yf_format default_format(const yf_output_kind *kind, const yf_job *job)
{
    const yf_format_info *src = yf_format_describe(job->src.format);
    if (kind->codec != AV_CODEC_ID_PNG || !src)
        return kind->usual_format;
    const bool is_deep = src->model != YF_MODEL_YUV && src->dtype == YF_DTYPE_U16;
    if (src->has_alpha && job->src.alpha == YF_ALPHA_OPACITY && !job->background)
        return is_deep ? YF_FORMAT_RGBA64 : YF_FORMAT_RGBA;
    if (is_deep)
        return src->model == YF_MODEL_GRAY ? YF_FORMAT_GRAY16 : YF_FORMAT_RGB48;
    return kind->usual_format;
}

/* Only a movie that begins as HDR, or in a wide gamut, is tagged as such. Any other output is taken
 * for BT.709, so whatever else comes, also from a later input, must be mapped. */
static void complete_tonemap(const yf_output_kind *kind, yf_job *job)
{
    const bool is_tagged = kind->family == FAMILY_MOVIE && is_hdr_or_wide(&job->src);
    const bool is_asked = job->given & YF_GIVEN_TONEMAP || job->dst.transfer;
    const bool is_plane = yf_format_describe(job->dst.format)->model == YF_MODEL_UV;
    if (!is_tagged && !is_asked && !is_plane)
        job->tonemap = YF_TONEMAP_SDR;
}

/* With square pixels the picture keeps its height, and is as wide as a player shows it. */
static yf_status complete_shape(const yf_output_kind *kind, yf_job *job, yf_error *error)
{
    const yf_image *dst = &job->dst;
    if (joins_inputs(kind) || dst->width || dst->height || dst->aspect_num || job->placed.is_set ||
        job->warp.direction)
        return YF_OK;
    yf_job unscaled = *job;
    TRY(yf_job_complete(&unscaled, error));
    job->dst.height = unscaled.dst.height;
    return YF_OK;
}

/* A movie that takes its shape from the first frame must not stretch later inputs to it. */
static void complete_fit(const yf_image *asked, yf_job *job)
{
    if ((asked->width && asked->height) || job->fit || job->given & YF_GIVEN_FIT ||
        job->placed.is_set || job->warp.direction)
        return;
    yf_job boxed = *job;
    boxed.fit = YF_FIT_LETTERBOX;
    yf_transform first;
    if (yf_job_transform(&boxed, &first, NULL) == YF_OK && first.placed.width == job->dst.width &&
        first.placed.height == job->dst.height)
        job->fit = YF_FIT_LETTERBOX;
}

/* Frames that have become RGB on their way go back to the YUV of their source. */
static void return_to_source(const yf_video_info *source, yf_job *job)
{
    const yf_image *like = source ? &source->image : NULL;
    if (!like || !like->matrix || yf_format_describe(job->src.format)->model != YF_MODEL_RGB ||
        job->dst.transfer != like->transfer || is_hdr_or_wide(&job->dst) != is_hdr_or_wide(like))
        return;
    job->dst.matrix = like->matrix;
    job->dst.range = like->range;
    job->dst.siting = like->siting;
}

static void complete_colour(const yf_output *output, const yf_output_kind *kind,
                            const AVCodec *codec, const yf_image *asked, yf_job *job)
{
    yf_image *dst = &job->dst;
    const yf_model model = yf_format_describe(dst->format)->model;
    if (model != YF_MODEL_YUV)
        return;
    return_to_source(output->source, job);
    const yf_image read = as_read_back(kind, codec, dst);
    dst->matrix = asked->matrix ? asked->matrix : read.matrix;
    dst->range = asked->range ? asked->range : read.range;
    dst->siting = asked->siting || job->given & YF_GIVEN_SITING ? asked->siting : read.siting;
    if (kind->family == FAMILY_PICTURE)
        dst->fields = asked->fields;
}

yf_status yf_job_complete_for_sized(yf_job *given, size_t job_size, const yf_output *output,
                                    yf_error *error)
{
    if (!output)
        return reject(error, "output is NULL");
    yf_job job;
    const yf_output_kind *kind;
    const AVCodec *encoder = NULL;
    yf_format held;
    TRY(load_job(&job, given, job_size, error));
    TRY(kind_of(output, &kind, error));
    job.dst.format = job.dst.format ? job.dst.format : default_format(kind, &job);
    TRY(kind_format(kind, output, job.dst.format, &held, error));

    const yf_image asked = job.dst;
    if (!kind->is_data) {
        complete_tonemap(kind, &job);
        TRY(complete_shape(kind, &job, error));
    }
    TRY(yf_job_complete(&job, error));
    if (kind->codec)
        TRY(kind_encoder(kind, output, &job.dst, &encoder, error));
    if (!kind->is_data)
        complete_colour(output, kind, encoder, &asked, &job);
    if (joins_inputs(kind))
        complete_fit(&asked, &job);
    memcpy(given, &job, FFMIN(job_size, sizeof job));
    return YF_OK;
}
