/* The report, on standard output: a heading for each device, and a line for each check. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include <stdbool.h>

#include "samples.h"
#include "system/compiler.h"

void report_heading(const char *format, ...) YF_PRINTF(1, 2);

/* Names the check that is about to run, at once, so that a driver's crash shows where it came. One
 * of the three verdicts below must follow. */
void begin_check(const char *format, ...) YF_PRINTF(1, 2);

void pass_check(const char *format, ...) YF_PRINTF(1, 2);
void fail_check(const char *format, ...) YF_PRINTF(1, 2);

/* For what this machine or this build does not have. */
void skip_check(const char *reason);

/* Passes or fails a check by how far its result lies from the CPU's. `how` says what ran. */
void judge_check(struct difference difference, yf_format format, const char *how);

/* Prints the totals, and returns whether no check has failed. */
bool end_report(void);

#endif
