/* The suite on Direct3D 12, drawn by the player's code. A stand-in is the path of the CUDA
 * emulator. */
#include "d3d12_stand_in.h"
#include "hooks.h"
#include "textures/cuda_stand_in.h"
#include "textures/rig.h"

static painter brush;
static canvas canvases[SLOTS];
static ULONG references_at_first;

/* Every object holds its device. */
static ULONG count_references(void)
{
    return COM(brush.device, AddRef), COM(brush.device, Release);
}

bool open_rig(void)
{
    ID3D12CommandQueue *queue = open_d3d12_queue(NULL);
    if (!queue)
        return false;
    brush = open_painter(queue);
    if (stand_in) {
        load_cuda_stand_in(stand_in);
        disguise_d3d12(&brush);
    }
    references_at_first = count_references();
    return true;
}

void close_rig(void)
{
    for (int slot = 0; slot < SLOTS && canvases[slot].target; slot++)
        close_canvas(&canvases[slot]);
    assert_int_equal(count_references(), references_at_first);
    close_painter(&brush);
}

yf_bridge *open_bridge(yf_bridge_options options, yf_error *error)
{
    return yf_d3d12_bridge(brush.queue, &options, error);
}

void draw(int slot, const yf_textures *frame, const yf_shader_constants *constants, int width,
          int height)
{
    canvas *c = &canvases[slot];
    if (c->width != width || c->height != height) {
        if (c->target)
            close_canvas(c);
        *c = open_canvas(&brush, NULL, width, height);
    }
    paint(&brush, c, frame, constants, yf_make_rect(0, 0, width, height));
}

yf_image drawn(int slot) { return painted(&canvases[slot]); }

void copy_drawn(int slot, const yf_textures *rgba)
{
    canvas *c = &canvases[slot];
    ID3D12Resource *target = yf_d3d12_plane(rgba, 0);
    begin_commands(c);
    change_state(c, target, D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE,
                 D3D12_RESOURCE_STATE_COPY_DEST);
    change_state(c, c->target, D3D12_RESOURCE_STATE_COMMON, D3D12_RESOURCE_STATE_COPY_SOURCE);
    COM(c->list, CopyResource, target, c->target);
    change_state(c, c->target, D3D12_RESOURCE_STATE_COPY_SOURCE, D3D12_RESOURCE_STATE_COMMON);
    change_state(c, target, D3D12_RESOURCE_STATE_COPY_DEST,
                 D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE);
    submit_commands(&brush, c);
}

int count_objects(void) { return count_handles_and_watched() + (cuda ? cuda->objects : 0); }

/* ---- Imports ---- */

static void shared_textures_are_imported_once(NO_STATE)
{
    const D3D12_RESOURCE_STATES resting = D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE;
    yf_error error;
    yf_bridge *maker = open_bridge((yf_bridge_options){context, route}, &error);
    const yf_textures *theirs = yf_textures_create(maker, YF_FORMAT_P010, 33, 21, &error);
    ID3D12Resource *planes[] = {yf_d3d12_plane(theirs, 0), yf_d3d12_plane(theirs, 1), NULL};
    assert_null(yf_d3d12_plane(theirs, 2));
    assert_null(yf_d3d12_import(bridge, YF_FORMAT_NV12, planes, resting, &error));
    assert_contains(error.message, "planes[0] is 33x21 of DXGI format 56");
    assert_null(yf_d3d12_import(bridge, YF_FORMAT_YUV420P10, planes, resting, &error));
    assert_contains(error.message, "planes[2] is NULL");

    yf_textures *imported = yf_d3d12_import(bridge, YF_FORMAT_P010, planes, resting, &error);
    const int imports = count_imports();
    assert_ptr_equal(yf_d3d12_import(bridge, YF_FORMAT_P010, planes, resting, &error), imported);
    assert_int_equal(count_imports(), imports);

    check_shared_import(imported, theirs);
    yf_bridge_close(maker);
}

static void any_texture_is_imported_by_copy(NO_STATE)
{
    draw_for_import();
    yf_error error;
    const char *why;
    yf_bridge *other = open_bridge((yf_bridge_options){context}, &error);
    yf_textures *imported = yf_d3d12_import(other, YF_FORMAT_RGBA, &canvases->target,
                                            D3D12_RESOURCE_STATE_COMMON, &error);
    yf_textures_route(imported, &why);
    assert_contains(why, on_gpu() ? "D3D12_HEAP_FLAG_SHARED" : "only with CUDA");
    check_copied_import(imported);
    yf_bridge_close(other);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(shared_textures_are_imported_once),
                                       TEST(any_texture_is_imported_by_copy)};
    return run_suite(tests, COUNT(tests), argc, argv);
}
