#ifndef YF_CORE_RECOLOR_H
#define YF_CORE_RECOLOR_H

/* To a job, a matrix of zeros is none. This makes it one that gives black, and leaves others. */
void yf_keep_black(float color[3][4]);

#endif
