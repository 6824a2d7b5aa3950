/* What the library asks of the format table, beyond yuvfuse/formats.h. */
#ifndef YF_PLAN_FORMAT_H
#define YF_PLAN_FORMAT_H

#include <yuvfuse/formats.h>

/* The format whose row equals `wanted` in all but the name, or YF_FORMAT_NONE. */
yf_format yf_format_like(const yf_format_info *wanted);

/* For each colour component of a pass, its index in yf_format_info.component. */
typedef struct yf_order {
    int component[3];
} yf_order;

/* The order in which a format's colour components lie in memory, except that luma comes first. */
yf_order yf_memory_order(yf_format format);

#endif
