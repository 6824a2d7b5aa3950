/* Memory, copies and waits on CUDA and HIP. */
#include "gpu/driver/driver.h"

static yf_status enter(void *state, int *outer, yf_error *error)
{
    const yf_card *card = state;
    return card->driver.vendor->enter(card, outer, error);
}

static void leave(void *state, int outer)
{
    const yf_card *card = state;
    card->driver.vendor->leave(card, outer);
}

static yf_status locate(void *state, uint64_t address, yf_memory *memory, yf_error *error)
{
    const yf_card *card = state;
    const yf_vendor *vendor = card->driver.vendor;
    int ordinal;
    YF_TRY(vendor->locate(&card->driver, address, &ordinal, error));
    *memory = ordinal < 0 ? YF_MEMORY_HOST : YF_MEMORY_DEVICE;
    if (ordinal >= 0 && ordinal != card->ordinal)
        return yf_reject(error, "the memory is on %s:%d, but the context is on %s:%d", vendor->name,
                         ordinal, vendor->name, card->ordinal);
    return YF_OK;
}

static yf_status allocate(void *state, size_t bytes, uint64_t *address, yf_error *error)
{
    const yf_driver_api *driver = &((const yf_card *)state)->driver;
    CUdeviceptr memory;
    YF_TRY_TO("allocate memory", driver->alloc(&memory, bytes));
    *address = memory;
    return YF_OK;
}

static void release(void *state, uint64_t address)
{
    const yf_card *card = state;
    card->driver.free(address);
}

static yf_status copy(void *state, uint64_t dst, uint64_t src, size_t bytes, const yf_call *call)
{
    const yf_driver_api *driver = &((const yf_card *)state)->driver;
    return yf_driver_status(driver, driver->vendor->copy(driver, dst, src, bytes, call->stream),
                            "copy", call->error);
}

static yf_status copy_rows(void *state, yf_rows host, yf_rows device, bool upload,
                           const yf_call *call)
{
    const yf_driver_api *driver = &((const yf_card *)state)->driver;
    const yf_rows src = upload ? host : device, dst = upload ? device : host;
    if (host.pitch == host.bytes && device.pitch == device.bytes)
        return copy(state, dst.address, src.address, (size_t)(host.bytes * host.count), call);
    if (host.pitch > INT32_MAX) { /* more than a 2D copy takes */
        for (int32_t y = 0; y < host.count; y++)
            YF_TRY(copy(state, dst.address + (uint64_t)(y * dst.pitch),
                        src.address + (uint64_t)(y * src.pitch), (size_t)host.bytes, call));
        return YF_OK;
    }
    return yf_driver_status(driver,
                            driver->vendor->copy_rows(driver, dst, src, upload, call->stream),
                            "copy rows", call->error);
}

static yf_status wait_for_stream(void *state, const yf_call *call)
{
    const yf_driver_api *driver = &((const yf_card *)state)->driver;
    return yf_driver_status(driver, driver->synchronize(call->stream), "finish the stream's work",
                            call->error);
}

/* Makes the call's stream wait for `earlier`. An event may be destroyed while it is still
 * awaited. */
static yf_status follow(void *state, void *earlier, const yf_call *call)
{
    const yf_driver_api *driver = &((const yf_card *)state)->driver;
    yf_error *error = call->error;
    CUevent reached;
    YF_TRY_TO("create an event", driver->create_event(&reached, CU_EVENT_DISABLE_TIMING));
    CUresult result = driver->record_event(reached, earlier);
    if (result == CUDA_SUCCESS)
        result = driver->await_event(call->stream, reached, 0);
    driver->destroy_event(reached);
    return yf_driver_status(driver, result, "order two streams", error);
}

static yf_status check_can_wait(void *state, const yf_call *call)
{
    bool capturing;
    YF_TRY(yf_card_is_capturing(state, call, &capturing));
    if (capturing)
        return yf_reject(call->error,
                         "an image is in host memory, but a graph capture needs all on the GPU");
    return YF_OK;
}

const yf_gpu yf_card_gpu = {
    .enter = enter,
    .leave = leave,
    .locate = locate,
    .alloc = allocate,
    .free = release,
    .copy = copy,
    .copy_rows = copy_rows,
    .wait = wait_for_stream,
    .follow = follow,
    .check_can_wait = check_can_wait,
    .run_items = yf_card_run_items,
};
