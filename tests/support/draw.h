/* Random jobs, from the stream of random.h. */
#ifndef TESTS_DRAW_H
#define TESTS_DRAW_H

#include "images.h"

/* A valid job with allocated images. Half are drawn from everything that a job can say, and half
 * from the families that have fast paths, which uniform draws would seldom reach. */
yf_job draw_job(void);

/* The same, but on a GPU no image is in host memory. */
yf_job draw_job_on_device(void);

/* The parts of one, for other tests. None of them allocates. */
yf_format draw_format(void);
yf_format draw_format_for(yf_format src); /* a destination that `src` can go to */
yf_image draw_image(yf_format format, int width, int height);
void draw_source_tags(yf_image *src);
void draw_output(yf_job *job); /* normalisation, pad, chroma and tone mapping, to suit job->dst */
void draw_color_matrix(float color[3][4]);
yf_warp draw_warp(const yf_job *job, bool perspective);
image_layout draw_layout(bool allows_host);

/* As draw_job, but some have a map, which only lend_jobs and its callers bring to the device. */
yf_job draw_job_or_remap(void);

#endif
