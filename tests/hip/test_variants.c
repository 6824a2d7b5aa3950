/* Builds kernel variants with the real hipRTC, which needs no GPU for that: enough to have every
 * module, and with `traits` every type and layout of destination, but patches only of floats. With
 * YF_TEST_ALL_VARIANTS set, all of them.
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
#include "sweep.h"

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
    const long bits = strtol(strstr(text, traits) + strlen(traits), NULL, 10) % YF_TRAIT_MIX;
    const bool is_other_patches =
        bits >= YF_TRAIT_PATCHES + YF_TRAIT_CHANNEL && (bits & YF_TRAIT_TYPE) != YF_DTYPE_F32;
    const bool has_new_traits =
        wants_traits && is_first_with(text, traits) && bits < YF_TRAIT_REPEAT && !is_other_patches;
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

static void variants_build(NO_STATE)
{
    sweep_variants(prepare_if_valid);
    print_message("built %d of %d variants\n", builds, variants);
    assert_true(builds > 0);
}

static void random_jobs_find_no_other(NO_STATE)
{
    const int known = variants;
    for (int i = 0; i < 20000; i++, free_blocks()) {
        const yf_job job = draw_job();
        prepare_if_valid(&job);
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
