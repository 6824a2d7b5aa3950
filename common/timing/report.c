#include "report.h"

#include <math.h>
#include <stdio.h>

#include "json.h"

static bool is_valid(const struct score *score)
{
    return score->failure.status == YF_OK && score->microseconds > 0;
}

/* How many times as fast as `other` we are; 0 if unknown. */
static double speed_over(const struct result *result, const struct score *other)
{
    const struct score *ours = &result->scores[OURS];
    return other && is_valid(other) && is_valid(ours) ? other->microseconds / ours->microseconds
                                                      : 0;
}

static double share_of_copy_rate(const struct result *result)
{
    return result->work->times_host ? 0 : speed_over(result, &result->scores[BASELINE]);
}

static double speed_over_peers(const struct result *result)
{
    const struct score *fastest = NULL;
    for (const struct score *s = result->scores + FIRST_PEER; s < result->scores + result->count;
         s++)
        if (is_valid(s) && (!fastest || s->microseconds < fastest->microseconds))
            fastest = s;
    return speed_over(result, fastest);
}

static void print_cell(double value, int decimals, const char *unit)
{
    char text[32] = "-";
    if (value > 0)
        snprintf(text, sizeof text, "%.*f%s", decimals, value, unit);
    printf(" %8s", text);
}

static void print_row(const struct result *result)
{
    const struct score *scores = result->scores;
    printf("%-14s %-39s", result->work->name, result->work->summary);
    print_cell(scores[OURS].microseconds, 1, "");
    print_cell(scores[BASELINE].microseconds, 1, "");
    print_cell(100 * share_of_copy_rate(result), 0, "%");
    print_cell(speed_over_peers(result), 2, "x");
    printf(" %8s  %s%s\n", result->work->target, result->kernel,
           is_valid(&scores[OURS]) ? "" : " FAILED");

    for (const struct score *s = scores + FIRST_PEER; s < scores + result->count; s++) {
        printf("%s%s ", s == scores + FIRST_PEER ? "                 " : ", ", s->name);
        if (is_valid(s))
            printf("%.0f (%.1f/%.0f)", s->microseconds, s->error.mean, s->error.largest);
        else
            printf("FAILED");
    }
    if (result->count > FIRST_PEER)
        printf("\n");
}

static void print_figure(const char *key, double value, bool is_known)
{
    json_number(stdout, ", ", key, is_known ? round(value * 1e4) / 1e4 : NAN);
}

static void print_object(const struct result *result)
{
    const double share = share_of_copy_rate(result), speed = speed_over_peers(result);
    json_string(stdout, "  {", "name", result->work->name);
    json_string(stdout, ", ", "summary", result->work->summary);
    json_string(stdout, ", ", "kernel", result->kernel);
    json_number(stdout, ", ", "least_bytes", (double)result->least_bytes);
    print_figure("share_of_copy_rate", share, share > 0);
    print_figure("speed_over_fastest_peer", speed, speed > 0);
    printf(", \"contenders\": [");
    for (int i = 0; i < result->count; i++) {
        const struct score *score = &result->scores[i];
        json_string(stdout, i ? ",\n    {" : "\n    {", "name", score->name);
        print_figure("microseconds", score->microseconds, is_valid(score));
        print_figure("mean_error", score->error.mean, is_valid(score) && i != BASELINE);
        print_figure("largest_error", score->error.largest, is_valid(score) && i != BASELINE);
        if (score->failure.status != YF_OK)
            json_string(stdout, ", ", "failure", score->failure.message);
        printf("}");
    }
    printf("]}");
}

void report_begin(const struct report *report, const yf_device *device)
{
    if (report->as_json) {
        json_string(stdout, "{", "device", device->name);
        json_string(stdout, ", ", "description", device->description);
        printf(", \"workloads\": [");
        return;
    }
    printf("%s: %s\n"
           "Median microseconds a call. The base is a plain copy of the least bytes that the work\n"
           "must move; for host time, an empty launch. GPU targets are for an H100. C workloads\n"
           "take one thread unless they say two. Any peers follow each row, with their time and\n"
           "(mean/largest) error in 8-bit codes.\n\n",
           device->name, device->description);
    printf("%54s %8s %8s %8s %8s %8s  %s\n", "", "yuvfuse", "base", "of copy", "vs peer", "target",
           "kernel");
}

void report_add(struct report *report, const struct result *result)
{
    if (report->as_json) {
        printf(report->rows ? ",\n" : "\n");
        print_object(result);
    } else {
        print_row(result);
    }
    report->rows++;
    fflush(stdout);
    for (const struct score *s = result->scores; s < result->scores + result->count; s++)
        if (s->failure.status != YF_OK)
            fprintf(stderr, "%s: %s: %s\n", result->work->name, s->name, s->failure.message);
}

void report_end(const struct report *report)
{
    if (report->as_json)
        printf("\n]}\n");
}
