/* The commands that pass a frame between the graphics queue and the jobs. A command list may not be
 * submitted again while it is running, so each step is recorded anew, on a list that is idle. */
#include <stdlib.h>

#include "share/d3d/d3d12.h"

typedef struct yf_recorder {
    struct yf_recorder *next;
    ID3D12CommandAllocator *allocator;
    ID3D12GraphicsCommandList *list;
    uint64_t last; /* the value that `progress` has once it has run */
} yf_recorder;

static yf_status begin(yf_d3d12 *d3d, yf_recorder **found, yf_error *error)
{
    const uint64_t done = d3d->progress->lpVtbl->GetCompletedValue(d3d->progress);
    yf_recorder *r = d3d->recorders;
    while (r && r->last > done)
        r = r->next;
    if (!r) {
        if (!(r = calloc(1, sizeof *r)))
            return yf_fail(error, YF_ERROR_NO_MEMORY, "out of memory for a command list");
        r->next = d3d->recorders;
        d3d->recorders = r;
    }
    *found = r;
    if (!r->allocator)
        YF_TRY_COM(d3d->device, CreateCommandAllocator, D3D12_COMMAND_LIST_TYPE_DIRECT,
                   &IID_ID3D12CommandAllocator, (void **)&r->allocator);
    YF_TRY(yf_com_status(r->allocator->lpVtbl->Reset(r->allocator), "Reset", error));
    if (r->list)
        YF_TRY_COM(r->list, Reset, r->allocator, NULL);
    else
        YF_TRY_COM(d3d->device, CreateCommandList, 0, D3D12_COMMAND_LIST_TYPE_DIRECT, r->allocator,
                   NULL, &IID_ID3D12GraphicsCommandList, (void **)&r->list);
    return YF_OK;
}

void yf_d3d12_free_recorders(yf_d3d12 *d3d)
{
    for (yf_recorder *r = d3d->recorders, *next; r; r = next) {
        next = r->next;
        yf_let_go(r->list);
        yf_let_go(r->allocator);
        free(r);
    }
}

static void move(const yf_d3d12_textures *textures, ID3D12GraphicsCommandList *list,
                 D3D12_RESOURCE_STATES from, D3D12_RESOURCE_STATES to)
{
    for (int p = 0; p < textures->fenced.base.planes && from != to; p++) {
        const D3D12_RESOURCE_BARRIER barrier = {
            .Transition = {textures->planes[p], D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, from, to}};
        YF_COM(list, ResourceBarrier, 1, &barrier);
    }
}

/* The buffer needs no barriers: it is promoted from COMMON, and decays to it. */
static void record_copy(const yf_d3d12_textures *textures, ID3D12GraphicsCommandList *list,
                        bool to_planes)
{
    const yf_fenced *fenced = &textures->fenced;
    const D3D12_RESOURCE_STATES state =
        to_planes ? D3D12_RESOURCE_STATE_COPY_DEST : D3D12_RESOURCE_STATE_COPY_SOURCE;
    move(textures, list, textures->state, state);
    for (int p = 0; p < fenced->base.planes; p++) {
        D3D12_RESOURCE_DESC shape;
        YF_COM(textures->planes[p], GetDesc, &shape);
        const D3D12_TEXTURE_COPY_LOCATION plane = {textures->planes[p]};
        const D3D12_TEXTURE_COPY_LOCATION rows = {
            textures->buffer, D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT,
            .PlacedFootprint = {
                (UINT64)fenced->offsets[p],
                {shape.Format, (UINT)shape.Width, shape.Height, 1, (UINT)fenced->pitches[p]}}};
        YF_COM(list, CopyTextureRegion, to_planes ? &plane : &rows, 0, 0, 0,
               to_planes ? &rows : &plane, NULL);
    }
    move(textures, list, state, textures->state);
}

static yf_status submit(yf_fenced *fenced, yf_fence_step step, uint64_t value, yf_error *error)
{
    const yf_d3d12_textures *textures = (yf_d3d12_textures *)fenced;
    yf_d3d12 *d3d = (yf_d3d12 *)fenced->base.bridge;
    YF_TRY_COM(d3d->queue, Wait, textures->fence, value);
    if (step != YF_NOTHING) {
        yf_recorder *r;
        YF_TRY(begin(d3d, &r, error));
        if (fenced->base.route != YF_ROUTE_SHARED)
            record_copy(textures, r->list, step == YF_TO_GRAPHICS);
        else if (step == YF_TO_JOBS)
            move(textures, r->list, textures->state, D3D12_RESOURCE_STATE_COMMON);
        else
            move(textures, r->list, D3D12_RESOURCE_STATE_COMMON, textures->state);
        YF_TRY(yf_com_status(r->list->lpVtbl->Close(r->list), "Close", error));
        YF_COM(d3d->queue, ExecuteCommandLists, 1, (ID3D12CommandList **)&r->list);
        r->last = ++d3d->lists;
        YF_TRY_COM(d3d->queue, Signal, d3d->progress, r->last);
    }
    YF_TRY_COM(d3d->queue, Signal, textures->fence, value + 1);
    return YF_OK;
}

static yf_status wait_on_host(yf_fenced *fenced, uint64_t value, yf_error *error)
{
    ID3D12Fence *fence = ((yf_d3d12_textures *)fenced)->fence;
    YF_TRY_COM(fence, SetEventOnCompletion, value, NULL); /* with no event, it blocks */
    return YF_OK;
}

const yf_fence_calls yf_d3d12_calls = {submit, wait_on_host};
