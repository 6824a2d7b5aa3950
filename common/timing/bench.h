/* The benchmark as a command, for yuvfuse-bench and for `yuvfuse bench`. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

struct peer;

/* `peers` are lists of peers, and end with NULL. Returns the exit status. */
int bench_main(const char *program, int argc, char **argv, const struct peer *const *peers);

#endif
