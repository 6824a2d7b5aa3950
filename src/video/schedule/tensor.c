/* yf_read_tensor: each part of a tensor is a clip, so a frame is decoded once for all of them. */
#include <yuvfuse/clips.h>

#include "video/common.h"

/* The settings of the source, which hold for each frame. NULL if there is no memory. */
static yf_settings *tags_among(const yf_settings *settings)
{
    yf_settings *tags = yf_settings_new(YF_SCOPE_SOURCE, YF_SPELL_NAMES, NULL);
    const yf_setting *row;
    for (size_t i = 0; tags && (row = yf_setting_at(i)); i++) {
        if (row->scope == YF_SCOPE_SOURCE &&
            yf_settings_set(tags, row->name, yf_settings_get(settings, row->name), NULL) != YF_OK) {
            yf_settings_free(tags);
            return NULL;
        }
    }
    return tags;
}

yf_status yf_read_tensor(yf_decoder_pool *pool, yf_video *video, const int64_t *indices,
                         size_t count, const yf_settings *settings, void *data,
                         const yf_observer *observer, void *stream, yf_error *error)
{
    yf_video_info info;
    yf_tensor tensor;
    if (!video || !indices)
        return reject(error, "%s is NULL", video ? "indices" : "video");
    TRY(yf_video_describe(video, &info, error));
    TRY(yf_settings_tensor(settings, &info.image, count, &tensor, error));
    yf_settings *tags = tags_among(settings);
    int64_t *taken = av_malloc_array(2 * count + 1, sizeof *taken), *next = taken;
    yf_job *jobs = av_calloc((size_t)tensor.parts, sizeof *jobs);
    yf_clip *clips = av_calloc((size_t)tensor.parts, sizeof *clips);
    yf_status status = tags && taken && jobs && clips ? YF_OK : out_of_memory(error);
    for (int32_t p = 0; status == YF_OK && p < tensor.parts; p++) {
        yf_tensor_part part = {0};
        status = yf_settings_tensor_part(settings, &info.image, count, p, &part, &jobs[p], error);
        for (int plane = 0; plane < 3; plane++)
            jobs[p].dst.planes[plane].data = data;
        clips[p] = (yf_clip){video,    next, (size_t)part.count,
                             &jobs[p], tags, .dst_stride = part.dst_stride};
        for (int32_t i = 0; i < part.count; i++)
            *next++ = indices[part.first + i * part.step];
    }
    if (status == YF_OK)
        status = yf_read_clips(pool, clips, (size_t)tensor.parts, observer, stream, error);
    av_free(clips);
    av_free(jobs);
    av_free(taken);
    yf_settings_free(tags);
    return status;
}
