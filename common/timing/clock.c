#include "clock.h"

#include <stdlib.h>

#include "system/system.h"

double now_in_microseconds(void) { return (double)yf_nanoseconds() / 1e3; }

static int by_value(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return values[count / 2];
}
