/* The linker sends the library's calls of the C library here. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "watch.h"

static void *taken(void *memory, size_t bytes)
{
    if (memory)
        note_taken(HEAP, (uintptr_t)memory, bytes);
    return memory;
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */

void *__wrap_malloc(size_t bytes)
{
    return refuses(HEAP, "malloc") ? NULL : taken(malloc(bytes), bytes);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return refuses(HEAP, "calloc") ? NULL : taken(calloc(count, size), count * size);
}

void *__wrap_realloc(void *memory, size_t bytes)
{
    if (refuses(HEAP, "realloc"))
        return NULL;
    note_given_back(HEAP, (uintptr_t)memory);
    return taken(realloc(memory, bytes), bytes);
}

int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    if (refuses(HEAP, "posix_memalign") || posix_memalign(memory, alignment, bytes) != 0)
        return ENOMEM;
    taken(*memory, bytes);
    return 0;
}

void __wrap_free(void *memory)
{
    note_given_back(HEAP, (uintptr_t)memory);
    free(memory);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument)
{
    if (refuses(HEAP, "pthread_create"))
        return EAGAIN;
    const int result = pthread_create(thread, attributes, run, argument);
    if (result == 0)
        note_taken(HEAP, (uintptr_t)*thread, 0);
    return result;
}

int __wrap_pthread_join(pthread_t thread, void **result)
{
    note_given_back(HEAP, (uintptr_t)thread);
    return pthread_join(thread, result);
}

/* NOLINTEND(bugprone-reserved-identifier) */
