/* The Direct3D 12 objects of a bridge and of a frame, and CUDA's view of them. */
#include <initguid.h> /* first, so that the interfaces' identifiers are defined here */

#include "share/d3d/d3d12.h"

extern const yf_graphics yf_direct3d12;

static ID3D12Device *device_of(const yf_d3d12_textures *textures)
{
    return ((yf_d3d12 *)textures->fenced.base.bridge)->device;
}

/* ---- Routes ---- */

static yf_status export_handle(ID3D12Device *device, void *object, HANDLE *handle, yf_error *error)
{
    YF_TRY_COM(device, CreateSharedHandle, object, NULL, GENERIC_ALL, NULL, handle);
    return YF_OK;
}

static yf_status share_memory(yf_d3d12_textures *textures, ID3D12Resource *resource,
                              yf_texture_shape shape, yf_cuda_memory *imported, yf_error *error)
{
    D3D12_RESOURCE_DESC made;
    D3D12_RESOURCE_ALLOCATION_INFO room;
    YF_COM(resource, GetDesc, &made);
    YF_COM(device_of(textures), GetResourceAllocationInfo, &room, 0, 1, &made);
    yf_export exported = {.bytes = room.SizeInBytes, .is_dedicated = true};
    shape.is_render_target = made.Flags & D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET;
    YF_TRY(export_handle(device_of(textures), resource, &exported.handle, error));
    return yf_cuda_import_memory(textures->fenced.base.bridge->context, exported, shape, imported,
                                 error);
}

static yf_status make_fence(yf_d3d12_textures *textures, bool is_shared, yf_error *error)
{
    yf_export exported = {0};
    YF_TRY_COM(device_of(textures), CreateFence, 0,
               is_shared ? D3D12_FENCE_FLAG_SHARED : D3D12_FENCE_FLAG_NONE, &IID_ID3D12Fence,
               (void **)&textures->fence);
    if (!is_shared)
        return YF_OK;
    YF_TRY(export_handle(device_of(textures), textures->fence, &exported.handle, error));
    return yf_cuda_import_fence(textures->fenced.base.bridge->context, exported,
                                &textures->fenced.cuda_fence, error);
}

/* Lays the planes out in the buffer, and returns its size. */
static uint64_t lay_out_buffer(yf_d3d12_textures *textures)
{
    const uint64_t unit = D3D12_TEXTURE_DATA_PLACEMENT_ALIGNMENT;
    uint64_t used = 0;
    for (int p = 0; p < textures->fenced.base.planes; p++) {
        D3D12_RESOURCE_DESC plane;
        D3D12_PLACED_SUBRESOURCE_FOOTPRINT rows;
        YF_COM(textures->planes[p], GetDesc, &plane);
        YF_COM(device_of(textures), GetCopyableFootprints, &plane, 0, 1, used, &rows, NULL, NULL,
               NULL);
        textures->fenced.offsets[p] = (int64_t)rows.Offset;
        textures->fenced.pitches[p] = rows.Footprint.RowPitch;
        used = (rows.Offset + (uint64_t)rows.Footprint.RowPitch * plane.Height + unit - 1) / unit *
               unit;
    }
    return used;
}

/* Creates the buffer, and shares it with CUDA or else maps it to `*host`. A mapped one is in a
 * custom heap, which the host can both read and write. */
