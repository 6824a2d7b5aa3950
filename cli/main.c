#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "bench.h"
#include "commands.h"
#include "messages.h"
#include "options.h"
#include "system/console.h"
#include "system/quote.h"

static const struct subcommand {
    const char *name, *arguments, *summary;
    enum command options;
    int (*run)(const struct request *request); /* NULL for bench, which reads its own arguments */
} subcommands[] = {
    {"convert", "INPUT... -o OUTPUT [OPTION]...", "Turn video into tensors, pictures or video",
     CONVERT, run_convert},
    {"probe", "INPUT [--json]", "Show what is tagged, and what is guessed", PROBE, run_probe},
    {"devices", "[--json]", "List devices, and why any is missing", LIST, run_devices},
    {"formats", "[--json]", "List pixel formats", LIST, run_formats},
    {"presets", "[--json]", "List presets for well-known models", LIST, run_presets},
    {"bench", "[--device D] [--json]", "Time conversions beside a plain copy"},
    {"selftest", "[FILE]... [--device D]", "Check devices, decoders and bridges against the CPU",
     SELFTEST, run_selftest},
    {0},
};

static const char EXAMPLES[] =
    "\nINPUT is a file, a URL, a pattern such as frame%03d.png or '*.png', or - for a pipe.\n"
    "\nExamples:\n"
    "  yuvfuse convert in.mp4 -o x.npy --size 640x640 --fit letterbox --dtype f16 --layout chw\n"
    "  yuvfuse convert in.mp4 -o frame%03d.png --fps 1\n"
    "  yuvfuse convert in.nv12 --input-format nv12 --input-size 1920x1080 -o out.mp4 --size x720\n"
    "  yuvfuse convert rtsp://door.local/main -o door.mp4 --segment 10:00 --reconnect inf\n";

static void print_overview(FILE *file)
{
    fprintf(file, "Usage:\n");
    for (const struct subcommand *sub = subcommands; sub->name; sub++)
        fprintf(file, "  yuvfuse %-8s %-30s %s\n", sub->name, sub->arguments, sub->summary);
    fprintf(file, "  yuvfuse --version\n%s\n`yuvfuse COMMAND --help` lists a command's options.\n",
            EXAMPLES);
}

static int run_subcommand(const struct subcommand *sub, int argc, char **argv)
{
    if (!sub->run)
        return bench_main("yuvfuse bench", argc, argv, (const struct peer *[]){NULL});

    struct request request;
    int status = parse_request(sub->options, argc, argv, &request);
    if (!status && request.help) {
        printf("Usage: yuvfuse %s %s\n%s.\n", sub->name, sub->arguments, sub->summary);
        print_options(sub->options);
        if (sub->options == CONVERT)
            fputs(EXAMPLES, stdout);
    } else if (!status && sub->options == LIST && request.input_count) {
        status = wrong_usage("%s takes no argument, but got '%s'", sub->name,
                             YF_QUOTE(request.input_names[0]));
    } else if (!status) {
        if (request.quiet)
            be_quiet();
        yf_silence_ffmpeg();
        status = sub->run(&request);
    }
    yf_settings_free(request.settings);
    free_map_file(&request.map);
    return status;
}

static int run(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (argc == 3 && !strcmp(argv[1], "help")) {
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    const char *word = argv[1];
    for (const struct subcommand *sub = subcommands; sub->name; sub++)
        if (!strcmp(word, sub->name))
            return run_subcommand(sub, argc - 1, argv + 1);

    if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help"))
        print_overview(stdout);
    else if (!strcmp(word, "--version"))
        printf("yuvfuse %s\n", yf_version());
    else
        return wrong_usage("unknown command '%s'; see `yuvfuse --help`", YF_QUOTE(word));
    return 0;
}

int main(int argc, char **argv)
{
    yf_start_program(&argc, &argv);
    hide_secrets_of(argv);
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ); /* so that lines of several processes do not mix */
    const int status = run(argc, argv);
    if (!status && (fflush(stdout) || ferror(stdout)))
        return failure("standard output: cannot write it: %s", strerror(errno));
    return status;
}
