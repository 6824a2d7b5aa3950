/* The table of options, from which come the parser and the help. */
#ifndef CLI_FLAGS_H
#define CLI_FLAGS_H

#include "values.h"

/* Bits, since an option may serve several. */
enum command { CONVERT = 1, PROBE = 2, LIST = 4 };

/* A row with no kind is a heading, which also says what commands the rows below it serve. */
struct flag {
    const char *name;
    const struct value_kind *kind;
    size_t field;
    const char *placeholder; /* default: a choice's words */
    const char *help;
    unsigned commands;
};

enum { MOST_FLAGS = 128 };

/* It ends with a row that has no name. */
extern const struct flag flags[MOST_FLAGS];

bool serves(const struct flag *flag, enum command command);
void print_flags(enum command command);

#endif
