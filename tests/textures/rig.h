/* What the suite of textures needs of a graphics API. Each API has a program that provides it. */
#ifndef TESTS_TEXTURES_RIG_H
#define TESTS_TEXTURES_RIG_H

#include <yuvfuse/textures.h>

#include "support/jobs.h"

enum { SLOTS = 3 };

extern yf_bridge *bridge; /* `context` is its context */
extern yf_route route;    /* the one that was asked for */

/* The name of the stand-in for the drivers, or NULL. */
extern const char *stand_in;

/* False if there is no such API here. */
bool open_rig(void);
void close_rig(void);
yf_bridge *open_bridge(yf_bridge_options options, yf_error *error);

/* Queues a drawing by the library's shader, and its way back to the host. */
void draw(int slot, const yf_textures *frame, const yf_shader_constants *constants, int width,
          int height);

/* Waits for it. The image is RGBA. */
yf_image drawn(int slot);

/* Queues a copy of it, by the graphics API, into RGBA textures of that size. */
void copy_drawn(int slot, const yf_textures *rgba);

/* Of the handles and objects that can be counted; the same again once all is freed. */
int count_objects(void);

/* What a stand-in can do as well: count the imports so far, make the n-th call of a driver from now
 * on fail (0 for none; it returns what was left of the last n), and seem to be another GPU. */
int count_imports(void);
int fail_call(int n);
void become_another_gpu(bool is_another);

/* ---- suite.c ---- */

yf_textures *new_textures(yf_format format, int width, int height);

/* Runs a job into textures, from a source in blocks, and checks what can be read back from them.
 * `job.dst` gives only tags. Returns that. */
yf_image check_into(yf_textures *textures, yf_job job);

/* The same with the tags of `tagged`, from noise. */
yf_image fill_textures(yf_textures *textures, yf_format format, int width, int height);

/* Draws textures that hold `frame`, and checks the result. */
void check_drawing(const yf_textures *textures, const yf_image *frame);

/* `imported` are the planes of `theirs`, which is P010 of 33x21. Fills them, frees the import, and
 * checks that their owner can draw the frame. */
void check_shared_import(yf_textures *imported, const yf_textures *theirs);

/* Leaves a drawing of 40x30 in slot 0, which `imported` must then read back by a copy. */
void draw_for_import(void);
void check_copied_import(yf_textures *imported);

/* Fails each call in turn, from making textures to giving them back. What has failed can be tried
 * again. */
void check_each_failure(void);

/* The body of main(), whose arguments are ROUTE [STAND_IN|- [PATTERN]]. The API's own tests follow
 * those of the suite. */
int run_suite(const struct CMUnitTest *own, size_t count, int argc, char **argv);

#endif
