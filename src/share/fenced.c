#include "share/fenced.h"

void yf_describe_fenced(yf_fenced *textures, void *host)
{
    yf_image *image = &textures->base.image;
    const bool is_shared = textures->base.route == YF_ROUTE_SHARED;
    image->memory = is_shared ? YF_MEMORY_TEXTURE : host ? YF_MEMORY_HOST : YF_MEMORY_DEVICE;
    for (int p = 0; p < textures->base.planes; p++) {
        const uintptr_t buffer = host ? (uintptr_t)host : (uintptr_t)textures->cuda[0].buffer;
        image->planes[p] = is_shared
                               ? textures->cuda[p].plane
                               : (yf_plane){(void *)(buffer + (uintptr_t)textures->offsets[p]),
                                            textures->pitches[p]};
    }
}

yf_status yf_submit_step(yf_fenced *textures, yf_fence_step step, yf_error *error)
{
    YF_TRY(textures->calls->submit(textures, step, textures->value, error));
    textures->value++;
    return YF_OK;
}

yf_status yf_offer_fenced(yf_textures *base, yf_error *error)
{
    yf_fenced *textures = (yf_fenced *)base;
    if (base->route != YF_ROUTE_SHARED || textures->is_offered)
        return YF_OK;
    YF_TRY(yf_submit_step(textures, YF_TO_JOBS, error));
    textures->is_offered = true;
    return YF_OK;
}

/* Jobs that only write a buffer wait for no more than the last copy out of it. */
yf_status yf_acquire_fenced(yf_textures *base, yf_error *error)
{
    yf_fenced *textures = (yf_fenced *)base;
    YF_TRY(yf_offer_fenced(base, error));
    if (base->route != YF_ROUTE_SHARED && base->access & YF_READ)
        YF_TRY(yf_submit_step(textures, YF_TO_JOBS, error));
    if (base->route == YF_ROUTE_UPLOAD)
        return textures->calls->wait_on_host(textures, textures->value, error);
    return yf_cuda_queue_fence(base->bridge->context, textures->cuda_fence, false, textures->value,
                               base->stream, error);
}

yf_status yf_release_fenced(yf_textures *base, yf_error *error)
{
    yf_fenced *textures = (yf_fenced *)base;
    if (base->route != YF_ROUTE_UPLOAD) {
        YF_TRY(yf_cuda_queue_fence(base->bridge->context, textures->cuda_fence, true,
                                   textures->value + 1, base->stream, error));
        textures->value++;
    }
    if (base->route == YF_ROUTE_SHARED || base->access & YF_WRITE)
        YF_TRY(yf_submit_step(textures, YF_TO_GRAPHICS, error));
    textures->is_offered = false;
    return YF_OK;
}

void yf_retire_fenced(yf_fenced *textures)
{
    yf_context *context = textures->base.bridge->context;
    if (textures->calls) {
        yf_submit_step(textures, textures->is_offered ? YF_TO_GRAPHICS : YF_NOTHING, NULL);
        textures->calls->wait_on_host(textures, textures->value, NULL);
    }
    for (int p = 0; p < 3; p++)
        yf_cuda_free_memory(context, &textures->cuda[p]);
    yf_cuda_free_fence(context, textures->cuda_fence);
}
