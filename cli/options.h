/* Turns arguments into a request. Most options are the library's settings. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "request.h"

/* Bits, since an option may serve several. */
enum command { CONVERT = 1, PROBE = 2, LIST = 4, SELFTEST = 8 };

/* argv[0] is the command's name. Returns 0, or an exit status after printing why. Free
 * request->settings either way. */
int parse_request(enum command command, int argc, char **argv, struct request *request);

void print_options(enum command command);

#endif
