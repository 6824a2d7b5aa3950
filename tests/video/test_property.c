/* Over clips that are drawn at random, a frame is the same however it is reached, no garbage goes
 * unflagged, and every loss is told. YF_TEST_SEED and YF_TEST_JOBS give other and longer runs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "random_clips.h"
#include "support/random.h"
#include "support/runs.h"

enum { USUAL_CLIPS = 24, SELECTIONS = 4, CALLS = 8, LONGEST_LIST = 6 };

#define CHECK(condition, drawn, format, ...)                      \
    do {                                                          \
        if (!(condition))                                         \
            fail_msg(format "\n%s", __VA_ARGS__, (drawn)->story); \
    } while (0)

static clip read_with(const char *name, yf_selection select, int threads)
{
    return try_reading((yf_input){name, .select = select}, luma,
                       (yf_reader_options){.threads = threads});
}

static void check_among(const drawn_clip *drawn, const clip *some, const clip *all, const char *way)
{
    CHECK(!some->status.error.status, drawn, "%s: %s", way, some->status.error.message);
    for (size_t i = 0; i < some->count; i++) {
        const yf_frame *frame = &some->frames[i];
        const size_t index = (size_t)frame->index;
        CHECK(index < all->count, drawn, "%s: there is a frame %zu", way, index);
        const yf_frame *same = &all->frames[index];
        CHECK(frame->time == same->time && frame->duration == same->duration, drawn,
              "%s: frame %zu is at %g, not %g", way, index, frame->time, same->time);
        CHECK(frame->is_damaged == same->is_damaged, drawn, "%s: frame %zu's flag is %d", way,
              index, frame->is_damaged);
        /* NVDEC conceals damage with whatever its surfaces last held. */
        CHECK(!memcmp(pixels_of(some, i), pixels_of(all, index), all->frame_size) ||
                  (all->status.is_hardware && !drawn->is_sound),
              drawn, "%s: frame %zu differs, with a flag of %d", way, index, frame->is_damaged);
    }
}

static bool was_encoded(const drawn_clip *drawn, const uint8_t *pixels)
{
    for (const clip *part = drawn->parts; part < drawn->parts + 2; part++)
        for (size_t i = 0; i < part->count; i++)
            if (!memcmp(pixels_of(part, i), pixels, part->frame_size))
                return true;
    return false;
}

static void check_whole(const drawn_clip *drawn, const clip *all)
{
    CHECK(!all->status.error.status, drawn, "%s", all->status.error.message);
    const bool is_exact = drawn->is_evident && (drawn->is_sound || !all->status.is_hardware);
    for (size_t i = 0; i < all->count; i++) {
        const yf_frame *frame = &all->frames[i];
        CHECK(frame->index == (int64_t)i && (i ? frame->time > frame[-1].time : frame->time == 0),
              drawn, "frame %zu is at %g", i, frame->time);
        CHECK(frame->is_damaged || !is_exact || was_encoded(drawn, pixels_of(all, i)), drawn,
              "frame %zu is garbage", i);
    }
    const int told = all->notices.count[YF_NOTICE_DAMAGED];
    CHECK(told == (all->status.damaged > 0) && !(drawn->is_sound && told), drawn, "%d notices: %s",
          told, all->notices.text[YF_NOTICE_DAMAGED]);
    const int64_t gone = drawn->frames - (int64_t)all->count, lost = all->status.lost;
    CHECK(!drawn->keeps_frames ||
              (all->status.may_have_lost_more ? lost <= gone + 1 : lost == gone),
          drawn, "%d are gone, but: %s", (int)gone, all->notices.text[YF_NOTICE_DAMAGED]);
    CHECK(!drawn->keeps_frames || !gone || told, drawn, "%d are gone in silence", (int)gone);

    yf_video_info info;
    yf_error error;
    CHECK(!yf_probe(&(yf_input){drawn->name}, &info, &error), drawn, "%s", error.message);
    CHECK(info.frames == (int64_t)all->count, drawn, "%d frames are probed", (int)info.frames);
    CHECK(!drawn->is_sound || drawn->parts[1].count || (info.rate_num == 25 && info.rate_den == 1),
          drawn, "the rate is %d/%d", info.rate_num, info.rate_den);
}

static void check_selection(const drawn_clip *drawn, const clip *all)
{
    const int last = (int)all->count - 1;
    int64_t list[LONGEST_LIST];
    for (int i = 0; i < LONGEST_LIST; i++)
        list[i] = random_int(0, last);
    const int64_t start = list[0], step = random_int(1, 30);
    const struct {
        yf_selection select;
        int64_t count, first;
    } ways[] = {
        {{.indices = list, .index_count = 1}, 1, start},
        {{.indices = list, .index_count = LONGEST_LIST}, LONGEST_LIST, start},
        {{start, .step = step}, (last - start) / step + 1, start},
        {{.step = -step}, last / step + 1, last},
        {{.from = all->frames[start].time}, last - start + 1, start},
        {{.evenly = step}, step, 0},
    };
    const int way = random_int(0, COUNT(ways) - 1);
    clip some = read_with(drawn->name, ways[way].select, ONE_OF(1, 2, 5));
    check_among(drawn, &some, all, "a selection");
    CHECK((int64_t)some.count == ways[way].count && some.frames[0].index == ways[way].first, drawn,
          "selection %d gives %zu frames", way, some.count);
    free_clip(&some);
}

static void check_pipe(const drawn_clip *drawn, const clip *all, yf_selection select, size_t count)
{
    if (!is_in(drawn, " mp4 ts mkv webm flv h264 hevc "))
        return;
    clip piped = read_with(pipe_from(drawn->name), select, 1);
    if (!select.key_frames || drawn->is_sound) /* a lost key frame has another to stand in for it */
        check_among(drawn, &piped, all, "a pipe");
    CHECK(piped.count == count, drawn, "a pipe gives %zu frames, not %zu", piped.count, count);
    free_clip(&piped);
}

