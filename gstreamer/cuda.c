#include "cuda.h"

#include <string.h>

#include <gmodule.h>

#include "refuse.h"

#define LIBRARY "libgstcuda-1.0.so.0"
#define CONTEXT_TYPE "gst.cuda.context" /* of a GstContext, and the name of its field too */

/* The public beginnings of GstCudaMemory and GstCudaBufferPool. */
typedef struct cuda_memory {
    GstMemory memory;
    GstObject *context;
} cuda_memory;

typedef struct cuda_pool {
    GstBufferPool pool;
    GstObject *context;
} cuda_pool;

static struct {
    gboolean (*gst_cuda_load_library)(void);
    void (*gst_cuda_memory_init_once)(void);
    GstObject *(*gst_cuda_context_new)(guint device);
    void *(*gst_cuda_context_get_handle)(GstObject *context);
    GstContext *(*gst_context_new_cuda_context)(GstObject *context);
    GstBufferPool *(*gst_cuda_buffer_pool_new)(GstObject *context);

    /* These are NULL before 1.24. */
    GstMiniObject *(*gst_cuda_stream_new)(GstObject *context);
    GstMiniObject *(*gst_cuda_memory_get_stream)(GstMemory *memory);
    void *(*gst_cuda_stream_get_handle)(GstMiniObject *stream);
    GstMiniObject *(*gst_buffer_pool_config_get_cuda_stream)(GstStructure *config);
    void (*gst_buffer_pool_config_set_cuda_stream)(GstStructure *config, GstMiniObject *stream);
} library;

#define FIND(name) g_module_symbol(module, #name, (gpointer *)&library.name)

/* Returns why the library cannot be used, or NULL. */
static gpointer load(G_GNUC_UNUSED gpointer unused)
{
    GModule *module = g_module_open(LIBRARY, G_MODULE_BIND_LOCAL);
    if (!module || !FIND(gst_cuda_load_library) || !FIND(gst_cuda_memory_init_once) ||
        !FIND(gst_cuda_context_new) || !FIND(gst_cuda_context_get_handle) ||
        !FIND(gst_context_new_cuda_context) || !FIND(gst_cuda_buffer_pool_new))
        return g_strconcat(LIBRARY ", of gst-plugins-bad: ", g_module_error(), NULL);
    FIND(gst_cuda_stream_new);
    FIND(gst_cuda_memory_get_stream);
    FIND(gst_cuda_stream_get_handle);
    FIND(gst_buffer_pool_config_get_cuda_stream);
    FIND(gst_buffer_pool_config_set_cuda_stream);
    if (!library.gst_cuda_load_library())
        return "NVIDIA's driver, which GStreamer could not load";
    library.gst_cuda_memory_init_once();
    return NULL;
}

bool load_cuda(yf_error *error)
{
    static GOnce once = G_ONCE_INIT;
    const char *lacking = g_once(&once, load, NULL);
    return !lacking || refuse(error, CUDA_FEATURE " needs %s", lacking);
}

bool cuda_can_allocate(GstVideoFormat format)
{
    static const char *const names[] = {
        "I420",      "YV12",      "I420_10LE", "NV12",      "NV21", "P010_10LE", "P016_LE", "Y42B",
        "I422_10LE", "I422_12LE", "Y444",      "Y444_16LE", "RGB",  "BGR",       "RGBA",    "BGRA",
        "ARGB",      "ABGR",      "RGBx",      "BGRx",      "RGBP", "BGRP",      "GBR",     NULL};
    return g_strv_contains(names, gst_video_format_to_string(format));
}

GstObject *cuda_context_of(GstBuffer *buffer)
{
    GstMemory *memory = gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : NULL;
    const bool is_cuda =
        memory && memory->allocator && gst_memory_is_type(memory, "gst.cuda.memory");
    return is_cuda ? ((cuda_memory *)memory)->context : NULL;
}

GstObject *cuda_context_of_pool(GstBufferPool *pool)
{
    const GType type = g_type_from_name("GstCudaBufferPool");
    return type && G_TYPE_CHECK_INSTANCE_TYPE(pool, type) ? ((cuda_pool *)pool)->context : NULL;
}

/* The bin answers at once with a context that any of its elements has announced. */
static GstObject *ask_for_context(GstElement *element, int gpu)
{
    gst_element_post_message(element,
                             gst_message_new_need_context(GST_OBJECT(element), CONTEXT_TYPE));
    g_autoptr(GstContext) given = gst_element_get_context(element, CONTEXT_TYPE);
    const GValue *value =
        given ? gst_structure_get_value(gst_context_get_structure(given), CONTEXT_TYPE) : NULL;
    if (!value)
        return NULL;
    guint its_gpu = 0;
    g_object_get(g_value_get_object(value), "cuda-device-id", &its_gpu, NULL);
    return gpu < 0 || its_gpu == (guint)gpu ? g_value_dup_object(value) : NULL;
}

GstObject *find_cuda_context(GstElement *element, const yf_settings *settings, yf_error *error)
{
    const char *name = yf_settings_get(settings, "device");
    const int gpu = name && g_str_has_prefix(name, "cuda:")
                        ? (int)g_ascii_strtoll(name + strlen("cuda:"), NULL, 10)
                        : -1;
    GstObject *context = ask_for_context(element, gpu);
    if (context)
        return context;
    context = library.gst_cuda_context_new((guint)MAX(gpu, 0));
    if (!context) {
        (void)refuse(error, "GStreamer could not open CUDA's GPU %d", MAX(gpu, 0));
        return NULL;
    }
    GstContext *announced = library.gst_context_new_cuda_context(context);
    gst_element_set_context(element, announced);
    gst_element_post_message(element, gst_message_new_have_context(GST_OBJECT(element), announced));
    return context;
}

GstMiniObject *new_cuda_stream(GstObject *context)
{
    return library.gst_cuda_stream_new ? library.gst_cuda_stream_new(context) : NULL;
}

GstMiniObject *cuda_stream_of(GstBuffer *buffer)
{
    return library.gst_cuda_memory_get_stream
               ? library.gst_cuda_memory_get_stream(gst_buffer_peek_memory(buffer, 0))
               : NULL;
}

void *cuda_context_handle(GstObject *context)
{
    return library.gst_cuda_context_get_handle(context);
}

void *cuda_stream_handle(GstMiniObject *stream)
{
    return library.gst_cuda_stream_get_handle(stream);
}

GstBufferPool *new_cuda_pool(GstObject *context)
{
    return library.gst_cuda_buffer_pool_new(context);
}

void suggest_cuda_stream(GstStructure *config, GstMiniObject *stream)
{
    if (!stream)
        return;
    GstMiniObject *named = library.gst_buffer_pool_config_get_cuda_stream(config);
    if (named)
        gst_mini_object_unref(named);
    else
        library.gst_buffer_pool_config_set_cuda_stream(config, stream);
}
