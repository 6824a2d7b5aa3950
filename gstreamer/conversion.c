#include "conversion.h"

#include <string.h>

#include "cuda.h"
#include "refuse.h"

/* ---- Planning ---- */

static bool resolve_tensor(conversion *planned, const agreement *agreed, yf_error *error)
{
    const yf_settings *settings = agreed->configured->settings;
    yf_tensor tensor;
    yf_tensor_part part;
    if (yf_settings_tensor(settings, &planned->source, 1, &tensor, error) != YF_OK)
        return false;
    if (tensor.size != agreed->tensor_bytes || tensor.parts > MOST_JOBS)
        return refuse(error, "a crop of %dx%d gives another tensor than the caps describe",
                      planned->source.width, planned->source.height);
    for (int i = 0; i < tensor.parts; i++)
        if (yf_settings_tensor_part(settings, &planned->source, 1, i, &part, &planned->jobs[i],
                                    error) != YF_OK)
            return false;
    planned->job_count = tensor.parts;
    return true;
}

/* The caps stay as they are for a frame that is cropped to another size, or has other fields. */
static bool resolve_picture(conversion *planned, const agreement *agreed, yf_error *error)
{
    const yf_image *result = &agreed->job.dst;
    yf_offer offer = agreed->offer;
    if (planned->source.width != agreed->source.width ||
        planned->source.height != agreed->source.height) {
        offer.image.width = result->width;
        offer.image.height = result->height;
        offer.image.aspect_num = offer.is_tensor ? 0 : agreed->out.info.par_n;
        offer.image.aspect_den = offer.is_tensor ? 0 : agreed->out.info.par_d;
    }
    if (!result->fields) {
        offer.demands |= YF_DEMAND_FIELDS;
    } else if (agreed->source.fields) { /* the flags of each buffer tell its fields */
        offer.demands &= ~YF_DEMAND_FIELDS;
        offer.image.fields = YF_PROGRESSIVE;
    }
    size_t chosen;
    planned->jobs[0] = (yf_job){planned->source};
    planned->job_count = yf_settings_negotiate(agreed->configured->settings, &offer, 1, &chosen,
                                               planned->jobs, error) == YF_OK;
    return planned->job_count;
}

static point_map scaling(const yf_image *from, const yf_image *to)
{
    return (point_map){
        {(double)to->width / from->width, 0, 0, 0, (double)to->height / from->height, 0, 0, 0, 1}};
}

/* The job's source is smaller than the frame where it is one of its chroma planes. */
static bool find_maps(conversion *planned, yf_error *error)
{
    const yf_job *job = &planned->jobs[0];
    yf_transform transform;
    if (yf_job_transform(job, &transform, error) != YF_OK)
        return false;
    point_map to_dst;
    memcpy(to_dst.m, transform.to_dst, sizeof to_dst.m);
    planned->to_result =
        chain_maps(chain_maps(scaling(&planned->source, &job->src), to_upright(&job->src)), to_dst);
    planned->back =
        find_way_back(&transform, &job->dst,
                      chain_maps(from_upright(&job->src), scaling(&job->src, &planned->source)));
    const yf_rect placed = transform.placed.is_set
                               ? transform.placed
                               : yf_make_rect(0, 0, job->dst.width, job->dst.height);
    planned->shown =
        (yf_box){placed.x, placed.y, placed.x + placed.width, placed.y + placed.height};
    planned->moves_pixels = job->remap || job->dst.width != planned->source.width ||
                            job->dst.height != planned->source.height;
    for (int i = 0; i < 9; i++)
        planned->moves_pixels |= planned->to_result.m[i] != (i % 4 == 0);
    return true;
}

bool plan_conversion(conversion *planned, const agreement *agreed, const frame_view *view,
                     yf_error *error)
{
    yf_image *source = &planned->source;
    if (planned->job_count && source->width == view->visible.w &&
        source->height == view->visible.h && source->fields == view->fields)
        return true;
    clear_conversion(planned);
    *source = agreed->source;
    source->width = view->visible.w;
    source->height = view->visible.h;
    source->fields = view->fields;
    const bool is_tensor = yf_settings_need_tensor(agreed->configured->settings);
    if (!(is_tensor ? resolve_tensor : resolve_picture)(planned, agreed, error) ||
        !find_maps(planned, error)) {
        planned->job_count = 0;
        return false;
    }
    planned->is_copy = agreed->passes && yf_job_is_copy(planned->jobs);
    return true;
}

void clear_conversion(conversion *planned)
{
    clear_way_back(&planned->back);
    *planned = (conversion){0};
}

/* ---- Running ---- */

/* Gives a job a source that has some more columns on the left and rows on top, as it is stored,
 * and has it show the same pixels as before. */
