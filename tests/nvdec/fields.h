/* H.264 whose fields are pictures of their own, which x264 cannot make. */
#ifndef TESTS_NVDEC_FIELDS_H
#define TESTS_NVDEC_FIELDS_H

#include <stdbool.h>

/* Twelve frames of 96x64, of noise, with a key frame every six. With `has_timing`, each field says
 * in an SEI which it is. */
void write_field_pictures(const char *name, bool is_bottom_first, bool has_timing);

#endif
