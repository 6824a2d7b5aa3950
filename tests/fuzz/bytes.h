/* A fuzzer's input, read as values. Past its end every byte is 0, which gives a default. */
#ifndef TESTS_FUZZ_BYTES_H
#define TESTS_FUZZ_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a target defines. libFuzzer calls them, or else seeded.c does. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void start_taking(const uint8_t *data, size_t size);

/* From 0 to just below `count`, which is at most 256. */
int take_below(int count);
bool take_one_in(int n);

/* Mostly from `low` to `high`, at most 254 apart, but now and then a limit or any bits. */
int32_t take_int(int low, int high);
double take_real(double low, double high);

/* Always a limit, or any bits. */
int64_t take_wild_int(void);

/* Ends the program with a report unless `condition` holds. */
#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)
void require(bool holds, const char *condition, const char *file, int line);

#endif
