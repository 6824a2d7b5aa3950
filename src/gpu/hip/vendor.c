/* What is particular to HIP: its libraries, its current device, and its copies. */
#include <stdio.h>

#include "gpu/hip/compiler.h"

/* ---- Libraries ---- */

enum { NEWEST = 7, OLDEST = 5 };

/* AMD's own packages do not put their folder on the loader's path, so it is tried as well. */
static void *open_library(const char *name, int version, bool only_if_loaded)
{
    static const char *const folders[] = {"", "/opt/rocm/lib/"};
    void *library = NULL;
    for (int i = 0; i < 2 && !library; i++) {
        char path[64];
        snprintf(path, sizeof path, "%s%s.so.%d", folders[i], name, version);
        library = yf_open_library(path, only_if_loaded);
    }
    return library;
}

static void *open_runtime(bool only_if_loaded, int *version)
{
    void *library = NULL;
    for (*version = NEWEST + 1; !library && *version > OLDEST;)
        library = open_library("libamdhip64", --*version, only_if_loaded);
    return library;
}

static yf_status load(yf_driver_api *driver, yf_error *error)
{
#define SHARED(name, type, cuda, hip) {#hip, offsetof(yf_driver_api, name)},
#define OWN(name, type) {#name, offsetof(yf_driver_api, name)},
    static const yf_symbol runtime[] = {YF_DRIVER_FUNCTIONS(SHARED) YF_HIP_FUNCTIONS(OWN){0}};
    static const yf_symbol compiler[] = {YF_HIPRTC_FUNCTIONS(OWN){0}};

    /* The program's pointers and streams belong to the runtime that it has loaded, if any. */
    int version;
    void *library = open_runtime(true, &version);
    if (!library && !(library = open_runtime(false, &version)))
        return yf_fail(error, YF_ERROR_NO_DEVICE,
                       "no HIP runtime: none of libamdhip64.so.%d to .%d can be loaded", OLDEST,
                       NEWEST);
    const char *missing = yf_find_symbols(library, runtime, driver);
    if (missing)
        return yf_fail(error, YF_ERROR_NO_DEVICE, "the HIP runtime lacks %s", missing);

    /* HIP 5 has hipRTC inside. */
    if (yf_find_symbols(library, compiler, driver) &&
        (!(library = open_library("libhiprtc", version, false)) ||
         yf_find_symbols(library, compiler, driver)))
        return yf_fail(error, YF_ERROR_NO_DEVICE,
                       "HIP is there, but not its compiler, libhiprtc.so.%d", version);
    return YF_OK;
}

static const char *explain(const yf_driver_api *driver, CUresult result)
{
    driver->hipGetLastError(); /* we report it, so the caller must not meet it again */
    return driver->hipGetErrorString(result);
}

/* ---- Devices ---- */

static yf_status choose(yf_card *card, void *given, yf_error *error)
{
    (void)given;
    const yf_driver_api *driver = &card->driver;
    if (card->ordinal < 0)
        YF_TRY_TO("find the current device", driver->hipGetDevice(&card->ordinal));
    return YF_OK;
}

static yf_status enter(const yf_card *card, int *outer, yf_error *error)
{
    const yf_driver_api *driver = &card->driver;
    YF_TRY_TO("find the current device", driver->hipGetDevice(outer));
    if (*outer != card->ordinal)
        YF_TRY_TO("use the device", driver->hipSetDevice(card->ordinal));
    return YF_OK;
}

static void leave(const yf_card *card, int outer)
{
    if (outer != card->ordinal)
        card->driver.hipSetDevice(outer);
}

/* ---- Memory ---- */

static yf_status locate(const yf_driver_api *driver, uint64_t address, int *ordinal,
                        yf_error *error)
{
    yf_hip_pointer pointer = {0};
    const CUresult result = driver->hipPointerGetAttributes(&pointer, address);
    if ((int)result == YF_HIP_INVALID_VALUE) /* how HIP 5 answers for ordinary host memory */
        driver->hipGetLastError();
    else
        YF_TRY_TO("locate the memory", result);
    const bool is_on_device = pointer.on_device && (!pointer.on_host || pointer.is_managed);
    *ordinal = result == CUDA_SUCCESS && is_on_device ? pointer.device : -1;
    return YF_OK;
}

static CUresult copy(const yf_driver_api *driver, uint64_t dst, uint64_t src, size_t bytes,
                     CUstream stream)
{
    return driver->hipMemcpyAsync(dst, src, bytes, YF_HIP_BY_ADDRESS, stream);
}

static CUresult copy_rows(const yf_driver_api *driver, yf_rows dst, yf_rows src, bool upload,
                          CUstream stream)
{
    return driver->hipMemcpy2DAsync(dst.address, (size_t)dst.pitch, src.address, (size_t)src.pitch,
                                    (size_t)src.bytes, (size_t)src.count,
                                    upload ? YF_HIP_TO_DEVICE : YF_HIP_TO_HOST, stream);
}

/* ---- The back end ---- */

static const yf_vendor amd = {
    .name = "hip",
    .runtime = "the HIP runtime",
    .launch_end = YF_HIP_LAUNCH_END,
    .load = load,
    .explain = explain,
    .choose = choose,
    .enter = enter,
    .leave = leave,
    .locate = locate,
    .copy = copy,
    .copy_rows = copy_rows,
    .make_image = yf_hip_compile,
};

static size_t list(yf_device *devices, size_t capacity)
{
    return yf_list_cards(&amd, devices, capacity);
}

static yf_status open_hip(const char *suffix, const yf_options *options, void **state,
                          yf_device *device, yf_error *error)
{
    return yf_open_card(&amd, suffix, options, state, device, error);
}

const yf_backend yf_hip_backend = {
    .name = "hip",
    .list = list,
    .open = open_hip,
    .close = yf_close_card,
    .run = yf_card_run,
    .draw = yf_card_draw,
    .name_kernel = yf_name_card_kernel,
    .gpu = &yf_card_gpu,
};
