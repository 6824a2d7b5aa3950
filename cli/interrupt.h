/* Ctrl-C and the like end the inputs, so that what was converted becomes a valid file. */
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include <stdbool.h>

#include <yuvfuse/video.h>

/* Until this is called with NULL, a signal cancels `reader`. A closed pipe, or the limit on a
 * file's size, fails a write. */
void cancel_on_interrupt(yf_reader *reader);

/* The same for a writer's waits on the network. A second signal, seconds after the first, ends the
 * process at once. */
void cancel_writer_on_interrupt(yf_writer *writer);

bool was_interrupted(void);

/* Ends the process by the signal that came, if any, so that a shell's loop stops too. */
void pass_on_interrupt(void);

#endif
