/* What a screen is, with Direct3D 12 and a window of Windows' own. */
#ifndef PLAYER_D3D12_STATE_H
#define PLAYER_D3D12_STATE_H

#include "painter.h"
#include "player/screen.h"

enum { BUFFERS = 2 };

struct screen {
    IDXGIAdapter1 *adapter;
    adapter_facts gpu;
    painter painter;
    canvas snapshot;

    HWND window;
    IDXGISwapChain3 *chain;
    canvas canvases[BUFFERS];
    WINDOWPLACEMENT framed; /* where it goes back to from the full screen */
    bool is_stale, is_closed;
};

void open_window(screen *s);
void close_window(screen *s);

#endif
