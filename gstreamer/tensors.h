/* NNStreamer's caps for tensors. Their dimensions go from the innermost axis out, so that an NCHW
 * tensor is "W:H:C:N". */
#ifndef YF_GST_TENSORS_H
#define YF_GST_TENSORS_H

#include <stdbool.h>

#include <gst/gst.h>
#include <yuvfuse/offers.h>

#define TENSORS "other/tensors"

GstStructure *any_tensor(void);

/* Refuses dimensions that are malformed. No tensor suits a structure that has such. */
bool check_dimensions(const GstStructure *structure, yf_error *error);

/* Appends a yf_offer for each way in which a picture can fill the tensor of a structure. */
void read_tensor_offers(const GstStructure *structure, yf_memory memory, GArray *offers);

/* The tensor of one picture, with its batch of one. */
yf_tensor tensor_of(const yf_image *image, const yf_settings *settings);

/* Whether the structure admits the tensor's type and shape. */
bool takes_tensor(const GstStructure *structure, const yf_tensor *tensor);

/* Sets the dimensions, unless the structure has them in a spelling of its own. */
void write_dimensions(GstStructure *structure, const yf_tensor *tensor);

#endif
