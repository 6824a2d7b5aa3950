/* Settings in a pipeline, where the next stage has a say in the result. It offers what it takes,
 * and the settings choose among those offers. The GStreamer element is a thin front over this.
 *
 *     const yf_offer offers[] = {{{YF_FORMAT_NV12, 1280, 720}}, {{YF_FORMAT_BGRA}}};
 *     yf_job job = {.src = frame};
 *     yf_settings_negotiate(settings, offers, 2, &chosen, &job, &error);
 *
 * All of these are pure functions, safe on any thread. */
#ifndef YUVFUSE_OFFERS_H
#define YUVFUSE_OFFERS_H

#include "settings.h"

#ifdef __cplusplus
extern "C" {
#endif

/* These bits say that an offer means a field even if it is zero. */
typedef enum yf_demand {
    YF_DEMAND_SITING = 1,
    YF_DEMAND_FIELDS = 2,
    YF_DEMAND_TRANSFER = 4,
} yf_demand;

/* One kind of result that the next stage takes. */
typedef struct yf_offer {
    /* The format is required. The size, aspect, matrix, range, siting, fields, transfer and
     * primaries are each a demand, or zero to leave that open. `memory` tells where the result
     * would lie. */
    yf_image image;
    uint32_t demands;  /* yf_demand bits */
    int32_t is_tensor; /* it goes to a model, and so has no pixel shape and no colour tags */
    int32_t reserved[6];
} yf_offer;

YF_API yf_status yf_settings_negotiate_sized(const yf_settings *settings, const yf_offer *offers,
                                             size_t count, size_t *chosen, yf_job *job,
                                             size_t job_size, yf_error *error);

/* Resolves `job` as yf_settings_resolve does, for the best of the offers, and gives its index in
 * `chosen`. An offer's demands stand between the settings and the preset: they override the preset,
 * and an offer that contradicts a setting is passed over. If all do, the call fails with the reason
 * for the nearest.
 *
 * The best offer is a tensor if the settings have a preset or a tensor's words, and else a picture.
 * Then it is one in the source's memory, then the one whose format loses least of the settings' or
 * else of the source's, then the one that changes least else, and then the earliest.
 *
 * A picture keeps its shape where only the offer sets its size, and the settings name no fit: by
 * the shape of its pixels if that is open, and else in a letterbox. Unlike other jobs, these heed a
 * limited range in RGB, and say in dst.fields whether an RGB result is still interlaced. */
static inline yf_status yf_settings_negotiate(const yf_settings *settings, const yf_offer *offers,
                                              size_t count, size_t *chosen, yf_job *job,
                                              yf_error *error)
{
    return yf_settings_negotiate_sized(settings, offers, count, chosen, job, sizeof *job, error);
}

YF_API int yf_job_is_copy_sized(const yf_job *job, size_t job_size);

/* Returns 1 if a completed job would give its source's samples back as they are, so that the source
 * can be passed on in place of the result. The images need no planes. */
static inline int yf_job_is_copy(const yf_job *job)
{
    return yf_job_is_copy_sized(job, sizeof *job);
}

#ifdef __cplusplus
}
#endif
#endif
