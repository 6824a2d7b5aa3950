#include "settings/values.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <yuvfuse/presets.h>

#include "plan/names.h"

/* ---- Pieces. Each advances `*text` past what it reads, and only if it succeeds. ---- */

static bool take_char(const char **text, const char *any_of)
{
    const bool found = **text && strchr(any_of, **text);
    *text += found;
    return found;
}

static bool take_integer(const char **text, double low, double high, double *value)
{
    char *end = NULL;
    errno = 0;
    const double read = (double)strtoll(*text, &end, 10);
    if (end == *text || errno || read < low || read > high)
        return false;
    *value = read;
    *text = end;
    return true;
}

/* strtod wants the locale's decimal point, which the program may have set to a comma. So it gets
 * the digits with no point, and an exponent that makes up for that. */
static bool take_decimal(const char **text, double *value)
{
    static const char digits[] = "0123456789";
    const char *at = *text + strspn(*text, " ");
    const bool is_negative = *at == '-';
    take_char(&at, "+-");
    const int whole = (int)strspn(at, digits);
    const char *decimals = at + whole + (at[whole] == '.');
    const int places = (int)strspn(decimals, digits);
    const char *end = decimals + places;
    double exponent = 0;
    char plain[400];
    if (!(whole + places) || (take_char(&end, "eE") && !take_integer(&end, -999, 999, &exponent)) ||
        snprintf(plain, sizeof plain, "%.*s%.*se%d", whole, at, places, decimals,
                 (int)exponent - places) >= (int)sizeof plain)
        return false;
    *value = (is_negative ? -1 : 1) * strtod(plain, NULL);
    *text = end;
    return true;
}

/* A decimal, or a fraction such as 1/255, that a float can hold. */
static bool take_number(const char **text, double *value)
{
    double divisor = 1;
    if (!take_decimal(text, value) || (take_char(text, "/") && !take_decimal(text, &divisor)))
        return false;
    *value /= divisor;
    return fabs(*value) <= FLT_MAX;
}

int yf_read_numbers(const char *text, double *numbers, int most)
{
    int count = 0;
    do {
        if (count == most || !take_number(&text, &numbers[count++]))
            return 0;
    } while (take_char(&text, ","));
    return *text ? 0 : count;
}

static bool is_within(const yf_value_kind *kind, double value)
{
    return value >= kind->low && value <= kind->high;
}

/* ---- Words and text ---- */

const char *yf_word_of(const yf_value_kind *kind, int32_t value)
{
    if (value < kind->low || !(kind->word || kind->words))
        return NULL;
    if (kind->word)
        return kind->word(value);
    const char *const *word = kind->words;
    for (int32_t each = (int32_t)kind->low; *word && each < value; each++)
        word++;
    return *word;
}

static bool parse_word(const yf_value_kind *kind, const char *text, yf_value *value)
{
    const char *word;
    for (int32_t each = (int32_t)kind->low; (word = yf_word_of(kind, each)); each++) {
        value->few[0] = each;
        if (!strcmp(word, text))
            return true;
    }
    return false;
}

/* As in FFmpeg, the "le" may be left out. */
static bool parse_format(const yf_value_kind *kind, const char *text, yf_value *value)
{
    char longer[64];
    snprintf(longer, sizeof longer, "%sle", text);
    return parse_word(kind, text, value) || parse_word(kind, longer, value);
}

static bool parse_text(const yf_value_kind *kind, const char *text, yf_value *value)
{
    (void)kind, (void)value;
    return *text != '\0';
}

static const char *format_name(int32_t format)
{
    const yf_format_info *info = yf_format_describe((yf_format)format);
    return info ? info->name : NULL;
}

static const char *preset_name(int32_t index)
{
    const yf_preset *preset = yf_preset_at((size_t)index);
    return preset ? preset->name : NULL;
}

/* ---- Numbers ---- */

static bool parse_integer(const yf_value_kind *kind, const char *text, yf_value *value)
{
    return take_integer(&text, kind->low, kind->high, value->few) && !*text;
}

/* Never 0, which a job would take for the default. */
static bool parse_number(const yf_value_kind *kind, const char *text, yf_value *value)
{
    return yf_read_numbers(text, value->few, 1) && is_within(kind, value->few[0]) &&
           fabs(value->few[0]) >= FLT_MIN;
}

static bool parse_time(const yf_value_kind *kind, const char *text, yf_value *value)
{
    double part = 0;
    int parts = 0;
    do {
        if (++parts > 3 || *text == '-' || !take_number(&text, &part))
            return false;
        value->few[0] = value->few[0] * 60 + part;
    } while (take_char(&text, ":"));
    return !*text && is_within(kind, value->few[0]);
}

