/* Makes an index from the table of an MP4 or MOV file, where that gives what a scan would. */
#ifndef YF_VIDEO_TABLE_H
#define YF_VIDEO_TABLE_H

#include "video/index/catalog.h"

/* The source has been peeked at. Unless it sets `*is_trusted`, the index is to be cleared. */
yf_status table_read(yf_index *index, yf_fetcher *fetcher, const yf_source *source,
                     bool *is_trusted, yf_error *error);

#endif
