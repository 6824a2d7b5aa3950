/* The element `yuvfuse`, and its plugin. docs/gstreamer.md describes it. */
#include <string.h>

#include <gst/base/gstbasetransform.h>

#include "cuda.h"
#include "meta.h"
#include "pools.h"
#include "refuse.h"

GST_DEBUG_CATEGORY_STATIC(yuvfuse_debug);
#define GST_CAT_DEFAULT yuvfuse_debug

typedef struct GstYuvfuse {
    GstBaseTransform parent;

    /* The object's lock guards these four. */
    GstStructure *values;
    configuration *newest;
    point_map pointer_map; /* from the last result to its source */
    char *last_complaint;  /* so that what is tried again is told once */

    /* The rest belongs to the streaming thread. */
    orientation_tags tags;
    enum { FLOWING, AWAITING_CAPS, HOLDING_EVENTS } phase;
    enum { NOT_ASKED, OUR_ANSWER, DOWNSTREAMS_ANSWER } allocation; /* that upstream goes by */
    GstCaps *in_caps, *candidates;                                 /* what `agreed` was made from */
    agreement agreed;
    bool sends_layout, sends_crop; /* downstream reads GstVideoMeta, and GstVideoCropMeta */
    cuda_place place;
    device device;
    conversion planned;
    frame_view view;      /* of the buffer at hand */
    yf_field field;       /* that is being made of it */
    GstBuffer *half_done; /* an input whose second field is still to come */
} GstYuvfuse;

typedef struct GstYuvfuseClass {
    GstBaseTransformClass parent;
} GstYuvfuseClass;

GType gst_yuvfuse_get_type(void);
G_DEFINE_TYPE_WITH_CODE(GstYuvfuse, gst_yuvfuse, GST_TYPE_BASE_TRANSFORM,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_VIDEO_DIRECTION, NULL))

#define SELF(object) ((GstYuvfuse *)(object))
#define PARENT GST_BASE_TRANSFORM_CLASS(gst_yuvfuse_parent_class)

/* ---- Messages ---- */

/* NULL forgets the last complaint. */
static bool is_news(GstYuvfuse *self, const char *text)
{
    GST_OBJECT_LOCK(self);
    g_autofree char *last = self->last_complaint;
    self->last_complaint = g_strdup(text);
    GST_OBJECT_UNLOCK(self);
    return g_strcmp0(text, last) != 0;
}

/* Posts an error, and is false. */
static bool fail(GstYuvfuse *self, const yf_error *error)
{
    if (!is_news(self, error->message))
        return false;
    if (error->status != YF_ERROR_INVALID)
        GST_ELEMENT_ERROR(self, RESOURCE, FAILED, ("%s", error->message), (NULL));
    else if (error->cause)
        GST_ELEMENT_ERROR(self, LIBRARY, SETTINGS, ("%s", error->message), (NULL));
    else
        GST_ELEMENT_ERROR(self, STREAM, FORMAT, ("%s", error->message), (NULL));
    return false;
}

static yf_error blame_caps(const char *what, const GstCaps *caps)
{
    g_autofree char *text = gst_caps_to_string(caps);
    yf_error error;
    (void)refuse(&error, "%s %s", what, text);
    return error;
}

static void warn_of_settings(GstYuvfuse *self)
{
    const agreement *agreed = &self->agreed;
    char text[256];
    if (!yf_settings_idle(agreed->configured->settings, &agreed->job, text, sizeof text) &&
        !yf_job_advise(&agreed->job, text, sizeof text))
        is_news(self, NULL);
    else if (is_news(self, text))
        GST_ELEMENT_WARNING(self, LIBRARY, SETTINGS, ("%s", text), (NULL));
}

/* ---- Properties ---- */

static void set_property(GObject *object, G_GNUC_UNUSED guint id, const GValue *value,
                         GParamSpec *spec)
{
    GST_OBJECT_LOCK(object);
    store_property(SELF(object)->values, spec, value);
    GST_OBJECT_UNLOCK(object);
}

static void get_property(GObject *object, G_GNUC_UNUSED guint id, GValue *value, GParamSpec *spec)
{
    GST_OBJECT_LOCK(object);
    load_property(SELF(object)->values, spec, value);
    GST_OBJECT_UNLOCK(object);
}

/* GObject calls this once for all the properties of one g_object_set, which so take effect on the
 * same frame. */
static void properties_changed(GObject *object, guint count, GParamSpec **specs)
{
    GstYuvfuse *self = SELF(object);
    GST_OBJECT_LOCK(self);
    configuration_unref(self->newest);
    self->newest = configuration_new(self->values);
    GST_OBJECT_UNLOCK(self);
    G_OBJECT_CLASS(gst_yuvfuse_parent_class)->dispatch_properties_changed(object, count, specs);
}

