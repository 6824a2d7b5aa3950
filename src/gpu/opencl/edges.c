/* Repeats the edge of a coded surface that lies in images. No kernel may read and write one image,
 * so this copies the last row or column, and then twice as much each time. */
#include "gpu/opencl/opencl.h"

/* Positions are in texels, from the plane's first, and y counts the plane's rows. */
typedef struct image_plane {
    cl_mem image;
    int32_t start[2];
    bool is_upside_down;
} image_plane;

static void find_corner(const image_plane *p, const int32_t at[2], int32_t rows, size_t corner[3])
{
    corner[0] = (size_t)p->start[0] + (size_t)at[0];
    corner[1] =
        (size_t)(p->is_upside_down ? p->start[1] - (at[1] + rows - 1) : p->start[1] + at[1]);
    corner[2] = 0;
}

static yf_status copy_strip(const yf_opencl *own, const image_plane *p, const yf_pass *pass,
                            int32_t texels, const yf_call *call)
{
    const int a = pass->axis[0][1].origin != 0; /* the strip below, or the one to the right */
    const int32_t unit = a ? 1 : texels;
    int32_t from[2] = {0}, to[2] = {0}, size[2] = {pass->width * texels, pass->height};
    from[a] = pass->axis[0][a].last * unit;
    for (int32_t filled = unit, wanted = unit + size[a]; filled < wanted; filled += size[a]) {
        size[a] = yf_min(filled, wanted - filled);
        to[a] = from[a] + filled;
        size_t source[3], target[3];
        find_corner(p, from, size[1], source);
        find_corner(p, to, size[1], target);
        const size_t region[3] = {(size_t)size[0], (size_t)size[1], 1};
        cl_command_queue queue;
        YF_TRY(yf_cl_next_in_queue(own, call, &queue));
        YF_TRY(YF_CL(&own->cl, call->error, clEnqueueCopyImage, queue, p->image, p->image, source,
                     target, region, 0, NULL, NULL));
    }
    return YF_OK;
}

yf_status yf_cl_copy_edge(const yf_opencl *own, const yf_task *task, const yf_pass *pass,
                          const yf_call *call)
{
    for (int s = 0, done = 0; s < 3 && !call->warm_up_only; s++) {
        const yf_component component = pass->dst.component[s];
        if (!component.step || done >> component.plane & 1)
            continue;
        done |= 1 << component.plane;
        cl_mem image = task->in.src[component.plane];
        const int kind = yf_cl_texel_kind(own, image), bytes = yf_max(YF_TEXEL_BYTES(kind), 1);
        const uint64_t offset = task->at.src[component.plane];
        const image_plane p = {
            image,
            {(int32_t)(offset % YF_IMAGE_PITCH) / bytes, (int32_t)(offset / YF_IMAGE_PITCH)},
            pass->dst.pitch[component.plane] < 0};
        YF_TRY(copy_strip(own, &p, pass, component.step / bytes, call));
    }
    return YF_OK;
}
