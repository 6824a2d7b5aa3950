/* What the bridges to Direct3D 11 and 12 share: COM, and DXGI's formats. */
#ifndef YF_SHARE_D3D_COMMON_H
#define YF_SHARE_D3D_COMMON_H

#include <dxgiformat.h>
#include <unknwn.h>

#include "share/share.h"

/* Calls a COM method through its vtable. The headers' own macros for methods that return a struct
 * differ from one compiler to another. */
#define YF_COM(object, method, ...) (object)->lpVtbl->method(object, __VA_ARGS__)

/* Returns from the calling function, which has `error`, if the method fails. */
#define YF_TRY_COM(object, method, ...) \
    YF_TRY(yf_com_status(YF_COM(object, method, __VA_ARGS__), #method, error))
yf_status yf_com_status(HRESULT result, const char *method, yf_error *error);

/* These add and drop a reference to any COM object. yf_hold returns it, and yf_let_go accepts
 * NULL. */
void *yf_hold(void *object);
void yf_let_go(void *object);

/* The format of the frame that one such texture holds, or YF_FORMAT_NONE. */
yf_format yf_format_in(DXGI_FORMAT format);

/* The UNORM format of a plane's texture. */
DXGI_FORMAT yf_dxgi_format(const yf_textures *textures, int plane);

/* Fails for textures that are larger than Direct3D allows. */
yf_status yf_check_d3d_size(const yf_textures *textures, yf_error *error);

/* Fails unless a texture of this format and size can be the plane. */
yf_status yf_check_plane(const yf_textures *textures, int plane, DXGI_FORMAT format, uint64_t width,
                         uint64_t height, yf_error *error);

/* Makes a key of the first `count` of `planes`. Fails if one of them is NULL. */
yf_status yf_key_of(void *const *planes, int count, uint64_t key[4], yf_error *error);

#endif