static configuration *newest_configuration(GstYuvfuse *self)
{
    GST_OBJECT_LOCK(self);
    configuration *newest = configuration_ref(self->newest);
    GST_OBJECT_UNLOCK(self);
    return newest;
}

/* ---- Caps ---- */

static GstCaps *transform_caps(GstBaseTransform *base, GstPadDirection direction, GstCaps *caps,
                               GstCaps *filter)
{
    const bool is_forwards = direction == GST_PAD_SINK;
    g_autoptr(configuration) configured = newest_configuration(SELF(base));
    g_autoptr(GstCaps) other =
        gst_pad_get_pad_template_caps(is_forwards ? base->srcpad : base->sinkpad);
    const int results = configured->both_fields ? 2 : 1;
    g_autoptr(GstCaps) across =
        caps_across(caps, other, is_forwards ? results : 1, is_forwards ? 1 : results);
    return filter ? gst_caps_intersect_full(filter, across, GST_CAPS_INTERSECT_FIRST)
                  : g_steal_pointer(&across);
}

static void adopt(GstYuvfuse *self, const agreement *agreed)
{
    /* Upstream may be using downstream's pool, or the metadata that only we can read. To have it
     * ask again during preroll could block it for ever, behind a tee whose other branch is waiting.
     */
    if (self->allocation == (agreed->passes ? OUR_ANSWER : DOWNSTREAMS_ANSWER) &&
        GST_STATE(self) == GST_STATE_PLAYING) {
        self->allocation = NOT_ASKED;
        gst_base_transform_reconfigure_sink(&self->parent);
    }
    clear_agreement(&self->agreed);
    self->agreed = *agreed;
    self->planned.job_count = 0;
    GST_DEBUG_OBJECT(self, "%s %" GST_PTR_FORMAT, agreed->passes ? "passing on" : "making",
                     agreed->caps);
    warn_of_settings(self);
}

/* The agreement is adopted here and not in set_caps, which the base class skips if the caps stay
 * the same. */
static GstCaps *fixate_caps(GstBaseTransform *base, G_GNUC_UNUSED GstPadDirection direction,
                            GstCaps *caps, GstCaps *candidates)
{
    GstYuvfuse *self = SELF(base);
    if (!gst_pad_is_linked(base->srcpad)) /* the base class then suggests the input's caps */
        gst_caps_take(&candidates, transform_caps(base, GST_PAD_SINK, caps, NULL));
    gst_caps_replace(&self->in_caps, caps);
    gst_caps_take(&self->candidates, gst_caps_normalize(candidates));
    g_autoptr(configuration) configured = newest_configuration(self);
    agreement agreed;
    yf_error error;
    if (!agree(configured, caps, tagged_orientation(&self->tags), self->candidates, &agreed,
               &error)) {
        fail(self, &error);
        clear_agreement(&self->agreed);
        return gst_caps_new_empty();
    }
    adopt(self, &agreed);
    return gst_caps_ref(agreed.caps);
}

/* Takes up new properties or a new orientation. Where the caps stay, as for a crop that moves on
 * every frame, downstream is not asked again and the pool is kept. */
static void catch_up(GstYuvfuse *self)
{
    const agreement *old = &self->agreed;
    const yf_orientation orientation = tagged_orientation(&self->tags);
    g_autoptr(configuration) configured = newest_configuration(self);
    if (!old->caps || (configured == old->configured && orientation == old->source.orientation))
        return;
    agreement agreed;
    yf_error error;
    if (agree(configured, self->in_caps, orientation, self->candidates, &agreed, &error) &&
        gst_caps_is_equal(agreed.caps, old->caps) && agreed.passes == old->passes &&
        configured->both_fields == old->configured->both_fields) {
        adopt(self, &agreed);
        return;
    }
    clear_agreement(&agreed);
    gst_base_transform_reconfigure_src(&self->parent);
}

/* The base class fails without a word if downstream takes nothing that can be made of `caps`. */
static void explain_refusal(GstYuvfuse *self, GstCaps *caps)
{
    g_autoptr(GstCaps) ours = transform_caps(&self->parent, GST_PAD_SINK, caps, NULL);
    g_autoptr(GstCaps) theirs = gst_pad_peer_query_caps(self->parent.srcpad, NULL);
    if (!gst_caps_can_intersect(ours, theirs)) {
        const yf_error error = blame_caps(
            "no format and frame rate of ours suits the next element, which takes", theirs);
        fail(self, &error);
    }
}

static bool is_supported(GstPad *pad, const GstCaps *caps, yf_error *error)
{
    g_autoptr(GstCaps) supported = gst_pad_get_pad_template_caps(pad);
    if (gst_caps_can_intersect(caps, supported))
        return true;
    *error = blame_caps("the format, the size or the memory of these caps is not supported:", caps);
    return false;
}

