/* A graphics device, and its window. The folders vulkan/ and d3d12/ each implement this, and the
 * rest of the player is the same for both. */
#ifndef PLAYER_SCREEN_H
#define PLAYER_SCREEN_H

#include "feed.h"

typedef struct screen screen;

extern const char graphics_api[];

/* It takes the GPU that `preferred` is on, if it can. A window stays hidden until show_window. */
screen *open_screen(const yf_device *preferred, bool has_window);
void close_screen(screen *s);

const char *gpu_name(const screen *s);
bool is_on_screen_gpu(const screen *s, const yf_device *device);
yf_bridge *bridge_to_screen(const screen *s, const yf_bridge_options *options, yf_error *error);

/* Draws a picture at this size into RGBA on the host, which lasts as long as the screen. A screen
 * does this once at most. */
yf_image draw_to_host(screen *s, const picture *shown, int width, int height);

/* ---- The window ---- */

/* The part of the desktop that a window may cover. */
yf_rect desktop_area(void);

/* In the middle of that, with this size inside its frame. */
void show_window(screen *s, int width, int height);

/* Draws a picture as large as fits, after any change of the window's size. */
void show_picture(screen *s, const picture *shown);

void set_title(screen *s, const char *title);
void toggle_full_screen(screen *s);

/* A key that stands for a character is that character, in lower case. */
enum {
    EVENT_NONE,
    EVENT_ESCAPE = '\033',
    EVENT_LEFT = 256,
    EVENT_RIGHT,
    EVENT_DOWN,
    EVENT_UP,
    EVENT_REDRAW,
    EVENT_CLOSE,
};

/* Waits at most so long for an event. It may return EVENT_NONE sooner. */
int await_event(screen *s, int milliseconds);

#endif
