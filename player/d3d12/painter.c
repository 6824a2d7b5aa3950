#include "painter.h"

enum { CONSTANTS = sizeof(yf_shader_constants) / 4 };

static D3D12_SHADER_BYTECODE code_of(ID3DBlob *blob)
{
    return (D3D12_SHADER_BYTECODE){COM(blob, GetBufferPointer), COM(blob, GetBufferSize)};
}

static void make_pipeline(painter *p)
{
    const D3D12_DESCRIPTOR_RANGE planes = {D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 2};
    const D3D12_ROOT_PARAMETER parameters[] = {
        {D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS, .Constants = {0, 0, CONSTANTS}},
        {D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE, .DescriptorTable = {1, &planes}}};
    ID3DBlob *root, *vertex = compile_shader("vertex", "vs_5_0"),
                    *pixel = compile_shader("pixel", "ps_5_0");
    check_result(D3D12SerializeRootSignature(&(D3D12_ROOT_SIGNATURE_DESC){2, parameters},
                                             D3D_ROOT_SIGNATURE_VERSION_1, &root, NULL),
                 "D3D12SerializeRootSignature");
    TRY(p->device, CreateRootSignature, 0, COM(root, GetBufferPointer), COM(root, GetBufferSize),
        OUT_AS(ID3D12RootSignature, p->root));
    const D3D12_GRAPHICS_PIPELINE_STATE_DESC pipeline = {
        p->root,
        code_of(vertex),
        code_of(pixel),
        .BlendState.RenderTarget[0].RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL,
        .SampleMask = UINT_MAX,
        .RasterizerState = {D3D12_FILL_MODE_SOLID, D3D12_CULL_MODE_NONE, .DepthClipEnable = TRUE},
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        .NumRenderTargets = 1,
        .RTVFormats = {DXGI_FORMAT_R8G8B8A8_UNORM},
        .SampleDesc = {1}};
    TRY(p->device, CreateGraphicsPipelineState, &pipeline,
        OUT_AS(ID3D12PipelineState, p->pipeline));
    COM(root, Release);
    COM(vertex, Release);
    COM(pixel, Release);
}

painter open_painter(ID3D12CommandQueue *queue)
{
    painter p = {.queue = queue};
    TRY(queue, GetDevice, OUT_AS(ID3D12Device, p.device));
    make_pipeline(&p);
    return p;
}

void close_painter(const painter *p)
{
    COM(p->pipeline, Release);
    COM(p->root, Release);
    COM(p->queue, Release);
    COM(p->device, Release);
}

/* ---- Canvases ---- */

static D3D12_CPU_DESCRIPTOR_HANDLE first_view(ID3D12DescriptorHeap *heap)
{
    D3D12_CPU_DESCRIPTOR_HANDLE view;
    return *COM(heap, GetCPUDescriptorHandleForHeapStart, &view);
}

static UINT pitch_of(const canvas *c)
{
    return (4 * c->width + D3D12_TEXTURE_DATA_PITCH_ALIGNMENT - 1) &
           -D3D12_TEXTURE_DATA_PITCH_ALIGNMENT;
}

