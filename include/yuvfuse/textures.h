/* yuvfuse with a graphics API: a frame is one texture for each plane, and jobs read and write it.
 *
 * A bridge joins your graphics device to a context. vulkan.h, d3d12.h and d3d11.h open one and
 * import textures; all the rest is here. docs/textures.md has the rules of each API.
 *
 * A bridge and its textures serve one thread at a time. Their calls submit to the graphics queue,
 * so hold whatever lock guards that. */
#ifndef YUVFUSE_TEXTURES_H
#define YUVFUSE_TEXTURES_H

#include "yuvfuse.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Bridges ---- */

typedef struct yf_bridge yf_bridge;

/* How pixels pass between a job and a texture. */
typedef enum yf_route {
    YF_ROUTE_AUTO,   /* the first of those below that the devices and the textures allow */
    YF_ROUTE_SHARED, /* the job uses the textures themselves */
    YF_ROUTE_COPY,   /* through a shared buffer, with a copy on the GPU */
    YF_ROUTE_UPLOAD, /* through host memory */
} yf_route;

typedef struct yf_bridge_options {
    /* The context that will run the jobs, which must outlive the bridge. A context on another GPU
     * than the graphics device is an error, unless `route` is YF_ROUTE_UPLOAD. By default the
     * bridge opens one on that GPU, or failing that on the CPU. */
    yf_context *context;
    /* The route that all the bridge's textures must take. A call that cannot give it fails. The
     * default is YF_ROUTE_AUTO. */
    yf_route route;
    int32_t reserved[13];
} yf_bridge_options;

/* Frees all the bridge's textures, and then the bridge, with its context if it opened that itself.
 * It does nothing for NULL. */
YF_API void yf_bridge_close(yf_bridge *bridge);

/* Returns the context on which jobs that use the bridge's textures must run. It is valid until the
 * bridge is closed. */
YF_API yf_context *yf_bridge_context(const yf_bridge *bridge);

/* ---- Textures ---- */

/* The textures of one frame. They belong to the graphics API, except from acquire to release. */
typedef struct yf_textures yf_textures;

/* Creates a texture for each plane of a frame. Returns NULL on failure. The contents are undefined
 * until they are written.
 *
 * The texels of each plane must be one or two samples of 8 or 16 bits, or four bytes. So NV12
 * becomes R8 and R8G8, and P010 becomes R16 and R16G16. RGBA and BGRA become one texture, which can
 * also be a render target. */
YF_API yf_textures *yf_textures_create(yf_bridge *bridge, yf_format format, int32_t width,
                                       int32_t height, yf_error *error);

/* Destroys textures that yf_textures_create made, or forgets imported ones. It releases them first
 * if they are acquired, and waits for any submitted work that needs it. Call it before you destroy
 * textures of your own. It does nothing for NULL. */
YF_API void yf_textures_free(yf_textures *textures);

/* Returns the route that the textures take, which is never YF_ROUTE_AUTO. Unless `why` is NULL, it
 * is set to the reason that they are not shared, or to "" if they are. That text lasts as long as
 * the textures. */
YF_API yf_route yf_textures_route(const yf_textures *textures, const char **why);

typedef enum yf_access {
    YF_READ = 1,
    YF_WRITE = 2, /* what the jobs leave unwritten is undefined */
    YF_READ_WRITE = 3,
} yf_access;

/* Takes the textures from the graphics API, for any number of jobs on `stream`. Those jobs run
 * after all that has been submitted to the graphics queue. Only the upload route waits on the host
 * for that. It is an error if the textures are already acquired.
 *
 * It sets the format, size, memory and planes of `*image`, and leaves its colour and other tags
 * alone. You may then make the size smaller. The image is valid until the release. */
YF_API yf_status yf_textures_acquire(yf_textures *textures, yf_access access, void *stream,
                                     yf_image *image, yf_error *error);

/* Gives acquired textures back to the graphics API: whatever is submitted to its queue from now on
 * runs after the jobs. Call it even if a job has failed. The stream that was given to
 * yf_textures_acquire must still exist. */
YF_API yf_status yf_textures_release(yf_textures *textures, yf_error *error);

/* Declares that the graphics work submitted so far is the last to use these textures before their
 * next acquire, whose jobs then do not wait for work that is submitted later. The call is optional,
 * and helps where frames go round a ring of textures. They must not be acquired. */
YF_API yf_status yf_textures_offer(yf_textures *textures, yf_error *error);

/* Copies the planes to `packed`, which is yf_image_size bytes of host memory, with no gaps between
 * rows or planes. It returns when the copy is complete. The textures must not be acquired. */
YF_API yf_status yf_textures_read(yf_textures *textures, void *packed, yf_error *error);

/* ---- Drawing ---- */

typedef struct yf_shader_plane {
    float scale[2], offset[2]; /* from the stored picture, between 0 and 1, to a texel's index */
    float first[2], last[2];   /* the visible texels */
} yf_shader_plane;

/* The constants of yuvfuse.glsl and yuvfuse.hlsl. They are eight vectors of four floats, so the
 * layout is the same for push constants, root constants, and a uniform or constant buffer. */
typedef struct yf_shader_constants {
    float to_rgb[3][4]; /* R, G and B are these rows times Y, U, V and 1, as sampled */
    float axes[4]; /* a 2x2 matrix, by rows, from the upright picture's axes to the stored ones */
    yf_shader_plane luma, chroma;
} yf_shader_constants;

/* Computes the constants that draw `frame` upright, according to its matrix, range, depth and
 * chroma siting. The frame's size is the visible area, at the top left of the textures. Its format
 * must have two planes, but their addresses are not used. Any thread may call this at any time. */
YF_API yf_status yf_shader_constants_for(const yf_image *frame, yf_shader_constants *constants,
                                         yf_error *error);

#ifdef __cplusplus
}
#endif
#endif