/* "inf" is no limit, which the library's structs write as 0. */
static bool parse_limit(const yf_value_kind *kind, const char *text, yf_value *value)
{
    return !strcmp(text, "inf") ||
           (kind->type == YF_TYPE_TIME ? parse_time : parse_number)(kind, text, value);
}

/* One number stands for all three. */
static bool parse_triple(const yf_value_kind *kind, const char *text, yf_value *value)
{
    double *numbers = value->few;
    value->count = yf_read_numbers(text, numbers, 3);
    if (value->count == 1)
        numbers[1] = numbers[2] = numbers[0];
    return value->count % 2 && is_within(kind, numbers[0]) && is_within(kind, numbers[1]) &&
           is_within(kind, numbers[2]);
}

static bool parse_divisors(const yf_value_kind *kind, const char *text, yf_value *value)
{
    const double *numbers = value->few;
    return parse_triple(kind, text, value) && isnormal((float)numbers[0]) &&
           isnormal((float)numbers[1]) && isnormal((float)numbers[2]);
}

/* The word "none" leaves the count at 0. */
static bool parse_backdrop(const yf_value_kind *kind, const char *text, yf_value *value)
{
    if (!strcmp(text, "none"))
        return true;
    if (!strcmp(text, "white") || !strcmp(text, "black"))
        text = *text == 'w' ? "255" : "0";
    if (!take_char(&text, "#"))
        return parse_triple(kind, text, value);
    const unsigned long rgb = strtoul(text, NULL, 16);
    for (; value->count < 3; value->count++)
        value->few[value->count] = (double)(rgb >> (16 - 8 * value->count) & 255);
    return strspn(text, "0123456789abcdefABCDEF") == 6 && !text[6];
}

/* `low` is how many of the sides must be there. One that is not stays 0. */
static bool parse_size(const yf_value_kind *kind, const char *text, yf_value *value)
{
    int sides = take_integer(&text, 1, YF_MAX_SIDE, &value->few[0]);
    if (!take_char(&text, "xX"))
        return false;
    sides += take_integer(&text, 1, YF_MAX_SIDE, &value->few[1]);
    return !*text && sides >= kind->low;
}

/* Decimals that would overflow a term are dropped, so that any double can be given. */
static bool parse_ratio(const yf_value_kind *kind, const char *text, yf_value *value)
{
    double *terms = value->few;
    terms[1] = 1;
    if (!take_integer(&text, 0, kind->high, &terms[0]))
        return false;
    if (take_char(&text, "/:"))
        return take_integer(&text, 1, kind->high, &terms[1]) && !*text && terms[0] > 0;
    for (const bool has_point = take_char(&text, ".");
         has_point && take_char(&text, "0123456789");) {
        if (fmax(terms[0], terms[1]) <= kind->high) {
            terms[0] = terms[0] * 10 + (text[-1] - '0');
            terms[1] *= 10;
        }
    }
    return !*text && terms[0] > 0;
}

static bool parse_rectangle(const yf_value_kind *kind, const char *text, yf_value *value)
{
    for (int i = 0; i < 4; i++)
        if ((i && !take_char(&text, ",")) ||
            !take_integer(&text, i < 2 ? kind->low : 1, kind->high, &value->few[i]))
            return false;
    return !*text;
}

static bool parse_matrix(const yf_value_kind *kind, const char *text, yf_value *value)
{
    (void)kind;
    value->count = yf_read_numbers(text, value->few, 9);
    return value->count == 6 || value->count == 9;
}

static bool parse_colour_matrix(const yf_value_kind *kind, const char *text, yf_value *value)
{
    bool is_valid = yf_read_numbers(text, value->few, 12) == 12;
    for (int i = 0; i < 12; i++)
        is_valid &= is_within(kind, value->few[i]);
    return is_valid;
}

static bool parse_turned_box(const yf_value_kind *kind, const char *text, yf_value *value)
{
    (void)kind;
    return yf_read_numbers(text, value->few, 5) == 5 && value->few[2] > 0 && value->few[3] > 0;
}

static bool parse_points(const yf_value_kind *kind, const char *text, yf_value *value)
{
    yf_point *points = value->many = malloc((strlen(text) / 4 + 1) * sizeof *points);
    do {
        yf_point point;
        if (!points || !take_number(&text, &point.x) || !take_char(&text, ",") ||
            !take_number(&text, &point.y))
            return false;
        points[value->count++] = point;
    } while (take_char(&text, ","));
    return !*text && is_within(kind, value->count);
}

