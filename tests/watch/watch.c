#include "watch.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_HELD = 1 << 16 };

typedef struct ledger {
    holdings sum;
    struct entry {
        uintptr_t handle;
        int64_t bytes;
    } entries[MOST_HELD];
} ledger;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ledger ledgers[SUPPLIERS];
static struct refusal {
    bool is_pending, is_lost;
    int passing;
    const char *function;
} refusal;

holdings held_from(supplier from)
{
    pthread_mutex_lock(&lock);
    const holdings sum = ledgers[from].sum;
    pthread_mutex_unlock(&lock);
    return sum;
}

void note_taken(supplier from, uintptr_t handle, uint64_t bytes)
{
    ledger *own = &ledgers[from];
    pthread_mutex_lock(&lock);
    if (own->sum.count == MOST_HELD)
        abort();
    own->entries[own->sum.count++] = (struct entry){handle, (int64_t)bytes};
    own->sum.bytes += (int64_t)bytes;
    own->sum.taken++;
    pthread_mutex_unlock(&lock);
}

bool note_given_back(supplier from, uintptr_t handle)
{
    ledger *own = &ledgers[from];
    pthread_mutex_lock(&lock);
    int64_t i = own->sum.count - 1;
    while (i >= 0 && own->entries[i].handle != handle)
        i--;
    if (i >= 0) {
        own->sum.bytes -= own->entries[i].bytes;
        own->entries[i] = own->entries[--own->sum.count];
    }
    pthread_mutex_unlock(&lock);
    return i >= 0;
}

static const char *replace_refusal(struct refusal next)
{
    pthread_mutex_lock(&lock);
    const char *function = refusal.function;
    refusal = next;
    pthread_mutex_unlock(&lock);
    return function;
}

void refuse_after(int passing) { replace_refusal((struct refusal){true, .passing = passing}); }
void lose_the_device(void) { replace_refusal((struct refusal){.is_lost = true}); }
const char *stop_refusing(void) { return replace_refusal((struct refusal){0}); }

bool refuses(supplier from, const char *function)
{
    pthread_mutex_lock(&lock);
    const bool is_refused =
        (refusal.is_pending && refusal.passing-- == 0) || (refusal.is_lost && from == DRIVER);
    if (is_refused)
        refusal.function = function;
    pthread_mutex_unlock(&lock);
    return is_refused;
}
