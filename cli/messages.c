#include "messages.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <wctype.h>

#include "request.h"

static const double REDRAW_SECONDS = 0.2;

static bool is_quiet, has_progress_line;

void be_quiet(void) { is_quiet = true; }

/* A file's name may hold anything, and must neither steer the terminal nor forge a line. */
static void print_as_text(const char *text)
{
    while (*text) {
        wchar_t letter;
        const int length = mbtowc(&letter, text, MB_CUR_MAX);
        if (length > 0 && !iswcntrl(letter)) {
            fwrite(text, 1, length, stderr);
            text += length;
        } else {
            fprintf(stderr, "\\x%02x", (unsigned char)*text++);
        }
    }
}

static void print_line(const char *format, va_list arguments)
{
    char text[2 * PATH_MAX];
    vsnprintf(text, sizeof text, format, arguments);
    fputs(has_progress_line ? "\r\033[Kyuvfuse: " : "yuvfuse: ", stderr);
    print_as_text(text);
    fputc('\n', stderr);
    has_progress_line = false;
}

void notice(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!is_quiet)
        print_line(format, arguments);
    va_end(arguments);
}

int failure(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    return EXIT_FAILURE;
}

int wrong_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    return EXIT_USAGE;
}

/* The fields that options can get wrong in ways that only the library can tell. */
static const struct {
    const char *field, *words;
} rewordings[] = {
    {"crop.x", "the X of --crop"},
    {"crop.y", "the Y of --crop"},
    {"crop.width", "the width of --crop"},
    {"crop.height", "the height of --crop"},
    {"placed.x", "the X of --place"},
    {"placed.y", "the Y of --place"},
    {"placed.width", "the width of --place"},
    {"placed.height", "the height of --place"},
    {"warp.matrix", "the warp's matrix"},
    {"filter", "--filter"},
    {"device", "--device"},
    {"normalize", "--scale, --mean or --std"},
    {"denormalize", "--input-scale, --input-mean or --input-std"},
    {"src.format", "the input's format"},
    {"src.width", "the input's width"},
    {"src.height", "the input's height"},
    {"dst.format", "the output's format"},
    {"dst", "the output"},
};

/* The library names a field at the start of a clause, as in "filter is". */
static size_t reword_field(const char *text, FILE *out)
{
    for (size_t i = 0; i < sizeof rewordings / sizeof *rewordings; i++) {
        const size_t length = strlen(rewordings[i].field);
        if (!strncmp(text, rewordings[i].field, length) && !strncmp(text + length, " is ", 4)) {
            fputs(rewordings[i].words, out);
            return length;
        }
    }
    return 0;
}

int library_failure(const yf_error *error)
{
    if (error->status != YF_ERROR_INVALID)
        return failure("%s", error->message);

    /* Which job of a batch it was means nothing to the user. */
    const char *colon = error->job >= 0 ? strstr(error->message, ": ") : NULL;
    const char *start = colon ? colon + 2 : error->message;
    char text[2 * sizeof error->message] = "";
    FILE *out = fmemopen(text, sizeof text - 1, "w");
    if (!out)
        return wrong_usage("%s", start);
    for (const char *c = start; *c; c++) {
        if ((c == start || c[-1] == ' ') && !strstr(c, ": ")) /* before which is a file's name */
            c += reword_field(c, out);
        fputc(*c, out);
    }
    fclose(out);
    return wrong_usage("%s", text);
}

void show_progress(int64_t frames, int64_t total)
{
    static double began, drawn;
    static int64_t frames_before;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    const double now = (double)clock.tv_sec + (double)clock.tv_nsec / 1e9;
    if (began == 0) {
        began = drawn = now;
        frames_before = frames;
    }
    if (is_quiet || now - drawn < REDRAW_SECONDS)
        return;
    drawn = now;
    if (!isatty(STDERR_FILENO))
        return;

    const double rate = (double)(frames - frames_before) / (now - began);
    if (total >= frames) {
        const int64_t left = (int64_t)((double)(total - frames) / rate + 0.5);
        fprintf(stderr, "\rframe %" PRId64 " of %" PRId64 ", %.1f fps, %" PRId64 ":%02d left\033[K",
                frames, total, rate, left / 60, (int)(left % 60));
    } else {
        fprintf(stderr, "\rframe %" PRId64 ", %.1f fps\033[K", frames, rate);
    }
    fflush(stderr);
    has_progress_line = true;
}