/* A bound of a slice that is left out is NaN. Past 2^53 they are rounded, where no frame is. */
static bool parse_frames(const yf_value_kind *kind, const char *text, yf_value *value)
{
    if (strchr(text, ':')) {
        for (int part = YF_SLICE_START; part <= YF_SLICE_STEP; part++) {
            value->few[part] = NAN;
            if (part == YF_SLICE_START || take_char(&text, ":"))
                take_integer(&text, kind->low, kind->high, &value->few[part]);
        }
        return !*text && value->few[YF_SLICE_STEP] != 0;
    }
    int64_t *indices = value->many = malloc((strlen(text) / 2 + 1) * sizeof *indices);
    do {
        double index;
        if (!indices || !take_integer(&text, kind->low, kind->high, &index))
            return false;
        indices[value->count++] = (int64_t)index;
    } while (take_char(&text, ","));
    return !*text;
}

/* ---- The kinds ---- */

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define WORDS(first, ...) YF_TYPE_WORD, parse_word, .low = (first), .words = LIST(__VA_ARGS__)
#define TEXT(form) YF_TYPE_TEXT, parse_text, form, "a value that is not empty"
#define WHOLE(low, high) \
    YF_TYPE_INTEGER, parse_integer, "N", "a whole number from " #low " to " #high, low, high

/* clang-format off */
const yf_value_kind
yf_switch         = {YF_TYPE_SWITCH, parse_word, "", .words = LIST("false", "true")},
yf_name           = {TEXT("NAME")},
yf_lens_text      = {TEXT("LENS")},
yf_extension      = {TEXT("KIND")},
yf_device_name    = {TEXT("NAME[:N]")},
yf_ffmpeg_options = {TEXT("K=V,...")},
yf_secret_options = {TEXT("K=V,..."), .is_secret = true},
yf_side           = {WHOLE(1, 32768)},
yf_count          = {WHOLE(1, 16777216)},
yf_row_count      = {WHOLE(1, 65536)},
yf_area           = {YF_TYPE_INTEGER, parse_integer, "N", "a whole number from 1 to 10^15", 1, 1e15},
yf_patch_side     = {WHOLE(1, 1024)},
yf_small_count    = {WHOLE(1, 16)},
yf_tile_count     = {WHOLE(1, 256)},
yf_plane_number   = {WHOLE(0, 2)},
yf_track_number   = {WHOLE(0, 1000)},
yf_thread_count   = {WHOLE(1, 1024)},
yf_file_count     = {WHOLE(1, 4096)},
yf_factor         = {YF_TYPE_NUMBER, parse_number, "S", "a finite number other than 0", -FLT_MAX, FLT_MAX},
yf_portion        = {YF_TYPE_NUMBER, parse_number, "F", "a number from 0.01 to 1", 0.01, 1},
yf_nits           = {YF_TYPE_NUMBER, parse_number, "N", "a number from 1 to 10000", 1, 10000},
yf_white_nits     = {YF_TYPE_NUMBER, parse_number, "N", "a number from 50 to 1000", 50, 1000},
yf_rate           = {YF_TYPE_NUMBER, parse_number, "RATE", "a finite number above 0", 0, FLT_MAX},
yf_seconds        = {YF_TYPE_NUMBER, parse_limit, "SECONDS", "a number above 0", 0, FLT_MAX},
yf_time           = {YF_TYPE_TIME, parse_time, "TIME", "seconds or [H:]M:S, from 0 on", 0, FLT_MAX},
yf_duration       = {YF_TYPE_TIME, parse_limit, "TIME", "seconds or [H:]M:S, from 0 on", 0, FLT_MAX},
yf_later_time     = {YF_TYPE_TIME, parse_limit, "TIME", "seconds or [H:]M:S, above 0", FLT_MIN, FLT_MAX},
yf_triple         = {YF_TYPE_NUMBERS, parse_triple, "V|A,B,C", "one or three finite numbers", -FLT_MAX, FLT_MAX},
yf_divisors       = {YF_TYPE_NUMBERS, parse_divisors, "V|A,B,C", "one or three finite numbers other than 0", -FLT_MAX, FLT_MAX},
yf_colour         = {YF_TYPE_NUMBERS, parse_triple, "V|R,G,B", "one or three numbers from 0 to 255", 0, 255},
yf_backdrop       = {YF_TYPE_COLOR, parse_backdrop, "white|black|none|V|R,G,B|#rrggbb",
                     "white, black, none, #rrggbb, or one or three numbers from 0 to 255", 0, 255},
