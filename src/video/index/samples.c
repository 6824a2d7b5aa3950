#include "video/index/samples.h"

/* ---- The survey ----
 * A file that was joined from parts can change its parameter sets in one key frame, and say nothing
 * of that in the table or in later ones. So the first bytes of every earlier key frame are looked
 * at, once for each index. */

enum { FIRST_LOOK = 16 };

/* Shows `syntax` what comes before a start's picture. `*buffer` is for av_free. */
static yf_status read_headers(yf_sample_reader *reader, int64_t start, yf_syntax *syntax,
                              uint8_t **buffer, unsigned *capacity, yf_error *error)
{
    const int64_t serial = start_value(reader->index, START_SERIAL, start);
    const int64_t position = packet_value(reader->index, PACKET_POSITION, serial);
    const size_t size = (size_t)packet_value(reader->index, PACKET_SIZE, serial);
    size_t have = 0, at = 0;
    do {
        const size_t want = FFMIN(FFMAX(at + FIRST_LOOK, 2 * have), size);
        uint8_t *grown = av_fast_realloc(*buffer, capacity, want);
        if (!grown)
            return out_of_memory(error);
        *buffer = grown;
        TRY(fetch(reader->fetcher, grown + have, (int64_t)(want - have), position + (int64_t)have,
                  error));
        have = want;
    } while (!syntax_find_picture(syntax, (yf_span){*buffer, have}, &at) && at <= size);
    return syntax_learn(syntax, (yf_span){*buffer, FFMIN(at, have)}, error);
}

static yf_status note_parameters(yf_index *index, int64_t start, yf_syntax *syntax, yf_error *error)
{
    yf_parameters parameters = {0};
    yf_status status = syntax_parameters(syntax, &parameters, error);
    status = status ? status : catalog_add_parameters(index, start, &parameters, error);
    parameters_release(&parameters);
    TRY(status);
    int64_t surveyed = start - 1;
    atomic_compare_exchange_strong(&index->surveyed, &surveyed, start);
    return YF_OK;
}

/* Finds the parameters that are in force just before `start`. */
static yf_status survey(yf_sample_reader *reader, int64_t start, yf_error *error)
{
    yf_index *index = reader->index;
    int64_t known = atomic_load(&index->surveyed);
    if (known >= start || !codec_inherits_sets(index->stream.codecpar->codec_id))
        return YF_OK;
    const AVBufferRef *sets = catalog_parameters(index, known).sets;
    yf_syntax *syntax;
    uint8_t *buffer = NULL;
    unsigned capacity = 0;
    yf_status status = syntax_open(&syntax, index->stream.codecpar, error);
    if (status == YF_OK && sets)
        status = syntax_learn(syntax, (yf_span){sets->data, sets->size}, error);
    for (; status == YF_OK && known < start; known++) {
        status = read_headers(reader, known, syntax, &buffer, &capacity, error);
        status = status ? status : note_parameters(index, known + 1, syntax, error);
    }
    av_free(buffer);
    syntax_close(&syntax);
    return status;
}

/* ---- Reading ---- */

static yf_status read_sample(void *opaque, AVPacket *packet, yf_error *error)
{
    yf_sample_reader *reader = opaque;
    if (reader->serial == reader->index->packet_count)
        return YF_OK;
    return catalog_read(reader->index, reader->fetcher, reader->serial++, reader->reads_ahead,
                        packet, error);
}

yf_status samples_begin(yf_sample_reader *reader, int64_t start, yf_error *error)
{
    yf_index *index = reader->index;
    scan_close(&reader->scan);
    reader->is_in_damage = false;
    TRY(survey(reader, start, error));
    reader->serial = start_value(index, START_SERIAL, start);
    const yf_table_place place = {&index->stream,
                                 read_sample,
                                 reader,
                                 reader->serial,
                                 start_value(index, START_SHOWN, start),
                                 catalog_parameters(index, start).sets};
    return scan_resume(&reader->scan, &place, error);
}

/* What looks like damage may be the bytes of another file. */
static yf_status check_packet(yf_sample_reader *reader, const yf_packet *packet, yf_error *error)
{
    TRY(scan_failure(&reader->scan, error));
    const bool is_suspect = packet->role & ROLE_VACANT ||
                            (packet->role & (ROLE_FAULTY | ROLE_LEADING)) == ROLE_FAULTY;
    if (is_suspect && !reader->is_in_damage)
        TRY(fetcher_check(reader->fetcher, error));
    reader->is_in_damage = is_suspect;
    return YF_OK;
}

yf_status samples_next(yf_sample_reader *reader, yf_lineup *lineup, yf_packet *packet,
                       yf_error *error)
{
    TRY(lineup ? lineup_next(lineup, &reader->scan, packet, error)
               : scan_next(&reader->scan, packet, error));
    const yf_status status = check_packet(reader, packet, error);
    if (status != YF_OK)
        packet_release(packet);
    return status;
}

yf_status samples_try_start(yf_sample_reader *reader, int64_t start, int64_t *frame,
                            yf_error *error)
{
    yf_packet first;
    TRY(samples_begin(reader, start, error));
    TRY(scan_peek(&reader->scan, &first, error));
    *frame = first.role & ROLE_START ? first.frame : -1;
    return scan_failure(&reader->scan, error);
}
