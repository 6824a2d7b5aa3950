/* Arrays that grow. */
#ifndef CLI_ARRAY_H
#define CLI_ARRAY_H

#include <stdlib.h>

/* Room for one more after `count` elements, in an array that only this has sized. If there is no
 * memory it returns NULL, and the array stays. */
static inline void *grown_by_one(void *array, size_t count, size_t size)
{
    return count & (count + 1) ? array : realloc(array, (2 * count + 1) * size);
}

#endif
