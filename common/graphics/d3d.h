/* Opens Direct3D devices that suit a bridge. The DLLs are found at run time, since a server may
 * lack them. Each function that opens gives NULL on failure, and otherwise something to Release. */
#ifndef COMMON_D3D_H
#define COMMON_D3D_H

#include <d3d11.h>
#include <d3d12.h>
#include <dxgi1_4.h>
#include <stdint.h>

/* Calls a method of a COM object. */
#define COM(object, method, ...) (object)->lpVtbl->method(object __VA_OPT__(, ) __VA_ARGS__)

/* The two arguments by which a method returns an object. */
#define OUT_AS(type, object) &IID_##type, (void **)&(object)

IDXGIFactory2 *open_factory(void);

/* The first is the one that shows the desktop. */
IDXGIAdapter1 *open_adapter(UINT index);

typedef struct adapter_facts {
    char name[384];
    uint8_t luid[8]; /* as in yf_device */
} adapter_facts;

adapter_facts describe_adapter(IDXGIAdapter1 *adapter);

/* A direct queue, of a device that it keeps alive. A NULL adapter stands for the first. */
ID3D12CommandQueue *open_d3d12_queue(IDXGIAdapter1 *adapter);

/* It can decode video if the adapter can. */
ID3D11Device *open_d3d11_device(IDXGIAdapter1 *adapter);

#endif
