/* The kernel "turn", for a quarter turn at full size. It transposes the source's pixels a band at
 * a time, which costs far less than transposing floats, and hands the upright band to a kernel of
 * the table. That is why it is not in the table itself. */
#ifndef YF_CPU_TURN_H
#define YF_CPU_TURN_H

#include "cpu/kernel.h"

extern const yf_kernel yf_turn_kernel;

#endif
