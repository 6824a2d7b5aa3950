#include "memory.h"

#include <stdlib.h>
#include <string.h>
#include <yuvfuse/lenses.h>
#ifdef HAS_OPENCL
#include <yuvfuse/opencl.h>
#else
#define yf_opencl_buffer(context, address, offset) ((void)(address), NULL)
#endif

#include "harness.h"
#include "pages.h"
#include "random.h"
#include "reference/formats.h"

enum { GUARD_BYTES = 256 };

typedef struct block {
    struct block *next;
    uint8_t *mapping;
    size_t mapping_size;
    uint8_t *bytes; /* guards included */
    size_t size, guard_size;
    uint8_t *twin;     /* on the GPU, or NULL */
    uint8_t *expected; /* while it is lent */
} block;

typedef struct kept_map {
    struct kept_map *next;
    yf_map *map;
} kept_map;

static block *blocks;
static kept_map *maps;

void *new_block(size_t size, block_placement placement)
{
    const size_t page = page_size();
    size_t head = placement.bare_edge == BARE_START ? 0 : GUARD_BYTES;
    const size_t tail = placement.bare_edge == BARE_END ? 0 : GUARD_BYTES;
    if (placement.bare_edge == NO_BARE_EDGE)
        head += placement.misalignment;

    block *b = malloc(sizeof *b);
    *b = (block){.next = blocks, .size = head + size + tail, .guard_size = head};
    blocks = b;
    const size_t usable = (b->size + page - 1) / page * page;
    b->mapping_size = usable + 2 * page;
    b->mapping = reserve_pages(b->mapping_size);
    allow_pages(b->mapping + page, usable, true);
    b->bytes = b->mapping + page + (tail ? 0 : usable - b->size);
    random_bytes(b->bytes, b->size);
    if (on_gpu() && !placement.stays_on_host) {
        b->twin = yf_alloc(context, b->size, NULL);
        assert_non_null(b->twin);
    }
    return b->bytes + head;
}

const yf_map *keep_map(yf_map *map)
{
    assert_non_null(map);
    maps = memcpy(malloc(sizeof *maps), &(kept_map){maps, map}, sizeof *maps);
    return map;
}

void free_blocks(void)
{
    while (maps) {
        kept_map *kept = maps;
        maps = kept->next;
        yf_map_free(kept->map);
        free(kept);
    }
    while (blocks) {
        block *b = blocks;
        blocks = b->next;
        if (b->twin)
            yf_free(context, b->twin);
        release_pages(b->mapping, b->mapping_size);
        free(b->expected);
        free(b);
    }
}

static block *find_block(const void *address)
{
    block *b = blocks;
    while (b && (uintptr_t)address - (uintptr_t)b->bytes >= b->size)
        b = b->next;
    return b;
}

bool is_in_block(const void *address) { return find_block(address); }

static block *block_of(const void *address)
{
    block *b = find_block(address);
    if (b)
        return b;
    fail_msg("%p is in no block", address);
    abort();
}

void copy_bytes(void *to, const void *from, size_t size)
{
    yf_error error;
    assert_ok(yf_copy(context, to, from, size, NULL, &error), error);
}

void *lend(const void *address)
{
    if (!address)
        return NULL;
    block *b = block_of(address);
    if (!b->expected) {
        b->expected = memcpy(malloc(b->size), b->bytes, b->size);
        if (b->twin)
            copy_bytes(b->twin, b->bytes, b->size);
    }
    return (b->twin ? b->twin : b->bytes) + ((const uint8_t *)address - b->bytes);
}

yf_image lend_image(const yf_image *image)
{
    yf_image lent = *image;
    for (int p = 0; p < 4; p++)
        lent.planes[p].data = lend(image->planes[p].data);
    return lent;
}

void *handle_of(const void *lent, int64_t *offset)
{
    int64_t within = 0;
    void *buffer = yf_opencl_buffer(context, lent, &within);
    *offset += within;
    return buffer;
}

yf_image by_handles(yf_image lent)
{
    if (!yf_opencl_buffer(context, lent.planes[0].data, NULL))
        return lent;
    lent.memory = YF_MEMORY_OPENCL;
    for (int p = 0; p < 4; p++)
        lent.planes[p].data = handle_of(lent.planes[p].data, &lent.planes[p].offset);
    return lent;
}

void take_back(void)
{
    for (const block *b = blocks; b; b = b->next)
        if (b->expected && b->twin)
            copy_bytes(b->bytes, b->twin, b->size);
}

void allow_writes(const yf_image *image)
{
    for (int p = 0; p < format_of(image->format)->planes; p++) {
        const block *b = block_of(image->planes[p].data);
        for (int y = 0; y < row_count(image, p); y++) {
            const uint8_t *row = row_address(image, p, y);
            memcpy(b->expected + (row - b->bytes), row, row_bytes(image, p));
        }
    }
}

void assert_nothing_else_written(void)
{
    for (block *b = blocks; b; b = b->next) {
        if (b->expected && memcmp(b->expected, b->bytes, b->size) != 0) {
            size_t i = 0;
            while (b->expected[i] == b->bytes[i])
                i++;
            fail_msg("a stray write at byte %td of the block at %p", (ptrdiff_t)(i - b->guard_size),
                     (void *)(b->bytes + b->guard_size));
        }
        free(b->expected);
        b->expected = NULL;
    }
}
