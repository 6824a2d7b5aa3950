/* SIGINT, SIGTERM and SIGHUP end the inputs, so that what was converted becomes a valid file. */
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include <stdbool.h>

#include <yuvfuse/video.h>

/* Until this is called with NULL, a signal cancels `reader`. A closed pipe, or the limit on a
 * file's size, fails a write. */
void cancel_on_interrupt(yf_reader *reader);

/* A second signal, seconds after the first, ends the process at once. It first removes this
 * writer's temporary files and the one at `path`. Either may be NULL. */
void discard_when_forced(yf_writer *writer, const char *path);

bool was_interrupted(void);

/* Ends the process by the signal that came, if any, so that a shell's loop stops too. */
void pass_on_interrupt(void);

#endif
