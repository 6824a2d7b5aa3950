#include "gpu/drawing.h"

#include <string.h>

#include "core/work.h"
#include "gpu/kernels/draw/launch.h"

_Static_assert(YF_FRAME_PLAN_WORDS <= 64, "yf_fetch_frame copies a word a thread");
_Static_assert(YF_HEADER_WORDS + YF_FRAME_RECORD_WORDS + YF_FRAME_PLAN_WORDS +
                       200 * YF_MARK_WORDS <=
                   YF_LAUNCH_WORDS,
               "yuvfuse/draw.h promises that so many marks need no table");

enum { MAX_DEPTH = 65535 };

/* Tiles are halved until there are enough blocks to fill a large GPU. */
enum { LARGEST_TILE = 256, SMALLEST_TILE = 64, ENOUGH_TILES = 512 };

/* What one launch draws on: the targets from `first` up to `end`, which take the same variant. */
typedef struct stack {
    yf_figure_header header;
    yf_variant variant;
    size_t first, end;
    size_t marks;
} stack;

static bool bind_location(const yf_launcher *launcher, yf_location location, uint64_t *address)
{
    *address = location.address;
    return !location.handle || launcher->bind_buffer(launcher->state, location.handle, address);
}

static bool bind_target(const yf_launcher *launcher, const yf_drawn_frame *target, uint64_t at[4])
{
    for (int c = 0; c < 4; c++)
        if (!bind_location(launcher, target->at[c], &at[c]))
            return false;
    return true;
}

static yf_variant variant_for(const yf_figure *figure, const yf_drawn_frame *target)
{
    const yf_frame_plan *plan = &figure->plans[target->plan];
    uint64_t bits = 0;
    for (int c = 0; c < 4; c++)
        bits |= target->at[c].address | (uint64_t)plan->pitch[c];
    const bool is_aligned = bits % (uint64_t)yf_type_bytes(plan->type) == 0 &&
                            (figure->picture.address | (uint64_t)figure->picture_pitch) % 4 == 0;
    const int traits = plan->type + is_aligned * YF_TRAIT_ALIGNED +
                       figure->brush.is_smooth * YF_TRAIT_SMOOTH +
                       (figure->brush.placing >= YF_IN_BOX) * YF_TRAIT_PICTURE;
    return (yf_variant)((figure->brush.cells ? YF_MODULE_hide : YF_MODULE_paint) * YF_TRAITS +
                        traits);
}

/* Consecutive targets have the same plan or consecutive ones. */
static size_t plans_of(const yf_figure *figure, const stack *s)
{
    return figure->targets[s->end - 1].plan - figure->targets[s->first].plan + 1;
}

static size_t words_of(const yf_figure *figure, const stack *s)
{
    return YF_HEADER_WORDS + (s->end - s->first) * YF_FRAME_RECORD_WORDS +
           plans_of(figure, s) * YF_FRAME_PLAN_WORDS + s->marks * YF_MARK_WORDS;
}

/* Collects target `first`, and as many of those after it as fit in a launch of `most_words`. The
 * picture, the columns and one target never need more buffers than a launch has. */
static stack measure(const yf_launcher *launcher, const yf_figure *figure, size_t first,
                     size_t most_words)
{
    stack s = {.header = {.picture_pitch = figure->picture_pitch,
                          .brush = figure->brush,
                          .first_frame = (int32_t)first,
                          .has_marks = figure->has_marks},
               .variant = variant_for(figure, &figure->targets[first]),
               .first = first,
               .end = first};
    launcher->unbind(launcher->state);
    bind_location(launcher, figure->picture, &s.header.picture);
    for (int which = 0; which < YF_COLUMNS; which++) {
        bind_location(launcher, figure->columns[which], &s.header.columns[which]);
        s.header.strides[which] = figure->strides[which];
    }
    while (s.end < figure->target_count && s.end - first < MAX_DEPTH) {
        const yf_drawn_frame *target = &figure->targets[s.end];
        const size_t marks = figure->has_marks ? (size_t)target->count : 0;
        uint64_t at[4];
        s.end++;
        s.marks += marks;
        if ((s.end - first > 1 && words_of(figure, &s) > most_words) ||
            variant_for(figure, target) != s.variant || !bind_target(launcher, target, at)) {
            s.end--;
            s.marks -= marks;
            break;
        }
    }
    return s;
}

static uint32_t tiles_on(const yf_frame_plan *plan, const int32_t tile[2])
{
    return (uint32_t)((plan->size[0] + tile[0] - 1) / tile[0]) *
           (uint32_t)((plan->size[1] + tile[1] - 1) / tile[1]);
}

