#include "values.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each take_ function advances `*text` past what it reads, and only if it succeeds. */

static bool take_char(const char **text, const char *any_of)
{
    const bool found = **text && strchr(any_of, **text);
    *text += found;
    return found;
}

static bool take_integer(const char **text, double low, double high, int64_t *value)
{
    char *end = NULL;
    errno = 0;
    const int64_t read = strtoll(*text, &end, 10);
    if (end == *text || errno || (double)read < low || (double)read > high)
        return false;
    *value = read;
    *text = end;
    return true;
}

static bool take_int32(const char **text, double low, double high, int32_t *value)
{
    int64_t wide = 0;
    if (!take_integer(text, low, high, &wide))
        return false;
    *value = (int32_t)wide;
    return true;
}

/* A decimal or a fraction, such as 1/255, that a float can hold. */
static bool take_number(const char **text, double *value)
{
    char *end = NULL;
    *value = strtod(*text, &end);
    if (end != *text && *end == '/')
        *value /= strtod(end + 1, &end);
    if (end == *text || !(fabs(*value) <= FLT_MAX))
        return false;
    *text = end;
    return true;
}

static bool read_numbers(const char *text, struct numbers *numbers)
{
    numbers->count = 0;
    do {
        if (numbers->count == MOST_NUMBERS ||
            !take_number(&text, &numbers->values[numbers->count++]))
            return false;
    } while (take_char(&text, ","));
    return !*text;
}

static bool is_within(const struct value_kind *kind, double value)
{
    return value >= kind->low && value <= kind->high;
}

static bool parse_switch(const struct value_kind *kind, const char *text, void *field)
{
    (void)kind, (void)text;
    *(bool *)field = true;
    return true;
}

static bool parse_text(const struct value_kind *kind, const char *text, void *field)
{
    (void)kind;
    *(const char **)field = text;
    return *text != '\0';
}

struct word choice_word(const struct value_kind *choice, int value)
{
    const char *text = value >= choice->low ? choice->expected : "";
    for (int i = (int)choice->low; i < value && *text; i++) {
        text += strcspn(text, "|");
        take_char(&text, "|");
    }
    struct word word;
    snprintf(word.text, sizeof word.text, "%.*s", (int)strcspn(text, "|"), text);
    return word;
}

static bool parse_choice(const struct value_kind *kind, const char *text, void *field)
{
    for (int32_t value = (int32_t)kind->low;; value++) {
        const struct word word = choice_word(kind, value);
        if (!word.text[0])
            return false;
        if (!strcmp(word.text, text)) {
            memcpy(field, &value, sizeof value);
            return true;
        }
    }
}

static bool parse_chosen_text(const struct value_kind *kind, const char *text, void *field)
{
    return parse_choice(kind, text, &(int32_t){0}) && parse_text(kind, text, field);
}

/* As in FFmpeg, the "le" may be left out. */
static bool parse_format(const struct value_kind *kind, const char *text, void *field)
{
    (void)kind;
    char longer[64];
    snprintf(longer, sizeof longer, "%sle", text);
    const yf_format format = yf_format_by_name(yf_format_by_name(text) ? text : longer);
    *(yf_format *)field = format;
    return format != YF_FORMAT_NONE;
}

static bool parse_int32(const struct value_kind *kind, const char *text, void *field)
{
    return take_int32(&text, kind->low, kind->high, field) && !*text;
}

static bool parse_int64(const struct value_kind *kind, const char *text, void *field)
{
    return take_integer(&text, kind->low, kind->high, field) && !*text;
}

static bool parse_double(const struct value_kind *kind, const char *text, void *field)
{
    return take_number(&text, field) && !*text && is_within(kind, *(double *)field);
}

/* Never 0, which the library would take for the default. */
static bool parse_float(const struct value_kind *kind, const char *text, void *field)
{
    double value = 0;
    const bool ok = parse_double(kind, text, &value) && fabs(value) >= FLT_MIN;
    *(float *)field = ok ? (float)value : 0;
    return ok;
}

/* Seconds, perhaps after minutes and hours. */
static bool parse_time(const struct value_kind *kind, const char *text, void *field)
{
    double *seconds = field, part = 0;
    int parts = 0;
    *seconds = 0;
    do {
        if (++parts > 3 || *text == '-' || !take_number(&text, &part))
            return false;
        *seconds = *seconds * 60 + part;
    } while (take_char(&text, ":"));
    return !*text && is_within(kind, *seconds);
}

static bool parse_triple(const struct value_kind *kind, const char *text, void *field)
{
    struct numbers numbers;
    if (!read_numbers(text, &numbers) || (numbers.count != 1 && numbers.count != 3))
        return false;
    for (int c = 0; c < 3; c++) {
        const double value = numbers.values[c % numbers.count];
        if (!is_within(kind, value))
            return false;
        ((float *)field)[c] = (float)value;
    }
    return true;
}

