/* The parts of `yuvfuse selftest`. Each adds to the report. `portable` is a context on cpu:c, whose
 * results are taken as right. */
#ifndef CLI_CHECKS_H
#define CLI_CHECKS_H

#include <yuvfuse/yuvfuse.h>

/* Runs a job for each kernel. */
void check_kernels(yf_context *context, yf_context *portable);

/* Decodes a clip of each codec, and then the user's own files. */
void check_decoders(yf_context *context, yf_context *portable, char *const *files, int count);

#endif
