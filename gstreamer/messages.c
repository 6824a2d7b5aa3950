#include "messages.h"

#include "refuse.h"

/* Puts `text` in `last`, and returns whether that or the last error had it already. */
static bool is_told(GstYuvfuse *self, char **last, const char *text)
{
    GST_OBJECT_LOCK(self);
    const bool is_same = !g_strcmp0(text, *last) || !g_strcmp0(text, self->last_error);
    g_free(*last);
    *last = g_strdup(text);
    GST_OBJECT_UNLOCK(self);
    return is_same;
}

bool is_new_warning(GstYuvfuse *self, const char *text)
{
    return !is_told(self, &self->last_warning, text);
}

void forget_complaints(GstYuvfuse *self)
{
    is_told(self, &self->last_error, NULL);
    is_told(self, &self->last_warning, NULL);
}

bool fail(GstYuvfuse *self, const yf_error *error)
{
    if (is_told(self, &self->last_error, error->message))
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
    is_told(self, &self->last_error, NULL); /* an agreement ends what was wrong before it */
    if (!yf_settings_idle(agreed->configured->settings, &agreed->job, text, sizeof text) &&
        !yf_job_advise(&agreed->job, text, sizeof text))
        forget_complaints(self);
    else if (is_new_warning(self, text))
        GST_ELEMENT_WARNING(self, LIBRARY, SETTINGS, ("%s", text), (NULL));
}
