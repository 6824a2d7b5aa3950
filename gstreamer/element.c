/* The element `yuvfuse`, and its plugin. docs/gstreamer.md describes it. */
#include "cuda.h"
#include "messages.h"
#include "meta.h"
#include "negotiation.h"
#include "refuse.h"

typedef struct GstYuvfuseClass {
    GstBaseTransformClass parent;
} GstYuvfuseClass;

GType gst_yuvfuse_get_type(void);
G_DEFINE_TYPE_WITH_CODE(GstYuvfuse, gst_yuvfuse, GST_TYPE_BASE_TRANSFORM,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_VIDEO_DIRECTION, NULL))

/* ---- Properties ---- */

static void set_property(GObject *object, G_GNUC_UNUSED guint id, const GValue *value,
                         GParamSpec *spec)
{
    g_mutex_lock(&SELF(object)->editing);
    store_property(SELF(object)->values, spec, value);
    g_mutex_unlock(&SELF(object)->editing);
}

static void get_property(GObject *object, G_GNUC_UNUSED guint id, GValue *value, GParamSpec *spec)
{
    g_mutex_lock(&SELF(object)->editing);
    load_property(SELF(object)->values, spec, value);
    g_mutex_unlock(&SELF(object)->editing);
}

/* GObject calls this once for all the properties of one g_object_set, which so take effect on the
 * same frame. */
static void properties_changed(GObject *object, guint count, GParamSpec **specs)
{
    GstYuvfuse *self = SELF(object);
    g_mutex_lock(&self->editing);
    configuration *made = configuration_for(self->values, self->newest);
    GST_OBJECT_LOCK(self);
    configuration *old = self->newest;
    self->newest = made;
    GST_OBJECT_UNLOCK(self);
    g_mutex_unlock(&self->editing);
    configuration_unref(old);
    G_OBJECT_CLASS(gst_yuvfuse_parent_class)->dispatch_properties_changed(object, count, specs);
}

/* ---- Streaming ---- */

/* A pointer's position goes back to the source. */
static gboolean src_event(GstBaseTransform *base, GstEvent *event)
{
    yf_point at;
    if (GST_EVENT_TYPE(event) == GST_EVENT_NAVIGATION &&
        gst_navigation_event_get_coordinates(event, &at.x, &at.y)) {
        GST_OBJECT_LOCK(base);
        at = point_to_source(&SELF(base)->pointer_way, at);
        GST_OBJECT_UNLOCK(base);
        event = gst_event_make_writable(event);
        gst_navigation_event_set_coordinates(event, at.x, at.y);
    }
    return base_class->src_event(base, event);
}

static GstFlowReturn submit_input_buffer(GstBaseTransform *base, gboolean is_discont,
                                         GstBuffer *input)
{
    GstYuvfuse *self = SELF(base);
    gst_clear_buffer(&self->half_done);
    release_events(self);
    catch_up(self);
    yf_error error;
    if (self->agreed.in.is_cuda) {
        if (!load_cuda(&error) ||
            (!cuda_context_of(input) &&
             !refuse(&error, "the caps say " CUDA_FEATURE ", but a buffer has other memory"))) {
            gst_buffer_unref(input);
            return fail(self, &error), GST_FLOW_ERROR;
        }
        if (follow_cuda_input(&self->place, input) && self->agreed.out.is_cuda)
            gst_base_transform_reconfigure_src(base);
    }
    const GstFlowReturn flow = base_class->submit_input_buffer(base, is_discont, input);
    if (flow == GST_FLOW_NOT_NEGOTIATED && self->in_caps)
        explain_refusal(self, self->in_caps);
    return flow;
}

