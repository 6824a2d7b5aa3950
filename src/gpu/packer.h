/* Turns a batch into launches: one for each kernel variant. Common to all GPU back ends. */
#ifndef YF_PACKER_H
#define YF_PACKER_H

#include "core/backend.h"
#include "gpu/variants.h"

/* Scratch buffers that calls reuse, one call at a time. It must start as zeros. */
typedef struct yf_packer {
    struct yf_pass_note *passes;
    int32_t *groups; /* of each task */
    uint64_t *words;
    size_t pass_capacity, group_capacity, word_capacity;
} yf_packer;

typedef struct yf_launcher {
    void *state;
    size_t argument_words; /* how many can travel in yf_launch.words */

    /* Copies words to the device, to stay there through the launches that follow. A launcher whose
     * arguments hold YF_LAUNCH_WORDS may decline by leaving `table` 0. The tasks are then split
     * among several launches. */
    yf_status (*upload)(void *state, const uint64_t *words, size_t count, uint64_t *table,
                        const yf_call *call);
    yf_status (*launch)(void *state, yf_variant variant, const uint32_t grid[3], yf_launch *launch,
                        const yf_call *call);

    /* Adds a task's memory objects to the next launch, and changes `at` to the addresses by which
     * the kernel will know them. Returns false if the task cannot join that launch. The first task
     * of a launch always can. */
    bool (*bind)(void *state, const yf_task *task, const yf_pass *pass, bool is_first,
                 yf_addresses *at);

    /* A drawing starts each launch with `unbind`. `bind_buffer` works as `bind` does, for one
     * buffer; only memory that has handles needs it. */
    void (*unbind)(void *state);
    bool (*bind_buffer)(void *state, void *handle, uint64_t *address);

    /* Waits for work that holds tables, where `upload` has declined and nothing can be split. */
    yf_status (*await_table)(void *state, const yf_call *call);

    /* The GPU's processors, if they have the matrix units of gpu/dialect/matrix.h; or else 0. */
    int32_t matrix_processors;
} yf_launcher;

/* Launches all the tasks of a batch. `items` is NULL unless the batch runs for items on the
 * device. */
yf_status yf_pack_and_launch(yf_packer *packer, const yf_launcher *launcher, const yf_batch *batch,
                             const yf_items *items, yf_direction direction, const yf_call *call);

void yf_packer_free(yf_packer *packer);

#endif
