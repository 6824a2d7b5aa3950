/* The library finds a driver's functions with dlsym, and here gets a relay for each. They all take
 * at most 14 integers and pointers, so one signature serves. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "watch.h"

typedef uintptr_t word;
#define PARAMETERS                                                                          \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, \
        word l, word m, word n
typedef word any_function(PARAMETERS);

enum { CUDA_ERROR_UNKNOWN = 999, CL_OUT_OF_RESOURCES = -5 };

typedef enum effect {
    NO_EFFECT,
    DESCRIBES, /* an error, and cannot fail */
    MAKES,     /* a handle, where the argument points, if that is not NULL */
    RETURNS,   /* a handle, and puts its status where the argument points */
    RETAINS,   /* the argument */
    RELEASES,  /* the argument */
    DESTROYS,  /* the handle that the argument points to */
    ENTERS,    /* a context of CUDA's, which is only counted */
    LEAVES,
} effect;

/* clang-format off */
static const struct rule {
    effect effect;
    int argument, bytes_argument; /* 0 for no bytes */
    const char *functions;
} rules[] = {
    {DESCRIBES, 0, 0, " cuGetErrorString hipGetErrorString hipGetLastError "},
    {MAKES,     0, 1, " cuMemAlloc_v2 cuMemHostAlloc hipMalloc hipHostMalloc "},
    {MAKES,     0, 0, " cuEventCreate cuStreamCreate cuModuleLoadData hipEventCreateWithFlags"
                      " hipModuleLoadData hiprtcCreateProgram "},
    {MAKES,     3, 0, " clEnqueueMarkerWithWaitList "},
    {MAKES,     8, 0, " clEnqueueNDRangeKernel clEnqueueWriteBuffer "},
    {RETURNS,   2, 0, " clCreateKernel "},
    {RETURNS,   3, 0, " clCreateCommandQueue "},
    {RETURNS,   4, 0, " clCreateProgramWithSource "},
    {RETURNS,   4, 2, " clCreateBuffer "},
    {RETURNS,   5, 0, " clCreateContext "},
    {RETAINS,   0, 0, " clRetainContext clRetainCommandQueue "},
    {RELEASES,  0, 0, " cuMemFree_v2 cuMemFreeHost cuEventDestroy_v2 cuStreamDestroy_v2"
                      " cuModuleUnload hipFree hipHostFree hipEventDestroy hipModuleUnload"
                      " clReleaseContext clReleaseCommandQueue clReleaseMemObject clReleaseProgram"
                      " clReleaseKernel clReleaseEvent "},
    {DESTROYS,  0, 0, " hiprtcDestroyProgram "},
    {ENTERS,    0, 0, " cuCtxPushCurrent_v2 cuDevicePrimaryCtxRetain "},
    {LEAVES,    0, 0, " cuCtxPopCurrent_v2 cuDevicePrimaryCtxRelease_v2 "},
    {NO_EFFECT},
};
/* clang-format on */

enum { RELAYS = 0xc0 + 1 }; /* the last has no entry */

static struct relay {
    char name[64];
    any_function *real;
    const struct rule *rule;
} relays[RELAYS];

static word refuse(const struct relay *relay, word argument)
{
    if (relay->rule->effect != RETURNS)
        return relay->name[1] == 'l' ? (word)CL_OUT_OF_RESOURCES : CUDA_ERROR_UNKNOWN;
    *(int32_t *)argument = CL_OUT_OF_RESOURCES;
    return 0;
}

static void give_back(const struct relay *relay, word handle)
{
    if (note_given_back(DRIVER, handle))
        return;
    fprintf(stderr, "%s is given what the library does not hold\n", relay->name);
    abort();
}

static word call(const struct relay *relay, const word w[14])
{
    const struct rule *rule = relay->rule;
    const word argument = w[rule->argument];
    if (rule->effect == RELEASES)
        give_back(relay, argument);
    else if (rule->effect == DESTROYS)
        give_back(relay, *(word *)argument);
    else if (rule->effect == LEAVES)
        give_back(relay, 0);
    else if (rule->effect != DESCRIBES && refuses(DRIVER, relay->name))
        return refuse(relay, argument);

    const word result = relay->real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9],
                                    w[10], w[11], w[12], w[13]);
    const word bytes = rule->bytes_argument ? w[rule->bytes_argument] : 0;
    const bool succeeded = (int32_t)result == 0;
    if (rule->effect == RETURNS && result)
        note_taken(DRIVER, result, bytes);
    else if (rule->effect == MAKES && succeeded && argument)
        note_taken(DRIVER, *(word *)argument, bytes);
    else if (rule->effect == RETAINS && succeeded)
        note_taken(DRIVER, argument, 0);
    else if (rule->effect == ENTERS && succeeded)
        note_taken(DRIVER, 0, 0);
    return result;
}

/* clang-format off */
#define SIXTEEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) \
                      X(n##8) X(n##9) X(n##a) X(n##b) X(n##c) X(n##d) X(n##e) X(n##f)
#define EACH_RELAY(X) SIXTEEN(X, 0x0) SIXTEEN(X, 0x1) SIXTEEN(X, 0x2) SIXTEEN(X, 0x3) \
                      SIXTEEN(X, 0x4) SIXTEEN(X, 0x5) SIXTEEN(X, 0x6) SIXTEEN(X, 0x7) \
                      SIXTEEN(X, 0x8) SIXTEEN(X, 0x9) SIXTEEN(X, 0xa) SIXTEEN(X, 0xb)
/* clang-format on */

#define DEFINE(index)                                                                    \
    static word relay_##index(PARAMETERS)                                                \
    {                                                                                    \
        return call(&relays[index], (word[]){a, b, c, d, e, f, g, h, i, j, k, l, m, n}); \
    }
#define NAME(index) relay_##index,

EACH_RELAY(DEFINE)
static any_function *const entries[RELAYS] = {EACH_RELAY(NAME)};

static const struct rule *rule_for(const char *name)
{
    char spaced[80];
    snprintf(spaced, sizeof spaced, " %s ", name);
    const struct rule *rule = rules;
    while (rule->functions && !strstr(rule->functions, spaced))
        rule++;
    return rule;
}

void *__wrap_dlsym(void *library, const char *name) /* NOLINT(bugprone-reserved-identifier) */
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    any_function *real = (any_function *)dlsym(library, name);
    if (!real)
        return NULL;
    pthread_mutex_lock(&lock);
    int i = 0;
    while (relays[i].real && strcmp(relays[i].name, name) != 0)
        i++;
    if (!entries[i])
        abort();
    if (!relays[i].real) {
        relays[i] = (struct relay){.real = real, .rule = rule_for(name)};
        snprintf(relays[i].name, sizeof relays[i].name, "%s", name);
    }
    pthread_mutex_unlock(&lock);
    return (void *)entries[i];
}
