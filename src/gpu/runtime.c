#include "gpu/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "system/quote.h"

const char *yf_find_symbols(void *library, const yf_symbol *symbols, void *table)
{
    for (; symbols->name; symbols++) {
        yf_function *function = yf_find_function(library, symbols->name);
        if (!function)
            break;
        memcpy((char *)table + symbols->offset, &function, sizeof function);
    }
    return symbols->name;
}

void yf_note_unusable(yf_device *device, const yf_error *why)
{
    snprintf(device->description, sizeof device->description, "%.255s", why->message);
}

size_t yf_list_missing(const char *backend, const yf_error *why, yf_device *devices,
                       size_t capacity)
{
    if (capacity) {
        *devices = (yf_device){.memory = YF_MEMORY_DEVICE};
        snprintf(devices->name, sizeof devices->name, "%s", backend);
        yf_note_unusable(devices, why);
    }
    return 1;
}

yf_status yf_parse_ordinal(const char *backend, const char *suffix, int *ordinal, yf_error *error)
{
    char *end = NULL;
    const long long number = suffix ? strtoll(suffix, &end, 10) : -1;
    if (suffix && (*suffix < '0' || *suffix > '9' || *end || number > INT32_MAX))
        return yf_reject(error, "device is \"%s:%s\", but a device's number must follow the colon",
                         backend, YF_QUOTE(suffix));
    *ordinal = (int)number;
    return YF_OK;
}

yf_status yf_program_text(yf_variant variant, const char *more, const char *kernels, char **text,
                          yf_error *error)
{
    static const char *const modules[] = {
#define YF_MODULE(name, kernel, word_bytes, blocks, definitions) definitions,
#include "modules.inc"
#undef YF_MODULE
    };
    const char *own = modules[variant / YF_TRAITS];
    const size_t size = strlen(own) + strlen(more) + strlen(kernels) + 64;
    if (!(*text = malloc(size)))
        return yf_fail(error, YF_ERROR_NO_MEMORY, "out of memory for a kernel's text");
    snprintf(*text, size, "%s#define YF_VARIANT_TRAITS %d\n%s%s", own, variant % YF_TRAITS, more,
             kernels);
    return YF_OK;
}

yf_status yf_fail_to_build(const char *compiler, yf_variant variant, const char *log,
                           yf_error *error)
{
    const char *line = strstr(log, "error");
    while (line && line > log && line[-1] != '\n')
        line--;
    return yf_fail(error, YF_ERROR_DEVICE, "%s cannot build the kernel %s: %s", compiler,
                   yf_module_name(variant / YF_TRAITS), line ? line : log);
}
