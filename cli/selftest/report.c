#include "report.h"

#include <stdarg.h>
#include <stdio.h>

enum { NAME_WIDTH = 36 };

static int passed, failed, skipped;

void report_heading(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    putchar('\n');
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
    fflush(stdout);
}

void begin_check(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("  ");
    const int length = vprintf(format, arguments);
    printf("%*s", length < NAME_WIDTH ? NAME_WIDTH - length : 1, "");
    va_end(arguments);
    fflush(stdout);
}

static void YF_PRINTF(2, 0)
    print_verdict(const char *verdict, const char *format, va_list arguments)
{
    printf("%-8s ", verdict);
    vprintf(format, arguments);
    putchar('\n');
    fflush(stdout);
}

void pass_check(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_verdict("ok", format, arguments);
    va_end(arguments);
    passed++;
}

void fail_check(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_verdict("FAILED", format, arguments);
    va_end(arguments);
    failed++;
}

void skip_check(const char *reason)
{
    printf("%-8s %s\n", "skipped", reason);
    skipped++;
}

void judge_check(struct difference difference, yf_format format, const char *how)
{
    if (difference.largest <= allowed_difference(format))
        pass_check("%s", how);
    else
        fail_check("%s differs by up to %.3g codes, and %.3g on average", how, difference.largest,
                   difference.mean);
}

bool end_report(void)
{
    printf("\n%d passed, %d failed, %d skipped.\n", passed, failed, skipped);
    fflush(stdout);
    return !failed;
}