/* A pad refuses such caps before the element sees them, but after its probes do. */
static GstPadProbeReturn watch_caps(GstPad *pad, GstPadProbeInfo *probe, gpointer element)
{
    GstCaps *caps;
    yf_error error;
    if (GST_EVENT_TYPE(probe->data) == GST_EVENT_CAPS) {
        gst_event_parse_caps(probe->data, &caps);
        if (!is_supported(pad, caps, &error))
            fail(element, &error);
    }
    return GST_PAD_PROBE_OK;
}

/* An element that asks first may have other caps to try. If not, its own error has no cause. */
static gboolean accept_caps(GstBaseTransform *base, GstPadDirection direction, GstCaps *caps)
{
    yf_error error;
    if (is_supported(direction == GST_PAD_SINK ? base->sinkpad : base->srcpad, caps, &error))
        return TRUE;
    if (direction == GST_PAD_SINK && is_news(SELF(base), error.message))
        GST_ELEMENT_WARNING(base, STREAM, FORMAT, ("%s", error.message), (NULL));
    return FALSE;
}

/* ---- Events ---- */

static gboolean handle_event(GstYuvfuse *self, GstEvent *event)
{
    if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS)
        return PARENT->sink_event(&self->parent, follow_orientation(&self->tags, event));
    GstCaps *caps;
    gst_event_parse_caps(event, &caps);
    const bool is_taken = PARENT->sink_event(&self->parent, gst_event_ref(event));
    if (!is_taken)
        explain_refusal(self, caps);
    gst_event_unref(event);
    return is_taken;
}

static gboolean replay_event(G_GNUC_UNUSED GstPad *pad, GstEvent **event, gpointer element)
{
    if (GST_EVENT_TYPE(*event) != GST_EVENT_STREAM_START)
        handle_event(element, gst_event_ref(*event));
    return TRUE;
}

static void release_events(GstYuvfuse *self)
{
    if (self->phase == HOLDING_EVENTS)
        gst_pad_sticky_events_foreach(self->parent.sinkpad, replay_event, self);
    self->phase = FLOWING;
}

/* A stream's orientation comes after its caps, and some encoders and muxers are spoilt by a size
 * that changes before their first frame. So the first caps, and the sticky events after them, wait
 * on the sink pad until there is data. */
static gboolean sink_event(GstBaseTransform *base, GstEvent *event)
{
    GstYuvfuse *self = SELF(base);
    const GstEventType type = GST_EVENT_TYPE(event);
    if (!GST_EVENT_IS_SERIALIZED(event) || type == GST_EVENT_FLUSH_STOP)
        return PARENT->sink_event(base, event);
    if (type == GST_EVENT_STREAM_START) {
        self->phase = self->phase == FLOWING ? AWAITING_CAPS : self->phase;
    } else if (self->phase == HOLDING_EVENTS ||
               (self->phase == AWAITING_CAPS && type == GST_EVENT_CAPS)) {
        self->phase = HOLDING_EVENTS;
        if (GST_EVENT_IS_STICKY(event) && type != GST_EVENT_EOS) {
            gst_event_unref(follow_orientation(&self->tags, event));
            return TRUE;
        }
        release_events(self);
    }
    return handle_event(self, event);
}

/* A pointer's position goes back to the source. */
static gboolean src_event(GstBaseTransform *base, GstEvent *event)
{
    yf_point at;
    if (GST_EVENT_TYPE(event) == GST_EVENT_NAVIGATION &&
        gst_navigation_event_get_coordinates(event, &at.x, &at.y)) {
        yf_transform transform;
        GST_OBJECT_LOCK(base);
        memcpy(transform.to_src, SELF(base)->pointer_map.m, sizeof transform.to_src);
        GST_OBJECT_UNLOCK(base);
        at = yf_point_to_src(&transform, at);
        event = gst_event_make_writable(event);
        gst_navigation_event_set_coordinates(event, at.x, at.y);
    }
    return PARENT->src_event(base, event);
}

/* ---- Allocation ---- */

static gboolean decide_allocation(GstBaseTransform *base, GstQuery *query)
{
    GstYuvfuse *self = SELF(base);
    yf_error error;
    self->sends_layout = self->agreed.out.is_cuda ||
                         gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
    self->sends_crop = gst_query_find_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
    return decide_pool(GST_ELEMENT(self), &self->agreed, &self->place, query, &error) ||
           fail(self, &error);
}

static gboolean propose_allocation(GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
    GstYuvfuse *self = SELF(base);
    const bool passes = self->agreed.passes && self->phase != HOLDING_EVENTS;
    self->allocation = passes ? DOWNSTREAMS_ANSWER : OUR_ANSWER;
    if (passes)
        return gst_pad_peer_query(base->srcpad, query);
    for (guint i = 0; decided && i < gst_query_get_n_allocation_metas(decided); i++) {
        const GstStructure *params;
        const GType api = gst_query_parse_nth_allocation_meta(decided, i, &params);
        if (can_carry_meta(api))
            gst_query_add_allocation_meta(query, api, params);
    }
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
    gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
    return TRUE;
}

