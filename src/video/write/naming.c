#include "video/write/naming.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include <libavutil/avstring.h>
#include <libavutil/common.h>

#include "video/write/file.h"

typedef struct yf_placeholder {
    const char *start, *end; /* NULL if there is none */
    int width;
} yf_placeholder;

static yf_placeholder find_number(const char *pattern)
{
    for (const char *at = own_name(pattern); (at = strchr(at, '%')); at++) {
        const char *end = at + 1;
        int width = 0;
        for (int digits = *end == '0' ? 3 : 1; digits && isdigit((unsigned char)*end); digits--)
            width = 10 * width + *end++ - '0';
        if (end[0] == 'd' && !isalpha((unsigned char)end[1]))
            return (yf_placeholder){at, end + 1, width};
    }
    return (yf_placeholder){0};
}

bool has_number(const char *pattern) { return find_number(pattern).start; }

char *next_numbered_name(const char *pattern, int64_t *number, bool skips_taken)
{
    const yf_placeholder field = find_number(pattern);
    for (;;) {
        char *name = av_asprintf("%.*s%0*" PRId64 "%s", (int)(field.start - pattern), pattern,
                                 field.width, (*number)++, field.end);
        if (!name || !skips_taken || !name_is_taken(name))
            return name;
        av_free(name);
    }
}

bool has_time_codes(const char *pattern)
{
    for (const char *at = own_name(pattern); (at = strchr(at, '%')) && at[1]; at += 2)
        if (strchr("YFHMSTs", at[1]))
            return true;
    return false;
}

char *timed_name(const char *pattern, yf_segment_time moment)
{
    const int64_t milliseconds = llrint(av_clipd(moment.seconds, 0, 1e11) * 1000);
    const time_t whole = (time_t)(milliseconds / 1000);
    const char *own = own_name(pattern), *dot = extension_dot(pattern);
    char text[NAME_MAX + 1] = "", fraction[16] = "";
    struct tm fields;
    if (has_time_codes(pattern)) {
        (moment.is_date ? localtime_r : gmtime_r)(&whole, &fields);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        const size_t length = strftime(text, sizeof text, own, &fields);
#pragma GCC diagnostic pop
        return av_asprintf("%.*s%s", (int)(own - pattern), pattern, length ? text : own);
    }
    if (moment.needs_fraction)
        snprintf(fraction, sizeof fraction, ".%03d", (int)(milliseconds % 1000));
    if (moment.is_date)
        strftime(text, sizeof text, "%Y%m%dT%H%M%S", gmtime_r(&whole, &fields));
    else
        snprintf(text, sizeof text, "%02dh%02dm%02d", (int)(whole / 3600), (int)(whole / 60 % 60),
                 (int)(whole % 60));
    return av_asprintf("%.*s-%s%s%c%s", (int)(dot - pattern), pattern, text, fraction,
                       moment.is_date ? 'Z' : 's', dot);
}

char *segment_pattern(const char *playlist)
{
    const char *own = own_name(playlist), *dot = extension_dot(playlist);
    char stem[3 * NAME_MAX + 1] = "";
    for (const char *at = own; at < dot; at++) {
        const unsigned char letter = (unsigned char)*at;
        const bool is_plain = letter >= 0x80 || isalnum(letter) || strchr("-_.", letter);
        av_strlcatf(stem, sizeof stem, is_plain ? "%c" : "~%02X", letter);
    }
    return av_asprintf("%.*s%s.ts", (int)(own - playlist), playlist, stem);
}
