#include "core/locate.h"

#include "plan/map.h"
#include "plan/patches.h"

yf_status yf_locate(const yf_context *context, uint64_t address, yf_memory *memory,
                    const char *name, yf_error *error)
{
    const yf_gpu *gpu = context->backend->gpu;
    if (!gpu && *memory == YF_MEMORY_DEVICE)
        return yf_reject(error, "%s.memory is YF_MEMORY_DEVICE, but the context is a CPU's", name);
    if (yf_has_handles(*memory) && !(gpu && gpu->resolve))
        return yf_reject(error, "%s.memory is YF_MEMORY_OPENCL, but the context is on %s", name,
                         context->device.name);
    if (*memory == YF_MEMORY_TEXTURE && !context->backend->takes_textures)
        return yf_reject(error, "%s is in shared textures, but the context is on %s", name,
                         context->device.name);
    if (!gpu && *memory == YF_MEMORY_AUTO)
        *memory = YF_MEMORY_HOST;
    if (*memory != YF_MEMORY_AUTO)
        return YF_OK;
    yf_error why;
    const yf_status status = gpu->locate(context->state, address, memory, &why);
    return status == YF_OK ? YF_OK : yf_fail(error, status, "%s: %s", name, why.message);
}

yf_status yf_locate_images(const yf_context *context, yf_job *job, yf_error *error)
{
    YF_TRY(yf_locate(context, yf_plane_address(job->src.planes), &job->src.memory, "src", error));
    YF_TRY(yf_locate(context, yf_plane_address(job->dst.planes), &job->dst.memory, "dst", error));
    yf_memory of_map = job->remap ? job->remap->arrays.memory : YF_MEMORY_HOST;
    YF_TRY(yf_locate(context, 0, &of_map, "remap", error));
    const yf_gpu *gpu = context->backend->gpu;
    if (gpu && job->dst.memory == YF_MEMORY_HOST && yf_has_patches(job))
        return yf_reject(error, "dst is in host memory, but with patches it must be on %s",
                         context->device.name);
    return gpu && gpu->resolve ? gpu->resolve(context->state, job, error) : YF_OK;
}