static bool would_pass(GstYuvfuse *self)
{
    g_autoptr(configuration) configured = newest_configuration(self);
    g_autoptr(GstCaps) in = gst_pad_get_current_caps(self->parent.sinkpad);
    g_autoptr(GstCaps) ours = transform_caps(&self->parent, GST_PAD_SINK, in, NULL);
    g_autoptr(GstCaps) candidates =
        gst_caps_normalize(gst_pad_peer_query_caps(self->parent.srcpad, ours));
    agreement agreed = {0};
    yf_error error;
    const bool passes =
        !gst_caps_is_empty(candidates) &&
        agree(configured, in, tagged_orientation(&self->tags), candidates, &agreed, &error) &&
        agreed.passes;
    clear_agreement(&agreed);
    return passes;
}

/* Frames that pass through are for downstream to allocate, so their caps cannot wait. */
static gboolean answer_query(GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
    GstYuvfuse *self = SELF(base);
    if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION && self->phase == HOLDING_EVENTS) {
        if (!would_pass(self))
            return propose_allocation(base, NULL, query);
        release_events(self);
    }
    return PARENT->query(base, direction, query);
}

/* ---- Buffers ---- */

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
    const GstFlowReturn flow = PARENT->submit_input_buffer(base, is_discont, input);
    if (flow == GST_FLOW_NOT_NEGOTIATED && self->in_caps)
        explain_refusal(self, self->in_caps);
    return flow;
}

static bool prepare(GstYuvfuse *self, GstBuffer *input, yf_error *error)
{
    const agreement *agreed = &self->agreed;
    const bool has_cuda = agreed->in.is_cuda || agreed->out.is_cuda;
    if (!open_device(&self->device, agreed->configured->settings,
                     has_cuda ? self->place.context : NULL, error) ||
        !view_frame(input, &agreed->in, &self->view, error) ||
        !plan_conversion(&self->planned, agreed, &self->view, error))
        return false;
    GST_OBJECT_LOCK(self);
    self->pointer_map = self->planned.to_source;
    GST_OBJECT_UNLOCK(self);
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
    if (can_pass(self))
        *result = gst_buffer_make_writable(g_steal_pointer(&base->queued_buf));
    else
        flow = PARENT->generate_output(base, result);
    if (flow != GST_FLOW_OK)
        return flow;
    if (is_again)
        GST_BUFFER_FLAG_UNSET(*result, GST_BUFFER_FLAG_DISCONT);
    add_transform_meta(*result, &self->planned);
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
    is_news(SELF(base), NULL);
    SELF(base)->phase = AWAITING_CAPS;
    SELF(base)->allocation = NOT_ASKED;
    return !configured->error.status || fail(SELF(base), &configured->error);
}

static gboolean stop(GstBaseTransform *base)
{
    GstYuvfuse *self = SELF(base);
    gst_clear_buffer(&self->half_done);
    close_device(&self->device);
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
    gst_structure_free(self->values);
    configuration_unref(self->newest);
    g_free(self->last_complaint);
    G_OBJECT_CLASS(gst_yuvfuse_parent_class)->finalize(object);
}

static void gst_yuvfuse_init(GstYuvfuse *self)
{
    self->values = gst_structure_new_empty("properties");
    self->newest = configuration_new(self->values);
    self->pointer_map = (point_map){{1, 0, 0, 0, 1, 0, 0, 0, 1}};
    gst_base_transform_set_qos_enabled(&self->parent, TRUE);
    gst_pad_add_probe(self->parent.sinkpad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, watch_caps, self,
                      NULL);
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
    base->transform_caps = transform_caps;
    base->fixate_caps = fixate_caps;
    base->accept_caps = accept_caps;
    base->query = answer_query;
    base->sink_event = sink_event;
    base->src_event = src_event;
    base->decide_allocation = decide_allocation;
    base->propose_allocation = propose_allocation;
    base->submit_input_buffer = submit_input_buffer;
    base->generate_output = generate_output;
    base->transform_meta = transform_meta;
    base->transform = fill_result;
}

static gboolean register_element(GstPlugin *plugin)
{
    GST_DEBUG_CATEGORY_INIT(yuvfuse_debug, "yuvfuse", 0, "yuvfuse");
    register_transform_meta();
    return gst_element_register(plugin, "yuvfuse", GST_RANK_NONE, gst_yuvfuse_get_type());
}

#define PACKAGE "yuvfuse"
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, yuvfuse,
                  "Video frames to tensors, pictures and encoder surfaces in one pass",
                  register_element, YF_VERSION, "MIT/X11", PACKAGE, "Unknown package origin")
