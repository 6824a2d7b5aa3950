/* Prints results as they come, as a table or as one JSON object. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "measure.h"

struct report {
    bool as_json;
    int rows;
};

void report_begin(const struct report *report, const yf_device *device);

/* Failures also go to standard error. */
void report_add(struct report *report, const struct result *result);
void report_end(const struct report *report);

#endif
