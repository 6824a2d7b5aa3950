#include "messages.h"

#include "refuse.h"

bool is_news(GstYuvfuse *self, const char *text)
{
    GST_OBJECT_LOCK(self);
    g_autofree char *last = self->last_complaint;
    self->last_complaint = g_strdup(text);
    GST_OBJECT_UNLOCK(self);
    return g_strcmp0(text, last) != 0;
}

bool fail(GstYuvfuse *self, const yf_error *error)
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

yf_error blame_caps(const char *what, const GstCaps *caps)
{
    g_autofree char *text = gst_caps_to_string(caps);
    yf_error error;
    (void)refuse(&error, "%s %s", what, text);
    return error;
}

void warn_of_settings(GstYuvfuse *self)
{
    const agreement *agreed = &self->agreed;
    char text[256];
    if (!yf_settings_idle(agreed->configured->settings, &agreed->job, text, sizeof text) &&
        !yf_job_advise(&agreed->job, text, sizeof text))
        is_news(self, NULL);
    else if (is_news(self, text))
        GST_ELEMENT_WARNING(self, LIBRARY, SETTINGS, ("%s", text), (NULL));
}
