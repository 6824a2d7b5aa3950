#include "video/schedule/shelf.h"

#include "system/system.h"
#include "video/decode/indexed_track.h"

enum {
    MOST_CURSORS = 32,
    MOST_BYTES = 512 << 20,
    FRAMES_OF_A_DECODER = 8, /* about as many as it keeps, beside one for each thread */
};

typedef struct yf_shelved {
    yf_cursor *cursor;
    const void *pool, *video;
    int64_t bytes;
    bool is_leaving; /* a thread is freeing it, so its pool and its video must still stay */
    struct yf_shelved *next;
} yf_shelved;

static yf_mutex lock = YF_MUTEX_INIT;
static yf_condition left;
static yf_shelved *newest;
static yf_shelved *inherited; /* from before a fork; their threads are gone, so none can be freed */

/* ---- Forks ---- */

static void before_fork(void) { yf_lock(&lock); }

static void in_parent(void) { yf_unlock(&lock); }

static void in_child(void)
{
    while (newest) {
        yf_shelved *each = newest;
        newest = each->next;
        each->next = inherited;
        inherited = each;
    }
    yf_condition_init(&left);
    yf_unlock(&lock);
}

static void set_up(void)
{
    yf_condition_init(&left);
    yf_watch_forks(before_fork, in_parent, in_child);
}

static void enter(void)
{
    static yf_once once = YF_ONCE_INIT;
    yf_call_once(&once, set_up);
    yf_lock(&lock);
}

/* ---- With the lock ---- */

static void unlist(yf_shelved *entry)
{
    yf_shelved **link = &newest;
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    av_free(entry);
}

/* Lets go of the lock meanwhile. */
static void throw_out(yf_shelved *entry)
{
    entry->is_leaving = true;
    yf_unlock(&lock);
    cursor_free(entry->cursor);
    yf_lock(&lock);
    unlist(entry);
    yf_wake_all(&left);
}

/* The newest is never too much, or frames too large for the shelf could not be read in order. */
static yf_shelved *find_surplus(void)
{
    int64_t count = 0, bytes = 0;
    for (yf_shelved *each = newest; each; each = each->next) {
        if (each->is_leaving)
            continue;
        bytes += each->bytes;
        if (++count > MOST_CURSORS || (bytes > MOST_BYTES && count > 1))
            return each;
    }
    return NULL;
}

/* ---- The shelf ---- */

static int64_t bytes_of(const yf_cursor *cursor)
{
    const bool has_hardware = cursor->track.decoder && decoder_is_hardware(cursor->track.decoder);
    const int frames = FRAMES_OF_A_DECODER + (has_hardware ? 0 : cursor->decoder.threads);
    return (int64_t)cursor->frame_bytes * frames;
}

void shelf_put(const yf_decoder_pool *pool, yf_cursor *cursor)
{
    cursor->track.source.stop = &never_stops;
    if (cursor->track.packets)
        indexed_pause(&cursor->track);
    yf_shelved *entry = av_malloc(sizeof *entry);
    if (!entry) {
        cursor_free(cursor);
        return;
    }
    enter();
    *entry = (yf_shelved){cursor, pool, cursor->video, bytes_of(cursor), .next = newest};
    newest = entry;
    for (yf_shelved *surplus; (surplus = find_surplus());)
        throw_out(surplus);
    yf_unlock(&lock);
}

yf_cursor *shelf_take(const yf_decoder_pool *pool, const yf_video *video, int64_t from, int64_t to,
                      int threads, bool *is_near)
{
    yf_shelved *near = NULL, *alike = NULL;
    enter();
    for (yf_shelved *each = newest; each; each = each->next) {
        if (each->is_leaving || each->pool != pool || each->video != video)
            continue;
        const int64_t last = each->cursor->last;
        if (last >= from && last <= to && (!near || last > near->cursor->last))
            near = each;
        if (each->cursor->decoder.threads == threads)
            alike = each;
    }
    *is_near = near;
    yf_shelved *chosen = near ? near : alike;
    yf_cursor *cursor = chosen ? chosen->cursor : NULL;
    if (chosen)
        unlist(chosen);
    yf_unlock(&lock);
    return cursor;
}

void shelf_clear(const void *owner)
{
    enter();
    for (yf_shelved *each = newest; each;) {
        if (each->pool != owner && each->video != owner) {
            each = each->next;
            continue;
        }
        if (each->is_leaving)
            yf_await(&left, &lock);
        else
            throw_out(each);
        each = newest;
    }
    yf_unlock(&lock);
}
