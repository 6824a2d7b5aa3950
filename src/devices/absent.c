/* A stand-in for each back end that the build has left out. It lists and opens nothing, and says
 * why. */
#include "core/backend.h"
#include "core/error.h"

#define WHY(id, absence) "this yuvfuse was built without " #id ": " absence

#define ABSENT(id, absence, has_contexts, has_queues)                                        \
    static size_t list_##id(yf_device *devices, size_t capacity)                             \
    {                                                                                        \
        if (capacity)                                                                        \
            *devices = (yf_device){#id, WHY(id, absence), .memory = YF_MEMORY_DEVICE};       \
        return 1;                                                                            \
    }                                                                                        \
    static yf_status open_##id(const char *variant, const yf_options *options, void **state, \
                               yf_device *device, yf_error *error)                           \
    {                                                                                        \
        (void)variant, (void)options, (void)state, (void)device;                             \
        return yf_fail(error, YF_ERROR_NO_DEVICE, WHY(id, absence));                         \
    }                                                                                        \
    const yf_backend yf_##id##_backend = {.name = #id,                                       \
                                          .takes_context = (has_contexts),                   \
                                          .takes_queue = (has_queues),                       \
                                          .list = list_##id,                                 \
                                          .open = open_##id}

#ifdef YF_CUDA_ABSENCE
ABSENT(cuda, YF_CUDA_ABSENCE, true, false);
#endif
#ifdef YF_HIP_ABSENCE
ABSENT(hip, YF_HIP_ABSENCE, false, false);
#endif
#ifdef YF_OPENCL_ABSENCE
ABSENT(opencl, YF_OPENCL_ABSENCE, true, true);
#endif
