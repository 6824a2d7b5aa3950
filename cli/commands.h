/* Each command returns the exit status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "request.h"

int run_convert(const struct request *request);
int run_probe(const struct request *request);
int run_devices(const struct request *request);
int run_formats(const struct request *request);
int run_presets(const struct request *request);
int run_selftest(const struct request *request);

#endif
