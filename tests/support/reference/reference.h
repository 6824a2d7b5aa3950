/* docs/pixels.md in float64: slow, plain, and sharing nothing with the library. */
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include "formats.h"

/* Unrounded, unsaturated codes of the visible destination. Chroma that is to be averaged has a
 * value for every pixel. */
typedef struct exact_image {
    const yf_job *job;
    bool averages_chroma;
    int size[4][2];
    double *codes[4];
    bool *is_undefined[4]; /* for each code, as in sampling.h */
} exact_image;

/* A destination sample is a weighted sum of up to nine of those codes. */
typedef struct term {
    size_t index;
    double weight;
} term;

enum { MAX_TERMS = 9 };

/* `job` has host images, and outlives the result. For the leans see sampling.h. */
exact_image reference_new(const yf_job *job, int lean_x, int lean_y);
void reference_free(exact_image *reference);

/* Returns how many terms there are. The sample may lie anywhere in a coded surface. */
int reference_terms(const exact_image *reference, int component, int x, int y,
                    term terms[MAX_TERMS]);

/* Whether the job's colours are weighted by an alpha that it then stores. */
bool keeps_opacity(const yf_job *job);

#endif
