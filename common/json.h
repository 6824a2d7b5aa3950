/* Writes JSON values, for the benchmark and the command line. */
#ifndef COMMON_JSON_H
#define COMMON_JSON_H

#include <stdio.h>

/* Each writes `before`, then "key": and the value. A number that is not finite becomes null. */
void json_string(FILE *file, const char *before, const char *key, const char *text);
void json_number(FILE *file, const char *before, const char *key, double value);
void json_numbers(FILE *file, const char *before, const char *key, const double *values, int count);
void json_bool(FILE *file, const char *before, const char *key, int value);

#endif
