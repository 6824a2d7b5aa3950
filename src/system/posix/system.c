#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "system/system.h"

void yf_call_once(yf_once *once, void (*function)(void)) { pthread_once(once, function); }

void yf_mutex_init(yf_mutex *mutex) { pthread_mutex_init(mutex, NULL); }
void yf_mutex_destroy(yf_mutex *mutex) { pthread_mutex_destroy(mutex); }
void yf_lock(yf_mutex *mutex) { pthread_mutex_lock(mutex); }
void yf_unlock(yf_mutex *mutex) { pthread_mutex_unlock(mutex); }

void yf_condition_init(yf_condition *condition)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

void yf_condition_destroy(yf_condition *condition) { pthread_cond_destroy(condition); }
void yf_await(yf_condition *condition, yf_mutex *mutex) { pthread_cond_wait(condition, mutex); }
void yf_wake_one(yf_condition *condition) { pthread_cond_signal(condition); }
void yf_wake_all(yf_condition *condition) { pthread_cond_broadcast(condition); }

bool yf_await_for(yf_condition *condition, yf_mutex *mutex, double seconds)
{
    const int64_t until = yf_nanoseconds() + (seconds > 0 ? (int64_t)(seconds * 1e9) : 0);
    const struct timespec time = {until / 1000000000, until % 1000000000};
    return pthread_cond_timedwait(condition, mutex, &time) == 0;
}

void yf_watch_forks(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    pthread_atfork(before, in_parent, in_child);
}

static void *run_thread(void *argument)
{
    const yf_host_thread *thread = argument;
    thread->run(thread->argument);
    return NULL;
}

bool yf_start_thread(yf_host_thread *thread)
{
    sigset_t blocked, before; /* a thread inherits the mask */
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const bool has_started = pthread_create(&thread->handle, NULL, run_thread, thread) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

void yf_join_thread(yf_host_thread *thread) { pthread_join(thread->handle, NULL); }

int yf_core_count(void)
{
#ifdef CPU_COUNT
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) == 0)
        return CPU_COUNT(&mask);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
}

int64_t yf_process_id(void) { return getpid(); }

int64_t yf_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

bool yf_format_time(char *text, size_t capacity, const char *format, int64_t seconds, bool is_local)
{
    struct tm fields;
    return (is_local ? localtime_r : gmtime_r)(&(time_t){seconds}, &fields) &&
           strftime(text, capacity, format, &fields);
}

const char *yf_errno_text(int number)
{
    (void)number;
    return NULL;
}

void *yf_alloc_aligned(size_t bytes)
{
    void *memory;
    return posix_memalign(&memory, 64, bytes) == 0 ? memory : NULL;
}

void yf_free_aligned(void *memory) { free(memory); }

void yf_prefer_huge_pages(void *memory, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    const size_t page = 2 << 20, skipped = -(uintptr_t)memory % page;
    if (bytes >= 2 * page)
        madvise((char *)memory + skipped, (bytes - skipped) / page * page, MADV_HUGEPAGE);
#else
    (void)memory, (void)bytes;
#endif
}

void yf_close_file(void *handle, int descriptor)
{
    (void)handle;
    close(descriptor);
}

void *yf_open_library(const char *name, bool only_if_loaded)
{
    return dlopen(name, RTLD_NOW | (only_if_loaded ? RTLD_NOLOAD : 0));
}

const char *yf_library_error(void) { return dlerror(); }

yf_function *yf_find_function(void *library, const char *name)
{
    return (yf_function *)dlsym(library, name);
}
