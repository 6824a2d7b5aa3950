/* The table of back ends, and the calls that choose from it. */
#include <stdio.h>
#include <string.h>

#include "core/check.h"
#include "core/context.h"
#include "system/quote.h"

/* Each is defined in the folder of its back end, or in absent.c if the build lacks it. */
extern const yf_backend yf_cuda_backend, yf_hip_backend, yf_opencl_backend, yf_cpu_backend;

/* In the order in which "auto" tries them. */
static const struct {
    const yf_backend *backend;
    const char *usage; /* how a message spells its devices */
} table[] = {
    {&yf_cuda_backend, "cuda[:N]"},
    {&yf_hip_backend, "hip[:N]"},
    {&yf_opencl_backend, "opencl[:N]"},
    {&yf_cpu_backend, "cpu"},
};
enum { BACKENDS = sizeof table / sizeof *table };

size_t yf_list_devices(yf_device *devices, size_t capacity)
{
    size_t count = 0;
    for (int i = 0; i < 2 * BACKENDS; i++) {
        const yf_backend *backend = table[i % BACKENDS].backend;
        size_t (*list)(yf_device *, size_t) = i < BACKENDS ? backend->list : backend->list_last;
        const bool has_room = devices && count < capacity;
        if (list)
            count += list(has_room ? devices + count : NULL, has_room ? capacity - count : 0);
    }
    return count;
}

/* A native queue or context belongs to the first back end that takes one. */
static const yf_backend *owner_of_natives(const yf_options *options)
{
    for (int b = 0; b < BACKENDS; b++) {
        const yf_backend *backend = table[b].backend;
        if (options->native_queue ? backend->takes_queue
                                  : options->native_context && backend->takes_context)
            return backend;
    }
    return NULL;
}

static yf_status open_best(const yf_options *options, yf_context **context, yf_error *error)
{
    const yf_backend *owner = owner_of_natives(options);
    if (owner)
        return yf_open_context(owner, NULL, options, context, error);
    /* Only a device that is absent is passed over: a broken one is worth knowing about. */
    yf_error why = {0};
    yf_status status = YF_ERROR_NO_DEVICE;
    for (int b = 0; b < BACKENDS && status == YF_ERROR_NO_DEVICE; b++) {
        const yf_backend *backend = table[b].backend;
        status = yf_open_context(backend, backend->auto_variant, options, context, &why);
    }
    if (status != YF_OK && error)
        *error = why;
    return status;
}

static yf_status reject_name(const char *name, yf_error *error)
{
    char choices[128] = "auto";
    for (int b = 0; b < BACKENDS; b++) {
        const size_t used = strlen(choices);
        snprintf(choices + used, sizeof choices - used, "%s%s", b + 1 < BACKENDS ? ", " : " or ",
                 table[b].usage);
    }
    return yf_reject(error, "device is \"%s\", but must be %s", YF_QUOTE(name), choices);
}

static yf_status open_device(const yf_options *options, yf_context **context, yf_error *error)
{
    YF_TRY(yf_check_between("", "threads", options->threads, 0, 1024, error));
    YF_TRY(yf_check_reserved("", options->reserved, sizeof options->reserved, error));
    const char *name = options->device;
    if (!name || !*name || strcmp(name, "auto") == 0)
        return open_best(options, context, error);
    const size_t length = strcspn(name, ":");
    const char *variant = name[length] ? name + length + 1 : NULL;
    for (int b = 0; b < BACKENDS; b++) {
        const yf_backend *backend = table[b].backend;
        if (strlen(backend->name) == length && strncmp(backend->name, name, length) == 0)
            return yf_open_context(backend, variant, options, context, error);
    }
    return reject_name(name, error);
}

yf_context *yf_open(const yf_options *options, yf_error *error)
{
    const yf_options own = options ? *options : (yf_options){0};
    yf_context *context = NULL;
    open_device(&own, &context, error);
    return context;
}
