#include "bytes.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WILD = 255 };

static const uint8_t *next, *end;

void start_taking(const uint8_t *data, size_t size)
{
    next = data;
    end = size ? data + size : data;
}

int take_below(int count) { return next < end ? *next++ % count : 0; }

bool take_one_in(int n) { return take_below(n) == n - 1; }

int64_t take_wild_int(void)
{
    uint64_t bits = 0;
    if (take_one_in(4)) {
        for (int i = 0; i < 8; i++)
            bits = bits << 8 | take_below(256);
        return (int64_t)bits;
    }
    bits = (uint64_t)1 << take_below(64); /* every limit is near a power of two */
    bits += take_below(5) - 2;
    return (int64_t)(take_one_in(3) ? -bits : bits);
}

int32_t take_int(int low, int high)
{
    const int byte = take_below(256);
    return byte == WILD ? (int32_t)take_wild_int() : low + byte % (high - low + 1);
}

double take_real(double low, double high)
{
    static const double limits[] = {0, NAN, INFINITY, FLT_MAX, FLT_MIN, DBL_MAX, DBL_MIN, 1e-9};
    const int byte = take_below(256);
    if (byte < WILD - 1)
        return low + (high - low) * (byte % 129) / 128;
    const int64_t bits = take_wild_int();
    double value = byte == WILD ? (double)bits : limits[take_below(8)];
    if (take_one_in(4))
        memcpy(&value, &bits, sizeof value);
    return take_one_in(2) ? -value : value;
}

void require(bool holds, const char *condition, const char *file, int line)
{
    if (holds)
        return;
    dprintf(STDERR_FILENO, "%s:%d: false: %s\n", file, line, condition);
    abort();
}
