#include "interrupt.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 2 };

static yf_reader *_Atomic watched;
static yf_writer *_Atomic watched_writer;
static atomic_int caught, handlers_running;
static atomic_long caught_at;

void pass_on_interrupt(void)
{
    if (caught) {
        signal(caught, SIG_DFL);
        raise(caught);
    }
}

static void catch_signal(int number, void (*handler)(int))
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

/* A write to a pipe that nobody empties would wait for ever. It starts again after this signal,
 * and then finds a closed pipe. */
static void break_stalled_output(int number)
{
    (void)number;
    int ends[2];
    if (poll(&(struct pollfd){STDOUT_FILENO, POLLOUT}, 1, 0) != 0) {
        alarm(1);
    } else if (pipe(ends) == 0) {
        close(ends[0]);
        dup2(ends[1], STDOUT_FILENO);
    }
}

/* Signals often come in pairs, to the process and to its group. Only one that comes seconds later
 * means that the user will not wait. */
static void handle(int number)
{
    handlers_running++;
    if (!caught) {
        caught_at = time(NULL);
        caught = number;
        catch_signal(SIGALRM, break_stalled_output);
        alarm(PATIENCE_SECONDS);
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
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as under nohup */
        catch_signal(SIGHUP, handle);
    catch_signal(SIGINT, handle);
    catch_signal(SIGTERM, handle);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool was_interrupted(void) { return caught != 0; }
