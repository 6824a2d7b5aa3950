#include "gpu/cuda/external.h"

#include "core/context.h"
#include "gpu/cuda/texels.h"
#include "gpu/driver/driver.h"

static const yf_driver_api *driver_of(const yf_context *context)
{
    return &((const yf_card *)context->state)->driver;
}

/* CUDA takes over a file descriptor that it has imported, but never a handle. */
static void close_export(yf_export exported, bool is_imported)
{
    if (exported.handle || !is_imported)
        yf_close_file(exported.handle, exported.descriptor);
}

/* ---- Memory ---- */

static yf_status map_buffer(const yf_driver_api *driver, yf_export exported,
                            yf_cuda_memory *imported, yf_error *error)
{
    const CUDA_EXTERNAL_MEMORY_BUFFER_DESC whole = {.size = exported.bytes};
    CUdeviceptr address;
    YF_TRY_TO("map a shared buffer",
              driver->cuExternalMemoryGetMappedBuffer(&address, imported->memory, &whole));
    imported->buffer = address;
    imported->plane.data = (void *)(uintptr_t)address;
    return YF_OK;
}

static yf_status map_texture(const yf_driver_api *driver, yf_export exported,
                             yf_texture_shape shape, yf_cuda_memory *imported, yf_error *error)
{
    const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC levels = {
        .offset = exported.offset,
        .arrayDesc = {(size_t)shape.width, (size_t)shape.height,
                      .Format = shape.channel_bytes == 1 ? CU_AD_FORMAT_UNSIGNED_INT8
                                                         : CU_AD_FORMAT_UNSIGNED_INT16,
                      .NumChannels = (unsigned)shape.channels,
                      .Flags = YF_CU_ARRAY_SURFACE |
                               (shape.is_render_target ? YF_CU_ARRAY_COLOR_ATTACHMENT : 0)},
        .numLevels = 1,
    };
    CUmipmappedArray array;
    YF_TRY_TO("map a shared texture",
              driver->cuExternalMemoryGetMappedMipmappedArray(&array, imported->memory, &levels));
    imported->array = array;
    CUDA_RESOURCE_DESC level = {CU_RESOURCE_TYPE_ARRAY};
    unsigned long long surface;
    YF_TRY_TO("map a shared texture",
              driver->cuMipmappedArrayGetLevel(&level.res.array.hArray, array, 0));
    YF_TRY_TO("make a surface of a shared texture", driver->cuSurfObjectCreate(&surface, &level));
    imported->surface = surface;
    if (surface >= YF_SURFACE_LIMIT)
        return yf_fail(error, YF_ERROR_DEVICE,
                       "the NVIDIA driver numbers a surface %#llx, which no address has room for: "
                       "use YF_ROUTE_COPY",
                       surface);
    imported->plane =
        (yf_plane){(void *)(uintptr_t)yf_surface_address(surface), 1 << YF_TEXEL_ROW_BIT};
    return YF_OK;
}

static yf_status import_memory(const yf_driver_api *driver, yf_export exported,
                               yf_texture_shape shape, yf_cuda_memory *imported, yf_error *error)
{
    CUDA_EXTERNAL_MEMORY_HANDLE_DESC handle = {
        CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD, .handle.fd = exported.descriptor,
        .size = exported.bytes, .flags = exported.is_dedicated ? YF_CU_DEDICATED : 0};
    if (exported.handle) {
        handle.type = CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE;
        handle.handle.win32.handle = exported.handle;
        handle.handle.win32.name = NULL;
    }
    CUexternalMemory memory;
    YF_TRY_TO("import graphics memory", driver->cuImportExternalMemory(&memory, &handle));
    imported->memory = memory;
    return shape.width ? map_texture(driver, exported, shape, imported, error)
                       : map_buffer(driver, exported, imported, error);
}

yf_status yf_cuda_import_memory(yf_context *context, yf_export exported, yf_texture_shape shape,
                                yf_cuda_memory *imported, yf_error *error)
{
    yf_visit visit;
    yf_status status = yf_enter(context, false, &visit, error);
    if (status == YF_OK) {
        status = import_memory(driver_of(context), exported, shape, imported, error);
        yf_leave(context, &visit);
    }
    close_export(exported, imported->memory);
    return status;
}

void yf_cuda_free_memory(yf_context *context, const yf_cuda_memory *imported)
{
    yf_visit visit;
    if (!imported->memory || yf_enter(context, false, &visit, NULL) != YF_OK)
        return;
    const yf_driver_api *driver = driver_of(context);
    if (imported->surface)
        driver->cuSurfObjectDestroy(imported->surface);
    if (imported->array)
        driver->cuMipmappedArrayDestroy(imported->array);
    if (imported->buffer)
        driver->free(imported->buffer);
    driver->cuDestroyExternalMemory(imported->memory);
    yf_leave(context, &visit);
}

/* ---- Fences ---- */

yf_status yf_cuda_import_fence(yf_context *context, yf_export exported, void **fence,
                               yf_error *error)
{
    CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC handle = {
        CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD, .handle.fd = exported.descriptor};
    if (exported.handle)
        handle = (CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC){
            CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D12_FENCE, .handle.win32 = {exported.handle}};
    const yf_driver_api *driver = driver_of(context);
    CUexternalSemaphore imported = NULL;
    yf_visit visit;
    yf_status status = yf_enter(context, false, &visit, error);
    if (status == YF_OK) {
        status = yf_driver_status(driver, driver->cuImportExternalSemaphore(&imported, &handle),
                                  "import a fence", error);
        yf_leave(context, &visit);
    }
    close_export(exported, status == YF_OK);
    *fence = status == YF_OK ? imported : NULL;
    return status;
}

void yf_cuda_free_fence(yf_context *context, void *fence)
{
    yf_visit visit;
    if (!fence || yf_enter(context, false, &visit, NULL) != YF_OK)
        return;
    driver_of(context)->cuDestroyExternalSemaphore(fence);
    yf_leave(context, &visit);
}

yf_status yf_cuda_queue_fence(yf_context *context, void *fence, bool signals, uint64_t value,
                              void *stream, yf_error *error)
{
    const yf_driver_api *driver = driver_of(context);
    const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS step = {.params.fence.value = value};
    CUexternalSemaphore semaphore = fence;
    yf_visit visit;
    YF_TRY(yf_enter(context, false, &visit, error));
    const CUresult result =
        signals ? driver->cuSignalExternalSemaphoresAsync(&semaphore, &step, 1, stream)
                : driver->cuWaitExternalSemaphoresAsync(&semaphore, &step, 1, stream);
    yf_leave(context, &visit);
    return yf_driver_status(driver, result, signals ? "signal a fence" : "wait for a fence", error);
}
