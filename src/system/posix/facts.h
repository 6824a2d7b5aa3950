#ifndef YF_POSIX_FACTS_H
#define YF_POSIX_FACTS_H

#include <errno.h>
#include <sys/stat.h>

#include "system/paths.h"

/* The result of a call that sets errno, as this layer gives it. */
static inline int or_errno(int result) { return result < 0 ? -errno : result; }

/* Takes the result of a call of the stat family, and returns it in the same way. */
int yf_facts_of_status(int result, const struct stat *status, yf_file_facts *facts);

#endif
