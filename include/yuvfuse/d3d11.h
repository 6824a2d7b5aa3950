/* Textures in Direct3D 11, shared with OpenCL. See textures.h and docs/textures.md. */
#ifndef YUVFUSE_D3D11_H
#define YUVFUSE_D3D11_H

#include <d3d11.h>

#include "opencl.h"
#include "textures.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Opens a bridge to a Direct3D 11 device, whose immediate context serves as the graphics queue. To
 * share textures, an OpenCL context of your own must have been created with
 * CL_CONTEXT_D3D11_DEVICE_KHR. `options` may be NULL for the defaults. Returns NULL on failure. */
YF_API yf_bridge *yf_d3d11_bridge(ID3D11Device *device, const yf_bridge_options *options,
                                  yf_error *error);

/* Returns YF_OK if OpenCL can share a texture of this format, such as DXGI_FORMAT_NV12, that was
 * created with these MiscFlags. Otherwise the error says why not, and an import would take the
 * upload route. */
YF_API yf_status yf_d3d11_can_share(yf_bridge *bridge, DXGI_FORMAT format, UINT misc_flags,
                                    yf_error *error);

/* Imports your textures: a single one of DXGI_FORMAT_NV12, P010 or P016, or one for each plane,
 * with the texels that yf_textures_create describes. Each must have one level. `slice` picks from
 * an array, such as a decoder's. The bridge holds a reference until the textures are freed, and
 * until then importing the same ones again just returns the same textures. Returns NULL on
 * failure. */
YF_API yf_textures *yf_d3d11_import(yf_bridge *bridge, yf_format format,
                                    ID3D11Texture2D *const *planes, UINT slice, yf_error *error);

/* Makes a frame of FFmpeg's d3d11va decoder the source of jobs. `*frame` comes from
 * yf_image_from_avframe, with the memory YF_MEMORY_D3D11: its first plane has the texture, and its
 * second the slice. The bridge must be on the decoder's device.
 *
 * The GPU copies the visible area to `*textures`, which are then acquired for reading on `stream`,
 * and the frame's memory and planes become theirs. The AVFrame is free at once. Call
 * yf_textures_release after the jobs. Start `*textures` as NULL, and keep it for the next frame: it
 * is made anew whenever the size or format changes. A batch needs one for each of its frames. */
YF_API yf_status yf_d3d11_acquire_frame(yf_bridge *bridge, yf_textures **textures, void *stream,
                                        yf_image *frame, yf_error *error);

/* Returns the texture that holds a plane, without adding a reference. The result is NULL if the
 * textures are not Direct3D 11's or have no such plane. */
YF_API ID3D11Texture2D *yf_d3d11_plane(const yf_textures *textures, int plane);

/* Returns a plane of shared textures as an OpenCL image, which kernels of your own may use between
 * an acquire and its release. With YF_ALL_PLANES it returns the one CL_R image, 1.5 times as high,
 * that AMD's driver makes of NV12 and P010. Do not release the image. The result is NULL if there
 * is no such image. */
#define YF_ALL_PLANES (-1)
YF_API cl_mem yf_d3d11_opencl_image(const yf_textures *textures, int plane);

#ifdef __cplusplus
}
#endif
#endif
