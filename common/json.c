#include "json.h"

#include <math.h>

void json_string(FILE *file, const char *before, const char *key, const char *text)
{
    fprintf(file, "%s\"%s\": \"", before, key);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(file, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    fputc('"', file);
}

static void write_number(FILE *file, double value)
{
    if (isfinite(value))
        fprintf(file, "%.15g", value == 0 ? 0 : value); /* never -0 */
    else
        fputs("null", file);
}

void json_number(FILE *file, const char *before, const char *key, double value)
{
    fprintf(file, "%s\"%s\": ", before, key);
    write_number(file, value);
}

void json_numbers(FILE *file, const char *before, const char *key, const double *values, int count)
{
    fprintf(file, "%s\"%s\": [", before, key);
    for (int i = 0; i < count; i++) {
        fputs(i ? ", " : "", file);
        write_number(file, values[i]);
    }
    fputc(']', file);
}

void json_bool(FILE *file, const char *before, const char *key, int value)
{
    fprintf(file, "%s\"%s\": %s", before, key, value ? "true" : "false");
}
