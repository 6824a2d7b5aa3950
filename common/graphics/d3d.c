#include <initguid.h> /* first, so that the interfaces' identifiers are defined here */

#include "graphics/d3d.h"

#include <string.h>

#include "system/system.h"

/* The function of that name in a DLL of Windows, or NULL. */
#define LOADED(library, function) ((__typeof__(&(function)))find_function(library, #function))

static yf_function *find_function(const char *name, const char *function)
{
    void *library = yf_open_library(name, false);
    return library ? yf_find_function(library, function) : NULL;
}

IDXGIFactory2 *open_factory(void)
{
    __auto_type create = LOADED("dxgi.dll", CreateDXGIFactory1);
    IDXGIFactory2 *factory;
    return create && SUCCEEDED(create(OUT_AS(IDXGIFactory2, factory))) ? factory : NULL;
}

IDXGIAdapter1 *open_adapter(UINT index)
{
    IDXGIFactory2 *factory = open_factory();
    if (!factory)
        return NULL;
    IDXGIAdapter1 *adapter;
    const HRESULT result = COM(factory, EnumAdapters1, index, &adapter);
    COM(factory, Release);
    return SUCCEEDED(result) ? adapter : NULL;
}

adapter_facts describe_adapter(IDXGIAdapter1 *adapter)
{
    DXGI_ADAPTER_DESC1 given = {0};
    adapter_facts facts = {""};
    COM(adapter, GetDesc1, &given);
    WideCharToMultiByte(CP_UTF8, 0, given.Description, -1, facts.name, sizeof facts.name, NULL,
                        NULL);
    memcpy(facts.luid, &given.AdapterLuid, sizeof facts.luid);
    return facts;
}

ID3D12CommandQueue *open_d3d12_queue(IDXGIAdapter1 *adapter)
{
    __auto_type create = LOADED("d3d12.dll", D3D12CreateDevice);
    ID3D12Device *device;
    if (!create ||
        FAILED(create((IUnknown *)adapter, D3D_FEATURE_LEVEL_11_0, OUT_AS(ID3D12Device, device))))
        return NULL;
    const D3D12_COMMAND_QUEUE_DESC direct = {D3D12_COMMAND_LIST_TYPE_DIRECT};
    ID3D12CommandQueue *queue;
    const HRESULT result =
        COM(device, CreateCommandQueue, &direct, OUT_AS(ID3D12CommandQueue, queue));
    COM(device, Release);
    return SUCCEEDED(result) ? queue : NULL;
}

ID3D11Device *open_d3d11_device(IDXGIAdapter1 *adapter)
{
    static const UINT choices[] = {D3D11_CREATE_DEVICE_VIDEO_SUPPORT, 0};
    __auto_type create = LOADED("d3d11.dll", D3D11CreateDevice);
    const D3D_DRIVER_TYPE type = adapter ? D3D_DRIVER_TYPE_UNKNOWN : D3D_DRIVER_TYPE_HARDWARE;
    ID3D11Device *device;
    for (size_t i = 0; create && i < ARRAYSIZE(choices); i++)
        if (SUCCEEDED(create((IDXGIAdapter *)adapter, type, NULL, choices[i], NULL, 0,
                             D3D11_SDK_VERSION, &device, NULL, NULL)))
            return device;
    return NULL;
}
