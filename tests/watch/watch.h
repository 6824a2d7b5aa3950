/* Stands between a copy of the library and what it calls: the heap, threads, and any GPU's driver.
 * It keeps a ledger of what the library holds, and refuses calls on demand. Calls by the test
 * itself, by FFmpeg and within a driver are not seen. */
#ifndef TESTS_WATCH_H
#define TESTS_WATCH_H

#include <stdbool.h>
#include <stdint.h>

typedef enum supplier { HEAP, DRIVER, SUPPLIERS } supplier;

typedef struct holdings {
    int64_t taken; /* ever */
    int64_t count, bytes;
} holdings;

/* Blocks of the heap; or a driver's buffers, modules, events and references. */
holdings held_from(supplier from);

/* Refuses the call that comes after `passing` others. Calls that give something back always pass.
 */
void refuse_after(int passing);

/* Refuses every call of a driver, as for a GPU that has gone. */
void lose_the_device(void);

/* Ends both. Returns the function that was refused last, or NULL. */
const char *stop_refusing(void);

/* ---- For the wrappers ---- */

bool refuses(supplier from, const char *function);
void note_taken(supplier from, uintptr_t handle, uint64_t bytes);

/* False if it was not held. */
bool note_given_back(supplier from, uintptr_t handle);

#endif
