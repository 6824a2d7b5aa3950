#include "graphics/d3d.h"

#include <yuvfuse/d3d12.h>

#include "graphics.h"
#include "report.h"

static yf_bridge *open_d3d12_bridge(void *queue, const yf_bridge_options *options, yf_error *error)
{
    return yf_d3d12_bridge(queue, options, error);
}

static void check_d3d12(IDXGIAdapter1 *adapter, yf_context *portable)
{
    ID3D12CommandQueue *queue = open_d3d12_queue(adapter);
    report_heading("Direct3D 12: %s%s", describe_adapter(adapter).name,
                   queue ? "" : ": it gives no device");
    if (!queue)
        return;
    for (yf_route route = YF_ROUTE_SHARED; route <= YF_ROUTE_UPLOAD; route++)
        check_route(open_d3d12_bridge, queue, route, portable);
    COM(queue, Release);
}

void check_direct3d(yf_context *portable)
{
    UINT count = 0;
    for (IDXGIAdapter1 *adapter; (adapter = open_adapter(count)); count++) {
        check_d3d12(adapter, portable);
#ifdef HAS_D3D11
        check_d3d11(adapter, portable);
#endif
        COM(adapter, Release);
    }
    if (!count)
        report_heading("Direct3D: missing: there is no adapter");
}
