/* Calling COM from C, in a program that ends at the first failure. */
#ifndef PLAYER_D3D12_COM_H
#define PLAYER_D3D12_COM_H

#include "graphics/d3d.h"
#include "player/die.h"

static inline void check_result(HRESULT result, const char *call)
{
    if (FAILED(result))
        die("%s failed with HRESULT %#lx", call, (unsigned long)result);
}

#define TRY(object, method, ...) check_result(COM(object, method, __VA_ARGS__), #method)

/* shader.c: compiles a function of frame.hlsl. */
ID3DBlob *compile_shader(const char *function, const char *profile);

#endif
