/* Textures in Direct3D 12, shared with CUDA. See textures.h and docs/textures.md. */
#ifndef YUVFUSE_D3D12_H
#define YUVFUSE_D3D12_H

#include <d3d12.h>

#include "textures.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `queue` is the direct queue on which you use the textures.
 * NULL on failure. `options` may be NULL. */
YF_API yf_bridge *yf_d3d12_bridge(ID3D12CommandQueue *queue, const yf_bridge_options *options,
                                  yf_error *error);

/* Your textures, one for each plane, of one level and with the texels that yf_textures_create
 * describes. You leave them in `state` for an acquire, and find them so after a release. They are
 * shared if they are committed resources with D3D12_HEAP_FLAG_SHARED. While they are imported we
 * hold a reference, and another call only returns the same textures. NULL on failure. */
YF_API yf_textures *yf_d3d12_import(yf_bridge *bridge, yf_format format,
                                    ID3D12Resource *const *planes, D3D12_RESOURCE_STATES state,
                                    yf_error *error);

/* Adds no reference; NULL if there is no such plane. Ours are in PIXEL_SHADER_RESOURCE state. */
YF_API ID3D12Resource *yf_d3d12_plane(const yf_textures *textures, int plane);

#ifdef __cplusplus
}
#endif
#endif
