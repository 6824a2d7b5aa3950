/* Many threads on the program's one context. */
#ifndef TESTS_CROWD_H
#define TESTS_CROWD_H

enum { CROWD = 8 };

/* Each thread converts batches and items of its own, on its stream, for YF_TEST_ROUNDS rounds.
 * Fails the test unless every round gives the right pixels. */
void check_crowd(void *const streams[CROWD]);

#endif
