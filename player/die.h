#ifndef PLAYER_DIE_H
#define PLAYER_DIE_H

#include "system/compiler.h"

/* Prints a line on standard error, and exits with 1. Everything in the player fails so. */
_Noreturn void die(const char *format, ...) YF_PRINTF(1, 2);

#endif
