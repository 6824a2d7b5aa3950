/* What the video tests need of the system. host_posix.c and host_windows.c each implement it. */
#ifndef TESTS_HOST_H
#define TESTS_HOST_H

#include <stdbool.h>

/* Makes an empty folder the working directory, until it is left and removed. */
bool enter_scratch(void);
bool leave_scratch(void);

/* Runs a line of a POSIX shell, and returns whether that succeeded. */
bool run_in_shell(const char *command);

/* The name of a new pipe that gives a file's bytes, or that nobody writes if `file` is NULL. It
 * ends in "fifo". */
const char *pipe_from(const char *file);

int count_descriptors(void);

#endif
