#include "video/colour/icc.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include <libavutil/intreadwrite.h>

enum { HEADER_BYTES = 128, TABLE_START = 132, ENTRY_BYTES = 12, TYPE_BYTES = 8 };

typedef struct span {
    const uint8_t *data;
    size_t size;
} span;

/* Empty if the profile has no such tag. */
static span find_tag(span profile, const char *signature)
{
    const size_t room = (profile.size - TABLE_START) / ENTRY_BYTES;
    const size_t count = FFMIN(AV_RB32(profile.data + HEADER_BYTES), room);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *entry = profile.data + TABLE_START + i * ENTRY_BYTES;
        const size_t offset = AV_RB32(entry + 4), size = AV_RB32(entry + 8);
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

static double fixed_point(const uint8_t *bytes) { return (int32_t)AV_RB32(bytes) / 65536.0; }

/* A profile gives red, green and blue as CIE XYZ, adapted to a D50 white. */
static bool has_colorants(span profile, const double colorants[3][3])
{
    static const char *const signatures[] = {"rXYZ", "gXYZ", "bXYZ"};
    for (int c = 0; c < 3; c++) {
        const span tag = find_tag(profile, signatures[c]);
        for (ptrdiff_t i = 0; i < 3; i++)
            if (!holds(tag, "XYZ ", 12) ||
                fabs(fixed_point(tag.data + TYPE_BYTES + 4 * i) - colorants[c][i]) > 0.005)
                return false;
    }
    return true;
}

static enum AVColorPrimaries primaries_of(span profile)
{
    static const struct {
        enum AVColorPrimaries primaries;
        double colorants[3][3];
    } known[] = {
        {AVCOL_PRI_SMPTE432,
         {{0.515, 0.241, -0.001}, {0.292, 0.692, 0.042}, {0.157, 0.067, 0.784}}},
        {AVCOL_PRI_SMPTE431,
         {{0.486, 0.227, -0.001}, {0.324, 0.710, 0.043}, {0.154, 0.063, 0.783}}},
        {AVCOL_PRI_BT2020, {{0.673, 0.279, -0.002}, {0.166, 0.675, 0.030}, {0.125, 0.046, 0.797}}},
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(known); i++)
        if (has_colorants(profile, known[i].colorants))
            return known[i].primaries;
    return AVCOL_PRI_UNSPECIFIED;
}

/* The light that a curve makes of a signal, or NaN if it cannot be read. The curve is a power, a
 * table, or a power with a straight piece near black. */
static double light_of(span curve, double signal)
{
    const size_t fields = TYPE_BYTES + 4;
    if (holds(curve, "curv", 4)) {
        const size_t count = AV_RB32(curve.data + TYPE_BYTES);
        if (count > (curve.size - fields) / 2)
            return NAN;
        if (count <= 1)
            return pow(signal, count ? AV_RB16(curve.data + fields) / 256.0 : 1);
        const double place = signal * (double)(count - 1), part = place - floor(place);
        const uint8_t *below = curve.data + fields + 2 * (size_t)place;
        return ((1 - part) * AV_RB16(below) + part * AV_RB16(below + 2)) / UINT16_MAX;
    }
    if (!holds(curve, "para", 8))
        return NAN;
    const uint8_t *terms = curve.data + fields;
    const int function = AV_RB16(curve.data + TYPE_BYTES);
    if (function == 0)
        return pow(signal, fixed_point(terms));
    if (function < 3 || !holds(curve, "para", 24))
        return NAN;
    if (signal < fixed_point(terms + 16))
        return signal * fixed_point(terms + 12);
    return pow(signal * fixed_point(terms + 4) + fixed_point(terms + 8), fixed_point(terms));
}

/* The curve that is nearest in a shadow and at half of the signal. An HDR curve is near none. */
static enum AVColorTransferCharacteristic transfer_of(span curve)
{
    static const struct {
        enum AVColorTransferCharacteristic transfer;
        double shadow, middle; /* the light of signals 0.1 and 0.5 */
    } known[] = {
        {AVCOL_TRC_IEC61966_2_1, 0.01002, 0.2140},
        {AVCOL_TRC_GAMMA22, 0.00631, 0.2176},
        {AVCOL_TRC_BT709, 0.00398, 0.1895},
        {AVCOL_TRC_SMPTE428, 0.00251, 0.1649},
        {AVCOL_TRC_LINEAR, 0.1, 0.5},
    };
    const double shadow = light_of(curve, 0.1), middle = light_of(curve, 0.5);
    enum AVColorTransferCharacteristic nearest = AVCOL_TRC_UNSPECIFIED;
    double least = 2;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(known); i++) {
        const double distance =
            fabs(log(shadow / known[i].shadow)) + 4 * fabs(log(middle / known[i].middle));
        if (distance < least) {
            least = distance;
            nearest = known[i].transfer;
        }
    }
    return nearest;
}

void icc_read_tags(const uint8_t *profile, size_t size, yf_colour_tags *tags)
{
    if (size < TABLE_START)
        return;
    const span whole = {profile, size};
    const enum AVColorPrimaries primaries = primaries_of(whole);
    const enum AVColorTransferCharacteristic transfer = transfer_of(find_tag(whole, "gTRC"));
    if (primaries != AVCOL_PRI_UNSPECIFIED && transfer != AVCOL_TRC_UNSPECIFIED) {
        tags->primaries = primaries;
        tags->transfer = transfer;
    }
}
