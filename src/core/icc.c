/* Recognises the ICC profiles that stand for wide primaries, as a phone's Display P3 does. */
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "core/h273.h"

enum { HEADER_BYTES = 128, TABLE_START = 132, ENTRY_BYTES = 12, TYPE_BYTES = 8 };

typedef struct span {
    const uint8_t *data;
    size_t size;
} span;

static uint32_t big16(const uint8_t *bytes) { return (uint32_t)bytes[0] << 8 | bytes[1]; }

static uint32_t big32(const uint8_t *bytes) { return big16(bytes) << 16 | big16(bytes + 2); }

/* Empty if the profile has no such tag. */
static span find_tag(span profile, const char *signature)
{
    const size_t room = (profile.size - TABLE_START) / ENTRY_BYTES;
    const size_t count = big32(profile.data + HEADER_BYTES);
    for (size_t i = 0; i < count && i < room; i++) {
        const uint8_t *entry = profile.data + TABLE_START + i * ENTRY_BYTES;
        const size_t offset = big32(entry + 4), size = big32(entry + 8);
        if (!memcmp(entry, signature, 4) && offset <= profile.size && size <= profile.size - offset)
            return (span){profile.data + offset, size};
    }
    return (span){0};
}

/* Whether a tag is of this type, with at least `bytes` after the type's own. */
static bool holds(span tag, const char *type, size_t bytes)
{
    return tag.size >= TYPE_BYTES + bytes && !memcmp(tag.data, type, 4);
}

static double fixed_point(const uint8_t *bytes) { return (int32_t)big32(bytes) / 65536.0; }

/* A profile gives red, green and blue as CIE XYZ, adapted to a D50 white. */
static bool has_colorants(span profile, const double colorants[3][3])
{
    static const char *const signatures[] = {"rXYZ", "gXYZ", "bXYZ"};
    for (int c = 0; c < 3; c++) {
        const span tag = find_tag(profile, signatures[c]);
        for (size_t i = 0; i < 3; i++)
            if (!holds(tag, "XYZ ", 12) ||
                fabs(fixed_point(tag.data + TYPE_BYTES + 4 * i) - colorants[c][i]) > 0.005)
                return false;
    }
    return true;
}

static int32_t primaries_of(span profile)
{
    static const struct {
        int32_t primaries;
        double colorants[3][3];
    } known[] = {
        {YF_H273_P3, {{0.515, 0.241, -0.001}, {0.292, 0.692, 0.042}, {0.157, 0.067, 0.784}}},
        {YF_H273_DCI_P3, {{0.486, 0.227, -0.001}, {0.324, 0.710, 0.043}, {0.154, 0.063, 0.783}}},
        {YF_H273_BT2020, {{0.673, 0.279, -0.002}, {0.166, 0.675, 0.030}, {0.125, 0.046, 0.797}}},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (has_colorants(profile, known[i].colorants))
            return known[i].primaries;
    return YF_UNSPECIFIED;
}

/* The light that a curve makes of a signal, or NaN if it cannot be read. The curve is a power, a
 * table, or a power with a straight piece near black. */
static double light_of(span curve, double signal)
{
    const size_t fields = TYPE_BYTES + 4;
    if (holds(curve, "curv", 4)) {
        const size_t count = big32(curve.data + TYPE_BYTES);
        if (count > (curve.size - fields) / 2)
            return NAN;
        if (count <= 1)
            return pow(signal, count ? big16(curve.data + fields) / 256.0 : 1);
        const double place = signal * (double)(count - 1), part = place - floor(place);
        const uint8_t *below = curve.data + fields + 2 * (size_t)place;
        return ((1 - part) * big16(below) + part * big16(below + 2)) / UINT16_MAX;
    }
    if (!holds(curve, "para", 8))
        return NAN;
    const uint8_t *terms = curve.data + fields;
    const uint32_t function = big16(curve.data + TYPE_BYTES);
    if (function == 0)
        return pow(signal, fixed_point(terms));
    if (function < 3 || !holds(curve, "para", 24))
        return NAN;
    if (signal < fixed_point(terms + 16))
        return signal * fixed_point(terms + 12);
    return pow(signal * fixed_point(terms + 4) + fixed_point(terms + 8), fixed_point(terms));
}

/* The curve that is nearest in a shadow and at half of the signal. An HDR curve is near none. */
static int32_t transfer_of(span curve)
{
    static const struct {
        int32_t transfer;
        double shadow, middle; /* the light of signals 0.1 and 0.5 */
    } known[] = {
        {YF_H273_SRGB, 0.01002, 0.2140},  {YF_H273_GAMMA22, 0.00631, 0.2176},
        {YF_H273_BT709, 0.00398, 0.1895}, {YF_H273_GAMMA26, 0.00251, 0.1649},
        {YF_H273_LINEAR, 0.1, 0.5},
    };
    const double shadow = light_of(curve, 0.1), middle = light_of(curve, 0.5);
    int32_t nearest = YF_UNSPECIFIED;
    double least = 2;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        const double distance =
            fabs(log(shadow / known[i].shadow)) + 4 * fabs(log(middle / known[i].middle));
        if (distance < least) {
            least = distance;
            nearest = known[i].transfer;
        }
    }
    return nearest;
}

void yf_tags_from_profile(yf_tags *tags, const void *profile, size_t size)
{
    const bool is_hdr = tags->transfer == YF_H273_PQ || tags->transfer == YF_H273_HLG;
    if (size < TABLE_START || tags->primaries != YF_UNSPECIFIED || is_hdr)
        return;
    const span whole = {profile, size};
    const int32_t primaries = primaries_of(whole);
    const int32_t transfer = transfer_of(find_tag(whole, "gTRC"));
    if (primaries != YF_UNSPECIFIED && transfer != YF_UNSPECIFIED) {
        tags->primaries = primaries;
        tags->transfer = transfer;
    }
}
