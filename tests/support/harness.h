/* cmocka, and the device that a test program runs on. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <yuvfuse/draw.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The parameter list of a test. */
#define NO_STATE void **state __attribute__((unused)) /* NOLINT(bugprone-macro-parentheses) */

/* A test that starts from the same random numbers, whatever ran before it, and whose images are
 * freed after it. */
#define TEST(function) cmocka_unit_test_setup_teardown(function, begin_test, end_test)

/* The body of main(). The program's arguments are a device (default: "cpu") and a pattern of the
 * tests to run. Without that device, it exits with SKIPPED. */
#define RUN_ON_DEVICE(tests, argc, argv) run_on_device(tests, COUNT(tests), argc, argv)

enum { SKIPPED = 77 };

#define TOO_MANY_BYTES ((size_t)1 << 50) /* for any allocator */

extern yf_context *context;
extern const char *device_name; /* as it was asked for */

bool on_gpu(void);
bool on_emulator(void);
bool on_cuda(void);
bool on_opencl(void);

/* Fails the test with the error's message. */
#define assert_ok(status, error)             \
    do {                                     \
        if ((status) != YF_OK)               \
            fail_msg("%s", (error).message); \
    } while (0)

/* Fails the test unless the words are in the message. */
void assert_contains(const char *message, const char *words);

/* Options for another context on the same device, which can use the same buffers. */
yf_options same_device(yf_options options);
yf_context *open_another(yf_options options);

int begin_test(void **state);
int end_test(void **state);
int run_on_device(const struct CMUnitTest *tests, size_t count, int argc, char **argv);

#endif
