/* Builds kernel variants with the real hipRTC, which needs no GPU for that: enough to have every
 * module, and with `traits` every type and layout of destination. With YF_TEST_ALL_VARIANTS set,
 * all of them.
 *
 *     test_hip_variants HIPRTC_LIBRARY ARCHITECTURE [traits]
 *
 * The library runs on a stand-in, which hands each program on to us. */
#include <dlfcn.h>
#include <hip/hiprtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/kernels/launch.h"
#include "stand_in.h"
#include "support/draw.h"
#include "support/jobs.h"

static void *compiler;
static char target[64];
static bool wants_traits;
static int variants, builds;

#define REAL(function, ...) ((__typeof__(function) *)dlsym(compiler, #function))(__VA_ARGS__)

/* Whether no earlier program had this one's line that begins so. */
static bool is_first_with(const char *text, const char *beginning)
{
    static char seen[1 << 14];
    const char *found = strstr(text, beginning);
    char line[80];
    assert_non_null(found);
    snprintf(line, sizeof line, "%.*s\n", (int)strcspn(found, "\n"), found);
    if (strstr(seen, line))
        return false;
    snprintf(seen + strlen(seen), sizeof seen - strlen(seen), "%s", line);
    return true;
}

static const char *compile(const char *text, int count, const char **given)
{
    const bool has_new_module = is_first_with(text, "#define YF_NAME ");
    static const char traits[] = "#define YF_VARIANT_TRAITS ";
    const bool has_new_traits =
        wants_traits && is_first_with(text, traits) &&
        strtol(strstr(text, traits) + strlen(traits), NULL, 10) % YF_TRAIT_MIX < YF_TRAIT_REPEAT;
    variants++;
    if (!has_new_module && !has_new_traits && !getenv("YF_TEST_ALL_VARIANTS"))
        return NULL;

    static char log[1 << 16];
    const char *options[16] = {target};
    memcpy(options + 1, given, count * sizeof *given);
    hiprtcProgram program;
    size_t code_bytes = 0, log_bytes = 0;
    assert_int_equal(REAL(hiprtcCreateProgram, &program, text, "yuvfuse.hip", 0, NULL, NULL), 0);
    if (REAL(hiprtcCompileProgram, program, count + 1, options) == HIPRTC_SUCCESS)
        REAL(hiprtcGetCodeSize, program, &code_bytes);
    REAL(hiprtcGetProgramLogSize, program, &log_bytes);
    if (log_bytes < sizeof log)
        REAL(hiprtcGetProgramLog, program, log);
    REAL(hiprtcDestroyProgram, &program);
    builds++;
    return code_bytes ? NULL : log;
}

/* Pairs of formats that cannot be converted are refused, and that is all. */
static void prepare(const yf_job *job)
{
    yf_error error;
    if (yf_prepare(context, job, 1, &error) != YF_OK && error.status != YF_ERROR_INVALID)
        fail_msg("%s", error.message);
}

static void prepare_every_kind(yf_image src, yf_format format, uint8_t *memory)
{
    static const yf_job kinds[] = {
        {.dst = {.width = 64, .height = 32}},
        {.dst = {.width = 32, .height = 16}, .filter = YF_FILTER_LINEAR},
        {.dst = {.width = 40, .height = 24}, .filter = YF_FILTER_LINEAR},
        {.dst = {.width = 40, .height = 24}},
        {.dst = {.width = 40, .height = 24}, .src.orientation = YF_TURN_90},
        {.dst = {.width = 40, .height = 24}, .warp = {{1, 0.1, 0, 0, 1}, YF_DST_TO_SRC}},
        {.dst = {.width = 40, .height = 24},
         .warp = {{1, 0, 0, 0, 1, 0, 0.01, 0, 1}, YF_DST_TO_SRC}},
    };
    const bool stays_yuv = yf_format_describe(src.format)->model == YF_MODEL_YUV &&
                           yf_format_describe(format)->model == YF_MODEL_YUV;
    for (size_t i = 0; i < (stays_yuv ? 8 : 4) * COUNT(kinds); i++) {
        yf_job job = kinds[i / 4 % COUNT(kinds)];
        src.orientation = job.src.orientation;
        job.src = src;
        job.dst = tagged(yf_image_packed(format, job.dst.width, job.dst.height, memory + i % 2));
        job.chroma = i / 2 % 2;
        job.dst.matrix = i < 4 * COUNT(kinds) ? job.dst.matrix : YF_MATRIX_BT601;
        prepare(&job);
        job.src.alpha = YF_ALPHA_OPACITY;
        if (yf_format_describe(src.format)->has_alpha)
            prepare(&job);
    }
}

static void variants_build(NO_STATE)
{
    enum { ROOM = 1 << 16 };
    uint8_t *memory = lend(new_block(2UL * ROOM, (block_placement){0}));
    for (int src = 1; src < FORMAT_COUNT; src++)
        for (int dst = 1; dst < FORMAT_COUNT; dst++)
            prepare_every_kind(tagged(yf_image_packed(src, 64, 32, memory)), dst, memory + ROOM);
    print_message("built %d of %d variants\n", builds, variants);
    assert_true(builds > 0);
}

static void random_jobs_find_no_other(NO_STATE)
{
    const int known = variants;
    for (int i = 0; i < 20000; i++, free_blocks()) {
        const yf_job job = draw_job();
        prepare(&job);
        if (variants != known) {
            print_job(&job);
            fail_msg("the sweep has missed %s", explain(&job));
        }
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(variants_build), TEST(random_jobs_find_no_other)};
    if (argc < 3 || !(compiler = dlopen(argv[1], RTLD_NOW | RTLD_DEEPBIND)))
        return 2;
    wants_traits = argc > 3;
    snprintf(target, sizeof target, "--offload-arch=%s", argv[2]);
    stand_in_on_compile = compile;
    return RUN_ON_DEVICE(tests, 2, ((char *[]){argv[0], "hip"}));
}
