#include "system/console.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <wctype.h>

void yf_start_program(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc, (void)argv;
    /* Otherwise an output could get the number of a closed standard error, and its messages too. */
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

bool yf_is_terminal(yf_standard_stream stream) { return isatty((int)stream); }

FILE *yf_open_stream(const char *path, const char *mode) { return fopen(path, mode); }

FILE *yf_open_text(char *text, size_t capacity) { return fmemopen(text, capacity, "w"); }

size_t yf_printable_length(const char *text)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    wchar_t letter;
    const int length = mbtowc(&letter, text, MB_CUR_MAX);
    const bool is_printable = length > 0 && !iswcntrl(letter);
    uselocale(before);
    return is_printable ? (size_t)length : 0;
}

int64_t yf_from_utf16(char *source, size_t size, char *text)
{
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    if (decoder == (iconv_t)-1)
        return -errno;
    char *end = text;
    size_t room = 2 * size;
    const bool has_failed = iconv(decoder, &source, &size, &end, &room) == (size_t)-1;
    const int64_t result = has_failed ? -errno : end - text;
    iconv_close(decoder);
    return result;
}

/* ---- Interrupts ---- */

static void catch_signal(int number, void (*handler)(int))
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

void yf_catch_interrupts(void (*handler)(int number))
{
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as under nohup */
        catch_signal(SIGHUP, handler);
    catch_signal(SIGINT, handler);
    catch_signal(SIGTERM, handler);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

/* The write starts again after this signal, and then finds a closed pipe. */
static void close_full_pipe(int number)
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

void yf_break_stalled_output(unsigned seconds)
{
    catch_signal(SIGALRM, close_full_pipe);
    alarm(seconds);
}

void yf_end_by_interrupt(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}
