/* The pictures of a HEIC or AVIF file as libheif puts them together, from tiles and alpha. */
#ifndef YF_VIDEO_COMPOSITE_H
#define YF_VIDEO_COMPOSITE_H

#include "video/pictures/item.h"

typedef struct yf_composite yf_composite;

/* `items` is borrowed, and `kind` names the file for the refusal of a build without libheif.
 * `composite` is to be closed whatever the result. */
yf_status composite_open(yf_composite **composite, const yf_heif_items *items, const char *kind,
                         int threads, int64_t *count, yf_error *error);

/* Decodes a picture as it is stored, and tells which item it is. The primary one comes first. */
yf_status composite_decode(yf_composite *composite, int64_t index, AVFrame *frame,
                           const yf_heif_item **item, yf_error *error);

/* Takes NULL too. */
void composite_close(yf_composite *composite);

#endif
