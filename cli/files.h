/* Which files a request's names stand for, whatever their spelling. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "request.h"

/* Whether it is "-". NULL is not. */
bool is_pipe_name(const char *name);

/* Refuses a request that would write over what it reads, or write twice to one file. Returns 0, or
 * an exit status after printing why. */
int check_files(const struct request *request);

#endif
