/* Textures in Direct3D 12, shared with CUDA. See textures.h and docs/textures.md. */
#ifndef YUVFUSE_D3D12_H
#define YUVFUSE_D3D12_H

#include <d3d12.h>

#include "textures.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Opens a bridge to the device of `queue`, which is the direct queue on which you use the textures.
 * The bridge holds a reference to it. `options` may be NULL for the defaults. Returns NULL on
 * failure. */
YF_API yf_bridge *yf_d3d12_bridge(ID3D12CommandQueue *queue, const yf_bridge_options *options,
                                  yf_error *error);

/* Imports your textures, one for each plane. Each must have one level, and the texels that
 * yf_textures_create describes. You leave them in `state` before an acquire, and find them in it
 * after a release. They are shared if they are committed resources with D3D12_HEAP_FLAG_SHARED. The
 * bridge holds a reference until the textures are freed, and until then importing the same ones
 * again just returns the same textures. Returns NULL on failure. */
YF_API yf_textures *yf_d3d12_import(yf_bridge *bridge, yf_format format,
                                    ID3D12Resource *const *planes, D3D12_RESOURCE_STATES state,
                                    yf_error *error);

/* Returns the resource of a plane, without adding a reference. The result is NULL if the textures
 * are not Direct3D 12's or have no such plane. Resources from yf_textures_create are in the state
 * PIXEL_SHADER_RESOURCE. */
YF_API ID3D12Resource *yf_d3d12_plane(const yf_textures *textures, int plane);

#ifdef __cplusplus
}
#endif
#endif
