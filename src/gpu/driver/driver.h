/* The back end that CUDA and HIP share. A yf_vendor has what differs between them. */
#ifndef YF_DRIVER_H
#define YF_DRIVER_H

#include "core/gpu.h"
#include "gpu/cuda/functions.h"
#include "gpu/hip/functions.h"
#include "gpu/packer.h"
#include "gpu/runtime.h"
#include "system/system.h"

typedef struct yf_vendor yf_vendor;

/* NOLINTBEGIN(bugprone-macro-parentheses): these declare members */
#define YF_MEMBER(name, type) type *name;
#define YF_SHARED_MEMBER(name, type, cuda, hip) type *name;
/* NOLINTEND(bugprone-macro-parentheses) */

/* A vendor's library, loaded at run time. */
typedef struct yf_driver {
    const yf_vendor *vendor;
    int device_count;
    YF_DRIVER_FUNCTIONS(YF_SHARED_MEMBER)
    YF_CUDA_FUNCTIONS(YF_MEMBER)
    YF_HIP_FUNCTIONS(YF_MEMBER)
    YF_HIPRTC_FUNCTIONS(YF_MEMBER)
} yf_driver;

enum { YF_TABLES = 16 };

/* Each variant exists again for the sides of it that lie in CUDA's surfaces. */
enum { YF_SRC_SURFACES = 1, YF_DST_SURFACES = 2, YF_KERNELS = 4 * YF_MODULES * YF_TRAITS };

/* Room for a batch that is too large for a launch's arguments. */
typedef struct yf_table {
    void *pinned;
    CUdeviceptr device;
    size_t bytes;
    CUevent done; /* recorded after the launch that reads it */
} yf_table;

/* The state of an open device. */
typedef struct yf_card {
    yf_driver driver;
    int ordinal;
    CUdevice device;
    CUcontext context; /* HIP has none */
    bool holds_primary;

    yf_mutex lock; /* guards the rest */
    yf_packer packer;
    CUmodule modules[YF_KERNELS];
    CUfunction kernels[YF_KERNELS];
    int surfaces; /* of the launch that is being packed */
    yf_table tables[YF_TABLES];
    yf_table *uploaded; /* the latest */
} yf_card;

struct yf_vendor {
    const char *name;           /* "cuda" */
    const char *runtime;        /* "the NVIDIA driver" */
    uintptr_t launch_end;       /* ends the `extra` of a launch */
    bool takes_short_arguments; /* leaving out what the kernel does not read saves a microsecond */

    /* Fills in the functions, or fails with YF_ERROR_NO_DEVICE. */
    yf_status (*load)(yf_driver *driver, yf_error *error);
    const char *(*explain)(const yf_driver *driver, CUresult result);

    /* Adds to the name in `device->description`. Fails if the GPU cannot be used. Optional */
    yf_status (*describe)(const yf_driver *driver, CUdevice handle, yf_device *device,
                          yf_error *error);

    /* `choose` settles an ordinal of -1. `hold` and `let_go`, which are optional, enclose the life
     * of a card that can be used. `given` is the caller's native context. */
    yf_status (*choose)(yf_card *card, void *given, yf_error *error);
    yf_status (*hold)(yf_card *card, void *given, yf_error *error);
    void (*let_go)(const yf_card *card);

    /* As in yf_gpu. */
    yf_status (*enter)(const yf_card *card, int *outer, yf_error *error);
    void (*leave)(const yf_card *card, int outer);

    /* The GPU that holds an address, or -1 for the host. */
    yf_status (*locate)(const yf_driver *driver, uint64_t address, int *ordinal, yf_error *error);

    CUresult (*copy)(const yf_driver *driver, uint64_t dst, uint64_t src, size_t bytes,
                     CUstream stream);
    CUresult (*copy_rows)(const yf_driver *driver, yf_rows dst, yf_rows src, bool upload,
                          CUstream stream);

    /* What load_module takes for a variant on the current device. The caller frees it. */
    yf_status (*make_image)(const yf_driver *driver, yf_variant variant, int surfaces, char **image,
                            yf_error *error);
};

/* backend.c: the members of a yf_backend. */
size_t yf_list_cards(const yf_vendor *vendor, yf_device *devices, size_t capacity);
yf_status yf_open_card(const yf_vendor *vendor, const char *variant, const yf_options *options,
                       void **state, yf_device *device, yf_error *error);
void yf_close_card(void *state);
void yf_name_card_kernel(void *state, const yf_pass *pass, const yf_addresses *at, char *name,
                         size_t capacity);

/* launch.c. These need the device to be current. */
yf_status yf_card_run(void *state, const yf_batch *batch, const yf_call *call);
yf_status yf_card_run_items(void *state, const yf_batch *batch, const yf_items *items,
                            yf_direction direction, const yf_call *call);
yf_status yf_card_is_capturing(const yf_card *card, const yf_call *call, bool *capturing);
void yf_card_unload(yf_card *card);

/* memory.c */
extern const yf_gpu yf_card_gpu;

/* status.c */
YF_COLD yf_status yf_driver_fail(const yf_driver *driver, CUresult result, const char *action,
                                 yf_error *error);

/* `action` follows "cannot". */
static inline yf_status yf_driver_status(const yf_driver *driver, CUresult result,
                                         const char *action, yf_error *error)
{
    return result == CUDA_SUCCESS ? YF_OK : yf_driver_fail(driver, result, action, error);
}

/* Returns from the calling function, which has `driver` and `error`, if a driver's call fails. */
#define YF_TRY_TO(action, call) YF_TRY(yf_driver_status(driver, call, action, error))

#endif
