#include "video/source/fetch.h"

#include <inttypes.h>

/* ---- Whether it has changed ---- */

/* A short packet may be mostly headers, and the end of a long one mostly padding. */
yf_witness witness_of(yf_span bytes, int64_t position)
{
    const size_t size = FFMIN(bytes.size, WITNESS_SIZE);
    const size_t at = FFMIN(bytes.size - size, FFMAX(bytes.size / 2, HASHED_BYTES));
    return (yf_witness){position + (int64_t)at, (int64_t)size,
                        hash_bytes((yf_span){bytes.data + at, size})};
}

yf_status input_has_changed(yf_error *error)
{
    return fail(error, YF_ERROR_IO, "it changed while it was open");
}

static yf_status check_size(const yf_origin *origin, int64_t size, yf_error *error)
{
    if (size == origin->size || (size > origin->size && origin->may_grow))
        return YF_OK;
    return fail(error, YF_ERROR_IO,
                "it %s while it was open: it had %" PRId64 " bytes, and now has %" PRId64,
                size < origin->size ? "was cut short or replaced" : "changed", origin->size, size);
}

/* A copy can keep a file's time of modification, but not its time of change. That also moves with
 * its owner, mode, links and name. The inode alone proves nothing, since network file systems
 * renumber. */
static yf_status check_file(const yf_origin *origin, const yf_file_facts *now, yf_error *error)
{
    const yf_file_facts *was = &origin->file;
    TRY(check_size(origin, now->size, error));
    const bool is_same_inode = now->inode == was->inode;
    if (now->size > was->size)
        return is_same_inode ? YF_OK : input_has_changed(error);
    const bool is_same =
        now->modified == was->modified && (origin->is_held || now->changed == was->changed ||
                                           (is_same_inode && now->attributes != was->attributes));
    return is_same ? YF_OK : input_has_changed(error);
}

/* ---- Reading ---- */

static yf_status read_file(const yf_fetcher *fetcher, uint8_t *buffer, int64_t size,
                           int64_t position, yf_error *error)
{
    const int file = fetcher->origin->is_held ? fetcher->origin->descriptor : fetcher->file;
    for (int64_t done = 0; done < size;) {
        const int64_t got = yf_read_at(file, buffer + done, size - done, position + done);
        if (got < 0)
            return check_av((int)got, "read it", error);
        if (!got)
            return fail(error, YF_ERROR_IO, "it was cut short while it was open");
        done += got;
    }
    return YF_OK;
}

static yf_status ask_server(yf_fetcher *fetcher, uint8_t *buffer, int size, int64_t position,
                            yf_error *error)
{
    yf_source *source = fetcher->source;
    if (!source->io) {
        source_close(source);
        TRY(source_open(source, source->input, source->stop, error));
    }
    if (!source->io)
        return input_has_changed(error);
    source_expect_data(source);
    const int64_t sought = avio_seek(source->io, position, SEEK_SET);
    const int got = sought < 0 ? (int)sought : avio_read(source->io, buffer, size);
    const int64_t size_now = avio_size(source->io); /* each of HTTP's answers states it */
    if (size_now >= 0)
        TRY(check_size(fetcher->origin, size_now, error));
    const int result = got < 0 || got == size ? got : source->io->error ?: AVERROR_EOF;
    return source_check(source, result, "read it", error);
}

/* A server may drop a connection that has been idle, so one that fails is made anew, once. */
static yf_status read_url(yf_fetcher *fetcher, uint8_t *buffer, int size, int64_t position,
                          yf_error *error)
{
    yf_source *own = &fetcher->own;
    const bool was_connected = own->io;
    const yf_status status = ask_server(fetcher, buffer, size, position, error);
    if (status == YF_OK || fetcher->source != own)
        return status;
    const bool tries_again = was_connected && !own->timed_out && !atomic_load(own->stop);
    source_close(own);
    own->timed_out = false;
    return tries_again ? ask_server(fetcher, buffer, size, position, error) : status;
}

static bool is_in_window(const yf_fetcher *fetcher, int64_t size, int64_t position)
{
    return position >= fetcher->window_start && position + size <= fetcher->window_end;
}

bool fetch_is_costly(const yf_fetcher *fetcher, int64_t size, int64_t position)
{
    return fetcher->origin->input->bytes.read && !is_in_window(fetcher, size, position);
}

static yf_status read_input(yf_fetcher *fetcher, uint8_t *buffer, int64_t size, int64_t position,
                            yf_error *error)
{
    const yf_origin *origin = fetcher->origin;
    TRY(source_check(fetcher->source, 0, "read it", error));
    if (origin->path)
        return read_file(fetcher, buffer, size, position, error);
    if (!input_has_bytes(origin->input))
        return read_url(fetcher, buffer, (int)size, position, error);
    if (position < 0 || size > origin->size - position)
        return input_has_changed(error);
    return bytes_read(&origin->input->bytes, buffer, size, position, error);
}

