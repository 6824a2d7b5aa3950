/* Lists and opens CUDA and HIP devices. */
#include <stdio.h>
#include <stdlib.h>

#include "gpu/driver/driver.h"

/* Fails with YF_ERROR_NO_DEVICE, and says why, unless there is a driver with a GPU. */
static yf_status start_driver(const yf_vendor *vendor, yf_driver_api *driver, yf_error *error)
{
    *driver = (yf_driver_api){vendor};
    YF_TRY(vendor->load(driver, error));
    CUresult result = driver->init(0);
    if (result == CUDA_SUCCESS)
        result = driver->count_devices(&driver->device_count);
    yf_error why;
    if (yf_driver_status(driver, result, "find a GPU", &why) != YF_OK)
        return yf_fail(error, YF_ERROR_NO_DEVICE, "%s", why.message);
    if (driver->device_count == 0)
        return yf_fail(error, YF_ERROR_NO_DEVICE, "%s finds no GPU", vendor->runtime);
    return YF_OK;
}

static yf_status describe(const yf_driver_api *driver, int ordinal, CUdevice *handle,
                          yf_device *device, yf_error *error)
{
    *device = (yf_device){.memory = YF_MEMORY_DEVICE};
    snprintf(device->name, sizeof device->name, "%s:%d", driver->vendor->name, ordinal);
    YF_TRY_TO("reach the GPU", driver->get_device(handle, ordinal));
    YF_TRY_TO("name the GPU", driver->get_name(device->description, 128, *handle));
    if (driver->vendor->describe)
        YF_TRY(driver->vendor->describe(driver, *handle, device, error));
    device->is_usable = true;
    return YF_OK;
}

size_t yf_list_cards(const yf_vendor *vendor, yf_device *devices, size_t capacity)
{
    yf_driver_api driver;
    yf_error why;
    if (start_driver(vendor, &driver, &why) != YF_OK)
        return yf_list_missing(vendor->name, &why, devices, capacity);
    CUdevice handle;
    for (int i = 0; i < driver.device_count && (size_t)i < capacity; i++)
        if (describe(&driver, i, &handle, &devices[i], &why) != YF_OK)
            yf_note_unusable(&devices[i], &why);
    return (size_t)driver.device_count;
}

static yf_status start(const yf_vendor *vendor, yf_card *card, const char *suffix,
                       const yf_options *options, yf_device *device, yf_error *error)
{
    YF_TRY(yf_parse_ordinal(vendor->name, suffix, &card->ordinal, error));
    YF_TRY(start_driver(vendor, &card->driver, error));
    if (card->ordinal >= card->driver.device_count)
        return yf_fail(error, YF_ERROR_NO_DEVICE, "device is \"%s:%d\", but the last GPU is %s:%d",
                       vendor->name, card->ordinal, vendor->name, card->driver.device_count - 1);
    YF_TRY(vendor->choose(card, options->native_context, error));
    YF_TRY(describe(&card->driver, card->ordinal, &card->device, device, error));
    if (vendor->hold)
        YF_TRY(vendor->hold(card, options->native_context, error));
    device->native_context = card->context;
    return YF_OK;
}

yf_status yf_open_card(const yf_vendor *vendor, const char *suffix, const yf_options *options,
                       void **state, yf_device *device, yf_error *error)
{
    yf_card *card = calloc(1, sizeof *card);
    if (!card)
        return yf_fail(error, YF_ERROR_NO_MEMORY, "out of memory for a context");
    const yf_status status = start(vendor, card, suffix, options, device, error);
    if (status != YF_OK) {
        free(card);
        return status;
    }
    yf_mutex_init(&card->lock);
    *state = card;
    return YF_OK;
}

void yf_close_card(void *state)
{
    yf_card *card = state;
    const yf_vendor *vendor = card->driver.vendor;
    int outer;
    if (vendor->enter(card, &outer, NULL) == YF_OK) {
        yf_card_unload(card);
        vendor->leave(card, outer);
    }
    if (vendor->let_go)
        vendor->let_go(card);
    yf_packer_free(&card->packer);
    yf_mutex_destroy(&card->lock);
    free(card);
}

void yf_name_card_kernel(void *state, const yf_pass *pass, const yf_addresses *at, char *name,
                         size_t capacity)
{
    const yf_card *card = state;
    yf_name_variant(card->driver.vendor->name, card->matrix_processors, pass, at, name, capacity);
}
