/* yuvfuse convert, for settings that make one tensor of a clip. */
#ifndef CLI_TENSOR_H
#define CLI_TENSOR_H

#include "request.h"

/* Returns the exit status. */
int convert_to_tensor(const struct request *request, yf_notify *notify);

#endif