yf_size           = {YF_TYPE_SIZE, parse_size, "WxH", "WxH, with sides from 1 to 32768", 2},
yf_loose_size     = {YF_TYPE_SIZE, parse_size, "WxH", "WxH, Wx or xH, with sides from 1 to 32768", 1},
yf_shape          = {YF_TYPE_RATIO, parse_ratio, "W:H", "a ratio above 0, such as 4:3 or 1.5", 0, 1e8},
yf_exact_rate     = {YF_TYPE_RATIO, parse_ratio, "RATE", "a ratio above 0, such as 25, 29.97 or 30000/1001", 0, 1e8},
yf_rectangle      = {YF_TYPE_RECT, parse_rectangle, "X,Y,W,H", "X,Y,W,H in whole pixels, each within 16777216, with W and H above 0", -0x1p24, 0x1p24},
yf_matrix_numbers = {YF_TYPE_NUMBERS, parse_matrix, "a,b,c,d,e,f[,g,h,i]", "6 or 9 finite numbers"},
yf_colour_matrix  = {YF_TYPE_NUMBERS, parse_colour_matrix, "a,b,...,l", "12 numbers from -16 to 16", -16, 16},
yf_turned_box     = {YF_TYPE_NUMBERS, parse_turned_box, "CX,CY,W,H,DEGREES", "CX,CY,W,H,DEGREES, with W and H above 0"},
yf_corners        = {YF_TYPE_NUMBERS, parse_points, "X,Y,...", "the X,Y of 4 corners", 4, 4},
yf_points         = {YF_TYPE_NUMBERS, parse_points, "X,Y,...", "the X,Y of 2 or more points", 2, INT32_MAX},
yf_frames         = {YF_TYPE_FRAMES, parse_frames, "START:STOP[:STEP]|I,J,...",
                     "START:STOP[:STEP] with a step other than 0, or indices I,J,...", -0x1p62, 0x1p62},

yf_anchor_word    = {WORDS(0, "center", "topleft")},
yf_axes_word      = {WORDS(0, "hwc", "chw", "cthw", "tchw")},
yf_budget_word    = {WORDS(0, "frame", "clip")},
yf_border_word    = {WORDS(0, "constant", "replicate")},
yf_channels_word  = {WORDS(0, "rgb", "bgr", "gray")},
yf_chroma_word    = {WORDS(0, "interpolate", "repeat")},
yf_decoder_word   = {WORDS(0, "auto", "software", "hardware")},
yf_deinterlace_word = {WORDS(0, "auto", "off", "first", "second", "both")},
yf_keep_word      = {WORDS(0, "newest", "all")},
yf_dtype_word     = {WORDS(0, "u8", "i8", "f16", "bf16", "f32"),
                     .twins = LIST("uint8", "u8", "int8", "i8", "float16", "f16", "half", "f16", "bfloat16", "bf16", "float32", "f32", "float", "f32")},
yf_fields_word    = {WORDS(0, "progressive", "tff", "bff")},
yf_flip_word      = {WORDS(YF_FLIP_HORIZONTAL, "horizontal", "vertical")},
yf_geometry_word  = {WORDS(0, "plain", "trim-padding", "round-sides", "face", "text")},
yf_layout_word    = {WORDS(0, "hwc", "chw")},
yf_matrix_word    = {WORDS(YF_MATRIX_BT601, "bt601", "bt709", "bt2020", "smpte240m", "fcc", "ycgco", "derived")},
yf_primaries_word = {WORDS(YF_PRIMARIES_BT709, "bt709", "bt2020", "p3", "dci-p3", "bt470bg", "smpte170m", "bt470m")},
yf_range_word     = {WORDS(YF_RANGE_LIMITED, "limited", "full"), .twins = LIST("tv", "limited", "pc", "full")},
yf_rotation_word  = {WORDS(0, "0", "90", "180", "270")},
yf_siting_word    = {WORDS(0, "left", "center", "topleft")},
yf_tone_curve_word = {WORDS(YF_TONE_CURVE_BT2390, "bt2390", "bt2446a")},
yf_tonemap_word   = {WORDS(0, "auto", "off", "on")},
yf_transfer_word  = {WORDS(0, "sdr", "pq", "hlg")},
yf_fit_word       = {YF_TYPE_WORD, parse_word, .word = yf_fit_name},
yf_filter_word    = {YF_TYPE_WORD, parse_word, .low = YF_FILTER_NEAREST, .word = yf_filter_name,
                     .twins = LIST("bilinear", "linear-aa", "bicubic", "cubic-aa", "lanczos", "lanczos-aa", "box", "area")},
yf_format_word    = {YF_TYPE_WORD, parse_format, "NAME", "a name that `yuvfuse formats` lists", 1, .word = format_name},
yf_preset_word    = {YF_TYPE_WORD, parse_word, "NAME", .word = preset_name};
/* clang-format on */
