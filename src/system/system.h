/* Threads, clocks and libraries. The folders posix/ and windows/ each implement the headers here,
 * and nothing else in the libraries or the programs tells one system from the other. */
#ifndef YF_SYSTEM_H
#define YF_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
typedef void *yf_mutex, *yf_condition, *yf_thread_handle;
typedef void *yf_once;
#define YF_MUTEX_INIT NULL
#define YF_ONCE_INIT NULL
#define YF_LIBRARY(posix, windows) windows
#else
#include <pthread.h>
typedef pthread_mutex_t yf_mutex;
typedef pthread_cond_t yf_condition;
typedef pthread_t yf_thread_handle;
typedef pthread_once_t yf_once;
#define YF_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define YF_ONCE_INIT PTHREAD_ONCE_INIT
#define YF_LIBRARY(posix, windows) posix
#endif

/* Of all callers with one `once`, the first runs `function` and the others wait for it. */
void yf_call_once(yf_once *once, void (*function)(void));

void yf_mutex_init(yf_mutex *mutex);
void yf_mutex_destroy(yf_mutex *mutex);
void yf_lock(yf_mutex *mutex);
void yf_unlock(yf_mutex *mutex);

void yf_condition_init(yf_condition *condition);
void yf_condition_destroy(yf_condition *condition);
void yf_await(yf_condition *condition, yf_mutex *mutex);
void yf_wake_one(yf_condition *condition);
void yf_wake_all(yf_condition *condition);

/* yf_await with a limit, on a clock that is never set. False if the time has run out. */
bool yf_await_for(yf_condition *condition, yf_mutex *mutex, double seconds);

/* As pthread_atfork. Windows has no forks. */
void yf_watch_forks(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

/* A thread. Fill in `run` and `argument`, and keep the struct in place until the thread is joined.
 * The thread receives no asynchronous signals. */
typedef struct yf_host_thread {
    void (*run)(void *argument);
    void *argument;
    yf_thread_handle handle;
} yf_host_thread;

bool yf_start_thread(yf_host_thread *thread);
void yf_join_thread(yf_host_thread *thread);

/* How many cores this thread may run on. */
int yf_core_count(void);
int64_t yf_process_id(void);
int64_t yf_nanoseconds(void);

/* strftime of a time in seconds since 1970, local or UTC, with POSIX's %F, %T and %s everywhere.
 * False if it gives nothing. */
bool yf_format_time(char *text, size_t capacity, const char *format, int64_t seconds,
                    bool is_local);

/* What an errno means, or NULL where FFmpeg's words for it will do. */
const char *yf_errno_text(int number);

/* Allocates memory that is aligned to 64 bytes. Returns NULL on failure. */
void *yf_alloc_aligned(size_t bytes);
void yf_free_aligned(void *memory);

/* A hint for a large block that is about to be filled for the first time. */
void yf_prefer_huge_pages(void *memory, size_t bytes);

/* Closes a handle on Windows, and a descriptor elsewhere. */
void yf_close_file(void *handle, int descriptor);

/* Loads a shared library, which is never unloaded, since GPU runtimes have threads of their own. A
 * NULL name means the program and what it is linked to. On failure it returns NULL, and
 * yf_library_error says why. */
void *yf_open_library(const char *name, bool only_if_loaded);
const char *yf_library_error(void);

typedef void yf_function(void);
yf_function *yf_find_function(void *library, const char *name);

#endif
