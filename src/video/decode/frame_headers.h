/* What the frame headers of VP8, VP9 and AV1 say. Their key frames state their sequences. */
#ifndef YF_VIDEO_FRAME_HEADERS_H
#define YF_VIDEO_FRAME_HEADERS_H

#include "video/source/syntax/sequence.h"

yf_sequence_header sequence_of_vp8(yf_span key_frame);
yf_sequence_header sequence_of_vp9(yf_span key_frame);

/* From the payloads of the sequence header, and of the frame header of a shown key frame. */
yf_sequence_header sequence_of_av1(yf_span header, yf_span key_frame);

enum { VP9_SLOTS = 8 };

/* A bit for each reference that a frame replaces. */
unsigned vp9_refreshed_slots(yf_span frame);

/* The reference that it shows again, or -1 if it is a frame to decode. */
int vp9_shown_slot(yf_span frame);

#endif