static bool parse_background(const struct value_kind *kind, const char *text, void *field)
{
    yf_job *job = field;
    job->background = strcmp(text, "none") == 0 ? YF_BACKGROUND_NONE : YF_BACKGROUND_COLOR;
    if (job->background == YF_BACKGROUND_NONE)
        return true;
    if (!strcmp(text, "white") || !strcmp(text, "black"))
        text = *text == 'w' ? "255" : "0";
    if (!take_char(&text, "#"))
        return parse_triple(kind, text, job->background_color);
    const unsigned long rgb = strtoul(text, NULL, 16);
    for (int c = 0; c < 3; c++)
        job->background_color[c] = (float)(rgb >> (16 - 8 * c) & 255);
    return strspn(text, "0123456789abcdefABCDEF") == 6 && !text[6];
}

static bool parse_divisors(const struct value_kind *kind, const char *text, void *field)
{
    const float *values = field;
    return parse_triple(kind, text, field) && isnormal(values[0]) && isnormal(values[1]) &&
           isnormal(values[2]);
}

/* `low` is how many of the sides must be there. */
static bool parse_size(const struct value_kind *kind, const char *text, void *field)
{
    struct pair *size = field;
    *size = (struct pair){0};
    int sides = take_int32(&text, 1, YF_MAX_SIDE, &size->first);
    if (!take_char(&text, "xX"))
        return false;
    sides += take_int32(&text, 1, YF_MAX_SIDE, &size->second);
    return !*text && sides >= kind->low;
}

/* 30000/1001, 4:3, 25 or 29.97. */
static bool parse_ratio(const struct value_kind *kind, const char *text, void *field)
{
    struct pair *ratio = field;
    *ratio = (struct pair){0, 1};
    if (!take_int32(&text, 0, kind->high, &ratio->first))
        return false;
    if (take_char(&text, "/:"))
        return take_int32(&text, 1, kind->high, &ratio->second) && !*text && ratio->first > 0;
    if (take_char(&text, ".")) {
        for (; isdigit((unsigned char)*text); text++) {
            if (ratio->first > kind->high || ratio->second > kind->high)
                return false;
            *ratio = (struct pair){ratio->first * 10 + *text - '0', ratio->second * 10};
        }
    }
    return !*text && ratio->first > 0;
}

static bool parse_rect(const struct value_kind *kind, const char *text, void *field)
{
    int32_t v[4];
    for (int i = 0; i < 4; i++)
        if ((i && !take_char(&text, ",")) ||
            !take_int32(&text, i < 2 ? kind->low : 1, kind->high, &v[i]))
            return false;
    *(yf_rect *)field = yf_make_rect(v[0], v[1], v[2], v[3]);
    return !*text;
}

/* There are either `low` or `high` of them. */
static bool parse_numbers(const struct value_kind *kind, const char *text, void *field)
{
    struct numbers *numbers = field;
    return read_numbers(text, numbers) &&
           (numbers->count == (int)kind->low || numbers->count == (int)kind->high);
}

static bool parse_preset(const struct value_kind *kind, const char *text, void *field)
{
    (void)kind;
    return (*(const yf_preset **)field = yf_preset_by_name(text));
}

static bool parse_box(const struct value_kind *kind, const char *text, void *field)
{
    const struct numbers *box = field;
    return parse_numbers(kind, text, field) && box->values[2] > 0 && box->values[3] > 0;
}

static bool parse_points(const struct value_kind *kind, const char *text, void *field)
{
    struct numbers *numbers = field;
    return read_numbers(text, numbers) && is_within(kind, numbers->count) &&
           numbers->count % 2 == 0;
}

static bool parse_slice(const struct value_kind *kind, const char *text, yf_selection *select)
{
    select->has_start = take_integer(&text, kind->low, kind->high, &select->start);
    if (!take_char(&text, ":"))
        return false;
    select->has_stop = take_integer(&text, kind->low, kind->high, &select->stop);
    const bool has_step =
        take_char(&text, ":") && take_integer(&text, kind->low, kind->high, &select->step);
    return !*text && !(has_step && select->step == 0);
}

static bool parse_frames(const struct value_kind *kind, const char *text, void *field)
{
    yf_selection *select = field;
    free((void *)select->indices);
    *select = (yf_selection){.from = select->from,
                             .until = select->until,
                             .rate = select->rate,
                             .evenly = select->evenly};
    if (strchr(text, ':'))
        return parse_slice(kind, text, select);

    int64_t *indices = calloc(strlen(text) / 2 + 1, sizeof *indices);
    select->indices = indices;
    do {
        if (!indices ||
            !take_integer(&text, kind->low, kind->high, &indices[select->index_count++]))
            return false;
    } while (take_char(&text, ","));
    return !*text;
}

