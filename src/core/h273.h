/* The code points of ITU-T H.273 that the core tells apart. */
#ifndef YF_H273_H
#define YF_H273_H

#include <yuvfuse/tags.h>

enum { YF_H273_BT2020 = 9, YF_H273_DCI_P3 = 11, YF_H273_P3 = 12 }; /* primaries */

enum { /* transfers */
       YF_H273_BT709 = 1,
       YF_H273_GAMMA22 = 4,
       YF_H273_GAMMA28 = 5,
       YF_H273_LINEAR = 8,
       YF_H273_SRGB = 13,
       YF_H273_PQ = 16,
       YF_H273_GAMMA26 = 17,
       YF_H273_HLG = 18,
};

#endif
