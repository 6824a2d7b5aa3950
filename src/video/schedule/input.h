/* A caller's yf_input: its mistakes, its copies, and its name in messages. */
#ifndef YF_VIDEO_INPUT_H
#define YF_VIDEO_INPUT_H

#include "video/common.h"

/* Finds the mistakes that can be found without opening it. */
yf_status input_check(const yf_input *input, yf_error *error);

/* Copies all that it points to, but for its bytes. The copy has a name. Free it after a failure
 * too. */
yf_status input_copy(yf_input *copy, const yf_input *input, yf_error *error);
void input_free(yf_input *copy);

/* For name_message. */
const char *input_label(const yf_input *input);

#endif