static void make_readable_target(const painter *p, canvas *c)
{
    const D3D12_RESOURCE_DESC target = {D3D12_RESOURCE_DIMENSION_TEXTURE2D,
                                        0,
                                        c->width,
                                        c->height,
                                        1,
                                        1,
                                        DXGI_FORMAT_R8G8B8A8_UNORM,
                                        {1},
                                        .Flags = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET};
    const D3D12_RESOURCE_DESC rows = {D3D12_RESOURCE_DIMENSION_BUFFER,
                                      0,
                                      (UINT64)pitch_of(c) * c->height,
                                      1,
                                      1,
                                      1,
                                      DXGI_FORMAT_UNKNOWN,
                                      {1},
                                      D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    TRY(p->device, CreateCommittedResource, &(D3D12_HEAP_PROPERTIES){D3D12_HEAP_TYPE_DEFAULT}, 0,
        &target, D3D12_RESOURCE_STATE_COMMON, NULL, OUT_AS(ID3D12Resource, c->target));
    TRY(p->device, CreateCommittedResource, &(D3D12_HEAP_PROPERTIES){D3D12_HEAP_TYPE_READBACK}, 0,
        &rows, D3D12_RESOURCE_STATE_COPY_DEST, NULL, OUT_AS(ID3D12Resource, c->readback));
}

canvas open_canvas(const painter *p, ID3D12Resource *buffer, int width, int height)
{
    static const D3D12_DESCRIPTOR_HEAP_DESC heaps[] = {
        {D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1},
        {D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 2, D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE}};
    canvas c = {width, height, buffer};
    if (!buffer)
        make_readable_target(p, &c);
    TRY(p->device, CreateDescriptorHeap, &heaps[0], OUT_AS(ID3D12DescriptorHeap, c.target_view));
    TRY(p->device, CreateDescriptorHeap, &heaps[1], OUT_AS(ID3D12DescriptorHeap, c.plane_views));
    COM(p->device, CreateRenderTargetView, c.target, NULL, first_view(c.target_view));
    TRY(p->device, CreateCommandAllocator, D3D12_COMMAND_LIST_TYPE_DIRECT,
        OUT_AS(ID3D12CommandAllocator, c.allocator));
    TRY(p->device, CreateCommandList, 0, D3D12_COMMAND_LIST_TYPE_DIRECT, c.allocator, NULL,
        OUT_AS(ID3D12GraphicsCommandList, c.list));
    TRY(c.list, Close);
    TRY(p->device, CreateFence, 0, 0, OUT_AS(ID3D12Fence, c.fence));
    return c;
}

static void await(const canvas *c) { TRY(c->fence, SetEventOnCompletion, c->submitted, NULL); }

void close_canvas(const canvas *c)
{
    await(c);
    void *parts[] = {c->fence,       c->list,   c->allocator, c->plane_views,
                     c->target_view, c->target, c->readback};
    for (size_t i = 0; i < ARRAYSIZE(parts) && parts[i]; i++)
        COM((IUnknown *)parts[i], Release);
}

/* ---- Drawing ---- */

void begin_commands(const canvas *c)
{
    await(c);
    TRY(c->allocator, Reset);
    TRY(c->list, Reset, c->allocator, NULL);
}

void submit_commands(const painter *p, canvas *c)
{
    TRY(c->list, Close);
    COM(p->queue, ExecuteCommandLists, 1, (ID3D12CommandList **)&c->list);
    TRY(p->queue, Signal, c->fence, ++c->submitted);
}

void change_state(const canvas *c, ID3D12Resource *resource, D3D12_RESOURCE_STATES from,
                  D3D12_RESOURCE_STATES to)
{
    const D3D12_RESOURCE_BARRIER barrier = {
        .Transition = {resource, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, from, to}};
    COM(c->list, ResourceBarrier, 1, &barrier);
}

static void read_back(const canvas *c)
{
    const D3D12_TEXTURE_COPY_LOCATION rows = {
        c->readback, D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT,
        .PlacedFootprint = {0, {DXGI_FORMAT_R8G8B8A8_UNORM, c->width, c->height, 1, pitch_of(c)}}};
    change_state(c, c->target, D3D12_RESOURCE_STATE_COMMON, D3D12_RESOURCE_STATE_COPY_SOURCE);
    COM(c->list, CopyTextureRegion, &rows, 0, 0, 0, &(D3D12_TEXTURE_COPY_LOCATION){c->target},
        NULL);
    change_state(c, c->target, D3D12_RESOURCE_STATE_COPY_SOURCE, D3D12_RESOURCE_STATE_COMMON);
}

void paint(const painter *p, canvas *c, const yf_textures *frame,
           const yf_shader_constants *constants, yf_rect place)
{
    const D3D12_VIEWPORT viewport = {
        (float)place.x, (float)place.y, (float)place.width, (float)place.height, 0, 1};
    begin_commands(c);
    D3D12_CPU_DESCRIPTOR_HANDLE view = first_view(c->plane_views);
    for (int plane = 0; plane < 2; plane++) {
        COM(p->device, CreateShaderResourceView, yf_d3d12_plane(frame, plane), NULL, view);
        view.ptr += COM(p->device, GetDescriptorHandleIncrementSize,
                        D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV);
    }
    D3D12_GPU_DESCRIPTOR_HANDLE planes;
    COM(c->plane_views, GetGPUDescriptorHandleForHeapStart, &planes);
    view = first_view(c->target_view);

    change_state(c, c->target, D3D12_RESOURCE_STATE_COMMON, D3D12_RESOURCE_STATE_RENDER_TARGET);
    COM(c->list, ClearRenderTargetView, view, ((float[]){0, 0, 0, 1}), 0, NULL);
    COM(c->list, OMSetRenderTargets, 1, &view, FALSE, NULL);
    COM(c->list, SetPipelineState, p->pipeline);
    COM(c->list, SetGraphicsRootSignature, p->root);
    COM(c->list, SetDescriptorHeaps, 1, &c->plane_views);
    COM(c->list, SetGraphicsRoot32BitConstants, 0, CONSTANTS, constants, 0);
    COM(c->list, SetGraphicsRootDescriptorTable, 1, planes);
    COM(c->list, RSSetViewports, 1, &viewport);
    COM(c->list, RSSetScissorRects, 1, (&(D3D12_RECT){0, 0, c->width, c->height}));
    COM(c->list, IASetPrimitiveTopology, D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
    COM(c->list, DrawInstanced, 4, 1, 0, 0);
    change_state(c, c->target, D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_COMMON);
    if (c->readback)
        read_back(c);
    submit_commands(p, c);
}

yf_image painted(const canvas *c)
{
    void *rows;
    await(c);
    TRY(c->readback, Map, 0, NULL, &rows);
    return yf_image_surface(YF_FORMAT_RGBA, c->width, c->height, rows, pitch_of(c), 0);
}
