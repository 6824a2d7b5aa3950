/* The state of bridges and textures, and the functions that each graphics API implements for
 * them. */
#ifndef YF_SHARE_H
#define YF_SHARE_H

#include <yuvfuse/textures.h>

#include "gpu/cuda/external.h"

enum { YF_REASON_BYTES = 200 };

typedef struct yf_graphics {
    const char *name;
    bool can_copy;      /* it has YF_ROUTE_COPY */
    size_t bridge_size; /* of the API's structs, which begin with the two below */
    size_t textures_size;

    /* Makes the textures, and settles and prepares their route. */
    yf_status (*create)(yf_textures *textures, yf_error *error);

    /* These two must also cope with an object whose creation failed half way. */
    void (*destroy)(yf_textures *textures);
    void (*close)(yf_bridge *bridge);

    /* `acquire` fills in the memory and planes of the textures' image. `offer` is optional. */
    yf_status (*acquire)(yf_textures *textures, yf_error *error);
    yf_status (*release)(yf_textures *textures, yf_error *error);
    yf_status (*offer)(yf_textures *textures, yf_error *error);
} yf_graphics;

struct yf_bridge {
    const yf_graphics *api;
    yf_context *context;
    bool owns_context;
    yf_route wanted;
    char hindrance[YF_REASON_BYTES]; /* why nothing can be shared, or "" */
    yf_textures *all;
};

struct yf_textures {
    yf_bridge *bridge;
    yf_textures *next;
    yf_image image;
    int planes;
    yf_texture_shape shapes[3];
    uint64_t key[4]; /* the handles of the planes, and a slice */
    bool is_imported;

    yf_route route;
    char why[YF_REASON_BYTES];

    yf_access access; /* 0 unless they are acquired */
    void *stream;
};

/* ---- bridge.c ---- */

/* Checks the options and allocates a bridge. Its context is the caller's, or still NULL. */
yf_status yf_new_bridge(const yf_graphics *api, const yf_bridge_options *options,
                        yf_bridge **bridge, yf_error *error);

/* Records why nothing can be shared. Only the first reason is kept. */
YF_PRINTF(2, 3) void yf_hinder(yf_bridge *bridge, const char *format, ...);

/* Opens a CUDA context on the GPU that has this UUID (16 bytes) or LUID (8), or checks that the
 * caller's context is on it. */
yf_status yf_match_cuda(yf_bridge *bridge, const void *id, size_t id_bytes, const char *gpu_name,
                        yf_error *error);

/* Finishes opening a bridge, and returns it. One that has no context yet gets one on the CPU. If
 * `status` is a failure, or the wanted route is impossible, it closes the bridge and returns
 * NULL. */
yf_bridge *yf_finish_bridge(yf_bridge *bridge, yf_status status, yf_error *error);

yf_status yf_check_bridge(const yf_bridge *bridge, const yf_graphics *api, yf_error *error);

/* ---- textures.c ---- */

/* Checks the format and size, and allocates textures that have no planes yet. An import gives the
 * `key` of its handles. If those are already imported, it gets the existing textures, which it can
 * tell by their route being set. */
yf_status yf_new_textures(yf_bridge *bridge, yf_format format, int32_t width, int32_t height,
                          const uint64_t key[4], yf_textures **textures, yf_error *error);

/* Chooses the route. `hindrance` says why these textures cannot be shared, or is NULL. */
yf_status yf_settle_route(yf_textures *textures, const char *hindrance, yf_error *error);

/* Returns the textures, or frees them and returns NULL if `status` is a failure. */
yf_textures *yf_finish_textures(yf_textures *textures, yf_status status);

/* Whether the textures are this API's, and have the plane. */
bool yf_has_plane(const yf_textures *textures, const yf_graphics *api, int plane);

/* Whether a texture of four channels is named BGRA. */
bool yf_is_bgra(yf_format format);

#endif
