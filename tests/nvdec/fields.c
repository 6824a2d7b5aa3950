/* Macroblocks are raw samples, or skipped. Names are those of ITU-T H.264, 7.3. */
#include "fields.h"

#include <stdio.h>

#include "support/harness.h"

enum { COLUMNS = 6, ROWS = 2, FRAMES = 12, KEY_INTERVAL = 6, MACROBLOCK_BYTES = 384 };

typedef struct stream {
    FILE *file;
    unsigned byte, bits, zeros;
    uint32_t noise;
} stream;

static void put_bits(stream *out, int count, uint32_t value)
{
    while (count--) {
        out->byte = out->byte << 1 | (value >> count & 1);
        if (++out->bits < 8)
            continue;
        if (out->zeros >= 2 && out->byte <= 3) {
            fputc(3, out->file);
            out->zeros = 0;
        }
        fputc((int)out->byte, out->file);
        out->zeros = out->byte ? 0 : out->zeros + 1;
        out->byte = out->bits = 0;
    }
}

/* An Exp-Golomb code. */
static void put_code(stream *out, uint32_t value)
{
    put_bits(out, 2 * (31 - __builtin_clz(value + 1)) + 1, value + 1);
}

static void align(stream *out) { put_bits(out, (int)(8 - out->bits) % 8, 0); }

static void begin_unit(stream *out, uint32_t header)
{
    fwrite("\0\0\0\1", 4, 1, out->file);
    put_bits(out, 8, header);
}

static void end_unit(stream *out)
{
    put_bits(out, 1, 1);
    align(out);
}

static void put_parameter_sets(stream *out, bool has_timing)
{
    begin_unit(out, 0x67);
    put_bits(out, 24, 0x4d001e); /* main profile, level 3 */
    put_bits(out, 3, 7);         /* the first set, 4 bits of frame_num, pic_order_cnt_type 0 */
    put_code(out, 2);            /* 6 bits of the order count */
    put_code(out, 2);            /* max_num_ref_frames */
    put_bits(out, 1, 0);
    put_code(out, COLUMNS - 1);
    put_code(out, ROWS - 1);
    put_bits(out, 5, 0x05);             /* fields, no MBAFF, no crop, and a VUI */
    put_bits(out, 9, has_timing << 1U); /* that has only pic_struct_present_flag */
    end_unit(out);
    begin_unit(out, 0x68);
    put_bits(out, 16, 0xce38); /* CAVLC, and all else as it is by default */
    end_unit(out);
}

static void put_timing(stream *out, bool is_bottom)
{
    begin_unit(out, 0x06);
    put_bits(out, 24, 0x010104U | (1U + is_bottom) << 4);
    end_unit(out);
}

static void put_field(stream *out, uint32_t frame, uint32_t field, bool is_bottom)
{
    const uint32_t frame_num = frame % KEY_INTERVAL;
    const bool is_idr = !frame_num && !field;
    begin_unit(out, is_idr ? 0x65 : 0x41);
    put_code(out, 0);
    put_code(out, is_idr ? 7 : 5); /* slice_type */
    put_code(out, 0);
    put_bits(out, 6, frame_num << 2 | 2 | is_bottom);
    if (is_idr)
        put_code(out, frame);
    put_bits(out, 6, 2 * frame_num + field);
    put_bits(out, is_idr ? 3 : 4, 1); /* the references as they are, and no slice_qp_delta */
    for (uint32_t macroblock = 0; macroblock < COLUMNS * ROWS; macroblock++) {
        const uint32_t skipped = !is_idr && (macroblock + frame) % 3 && macroblock < COLUMNS;
        if (!is_idr)
            put_code(out, skipped);
        macroblock += skipped;
        put_code(out, is_idr ? 25 : 30); /* I_PCM */
        align(out);
        for (int i = 0; i < MACROBLOCK_BYTES; i++) {
            out->noise = out->noise * 1664525 + 1013904223;
            put_bits(out, 8, 16 + (out->noise >> 24) % 220);
        }
    }
    end_unit(out);
}

void write_field_pictures(const char *name, bool is_bottom_first, bool has_timing)
{
    stream out = {fopen(name, "wb")};
    assert_non_null(out.file);
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        if (frame % KEY_INTERVAL == 0)
            put_parameter_sets(&out, has_timing);
        for (uint32_t field = 0; field < 2; field++) {
            if (has_timing)
                put_timing(&out, field != is_bottom_first);
            put_field(&out, frame, field, field != is_bottom_first);
        }
    }
    assert_int_equal(fclose(out.file), 0);
}
