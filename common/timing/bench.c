#include "bench.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "report.h"
#include "system/quote.h"

enum { EXIT_USAGE = 2, DEFAULT_ROUNDS = 15, MOST_ROUNDS = 10000 };

struct settings {
    const char *program, *device;
    const struct peer *const *peers;
    char **names;
    int name_count, rounds;
    bool as_json, wants_help;
};

static void print_help(const char *program)
{
    printf(
        "Usage: %s [OPTION]... [WORKLOAD]...\n"
        "Times conversions beside a plain copy, and checks their output.\n\n"
        "  --device D   auto (default), cpu[:c|avx2|avx512|neon], cuda[:N], hip[:N] or opencl[:N]\n"
        "  --rounds N   turns that each contender takes (default %d)\n"
        "  --json       print JSON in place of the table\n\n"
        "A workload's name, or the part before its dash, selects it. The default is every\n"
        "C workload on the CPU, and all the others on a GPU.\n\n",
        program, DEFAULT_ROUNDS);
    for (const struct workload *work = workloads; work->name; work++)
        printf("  %-15s %s\n", work->name, work->summary);
}

static bool has_name(const struct workload *work, const char *name)
{
    const size_t length = strlen(name);
    return !strncasecmp(work->name, name, length) &&
           (work->name[length] == '\0' || work->name[length] == '-');
}

static bool is_selected(const struct workload *work, const struct settings *settings, bool on_gpu)
{
    for (int i = 0; i < settings->name_count; i++)
        if (has_name(work, settings->names[i]))
            return true;
    return !settings->name_count && on_gpu == !work->threads;
}

static bool parse_rounds(const char *text, struct settings *settings)
{
    char *end = NULL;
    const long rounds = strtol(text, &end, 10);
    settings->rounds = (int)rounds;
    if (!*end && rounds >= 1 && rounds <= MOST_ROUNDS)
        return true;
    fprintf(stderr, "%s: --rounds takes a whole number from 1 to %d, not '%s'\n", settings->program,
            MOST_ROUNDS, YF_QUOTE(text));
    return false;
}

static bool parse(int argc, char **argv, struct settings *settings)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'},
        {"rounds", required_argument, NULL, 'r'},
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    argv[0] = (char *)settings->program; /* for getopt's messages */
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'd')
            settings->device = optarg;
        else if (option == 'j')
            settings->as_json = true;
        else if (option == 'h')
            settings->wants_help = true;
        else if (option != 'r' || !parse_rounds(optarg, settings))
            return false;
    }
    settings->names = argv + optind;
    settings->name_count = argc - optind;
    for (int i = 0; i < settings->name_count; i++) {
        const struct workload *work = workloads;
        while (work->name && !has_name(work, settings->names[i]))
            work++;
        if (!work->name) {
            fprintf(stderr, "%s: no workload is named '%s'; --help lists them\n", settings->program,
                    YF_QUOTE(settings->names[i]));
            return false;
        }
    }
    return true;
}

static bool run_workloads(const struct settings *settings, yf_context *context, struct gpu *gpu,
                          yf_error *error)
{
    struct report report = {settings->as_json};
    bool ok = true;
    report_begin(&report, yf_context_device(context));
    for (const struct workload *work = workloads; work->name && error->status == YF_OK; work++) {
        if (!is_selected(work, settings, gpu != NULL))
            continue;
        /* A CPU context has a fixed number of threads. */
        const yf_options options = {settings->device, .threads = work->threads};
        yf_context *sized = gpu ? NULL : yf_open(&options, error);
        if (gpu || sized) {
            struct result result;
            ok &= measure(work, gpu ? context : sized, gpu, settings->peers, settings->rounds,
                          &result);
            report_add(&report, &result);
        }
        yf_close(sized);
    }
    report_end(&report);
    return ok && error->status == YF_OK;
}

int bench_main(const char *program, int argc, char **argv, const struct peer *const *peers)
{
    struct settings settings = {program, .peers = peers, .rounds = DEFAULT_ROUNDS};
    if (!parse(argc, argv, &settings))
        return EXIT_USAGE;
    if (settings.wants_help) {
        print_help(program);
        return EXIT_SUCCESS;
    }

    yf_error error = {0};
    yf_context *context = yf_open(&(yf_options){settings.device}, &error);
    const bool on_gpu = context && yf_context_device(context)->memory == YF_MEMORY_DEVICE;
    struct gpu *gpu = on_gpu ? gpu_open(context, &error) : NULL;
    const bool ok = error.status == YF_OK && run_workloads(&settings, context, gpu, &error);
    if (error.status != YF_OK)
        fprintf(stderr, "%s: %s\n", program, error.message);
    gpu_close(gpu);
    yf_close(context);
    if (error.status == YF_ERROR_INVALID)
        return EXIT_USAGE;
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