static bool prepare(GstYuvfuse *self, GstBuffer *input, yf_error *error)
{
    const agreement *agreed = &self->agreed;
    if (!agreed->caps)
        return refuse(error, "a buffer has come before any caps");
    const bool has_cuda = agreed->in.is_cuda || agreed->out.is_cuda;
    if (!open_device(&self->device, agreed->configured->settings,
                     has_cuda ? self->place.context : NULL, error) ||
        !view_frame(input, &agreed->in, &self->view, error) ||
        !plan_conversion(&self->planned, agreed, &self->view, error))
        return false;
    if (bytes_of(&self->pointer_way) != bytes_of(&self->planned.back)) {
        GST_OBJECT_LOCK(self);
        copy_way_back(&self->pointer_way, &self->planned.back);
        GST_OBJECT_UNLOCK(self);
    }
    return true;
}

/* The base class's own passing through is for all buffers or none, and cannot add metadata. */
static bool can_pass(const GstYuvfuse *self)
{
    const frame_view *view = &self->view;
    return self->planned.is_copy && (view->is_plain || self->sends_layout) &&
           (!view->is_cropped || self->sends_crop);
}

/* Each field lasts half as long as its frame. */
static void time_field(GstBuffer *result, yf_field field, const GstVideoInfo *in)
{
    GstClockTime duration = GST_BUFFER_DURATION(result);
    if (!GST_CLOCK_TIME_IS_VALID(duration) && in->fps_n)
        duration = gst_util_uint64_scale_int(GST_SECOND, in->fps_d, in->fps_n);
    const bool is_known = GST_CLOCK_TIME_IS_VALID(duration);
    GST_BUFFER_DURATION(result) = is_known ? duration / 2 : duration;
    GST_BUFFER_DTS(result) = GST_CLOCK_TIME_NONE;
    GST_BUFFER_OFFSET(result) = GST_BUFFER_OFFSET_END(result) = GST_BUFFER_OFFSET_NONE;
    if (field == YF_SECOND_FIELD && is_known && GST_BUFFER_PTS_IS_VALID(result)) {
        GST_BUFFER_PTS(result) += duration / 2;
        GST_BUFFER_DURATION(result) = duration - duration / 2;
    }
}

/* The base class calls this until it gives no buffer. In reverse playback the later field goes
 * first. */
static GstFlowReturn generate_output(GstBaseTransform *base, GstBuffer **result)
{
    GstYuvfuse *self = SELF(base);
    const bool is_again = self->half_done;
    if (is_again)
        base->queued_buf = g_steal_pointer(&self->half_done);
    if (!base->queued_buf)
        return GST_FLOW_OK;
    yf_error error;
    if (!prepare(self, base->queued_buf, &error)) {
        gst_clear_buffer(&base->queued_buf);
        return fail(self, &error), GST_FLOW_ERROR;
    }
    self->field = YF_WHOLE_FRAME;
    if (self->agreed.configured->both_fields) {
        self->field = is_again != (base->segment.rate < 0) ? YF_SECOND_FIELD : YF_FIRST_FIELD;
        self->half_done = is_again ? NULL : gst_buffer_ref(base->queued_buf);
    }

    GstFlowReturn flow = GST_FLOW_OK;
    const bool passes = can_pass(self);
    if (passes)
        *result = gst_buffer_make_writable(g_steal_pointer(&base->queued_buf));
    else
        flow = base_class->generate_output(base, result);
    if (flow != GST_FLOW_OK)
        return flow;
    if (is_again)
        GST_BUFFER_FLAG_UNSET(*result, GST_BUFFER_FLAG_DISCONT);
    add_transform_meta(*result, &self->planned, !passes);
    return GST_FLOW_OK;
}

static gboolean transform_meta(GstBaseTransform *base, GstBuffer *result, GstMeta *meta,
                               GstBuffer *input)
{
    const GstYuvfuse *self = SELF(base);
    return carry_meta(input, meta, result, &self->planned, &self->view, &self->agreed.in.info);
}

