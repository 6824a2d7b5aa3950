/* Reads an input's bytes by their position, and tells whether it is still what was opened. */
#ifndef YF_VIDEO_FETCH_H
#define YF_VIDEO_FETCH_H

#include "system/files.h"
#include "video/hash.h"
#include "video/source/source.h"

enum { WITNESSES = 2, WITNESS_SIZE = 128 };

/* Some bytes of the input that another would hardly have in the same place. */
typedef struct yf_witness {
    int64_t position, size;
    uint64_t hash;
} yf_witness;

/* What an input was like when it was opened. */
typedef struct yf_origin {
    const yf_input *input;
    char *path;         /* of a local file, or NULL */
    yf_file_facts file; /* the same */
    int64_t size;
    bool may_grow; /* as a recording does */
    yf_witness witnesses[WITNESSES];

    bool is_held; /* then the file is read through `descriptor`, whatever becomes of its name */
    int descriptor;
} yf_origin;

/* Keeps a local file open from now on. No fetcher may be using the origin meanwhile. */
yf_status origin_hold(yf_origin *origin, yf_error *error);
void origin_free(yf_origin *origin);

/* For a demuxer: its input, or the bytes of a held file that its name no longer leads to. */
yf_input input_to_reopen(const yf_origin *origin);

/* It serves one thread at a time, and must not move while it is open. */
typedef struct yf_fetcher {
    const yf_origin *origin;
    int file;          /* its own descriptor, or -1 */
    yf_source own;     /* it has `stop`, and is opened only for a URL, when that is first read */
    yf_source *source; /* `own`, or one that was lent */

    uint8_t *window; /* a copy of some of the bytes */
    int64_t window_start, window_end;
} yf_fetcher;

/* Fills `origin` from a source that is open. Its URL is read through it, so it must outlive the
 * fetcher. Close the fetcher after a failure too, and free the origin. */
yf_status fetcher_adopt(yf_fetcher *fetcher, yf_origin *origin, yf_source *source, yf_error *error);

/* Close it after a failure too. */
yf_status fetcher_open(yf_fetcher *fetcher, const yf_origin *origin, const atomic_bool *stop,
                       yf_error *error);
void fetcher_close(yf_fetcher *fetcher);

/* Reads all of a range. One that the input does not have means that it has changed. */
yf_status fetch(yf_fetcher *fetcher, uint8_t *buffer, int64_t size, int64_t position,
                yf_error *error);

/* Replaces the window with this range, from which later calls are then served. */
yf_status fetch_window(yf_fetcher *fetcher, int64_t start, int64_t end, yf_error *error);

/* Whether reading the range would take a call of the user's, which may be slow. */
bool fetch_is_costly(const yf_fetcher *fetcher, int64_t size, int64_t position);

/* Fails if the input is no longer what `origin` says. */
yf_status fetcher_check(yf_fetcher *fetcher, yf_error *error);

/* Picks one from bytes that lie at `position`. */
yf_witness witness_of(yf_span bytes, int64_t position);

yf_status input_has_changed(yf_error *error);

#endif
