/* The copies that GPUs keep of maps in host memory. Each lasts until its map is freed or its device
 * is closed, so there is one list of them for the whole process. */
#ifndef YF_MAP_COPIES_H
#define YF_MAP_COPIES_H

#include "core/gpu.h"
#include "system/system.h"

/* Tells the passes and the tasks of a batch where the entries of their maps lie, and uploads those
 * that the device lacks. `gpu` is NULL for a CPU, and `state` is the back end's. */
yf_status yf_find_maps(const yf_gpu *gpu, void *state, const yf_batch *batch, const yf_call *call);

void yf_free_copies_of(const yf_map *map);
void yf_free_copies_on(const void *state);

#endif
