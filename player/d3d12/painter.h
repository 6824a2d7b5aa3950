/* Draws a frame's textures with the library's shader. */
#ifndef PLAYER_D3D12_PAINTER_H
#define PLAYER_D3D12_PAINTER_H

#include <stdbool.h>
#include <yuvfuse/d3d12.h>

#include "com.h"

typedef struct painter {
    ID3D12Device *device;
    ID3D12CommandQueue *queue;
    ID3D12RootSignature *root;
    ID3D12PipelineState *pipeline;
} painter;

/* It takes over the reference to the queue. */
painter open_painter(ID3D12CommandQueue *queue);
void close_painter(const painter *p);

/* An RGBA target, which rests in the state COMMON, and what one drawing on it needs. */
typedef struct canvas {
    int width, height;
    ID3D12Resource *target, *readback;
    ID3D12DescriptorHeap *target_view, *plane_views;
    ID3D12CommandAllocator *allocator;
    ID3D12GraphicsCommandList *list;
    ID3D12Fence *fence;
    uint64_t submitted;
} canvas;

/* Takes over a swap chain's buffer. Without one it makes a target that can be read. */
canvas open_canvas(const painter *p, ID3D12Resource *buffer, int width, int height);
void close_canvas(const canvas *c);

/* Queues a drawing into `place`, with black around it. */
void paint(const painter *p, canvas *c, const yf_textures *frame,
           const yf_shader_constants *constants, yf_rect place);

/* Waits for the drawing on a target that can be read. */
yf_image painted(const canvas *c);

/* For other commands. */
void begin_commands(const canvas *c);
void submit_commands(const painter *p, canvas *c);
void change_state(const canvas *c, ID3D12Resource *resource, D3D12_RESOURCE_STATES from,
                  D3D12_RESOURCE_STATES to);

#endif
