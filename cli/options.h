/* Turns arguments into a request. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "flags.h"

/* argv[0] is the command's name. Returns 0, or an exit status after printing why. Free the request
 * either way. */
int parse_request(enum command command, int argc, char **argv, struct request *request);
void free_request(struct request *request);

#endif