yf_status fetch(yf_fetcher *fetcher, uint8_t *buffer, int64_t size, int64_t position,
                yf_error *error)
{
    if (!size || !is_in_window(fetcher, size, position))
        return read_input(fetcher, buffer, size, position, error);
    memcpy(buffer, fetcher->window + (position - fetcher->window_start), (size_t)size);
    return YF_OK;
}

yf_status fetch_window(yf_fetcher *fetcher, int64_t start, int64_t end, yf_error *error)
{
    fetcher->window_start = fetcher->window_end = start;
    av_free(fetcher->window);
    fetcher->window = av_malloc((size_t)(end - start));
    if (!fetcher->window)
        return out_of_memory(error);
    TRY(fetch(fetcher, fetcher->window, end - start, start, error));
    fetcher->window_end = end;
    return YF_OK;
}

/* ---- Checking ---- */

static yf_status check_witnesses(yf_fetcher *fetcher, yf_error *error)
{
    const yf_witness *witnesses = fetcher->origin->witnesses;
    for (const yf_witness *each = witnesses; each < witnesses + WITNESSES && each->size; each++) {
        uint8_t bytes[WITNESS_SIZE] = {0};
        TRY(read_input(fetcher, bytes, each->size, each->position, error));
        if (hash_bytes((yf_span){bytes, (size_t)each->size}) != each->hash)
            return input_has_changed(error);
    }
    return YF_OK;
}

yf_status fetcher_check(yf_fetcher *fetcher, yf_error *error)
{
    const yf_origin *origin = fetcher->origin;
    yf_file_facts now;
    if (origin->path) {
        const int result = origin->is_held ? yf_descriptor_facts(origin->descriptor, &now)
                                           : yf_path_facts(origin->path, &now);
        TRY(check_av(result, "find it again", error));
        TRY(check_file(origin, &now, error));
    }
    return check_witnesses(fetcher, error);
}

/* ---- Opening ---- */

static yf_status open_file(yf_fetcher *fetcher, yf_file_facts *facts, yf_error *error)
{
    fetcher->file = yf_open_to_read(fetcher->origin->path);
    TRY(check_av(fetcher->file, "open it again", error));
    return check_av(yf_descriptor_facts(fetcher->file, facts), "open it again", error);
}

yf_status fetcher_adopt(yf_fetcher *fetcher, yf_origin *origin, yf_source *source, yf_error *error)
{
    *fetcher = (yf_fetcher){origin, -1, .source = source};
    *origin = (yf_origin){source->input};
    if (source->place != PLACE_FILE || input_has_bytes(source->input)) {
        origin->size = source->io ? avio_size(source->io) : 0;
        return YF_OK;
    }
    origin->path = av_strdup(source->url + strlen("file:"));
    if (!origin->path)
        return out_of_memory(error);
    TRY(open_file(fetcher, &origin->file, error));
    origin->size = origin->file.size;
    return YF_OK;
}

yf_status fetcher_open(yf_fetcher *fetcher, const yf_origin *origin, const atomic_bool *stop,
                       yf_error *error)
{
    *fetcher = (yf_fetcher){origin, -1, {origin->input, stop, .pipe = -1}, &fetcher->own};
    if (origin->is_held)
        return fetcher_check(fetcher, error);
    yf_file_facts now;
    if (origin->path) {
        TRY(open_file(fetcher, &now, error));
        TRY(check_file(origin, &now, error));
    }
    return check_witnesses(fetcher, error);
}

void fetcher_close(yf_fetcher *fetcher)
{
    if (fetcher->origin && fetcher->file >= 0)
        yf_close_descriptor(fetcher->file);
    source_close(&fetcher->own);
    av_freep(&fetcher->window);
}

yf_status origin_hold(yf_origin *origin, yf_error *error)
{
    if (!origin->path)
        return YF_OK;
    yf_fetcher fetcher;
    const yf_status status = fetcher_open(&fetcher, origin, &never_stops, error);
    if (status == YF_OK) {
        origin->is_held = true;
        origin->descriptor = fetcher.file;
        fetcher.file = -1;
    }
    fetcher_close(&fetcher);
    return status;
}

void origin_free(yf_origin *origin)
{
    if (origin->is_held)
        yf_close_descriptor(origin->descriptor);
    av_free(origin->path);
}

static int64_t read_held(void *origin, void *buffer, int64_t size, int64_t position)
{
    return yf_read_at(((const yf_origin *)origin)->descriptor, buffer, size, position);
}

yf_input input_to_reopen(const yf_origin *origin)
{
    yf_input input = *origin->input;
    yf_file_facts held, named;
    if (origin->is_held && yf_descriptor_facts(origin->descriptor, &held) == 0 &&
        (yf_path_facts(origin->path, &named) != 0 || named.inode != held.inode))
        input.bytes = (yf_bytes){NULL, held.size, read_held, (void *)origin};
    return input;
}
