/* Stands in for libFuzzer under any compiler: it gives a target seeded random bytes. */
#include <inttypes.h>
#include <stdio.h>

#include "bytes.h"
#include "support/random.h"
#include "support/runs.h"

enum { USUAL_INPUTS = 10000 };

int main(int argc, char **argv)
{
    LLVMFuzzerInitialize(&argc, &argv);
    random_run run = random_run_of(USUAL_INPUTS);
    for (uint8_t input[1024]; next_draw(&run);) {
        random_bytes(input, sizeof input);
        LLVMFuzzerTestOneInput(input, sizeof input);
    }
    printf("%" PRIu64 " inputs passed\n", run.end - run.first);
    return 0;
}