/* clang-format off */
const struct value_kind
switch_value      = {parse_switch},
text_value        = {parse_text, "a value that is not empty"},
output_kind_value = {parse_chosen_text, "npy|png|jpg|y4m|mp4|mkv|raw|yuv"},
preset_value      = {parse_preset, "a name that `yuvfuse presets` lists"},
fraction_value    = {parse_float, "a number from 0.01 to 1", 0.01, 1},
format_value      = {parse_format, "a name that `yuvfuse formats` lists"},
plane_value       = {parse_int32, "0, 1 or 2", 0, 2},
track_value       = {parse_int32, "a whole number from 0 to 1000", 0, 1000},
rows_value        = {parse_int32, "a whole number from 1 to 65536", 1, 65536},
threads_value     = {parse_int32, "a whole number from 1 to 1024", 1, 1024},
count_value       = {parse_int64, "a whole number from 1 to 16777216", 1, 0x1p24},
scale_value       = {parse_float, "a finite number other than 0", -FLT_MAX, FLT_MAX},
nits_value        = {parse_float, "a number from 1 to 10000", 1, 10000},
positive_value    = {parse_double, "a finite number above 0", FLT_MIN, FLT_MAX},
time_value        = {parse_time, "seconds or [H:]M:S, from 0 on", 0, FLT_MAX},
later_time_value  = {parse_time, "seconds or [H:]M:S, above 0", FLT_MIN, FLT_MAX},
colour_value      = {parse_triple, "one or three numbers from 0 to 255", 0, 255},
background_value  = {parse_background, "white, black, none, #rrggbb, or one or three numbers from 0 to 255",
                     0, 255},
triple_value      = {parse_triple, "one or three finite numbers", -FLT_MAX, FLT_MAX},
divisors_value    = {parse_divisors, "one or three finite numbers other than 0", -FLT_MAX, FLT_MAX},
size_value        = {parse_size, "WxH, with sides from 1 to 32768", 2},
loose_size_value  = {parse_size, "WxH, Wx or xH, with sides from 1 to 32768", 1},
ratio_value       = {parse_ratio, "a ratio above 0, such as 25, 1.5 or 30000/1001", 0, 1e8},
rect_value        = {parse_rect, "X,Y,W,H in whole pixels, with W and H above 0", -1e9, 1e9},
matrix_value      = {parse_numbers, "6 or 9 finite numbers", 6, 9},
box_value         = {parse_box, "CX,CY,W,H,DEGREES, with W and H above 0", 5, 5},
quad_value        = {parse_numbers, "the X,Y of 4 corners", 8, 8},
points_value      = {parse_points, "the X,Y of 2 to 256 points", 4, MOST_NUMBERS},
frames_value      = {parse_frames, "START:STOP[:STEP] with a step other than 0, or indices I,J,...",
                     -0x1p62, 0x1p62},

anchor_choice    = {parse_choice, "center|topleft"},
border_choice    = {parse_choice, "constant|replicate"},
channels_choice  = {parse_choice, "rgb|bgr|gray"},
chroma_choice    = {parse_choice, "interpolate|repeat"},
decoder_choice   = {parse_choice, "auto|software|hardware"},
dtype_choice     = {parse_choice, "u8|i8|f16|bf16|f32"},
fields_choice    = {parse_choice, "progressive|tff|bff"},
filter_choice    = {parse_choice, "nearest|linear|cubic|area|linear-aa|cubic-aa|lanczos-aa",
                    YF_FILTER_NEAREST},
fit_choice       = {parse_choice, "stretch|letterbox|cover|shrink|yolox|scrfd|sam|torchvision|transformers"},
flip_choice      = {parse_choice, "horizontal|vertical", FLIP_HORIZONTAL},
layout_choice    = {parse_choice, "hwc|chw"},
matrix_choice    = {parse_choice, "bt601|bt709|bt2020|smpte240m|fcc|ycgco|derived", YF_MATRIX_BT601},
primaries_choice = {parse_choice, "bt709|bt2020|p3|dci-p3|bt470bg|smpte170m|bt470m", YF_PRIMARIES_BT709},
range_choice     = {parse_choice, "limited|full", YF_RANGE_LIMITED},
rotation_choice  = {parse_choice, "0|90|180|270"},
siting_choice    = {parse_choice, "left|center|topleft"},
tonemap_choice   = {parse_choice, "auto|off|on"},
transfer_choice  = {parse_choice, "sdr|pq|hlg"};
/* clang-format on */
