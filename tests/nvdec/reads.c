#include "reads.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

yf_decoder_pool *open_pool(yf_decoder decoder, int64_t gpu_memory)
{
    yf_error error;
    const yf_decoder_pool_options options = {decoder, .threads = 8, gpu_memory};
    yf_decoder_pool *pool = yf_decoder_pool_open(context, &options, &error);
    if (!pool)
        fail_msg("%s", error.message);
    return pool;
}

reading *read_frames(yf_decoder_pool *pool, const char *name, const int64_t *indices, size_t count)
{
    reading *read = calloc(1, sizeof *read);
    assert_non_null(read);
    yf_video *video = yf_video_open(&(yf_input){name}, NULL, &read->error);
    assert_ok(read->error.status, read->error);
    int64_t all[MOST_READ];
    for (int i = 0; i < MOST_READ; i++)
        all[i] = i;
    read->count = indices ? count : (size_t)yf_video_length(video);
    assert_in_range(read->count, 1, MOST_READ);
    yf_job job = {
        .dst = yf_image_packed(YF_FORMAT_RGB_CHW_F32, TENSOR_SIDE, TENSOR_SIDE, read->tensors)};
    job.dst.memory = YF_MEMORY_HOST;
    const yf_clip wanted = {video, indices ? indices : all, read->count, &job, NULL, read->frames};
    const yf_observer observer = {record_notice, .user = &read->notices};
    yf_read_clips(pool, &wanted, 1, &observer, NULL, &read->error);
    yf_video_close(video);
    return read;
}

/* What does not depend on where the pixels lie and how they are laid out. */
static yf_image tags_of(const yf_frame *frame)
{
    yf_image tags = frame->src;
    tags.format = YF_FORMAT_NONE;
    tags.memory = YF_MEMORY_HOST;
    return tags;
}

void assert_as_in_software(const reading *read, const char *name, const int64_t *indices)
{
    yf_decoder_pool *software = open_pool(YF_DECODER_SOFTWARE, 0);
    reading *expected = read_frames(software, name, indices, read->count);
    yf_decoder_pool_close(software);
    assert_ok(expected->error.status, expected->error);
    for (size_t i = 0; i < read->count; i++) {
        const yf_frame *frame = &read->frames[i], *twin = &expected->frames[i];
        const yf_image tags = tags_of(frame), twins_tags = tags_of(twin);
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): an image has no padding */
        if (memcmp(&tags, &twins_tags, sizeof tags) != 0 || frame->index != twin->index ||
            frame->is_damaged != twin->is_damaged)
            fail_msg("%s: frame %d is described otherwise", name, (int)frame->index);
        /* The kernels for planar and for interleaved chroma add up in different orders. */
        for (int n = 0; n < TENSOR_VALUES; n++)
            if (fabsf(read->tensors[i][n] - expected->tensors[i][n]) > 1e-5F)
                fail_msg("%s: frame %d has %.7f for %.7f", name, (int)frame->index,
                         (double)read->tensors[i][n], (double)expected->tensors[i][n]);
    }
    free(expected);
}

notices check_frames(yf_decoder_pool *pool, const char *name, const int64_t *indices, size_t count)
{
    reading *read = read_frames(pool, name, indices, count);
    assert_ok(read->error.status, read->error);
    assert_as_in_software(read, name, indices);
    const notices told = read->notices;
    free(read);
    return told;
}
