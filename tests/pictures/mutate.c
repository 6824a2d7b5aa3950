/* Stands in for libFuzzer under any compiler: it spoils the files that it is given, from a seed. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz_pictures.h"
#include "support/random.h"
#include "support/runs.h"

enum { USUAL_INPUTS = 3000, LARGEST_FILE = 1 << 16, HEADERS = 700 };

/* Most formats have their headers at the start, and TIFF often at the end. */
static void spoil(uint8_t *data, int size)
{
    const int reach = one_in(3) || size < HEADERS ? size : HEADERS;
    const int offset = random_int(0, reach - 1);
    uint8_t *byte = data + (one_in(3) ? size - 1 - offset : offset);
    *byte = (uint8_t)ONE_OF(0, 1, 0x7f, 0xff, *byte + 1, *byte - 1, random_int(0, 255));
}

int main(int argc, char **argv)
{
    static uint8_t data[LARGEST_FILE];
    random_run run = random_run_of(USUAL_INPUTS);
    while (argc > 1 && next_draw(&run)) {
        FILE *file = fopen(argv[random_int(1, argc - 1)], "rb");
        if (!file)
            return 1;
        int size = (int)fread(data, 1, sizeof data, file);
        fclose(file);
        size = one_in(8) ? random_int(1, size) : size;
        for (int left = random_int(1, 4); left > 0; left--)
            spoil(data, size);
        uint8_t *exact = malloc((size_t)size); /* so that a read past its end is caught */
        if (!exact)
            return 1;
        LLVMFuzzerTestOneInput(memcpy(exact, data, (size_t)size), (size_t)size);
        free(exact);
    }
    printf("%" PRIu64 " inputs passed\n", run.next - run.first);
    return 0;
}