static void check_key_frames(const drawn_clip *drawn, const clip *all)
{
    const yf_selection keys = {.key_frames = true};
    clip some = read_with(drawn->name, keys, ONE_OF(1, 3));
    check_among(drawn, &some, all, "key frames");
    CHECK(!drawn->is_sound || some.count > 0, drawn, "%zu key frames", some.count);
    check_pipe(drawn, all, keys, some.count);
    free_clip(&some);
}

static void check_unordered(const drawn_clip *drawn, const clip *all)
{
    clip some = try_reading((yf_input){drawn->name}, luma,
                            (yf_reader_options){.threads = ONE_OF(2, 5), .is_unordered = true});
    check_among(drawn, &some, all, "unordered");
    bool has_come[256] = {0};
    for (size_t i = 0; i < some.count; i++)
        has_come[some.frames[i].index] = true;
    CHECK(some.count == all->count && !memchr(has_come, 0, all->count), drawn,
          "unordered, it gives %zu frames", some.count);
    free_clip(&some);
}

static int64_t read_bytes(void *file, void *buffer, int64_t size, int64_t position)
{
    const int64_t length = size < 1000 ? size : 1000;
    memcpy(buffer, ((const bytes *)file)->data + position, (size_t)length);
    return length;
}

/* A clip goes on from where the last one ended, or jumps about. */
static void check_clips(const drawn_clip *drawn, const clip *all, yf_decoder_pool *pool,
                        yf_video *video, int64_t *last)
{
    const int count = random_int(1, 3), length = random_int(1, LONGEST_LIST),
              frames = (int)all->count;
    int64_t indices[3 * LONGEST_LIST] = {0};
    const int step = ONE_OF(0, 1, 1, 4);
    for (int i = 0; i < count * length; i++)
        *last = indices[i] =
            step && *last + step < frames ? *last + step : random_int(0, frames - 1);
    const yf_image *like = &all->frames[0].dst;
    clip some = {.frames = calloc(COUNT(indices), sizeof(yf_frame)),
                 .pixels = malloc(COUNT(indices) * all->frame_size),
                 .count = (size_t)count * (size_t)length,
                 .frame_size = all->frame_size};
    yf_job jobs[3];
    yf_clip clips[3];
    for (size_t i = 0; i < (size_t)count; i++) {
        const size_t first = i * (size_t)length;
        jobs[i] = (yf_job){.dst = *like};
        jobs[i].dst.memory = YF_MEMORY_HOST;
        jobs[i].dst.planes[0] = (yf_plane){some.pixels + first * all->frame_size};
        clips[i] = (yf_clip){video, &indices[first], (size_t)length, &jobs[i],
                             .frames = &some.frames[first]};
    }
    yf_read_clips(pool, clips, (size_t)count, NULL, NULL, &some.status.error);
    check_among(drawn, &some, all, "clips");
    for (size_t i = 0; i < some.count; i++)
        CHECK(some.frames[i].index == indices[i], drawn, "a clip lacks frame %d", (int)indices[i]);
    free_clip(&some);
}

static void check_video(const drawn_clip *drawn, const clip *all)
{
    bytes file = load(drawn->name);
    const yf_bytes ways[] = {
        {0}, {file.data, (int64_t)file.size}, {NULL, (int64_t)file.size, read_bytes, &file}};
    yf_error error;
    yf_video *video =
        yf_video_open(&(yf_input){drawn->name, .bytes = ways[random_int(0, 2)]}, NULL, &error);
    CHECK(video, drawn, "%s", error.message);
    CHECK(yf_video_length(video) == (int64_t)all->count, drawn, "its length is %d",
          (int)yf_video_length(video));
    double times[256] = {0};
    int64_t found[256] = {0};
    yf_video_times(video, times);
    CHECK(!yf_video_find(video, times, all->count, NULL, found, &error), drawn, "%s",
          error.message);
    for (size_t i = 0; i < all->count; i++)
        CHECK(times[i] == all->frames[i].time && found[i] == (int64_t)i, drawn,
              "its frame %zu is at %g", i, times[i]);
    yf_decoder_pool *pool =
        yf_decoder_pool_open(context, &(yf_decoder_pool_options){.threads = ONE_OF(1, 2, 5)}, NULL);
    int64_t last = random_int(0, (int)all->count - 1);
    for (int i = 0; i < CALLS; i++)
        check_clips(drawn, all, pool, video, &last);
    yf_decoder_pool_close(pool);
    yf_video_close(video);
    free(file.data);
}

static void check_every_way(const drawn_clip *drawn, const clip *all)
{
    check_whole(drawn, all);
    check_pipe(drawn, all, (yf_selection){0}, all->count);
    for (int i = 0; i < SELECTIONS; i++)
        check_selection(drawn, all);
    check_key_frames(drawn, all);
    check_unordered(drawn, all);
    check_video(drawn, all);
}

static void any_selection_is_among_the_frames_of_a_full_read(NO_STATE)
{
    for (random_run run = random_run_of(USUAL_CLIPS); next_draw(&run);) {
        drawn_clip drawn;
        draw_clip(&drawn);
        clip all = read_with(drawn.name, (yf_selection){0}, 3);
        const bool has_no_key =
            !drawn.is_sound && strstr(all.status.error.message, "can be decoded");
        if (!has_no_key)
            check_every_way(&drawn, &all);
        free_clip(&all);
        free_clip(&drawn.parts[0]);
        free_clip(&drawn.parts[1]);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(any_selection_is_among_the_frames_of_a_full_read)};
    return RUN_IN_SCRATCH(tests, argc, argv);
}
