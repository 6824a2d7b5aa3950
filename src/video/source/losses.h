/* The part of a scan that finds what is lost, and counts it for scan_losses. */
#ifndef YF_VIDEO_LOSSES_H
#define YF_VIDEO_LOSSES_H

#include "video/source/lookahead.h"

/* Notes any hole before the next packet, and sets its `is_faulty` if damage may reach into it. */
yf_status find_losses(yf_scan *scan, yf_inspected *next, yf_error *error);

/* For a packet that gives no frame and keeps no place. */
void count_lost(yf_scan *scan, const yf_inspected *each);

#endif
