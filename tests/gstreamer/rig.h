/* What the tests of the element share. Each ends with nothing alive in GStreamer's leak tracer. */
#ifndef TESTS_GSTREAMER_RIG_H
#define TESTS_GSTREAMER_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <gst/check/gstharness.h>
#include <gst/video/video.h>

#define NO_STATE G_GNUC_UNUSED void **state /* NOLINT(bugprone-macro-parentheses) */
#define TEST(name) cmocka_unit_test_teardown(name, finish_test)
#define RAW(format, width, height) \
    "video/x-raw, framerate=25/1, format=" #format ", width=" #width ", height=" #height

/* The groups of tests. Each returns the program's exit status. */
int test_buffers(void), test_caps(void), test_cuda(void), test_pipelines(void);

int finish_test(void **state);

/* The harness of the running test. */
extern GstHarness *harness;

/* Replaces it with one around `description`, such as "yuvfuse width=8". Downstream takes `out`, or
 * anything for NULL. */
void open_harness(const char *description, const char *in, const char *out);
void send_caps(const char *caps);
void send_orientation(const char *tag);

/* The test owns `buffer` until it ends. */
GstBuffer *kept(GstBuffer *buffer);

/* A frame of noise, the same for the same caps, which the test owns. */
GstBuffer *noise(const char *caps);

/* Pushes a frame, and returns the next result, which the test owns. */
GstBuffer *convert(GstBuffer *frame);
GstBuffer *next_result(void);

/* Opens a harness for one frame. */
GstBuffer *convert_once(const char *description, const char *in, const char *out, GstBuffer *frame);

/* The caps of the results have all these fields, with these values. */
void assert_caps(const char *fields);
GstVideoInfo info_of(const char *caps);
GstVideoInfo result_info(void);

/* Compares the samples of two frames that have the caps of the results. */
void assert_picture_within(int codes, GstBuffer *a, GstBuffer *b);
#define assert_same_picture(a, b) assert_picture_within(0, a, b)

/* Whether the two have the same memory, and not a copy of it. */
bool shares_memory(GstBuffer *a, GstBuffer *b);

/* The next error or warning on the bus is of this type and has this text in it. For NULL there is
 * none. */
void assert_message(GstMessageType type, const char *text);
void assert_message_on(GstBus *bus, GstMessageType type, const char *text);

#endif