static GstFlowReturn fill_result(GstBaseTransform *base, GstBuffer *input, GstBuffer *result)
{
    GstYuvfuse *self = SELF(base);
    yf_error error;
    if (!convert_buffer(&self->planned, &self->agreed, &self->view, self->field, &self->device,
                        input, result, &error))
        return fail(self, &error), GST_FLOW_ERROR;
    if (self->agreed.tensor_bytes && self->agreed.out.is_cuda) /* its pool pads it to a pitch */
        gst_buffer_set_size(result, (gssize)GST_ROUND_UP_4(self->agreed.tensor_bytes));
    flag_fields(result, self->planned.jobs[0].dst.fields);
    if (self->field)
        time_field(result, self->field, &self->agreed.in.info);
    return GST_FLOW_OK;
}

/* ---- Life ---- */

static gboolean start(GstBaseTransform *base)
{
    g_autoptr(configuration) configured = newest_configuration(SELF(base));
    forget_complaints(SELF(base));
    SELF(base)->phase = AWAITING_CAPS;
    SELF(base)->allocation = NOT_ASKED;
    return !configured->error.status || fail(SELF(base), &configured->error);
}

static gboolean stop(GstBaseTransform *base)
{
    GstYuvfuse *self = SELF(base);
    gst_clear_buffer(&self->half_done);
    close_device(&self->device);
    clear_conversion(&self->planned);
    clear_cuda_place(&self->place);
    clear_agreement(&self->agreed);
    gst_clear_caps(&self->in_caps);
    gst_clear_caps(&self->candidates);
    forget_orientation(&self->tags);
    return TRUE;
}

static void finalize(GObject *object)
{
    GstYuvfuse *self = SELF(object);
    g_mutex_clear(&self->editing);
    gst_structure_free(self->values);
    configuration_unref(self->newest);
    clear_way_back(&self->pointer_way);
    g_free(self->last_error);
    g_free(self->last_warning);
    G_OBJECT_CLASS(gst_yuvfuse_parent_class)->finalize(object);
}

static void gst_yuvfuse_init(GstYuvfuse *self)
{
    g_mutex_init(&self->editing);
    self->values = gst_structure_new_empty("properties");
    self->newest = configuration_for(self->values, NULL);
    gst_base_transform_set_qos_enabled(&self->parent, TRUE);
    watch_sink_pad(self);
}

static void add_template(GstElementClass *class, const char *name, GstPadDirection direction)
{
    g_autoptr(GstCaps) caps = template_caps(direction);
    GST_MINI_OBJECT_FLAG_SET(caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    gst_element_class_add_pad_template(class,
                                       gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps));
}

static void gst_yuvfuse_class_init(GstYuvfuseClass *class)
{
    GObjectClass *object = G_OBJECT_CLASS(class);
    object->set_property = set_property;
    object->get_property = get_property;
    object->dispatch_properties_changed = properties_changed;
    object->finalize = finalize;
    install_properties(object);

    GstElementClass *element = GST_ELEMENT_CLASS(class);
    add_template(element, "sink", GST_PAD_SINK);
    add_template(element, "src", GST_PAD_SRC);
    gst_element_class_set_static_metadata(
        element, "yuvfuse", "Filter/Converter/Video/Scaler/Colorspace",
        "Converts, crops, resizes, turns and normalises video in one pass, to video or tensors",
        "The yuvfuse authors");

    GstBaseTransformClass *base = &class->parent;
    base->start = start;
    base->stop = stop;
    install_negotiation(base);
    base->src_event = src_event;
    base->submit_input_buffer = submit_input_buffer;
    base->generate_output = generate_output;
    base->transform_meta = transform_meta;
    base->transform = fill_result;
}

static gboolean register_element(GstPlugin *plugin)
{
    register_transform_meta();
    return gst_element_register(plugin, "yuvfuse", GST_RANK_NONE, gst_yuvfuse_get_type());
}

#define PACKAGE "yuvfuse"
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, yuvfuse,
                  "Video frames to tensors, pictures and encoder surfaces in one pass",
                  register_element, YF_VERSION, "MIT/X11", PACKAGE, "Unknown package origin")
