/* Makes the benchmark's own calls on the emulator, and checks that each launches exactly the
 * fastest variants. A slower variant gives the same pixels, so no other test would notice it. */
#include <string.h>

#include "gpu.h"
#include "gpu/kernels/matrix/tiles.h"
#include "scene.h"
#include "support/harness.h"

typedef struct variant {
    const char *module;
    unsigned traits;
} variant;

#define STORES(type, channels) (YF_DTYPE_##type + (channels)*YF_TRAIT_CHANNEL + YF_TRAIT_ALIGNED)

/* A row serves the workloads whose names begin so. */
static const struct {
    const char *name;
    variant launches[2];
} fastest[] = {
    {"G1-repeat", {{"convert8", STORES(U8, 3) + YF_TRAIT_SDR_420 + YF_TRAIT_REPEAT}}},
    {"G1-interpolate", {{"convert8", STORES(U8, 3) + YF_TRAIT_SDR_420}}},
    {"G2", {{"gather8", STORES(F16, 1)}}},
    {"G3", {{"gather8", STORES(F16, 1)}}},
    {"G4", {{"matrix_wide8", STORES(F16, 1) + YF_TRAIT_PAIRS}}},
    {"G5", {{"sample8", STORES(F16, 1)}}},
    {"G6", {{"encode8", STORES(U8, 2)}}},
    {"G7-nv12",
     {{"plane_y8", STORES(U8, 1) + YF_TRAIT_HALVE}, {"plane_uv8", STORES(U8, 2) + YF_TRAIT_HALVE}}},
    {"G7-p010",
     {{"plane_y16", STORES(U16, 1) + YF_TRAIT_HALVE},
      {"plane_uv16", STORES(U16, 2) + YF_TRAIT_HALVE}}},
    {"G8", {{"matrix_wide8", STORES(F16, 1) + YF_TRAIT_PAIRS}}},
    {"G9", {{"matrix8", STORES(F16, 1) + YF_TRAIT_PAIRS}}},
    {"G10", {{"matrix8", STORES(F16, 1) + YF_TRAIT_PAIRS}}},
    {"G11", {{"matrix8", STORES(F16, 1) + YF_TRAIT_PAIRS}}},
    {"G12", {{"matrix_wide8", STORES(F16, 1) + YF_TRAIT_PAIRS}}},
    {"host", {{"gather8", STORES(F16, 1)}}},
};

static emulated_kernel launched[2];
static size_t launches;

static void record(emulated_kernel kernel)
{
    if (launches < COUNT(launched))
        launched[launches] = kernel;
    launches++;
}

static const variant *fastest_for(const char *name)
{
    for (size_t i = 0; i < COUNT(fastest); i++)
        if (strncmp(name, fastest[i].name, strlen(fastest[i].name)) == 0)
            return fastest[i].launches;
    return NULL;
}

static void assert_launches(struct workload work, const variant wanted[2])
{
    struct scene scene;
    work.frames = yf_min(work.frames, 2); /* more would take much memory, and launch alike */
    launches = 0;
    if (!scene_open(&scene, &work, context, NULL, 0) || !scene_convert(&scene, 0))
        fail_msg("%s: %s", work.name, scene.error.message);
    scene_close(&scene);
    if (launches != (wanted[1].module ? 2 : 1))
        fail_msg("%s takes %zu launches", work.name, launches);
    for (size_t i = 0; i < COUNT(launched) && wanted[i].module; i++)
        if (strcmp(kernel_name(launched[i]), wanted[i].module) != 0 ||
            launched[i].traits != wanted[i].traits)
            fail_msg("%s should launch %s with traits %#x, not %s with %#x", work.name,
                     wanted[i].module, wanted[i].traits, kernel_name(launched[i]),
                     launched[i].traits);
}

static void gpu_workloads_launch_the_fastest_variants(NO_STATE)
{
    size_t checked = 0;
    emulated_launch_hook = record;
    for (const struct workload *work = workloads; work->name; work++) {
        if (work->threads)
            continue;
        const variant *wanted = fastest_for(work->name);
        if (wanted)
            assert_launches(*work, wanted);
        else
            fail_msg("the workload %s needs a row in this test", work->name);
        checked++;
    }
    assert_true(checked >= COUNT(fastest));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(gpu_workloads_launch_the_fastest_variants)};
    return RUN_ON_DEVICE(tests, argc, argv);
}