/* Fills in the grid of blocks, and the tile if there is one. */
static void choose_grid(const yf_figure *figure, stack *s, uint32_t grid[3])
{
    const yf_frame_plan *plans = &figure->plans[figure->targets[s->first].plan];
    int32_t *tile = s->header.tile;
    grid[0] = grid[1] = 1;
    grid[2] = (uint32_t)(s->end - s->first);
    tile[0] = tile[1] = LARGEST_TILE;
    while (tile[0] > SMALLEST_TILE && tiles_on(plans, tile) * grid[2] < ENOUGH_TILES)
        tile[tile[1] == tile[0]] /= 2;
    for (size_t i = 0; i < plans_of(figure, s); i++) {
        grid[1] = plans[i].grid[1].count ? 2 : grid[1];
        if (!figure->brush.cells && tiles_on(&plans[i], tile) > grid[0])
            grid[0] = tiles_on(&plans[i], tile);
    }
    for (size_t i = s->first; figure->brush.cells && i < s->end; i++)
        grid[0] = (uint32_t)yf_max((int32_t)grid[0], figure->targets[i].count);
    if (figure->brush.cells && s->header.columns[YF_COLUMN_FRAME])
        grid[2] = 1;
}

static void write_words(const yf_launcher *launcher, const yf_figure *figure, const stack *s,
                        uint64_t *words)
{
    const size_t first_plan = figure->targets[s->first].plan;
    const size_t first_plan_word = YF_HEADER_WORDS + (s->end - s->first) * YF_FRAME_RECORD_WORDS;
    size_t marks = first_plan_word + plans_of(figure, s) * YF_FRAME_PLAN_WORDS;
    memcpy(words, &s->header, sizeof s->header);
    memcpy(words + first_plan_word, &figure->plans[first_plan],
           (marks - first_plan_word) * sizeof *words);
    for (size_t i = s->first; i < s->end; i++) {
        const yf_drawn_frame *target = &figure->targets[i];
        yf_frame_record record = {.first = figure->has_marks ? (int32_t)marks : target->first,
                                  .count = target->count,
                                  .plan = (uint32_t)(first_plan_word + (target->plan - first_plan) *
                                                                           YF_FRAME_PLAN_WORDS)};
        bind_target(launcher, target, record.at);
        memcpy(words + YF_HEADER_WORDS + (i - s->first) * YF_FRAME_RECORD_WORDS, &record,
               sizeof record);
        if (figure->has_marks) {
            memcpy(words + marks, &figure->marks[target->first],
                   (size_t)target->count * sizeof(yf_mark));
            marks += (size_t)target->count * YF_MARK_WORDS;
        }
    }
}

/* Gives the launch its words. Leaves `*is_ready` false if they need a table and none is free. */
static yf_status pack(yf_packer *packer, const yf_launcher *launcher, const yf_figure *figure,
                      const stack *s, yf_launch *launch, bool *is_ready, const yf_call *call)
{
    const size_t words = words_of(figure, s);
    *is_ready = words <= launcher->argument_words;
    launch->records = (uint32_t)(s->end - s->first);
    launch->word_count = *is_ready ? (uint16_t)words : 0;
    launch->table = 0;
    if (*is_ready) {
        write_words(launcher, figure, s, launch->words);
        return YF_OK;
    }
    YF_TRY(yf_reserve(&packer->words, &packer->word_capacity, words, 8, call->error));
    write_words(launcher, figure, s, packer->words);
    YF_TRY(launcher->upload(launcher->state, packer->words, words, &launch->table, call));
    *is_ready = launch->table != 0;
    return YF_OK;
}

/* Whether each target from `first` on fits in the arguments of a launch. The marks of one cannot be
 * split among launches, since hidden regions must see each other. */
static bool can_do_without_tables(const yf_launcher *launcher, const yf_figure *figure,
                                  size_t first)
{
    for (size_t i = first; figure->has_marks && i < figure->target_count; i++) {
        const stack alone = {.first = i, .end = i + 1, .marks = (size_t)figure->targets[i].count};
        if (words_of(figure, &alone) > launcher->argument_words)
            return false;
    }
    return true;
}

yf_status yf_launch_figure(yf_packer *packer, const yf_launcher *launcher, const yf_figure *figure,
                           const yf_call *call)
{
    yf_launch launch = {0};
    size_t most_words = SIZE_MAX;
    for (size_t first = 0; first < figure->target_count;) {
        stack s = measure(launcher, figure, first, most_words);
        uint32_t grid[3];
        bool is_ready;
        choose_grid(figure, &s, grid);
        YF_TRY(pack(packer, launcher, figure, &s, &launch, &is_ready, call));
        if (is_ready) {
            YF_TRY(launcher->launch(launcher->state, s.variant, grid, &launch, call));
            first = s.end;
        } else if (can_do_without_tables(launcher, figure, first)) {
            most_words = launcher->argument_words;
        } else {
            YF_TRY(launcher->await_table(launcher->state, call));
        }
    }
    return YF_OK;
}