static yf_status make_buffer(yf_d3d12_textures *textures, bool is_shared, void **host,
                             yf_error *error)
{
    static const D3D12_HEAP_PROPERTIES heaps[] = {
        {D3D12_HEAP_TYPE_CUSTOM, D3D12_CPU_PAGE_PROPERTY_WRITE_BACK, D3D12_MEMORY_POOL_L0},
        {D3D12_HEAP_TYPE_DEFAULT}};
    const D3D12_RESOURCE_DESC wanted = {D3D12_RESOURCE_DIMENSION_BUFFER,
                                        .Width = lay_out_buffer(textures),
                                        .Height = 1,
                                        .DepthOrArraySize = 1,
                                        .MipLevels = 1,
                                        .SampleDesc = {1},
                                        .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    YF_TRY_COM(device_of(textures), CreateCommittedResource, &heaps[is_shared],
               is_shared ? D3D12_HEAP_FLAG_SHARED : D3D12_HEAP_FLAG_NONE, &wanted,
               D3D12_RESOURCE_STATE_COMMON, NULL, &IID_ID3D12Resource, (void **)&textures->buffer);
    if (is_shared)
        return share_memory(textures, textures->buffer, (yf_texture_shape){0},
                            textures->fenced.cuda, error);
    YF_TRY_COM(textures->buffer, Map, 0, NULL, host);
    return YF_OK;
}

static yf_status join(yf_d3d12_textures *textures, yf_error *error)
{
    const yf_textures *base = &textures->fenced.base;
    void *host = NULL;
    YF_TRY(make_fence(textures, base->route != YF_ROUTE_UPLOAD, error));
    if (base->route != YF_ROUTE_SHARED)
        YF_TRY(make_buffer(textures, base->route == YF_ROUTE_COPY, &host, error));
    for (int p = 0; p < base->planes && base->route == YF_ROUTE_SHARED; p++)
        YF_TRY(share_memory(textures, textures->planes[p], base->shapes[p],
                            &textures->fenced.cuda[p], error));
    yf_describe_fenced(&textures->fenced, host);
    textures->fenced.calls = &yf_d3d12_calls;
    return YF_OK;
}

/* ---- Textures ---- */

static yf_status create(yf_textures *base, yf_error *error)
{
    yf_d3d12_textures *textures = (yf_d3d12_textures *)base;
    YF_TRY(yf_check_d3d_size(base, error));
    YF_TRY(yf_settle_route(base, NULL, error));
    textures->state = D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE;
    for (int p = 0; p < base->planes; p++) {
        const yf_texture_shape shape = base->shapes[p];
        const D3D12_RESOURCE_DESC wanted = {
            D3D12_RESOURCE_DIMENSION_TEXTURE2D,
            .Width = (UINT64)shape.width,
            .Height = (UINT)shape.height,
            .DepthOrArraySize = 1,
            .MipLevels = 1,
            .Format = yf_dxgi_format(base, p),
            .SampleDesc = {1},
            .Flags = shape.is_render_target ? D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET : 0};
        YF_TRY_COM(device_of(textures), CreateCommittedResource,
                   &(D3D12_HEAP_PROPERTIES){D3D12_HEAP_TYPE_DEFAULT},
                   base->route == YF_ROUTE_SHARED ? D3D12_HEAP_FLAG_SHARED : D3D12_HEAP_FLAG_NONE,
                   &wanted, textures->state, NULL, &IID_ID3D12Resource,
                   (void **)&textures->planes[p]);
        base->key[p] = (uintptr_t)textures->planes[p];
    }
    return join(textures, error);
}

static void destroy(yf_textures *base)
{
    yf_d3d12_textures *textures = (yf_d3d12_textures *)base;
    yf_retire_fenced(&textures->fenced);
    yf_let_go(textures->fence);
    yf_let_go(textures->buffer);
    for (int p = 0; p < base->planes; p++)
        yf_let_go(textures->planes[p]);
}

/* Only a committed resource in a shared heap has a handle, and the sure test is to ask for one. */
static bool can_export(ID3D12Device *device, ID3D12Resource *resource)
{
    D3D12_HEAP_FLAGS flags;
    HANDLE handle;
    return SUCCEEDED(YF_COM(resource, GetHeapProperties, NULL, &flags)) &&
           flags & D3D12_HEAP_FLAG_SHARED &&
           export_handle(device, resource, &handle, NULL) == YF_OK && CloseHandle(handle);
}

static yf_status adopt(yf_d3d12_textures *textures, ID3D12Resource *const *planes, yf_error *error)
{
    yf_textures *base = &textures->fenced.base;
    const char *hindrance = NULL;
    for (int p = 0; p < base->planes; p++) {
        D3D12_RESOURCE_DESC given;
        ID3D12Device *device;
        textures->planes[p] = yf_hold(planes[p]);
        YF_COM(planes[p], GetDesc, &given);
        YF_TRY_COM(planes[p], GetDevice, &IID_ID3D12Device, (void **)&device);
        yf_let_go(device);
        if (device != device_of(textures))
            return yf_reject(error, "planes[%d] is of another device than the bridge's", p);
        if (given.Dimension != D3D12_RESOURCE_DIMENSION_TEXTURE2D || given.DepthOrArraySize != 1 ||
            given.MipLevels != 1 || given.SampleDesc.Count != 1)
            return yf_reject(error,
                             "planes[%d] must be a 2D texture of one slice, level and sample", p);
        YF_TRY(yf_check_plane(base, p, given.Format, given.Width, given.Height, error));
        if (!*base->bridge->hindrance &&
            (given.Layout != D3D12_TEXTURE_LAYOUT_UNKNOWN || !can_export(device, planes[p])))
            hindrance = "a texture is not committed with D3D12_HEAP_FLAG_SHARED and unknown layout";
    }
    YF_TRY(yf_settle_route(base, hindrance, error));
    return join(textures, error);
}

yf_textures *yf_d3d12_import(yf_bridge *bridge, yf_format format, ID3D12Resource *const *planes,
                             D3D12_RESOURCE_STATES state, yf_error *error)
{
    const yf_format_info *info = yf_format_describe(format);
    uint64_t key[4] = {0};
    if (yf_check_bridge(bridge, &yf_direct3d12, error) != YF_OK ||
        yf_key_of((void *const *)planes, info ? info->planes : 1, key, error) != YF_OK)
        return NULL;
    D3D12_RESOURCE_DESC first;
    yf_textures *textures;
    YF_COM(planes[0], GetDesc, &first);
    if (yf_new_textures(bridge, format, (int32_t)first.Width, (int32_t)first.Height, key, &textures,
                        error) != YF_OK ||
        textures->route)
        return textures;
    ((yf_d3d12_textures *)textures)->state = state;
    return yf_finish_textures(textures, adopt((yf_d3d12_textures *)textures, planes, error));
}

ID3D12Resource *yf_d3d12_plane(const yf_textures *textures, int plane)
{
    return yf_has_plane(textures, &yf_direct3d12, plane)
               ? ((const yf_d3d12_textures *)textures)->planes[plane]
               : NULL;
}

/* ---- The bridge ---- */

static yf_status start(yf_d3d12 *d3d, ID3D12CommandQueue *queue, yf_error *error)
{
    D3D12_COMMAND_QUEUE_DESC kind;
    LUID adapter;
    if (!queue || YF_COM(queue, GetDesc, &kind)->Type != D3D12_COMMAND_LIST_TYPE_DIRECT)
        return yf_reject(error, "queue is NULL, or is not a direct queue");
    d3d->queue = yf_hold(queue);
    YF_TRY_COM(queue, GetDevice, &IID_ID3D12Device, (void **)&d3d->device);
    YF_TRY_COM(d3d->device, CreateFence, 0, D3D12_FENCE_FLAG_NONE, &IID_ID3D12Fence,
               (void **)&d3d->progress);
    YF_COM(d3d->device, GetAdapterLuid, &adapter);
    return yf_match_cuda(&d3d->base, &adapter, sizeof adapter, "the queue's adapter", error);
}

yf_bridge *yf_d3d12_bridge(ID3D12CommandQueue *queue, const yf_bridge_options *options,
                           yf_error *error)
{
    yf_bridge *bridge;
    if (yf_new_bridge(&yf_direct3d12, options, &bridge, error) != YF_OK)
        return NULL;
    return yf_finish_bridge(bridge, start((yf_d3d12 *)bridge, queue, error), error);
}

static void close_bridge(yf_bridge *bridge)
{
    yf_d3d12 *d3d = (yf_d3d12 *)bridge;
    yf_d3d12_free_recorders(d3d);
    yf_let_go(d3d->progress);
    yf_let_go(d3d->device);
    yf_let_go(d3d->queue);
}

const yf_graphics yf_direct3d12 = {
    .name = "Direct3D 12",
    .can_copy = true,
    .bridge_size = sizeof(yf_d3d12),
    .textures_size = sizeof(yf_d3d12_textures),
    .create = create,
    .destroy = destroy,
    .close = close_bridge,
    .acquire = yf_acquire_fenced,
    .release = yf_release_fenced,
    .offer = yf_offer_fenced,
};