static void widen_source(yf_job *job, const yf_image *wider)
{
    const yf_image was = job->src;
    job->src = *wider;
    if (wider->width == was.width && wider->height == was.height)
        return;
    const point_map inset = {
        {1, 0, wider->width - was.width, 0, 1, wider->height - was.height, 0, 0, 1}};
    const point_map shift = chain_maps(chain_maps(from_upright(&was), inset), to_upright(wider));
    const int32_t x = (int32_t)shift.m[2], y = (int32_t)shift.m[5];
    if (job->warp.direction) {
        point_map warp;
        memcpy(warp.m, job->warp.matrix, sizeof warp.m);
        warp.m[8] += warp.m[6] == 0 && warp.m[7] == 0 && warp.m[8] == 0;
        warp = job->warp.direction == YF_DST_TO_SRC
                   ? chain_maps(warp, shift)
                   : chain_maps((point_map){{1, 0, -x, 0, 1, -y, 0, 0, 1}}, warp);
        memcpy(job->warp.matrix, warp.m, sizeof warp.m);
        return;
    }
    const bool is_turned = was.orientation & 1;
    yf_rect *crop = &job->crop;
    if (!crop->is_set)
        *crop = yf_make_rect(0, 0, is_turned ? was.height : was.width,
                             is_turned ? was.width : was.height);
    crop->x += crop->x + crop->width > 0 ? x : 0; /* a crop that is all padding stays so */
    crop->y += crop->y + crop->height > 0 ? y : 0;
}

static bool run_on_tensor(yf_job *jobs, int count, const agreement *agreed, device *on,
                          GstBuffer *in, GstBuffer *out, yf_error *error)
{
    const bool on_device = agreed->out.is_cuda && on->cuda_context;
    GstMapInfo map;
    if (!gst_buffer_map(out, &map, GST_MAP_WRITE | (on_device ? CUDA_MAP : 0)))
        return refuse(error, "a buffer for a tensor cannot be mapped");
    for (int i = 0; i < count; i++) {
        yf_image *dst = &jobs[i].dst;
        dst->memory = on_device ? YF_MEMORY_DEVICE : YF_MEMORY_HOST;
        if (!dst->planes[0].pitch) /* patches and tiles have their offsets already */
            yf_image_attach(dst, map.data);
        else
            for (int p = 0; p < yf_format_describe(dst->format)->planes; p++)
                dst->planes[p].data = map.data;
    }
    const bool has_run = run_jobs(on, jobs, count, in, out, error);
    gst_buffer_unmap(out, &map);
    return has_run;
}

static bool run_on_video(yf_job *job, const agreement *agreed, device *on, GstBuffer *in,
                         GstBuffer *out, yf_error *error)
{
    mapped_frame frame;
    if (!map_frame(&frame, out, &agreed->out, GST_MAP_WRITE,
                   agreed->out.is_cuda && on->cuda_context, 0, 0, &job->dst, error))
        return false;
    const bool has_run = run_jobs(on, job, 1, in, out, error);
    unmap_frame(&frame);
    return has_run;
}

bool convert_buffer(const conversion *planned, const agreement *agreed, const frame_view *view,
                    yf_field field, device *on, GstBuffer *in, GstBuffer *out, yf_error *error)
{
    /* An image can begin only with a whole chroma sample, and with a row of the top field. */
    const yf_format_info *format = yf_format_describe(planned->source.format);
    const int left = view->visible.x % (1 << format->chroma_shift_x);
    const int top = view->visible.y % ((view->fields ? 2 : 1) << format->chroma_shift_y);
    if ((left || top) && planned->jobs->remap)
        return refuse(
            error,
            "a buffer's crop begins at %d,%d, but remap needs whole chroma samples and fields",
            view->visible.x, view->visible.y);
    yf_image source = planned->source;
    source.width += left;
    source.height += top;
    source.field = field;
    const bool on_device = on->cuda_context && cuda_context_of(in) == on->cuda_context;
    mapped_frame frame;
    if (!map_frame(&frame, in, &agreed->in, GST_MAP_READ, on_device, view->visible.x - left,
                   view->visible.y - top, &source, error))
        return false;

    bool has_run = yf_settings_describe(agreed->configured->settings, &source, error) == YF_OK;
    yf_job jobs[MOST_JOBS];
    int count = 0;
    do {
        jobs[count] = planned->jobs[count];
        widen_source(&jobs[count], &source);
    } while (++count < planned->job_count);
    has_run =
        has_run && (agreed->tensor_bytes ? run_on_tensor(jobs, count, agreed, on, in, out, error)
                                         : run_on_video(jobs, agreed, on, in, out, error));
    unmap_frame(&frame);
    return has_run;
}
