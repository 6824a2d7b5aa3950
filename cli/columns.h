/* What the header of a list of boxes or matrices says about its columns. */
#ifndef CLI_COLUMNS_H
#define CLI_COLUMNS_H

#include "table.h"

/* How a box's two numbers for one axis are meant. */
enum span { SPAN_EDGES, SPAN_EDGE_AND_SIZE, SPAN_CENTER_AND_SIZE };

/* Each is the index of a cell, or UNSET. */
struct columns {
    int frame;
    int moment; /* a time or a picture's name, which tells frames apart but does not count them */
    int values[9], value_count;
    enum span spans[2];
};

enum header {
    NO_HEADER,
    HEADER,
    HEADER_INCOMPLETE, /* it names some of the columns that are needed, but not all */
    HEADER_AMBIGUOUS,  /* two of its columns could be the same thing */
};

enum header read_header(const struct cells *cells, bool are_boxes, struct columns *columns);

#endif
