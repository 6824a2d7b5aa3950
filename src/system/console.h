/* What a program needs of the shell that started it. The libraries use none of this. */
#ifndef YF_CONSOLE_H
#define YF_CONSOLE_H

#include <stdio.h>

#include "system/files.h"

/* Call this first. Afterwards the arguments are spelt as paths.h takes them, and the standard
 * streams carry bytes as they are, which a terminal shows as UTF-8. */
void yf_start_program(int *argc, char ***argv);

bool yf_is_terminal(yf_standard_stream stream);

/* As fopen, and as fmemopen for writing, whose text is whole and ends in a zero once it is closed.
 */
FILE *yf_open_stream(const char *path, const char *mode);
FILE *yf_open_text(char *text, size_t capacity);

/* How many bytes the first letter takes, or 0 if it is a control character or not UTF-8. For one
 * thread at a time. */
size_t yf_printable_length(const char *text);

/* Turns `size` bytes of UTF-16 that begin with a byte order mark into UTF-8, for which twice as
 * many bytes are enough. It may change the source. Returns the new size, or a negated errno. */
int64_t yf_from_utf16(char *source, size_t size, char *text);

/* ---- Interrupts ---- */

/* From now on Ctrl-C, a request to end and the loss of the terminal call `handler` with a number
 * that is not 0. It may do only what a signal handler may. A closed pipe, or the limit on a file's
 * size, fails a write. */
void yf_catch_interrupts(void (*handler)(int number));

/* For a handler: from that much later on, a write to standard output that waits for its reader
 * fails as if the pipe were closed. */
void yf_break_stalled_output(unsigned seconds);

/* Ends the process as that interrupt would have, so that a shell's loop or script stops too. */
void yf_end_by_interrupt(int number);

#endif
