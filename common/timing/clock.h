/* The host's clock, and the middle of what it measured. */
#ifndef BENCH_CLOCK_H
#define BENCH_CLOCK_H

#include <stddef.h>

double now_in_microseconds(void);

/* Sorts the values. */
double median_of(double *values, size_t count);

#endif
