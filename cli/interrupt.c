#include "interrupt.h"

#include <stdatomic.h>
#include <time.h>

#include "system/console.h"

enum { PATIENCE_SECONDS = 2 };

static yf_reader *_Atomic watched;
static yf_writer *_Atomic watched_writer;
static atomic_int caught, handlers_running;
static atomic_llong caught_at;

void pass_on_interrupt(void)
{
    if (caught)
        yf_end_by_interrupt(caught);
}

/* Signals often come in pairs, to the process and to its group. Only one that comes seconds later
 * means that the user will not wait. */
static void handle(int number)
{
    handlers_running++;
    if (!caught) {
        caught_at = time(NULL);
        caught = number;
        yf_break_stalled_output(PATIENCE_SECONDS); /* or it could wait for ever */
    } else if (time(NULL) - caught_at >= PATIENCE_SECONDS) {
        pass_on_interrupt();
    }
    yf_reader *reader = watched;
    if (reader)
        yf_reader_cancel(reader);
    yf_writer_cancel(watched_writer);
    handlers_running--;
}

/* One on another thread may still hold the last reader or writer. */
static void wait_for_handlers(void)
{
    while (handlers_running)
        ;
}

void cancel_writer_on_interrupt(yf_writer *writer)
{
    watched_writer = writer;
    wait_for_handlers();
}

void cancel_on_interrupt(yf_reader *reader)
{
    watched = reader;
    wait_for_handlers();
    yf_catch_interrupts(handle);
}

bool was_interrupted(void) { return caught != 0; }
