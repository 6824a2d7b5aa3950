#include "pools.h"

#include "cuda.h"
#include "refuse.h"

enum { CACHE_LINE = 64 };

bool follow_cuda_input(cuda_place *place, GstBuffer *input)
{
    GstObject *context = cuda_context_of(input);
    GstMiniObject *stream = context ? cuda_stream_of(input) : NULL;
    if (!context || (context == place->context && (place->is_settled || !stream)))
        return false;
    const bool has_moved = context != place->context || stream != place->stream;
    gst_object_replace(&place->context, context);
    gst_mini_object_replace(&place->stream, stream);
    place->is_settled = stream;
    return has_moved;
}

void clear_cuda_place(cuda_place *place)
{
    gst_clear_mini_object(&place->stream);
    gst_clear_object(&place->context);
    place->is_settled = false;
}

/* CUDA's pool holds only frames, so a tensor is one row of RGBA, which has no gaps. */
static GstCaps *caps_for_pool(const agreement *agreed)
{
    if (!agreed->tensor_bytes || !agreed->out.is_cuda)
        return gst_caps_ref(agreed->caps);
    return gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING, "RGBA", "width", G_TYPE_INT,
                               (int)((agreed->tensor_bytes + 3) / 4), "height", G_TYPE_INT, 1,
                               NULL);
}

typedef struct pool_request {
    GstCaps *caps;
    guint size, least, most;
    bool has_layout; /* the buffers have a GstVideoMeta */
    GstAllocator *allocator;
    GstAllocationParams params;
    GstMiniObject *stream;
} pool_request;

/* A pool may answer with a configuration of its own, and may make its buffers larger. */
static bool configure(GstBufferPool *pool, pool_request *request)
{
    GstStructure *config = gst_buffer_pool_get_config(pool);
    gst_buffer_pool_config_set_params(config, request->caps, request->size, request->least,
                                      request->most);
    gst_buffer_pool_config_set_allocator(config, request->allocator, &request->params);
    if (request->has_layout)
        gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
    suggest_cuda_stream(config, request->stream);
    const bool is_taken = gst_buffer_pool_set_config(pool, config);
    g_autoptr(GstStructure) answer = gst_buffer_pool_get_config(pool);
    return (is_taken || (gst_buffer_pool_config_validate_params(
                             answer, request->caps, request->size, request->least, request->most) &&
                         gst_buffer_pool_set_config(pool, gst_structure_copy(answer)))) &&
           gst_buffer_pool_config_get_params(answer, NULL, &request->size, NULL, NULL);
}

void propose_cuda_pool(GstElement *element, const yf_settings *settings, cuda_place *place,
                       GstQuery *query)
{
    GstCaps *caps;
    video_side side;
    yf_error error;
    gst_query_parse_allocation(query, &caps, NULL);
    if (!caps || !read_side(caps, &side, &error) || !side.is_cuda ||
        !cuda_can_allocate(GST_VIDEO_INFO_FORMAT(&side.info)) || !load_cuda(&error) ||
        !(place->context || (place->context = find_cuda_context(element, settings, &error))))
        return;
    if (!place->stream)
        place->stream = new_cuda_stream(place->context);
    g_autoptr(GstBufferPool) pool = new_cuda_pool(place->context);
    pool_request request = {caps, (guint)side.info.size, .has_layout = true,
                            .stream = place->stream};
    if (configure(pool, &request))
        gst_query_add_allocation_pool(query, pool, request.size, 0, 0);
}

static GstBufferPool *new_pool(const agreement *agreed, const cuda_place *place)
{
    if (agreed->out.is_cuda)
        return new_cuda_pool(place->context);
    return agreed->tensor_bytes ? gst_buffer_pool_new() : gst_video_buffer_pool_new();
}

/* Results from the host go to the context of downstream's pool, if it has one. */
static bool find_place(GstElement *element, const agreement *agreed, GstBufferPool *offered,
                       cuda_place *place, yf_error *error)
{
    if (!agreed->out.is_cuda || agreed->in.is_cuda)
        return true;
    clear_cuda_place(place);
    if (!load_cuda(error))
        return false;
    place->context = offered && cuda_context_of_pool(offered)
                         ? gst_object_ref(cuda_context_of_pool(offered))
                         : find_cuda_context(element, agreed->configured->settings, error);
    return place->context;
}

bool decide_pool(GstElement *element, const agreement *agreed, cuda_place *place, GstQuery *query,
                 yf_error *error)
{
    const bool is_cuda = agreed->out.is_cuda;
    const size_t size = agreed->tensor_bytes ? agreed->tensor_bytes : agreed->out.info.size;
    if (size > G_MAXINT)
        return refuse(error, "a result takes %zu bytes, but a buffer has less than 2 GiB", size);
    g_autoptr(GstCaps) caps = caps_for_pool(agreed);
    g_autoptr(GstBufferPool) pool = NULL;
    pool_request request = {caps};
    if (gst_query_get_n_allocation_pools(query))
        gst_query_parse_nth_allocation_pool(query, 0, &pool, NULL, &request.least, &request.most);
    while (gst_query_get_n_allocation_pools(query))
        gst_query_remove_nth_allocation_pool(query, 0);
    if (!find_place(element, agreed, pool, place, error))
        return false;
    if (is_cuda && !place->context)
        return true;

    request.size = (guint)size;
    request.has_layout = is_cuda || !agreed->tensor_bytes;
    request.stream = is_cuda ? place->stream : NULL;
    if (gst_query_get_n_allocation_params(query))
        gst_query_parse_nth_allocation_param(query, 0, &request.allocator, &request.params);
    request.params.align |= CACHE_LINE - 1;

    /* While frames pass through, downstream's pool is upstream's to use. */
    const bool can_share = pool && !agreed->passes && !agreed->tensor_bytes &&
                           (!is_cuda || cuda_context_of_pool(pool) == place->context);
    const bool is_shared = can_share && configure(pool, &request);
    gst_clear_object(&request.allocator);
    if (!is_shared) {
        gst_clear_object(&pool);
        pool = new_pool(agreed, place);
        request.most = 0;
        if (!configure(pool, &request))
            return refuse(error, "no pool takes buffers of %zu bytes", size);
    }
    gst_query_add_allocation_pool(query, pool, request.size, request.least, request.most);
    return true;
}
