#include "video/source/demux.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <libavutil/avstring.h>
#include <libavutil/parseutils.h>
#include <libavutil/time.h>

#include "video/source/avif.h"

enum { PIPE_BUFFER = 1 << 16, POLL_MILLISECONDS = 20 };

typedef enum yf_place { PLACE_FILE, PLACE_MISSING, PLACE_PIPE, PLACE_URL } yf_place;

/* A file that exists wins over every other reading of its name, such as "concat:a" or "%d". */
static yf_place place_of(const char *name)
{
    struct stat status;
    if (!strcmp(name, "-"))
        return PLACE_PIPE;
    if (stat(name, &status) == 0)
        return S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode) ? PLACE_PIPE : PLACE_FILE;
    const char *protocol = avio_find_protocol_name(name);
    const bool is_path = !protocol || (!strcmp(protocol, "file") && strncmp(name, "file:", 5) != 0);
    return is_path && !strstr(name, "://") ? PLACE_MISSING : PLACE_URL;
}

bool input_is_live(const char *name)
{
    const yf_place place = place_of(name);
    return place == PLACE_PIPE || place == PLACE_URL;
}

static bool is_format(const yf_demuxer *demuxer, const char *name)
{
    return av_match_name(name, demuxer->format->iformat->name);
}

/* ---- Waiting ---- */

static void start_waiting(yf_demuxer *demuxer) { demuxer->waiting_since = av_gettime_relative(); }

static int should_give_up(void *opaque)
{
    yf_demuxer *demuxer = opaque;
    const double waited = (double)(av_gettime_relative() - demuxer->waiting_since) / 1e6;
    if (demuxer->input->timeout > 0 && waited > demuxer->input->timeout)
        demuxer->timed_out = true;
    return demuxer->timed_out || atomic_load(demuxer->stop);
}

/* check_av, for calls that wait: demuxers report an interruption as anything, even as the end. */
static yf_status check_wait(const yf_demuxer *demuxer, int result, const char *action,
                            yf_error *error)
{
    if (demuxer->timed_out)
        return fail(error, YF_ERROR_IO, "timed out: no data for %g s", demuxer->input->timeout);
    return check_av(atomic_load(demuxer->stop) ? AVERROR_EXIT : result, action, error);
}

/* FFmpeg's own reading of a pipe blocks, and cannot be interrupted. */
static int read_pipe(void *opaque, uint8_t *data, int size)
{
    yf_demuxer *demuxer = opaque;
    struct pollfd readable = {.fd = demuxer->pipe, .events = POLLIN};
    while (!should_give_up(demuxer)) {
        if (poll(&readable, 1, POLL_MILLISECONDS) <= 0)
            continue;
        const ssize_t got = read(demuxer->pipe, data, (size_t)size);
        if (got >= 0) {
            start_waiting(demuxer);
            return got ? (int)got : AVERROR_EOF;
        }
        if (errno != EINTR && errno != EAGAIN)
            return AVERROR(errno);
    }
    return AVERROR_EXIT;
}

/* ---- Opening ---- */

static int open_pipe(yf_demuxer *demuxer)
{
    const char *name = demuxer->input->name;
    demuxer->pipe = strcmp(name, "-") != 0 ? open(name, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                                           : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (demuxer->pipe < 0)
        return AVERROR(errno);
    demuxer->is_pipe = true;
    uint8_t *buffer = av_malloc(PIPE_BUFFER);
    if (buffer)
        demuxer->io = avio_alloc_context(buffer, PIPE_BUFFER, 0, demuxer, read_pipe, NULL, NULL);
    if (demuxer->io)
        return 0;
    av_free(buffer);
    return AVERROR(ENOMEM);
}

static int open_url(yf_demuxer *demuxer, yf_place place, const char *url, AVDictionary **options)
{
    const AVIOInterruptCB interrupt = {should_give_up, demuxer};
    const int result = place == PLACE_PIPE ? open_pipe(demuxer) : 0;
    if (result < 0)
        return result;
    if (demuxer->input->raw.format)
        return demuxer->io ? 0 : avio_open2(&demuxer->io, url, AVIO_FLAG_READ, &interrupt, options);

    demuxer->format = avformat_alloc_context();
    if (!demuxer->format)
        return AVERROR(ENOMEM);
    demuxer->format->interrupt_callback = interrupt;
    demuxer->format->pb = demuxer->io;
    if (place == PLACE_FILE) {
        if (av_dict_set(options, "pattern_type", "none", AV_DICT_DONT_OVERWRITE) < 0)
            return AVERROR(ENOMEM);
        demuxer->format->pb = demuxer->avif = avif_open_reordered(url);
    }
    return avformat_open_input(&demuxer->format, url, NULL, options);
}

static bool is_empty_file(const char *name)
{
    struct stat status;
    return stat(name, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;
}

static yf_status open_container(yf_demuxer *demuxer, yf_error *error)
{
    const char *name = demuxer->input->name;
    const yf_place place = place_of(name);
    char *url = place == PLACE_PIPE ? av_strdup("pipe:")
                                    : av_asprintf("%s%s", place == PLACE_URL ? "" : "file:", name);
    AVDictionary *options = NULL;
    yf_status status =
        url ? parse_options(&options, demuxer->input->ffmpeg_options, error) : out_of_memory(error);
    if (status == YF_OK) {
        const int result = open_url(demuxer, place, url, &options);
        const bool is_not_video = result == AVERROR_INVALIDDATA || result == AVERROR(EINVAL);
        status = check_wait(demuxer, result, is_not_video ? "read it as video" : "open it", error);
    }
    if (status == YF_ERROR_IO && is_empty_file(name))
        status = fail(error, YF_ERROR_IO, "it is empty");
    const AVDictionaryEntry *unused = av_dict_get(options, "", NULL, AV_DICT_IGNORE_SUFFIX);
    if (unused && !strcmp(unused->key, "pattern_type"))
        unused = av_dict_get(options, "", unused, AV_DICT_IGNORE_SUFFIX);
    if (status == YF_OK && unused)
        status = reject(error, "FFmpeg has no option \"%s\" for this input", unused->key);
    av_dict_free(&options);
    av_free(url);

    const AVIOContext *io = demuxer->format ? demuxer->format->pb : demuxer->io;
    demuxer->can_reread = io ? io->seekable & AVIO_SEEKABLE_NORMAL : !input_is_live(name);
    return status;
}

static bool is_cover_art(const AVStream *stream)
{
    return stream->disposition & AV_DISPOSITION_ATTACHED_PIC;
}

static yf_status choose_stream(yf_demuxer *demuxer, yf_error *error)
{
    AVFormatContext *format = demuxer->format;
    const int best = av_find_best_stream(format, AVMEDIA_TYPE_VIDEO, -1, -1, NULL, 0);
    if (best < 0)
        return fail(error, YF_ERROR_IO, "it has no video stream");
    AVStream *chosen = format->streams[best];
    for (unsigned i = 0; i < format->nb_streams; i++) {
        AVStream *stream = format->streams[i];
        stream->discard = AVDISCARD_ALL;
        if (is_cover_art(chosen) && stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO)
            chosen = is_cover_art(stream) ? chosen : stream;
    }
    chosen->discard = AVDISCARD_DEFAULT;
    demuxer->stream = chosen;
    return YF_OK;
}

yf_status demux_open(yf_demuxer *demuxer, const yf_input *input, const atomic_bool *stop,
                     yf_error *error)
{
    *demuxer = (yf_demuxer){.input = input, .stop = stop};
    start_waiting(demuxer);
    TRY(open_container(demuxer, error));
    if (!demuxer->format)
        return YF_OK;
    start_waiting(demuxer);
    TRY(check_wait(demuxer, avformat_find_stream_info(demuxer->format, NULL), "find its streams",
                   error));
    return choose_stream(demuxer, error);
}

void demux_close(yf_demuxer *demuxer)
{
    avformat_close_input(&demuxer->format);
    demuxer->stream = NULL;
    avif_close(&demuxer->avif);
    if (demuxer->is_pipe) {
        if (demuxer->io)
            av_freep(&demuxer->io->buffer);
        avio_context_free(&demuxer->io);
        close(demuxer->pipe);
        demuxer->is_pipe = false;
    }
    avio_closep(&demuxer->io);
}

/* ---- What the container claims ---- */

AVRational demux_rate(const yf_demuxer *demuxer)
{
    const AVRational base = av_guess_frame_rate(demuxer->format, demuxer->stream, NULL);
    const AVRational mean = demuxer->stream->avg_frame_rate;
    const bool has_base = base.num > 0 && base.den > 0;
    /* The base rate is the exact one, but of a variable rate it is only a common multiple. */
    if (mean.num > 0 && mean.den > 0 && (!has_base || av_q2d(base) > 1.1 * av_q2d(mean)))
        return mean;
    return has_base ? base : (AVRational){0, 1};
}

double demux_duration(const yf_demuxer *demuxer)
{
    if (demuxer->stream->duration > 0)
        return (double)demuxer->stream->duration * av_q2d(demuxer->stream->time_base);
    return demuxer->format->duration > 0 ? (double)demuxer->format->duration / AV_TIME_BASE : 0;
}

static int64_t frames_missing_from_matroska(const yf_demuxer *demuxer)
{
    const AVDictionaryEntry *tag = av_dict_get(demuxer->stream->metadata, "DURATION", NULL, 0);
    const AVFormatContext *format = demuxer->format;
    const bool is_stated = format->duration_estimation_method != AVFMT_DURATION_FROM_BITRATE;
    int64_t promised = is_stated && format->nb_streams == 1 ? format->duration : 0;
    if (tag && av_parse_time(&promised, tag->value, 1) < 0)
        return 0;
    const double end = (double)demuxer->end * av_q2d(demuxer->stream->time_base);
    const double frames = ((double)promised / AV_TIME_BASE - end) * av_q2d(demux_rate(demuxer));
    /* One frame is within doubt, as the last may have no duration. */
    return frames > 1.5 && frames < 1e15 ? llround(frames) : 0;
}

/* Demuxers end quietly when a file is cut short, so this compares with what it promised. */
static int64_t frames_missing(const yf_demuxer *demuxer, int64_t last_position)
{
    if (is_format(demuxer, "matroska"))
        return frames_missing_from_matroska(demuxer);
    if (is_format(demuxer, "yuv4mpegpipe"))
        return avio_tell(demuxer->format->pb) > last_position;
    if (is_format(demuxer, "mp4") && !demuxer->has_jumped)
        return FFMAX(avformat_index_get_entries_count(demuxer->stream) - demuxer->packets, 0);
    return 0;
}

/* Matroska's demuxer skips to the next cluster at damage, and returns no error. */
void demux_overhear(const AVFormatContext *format, int level)
{
    if (format->interrupt_callback.callback != should_give_up || level > AV_LOG_ERROR)
        return;
    yf_demuxer *demuxer = format->interrupt_callback.opaque;
    if (format->iformat && av_match_name("matroska", format->iformat->name))
        demuxer->lost = FFMAX(demuxer->lost, 1);
}

/* ---- Reading ---- */

static yf_status finish(yf_demuxer *demuxer, int result, int64_t last_position, yf_error *error)
{
    const AVIOContext *io = demuxer->format->pb;
    const bool is_bad_data = result == AVERROR_INVALIDDATA;
    if (result == AVERROR_EOF || is_bad_data)
        result = io && io->error != AVERROR_EOF ? io->error : 0;
    TRY(check_wait(demuxer, result, "read it", error));
    const int64_t missing = FFMAX(frames_missing(demuxer, last_position), is_bad_data);
    demuxer->lost = FFMAX(demuxer->lost, missing);
    return YF_OK;
}

yf_status demux_read(yf_demuxer *demuxer, AVPacket *packet, yf_error *error)
{
    AVIOContext *io = demuxer->format->pb;
    for (;;) {
        av_packet_unref(packet);
        start_waiting(demuxer);
        TRY(check_wait(demuxer, 0, "read it", error));
        const int64_t position = io ? avio_tell(io) : 0;
        const int result = av_read_frame(demuxer->format, packet);
        const bool skipped_bad_data =
            result == AVERROR_INVALIDDATA && io && !avio_feof(io) && avio_tell(io) > position;
        if (skipped_bad_data)
            demuxer->lost = FFMAX(demuxer->lost, 1);
        if (result == AVERROR(EAGAIN) || skipped_bad_data)
            continue;
        if (result < 0)
            return finish(demuxer, result, position, error);
        if (packet->stream_index != demuxer->stream->index)
            continue;
        demuxer->packets++;
        if (packet->pts != AV_NOPTS_VALUE)
            demuxer->end = FFMAX(demuxer->end, av_sat_add64(packet->pts, packet->duration));
        if (packet->size > 0)
            return YF_OK;
    }
}

yf_status demux_read_bytes(yf_demuxer *demuxer, uint8_t *data, int size, int *got, yf_error *error)
{
    start_waiting(demuxer);
    const int result = avio_read(demuxer->io, data, size);
    *got = FFMAX(result, 0);
    return check_wait(demuxer, demuxer->io->error, "read it", error);
}

/* Seeking to the start can land elsewhere, or lose what an edit list hides. Opening cannot. */
yf_status demux_rewind(yf_demuxer *demuxer, yf_error *error)
{
    demux_close(demuxer);
    return demux_open(demuxer, demuxer->input, demuxer->stop, error);
}

/* Leaves `packet` without data if `key` is not ahead. */
static yf_status skip_to(yf_demuxer *demuxer, const yf_keyframe *key, AVPacket *packet,
                         yf_error *error)
{
    do {
        TRY(demux_read(demuxer, packet, error));
        if (packet->flags & AV_PKT_FLAG_KEY && packet->pts > key->pts)
            av_packet_unref(packet);
    } while (packet->data && (packet->pts != key->pts || packet->size != key->size));
    return YF_OK;
}

yf_status demux_seek(yf_demuxer *demuxer, const yf_keyframe *key, AVPacket *packet, yf_error *error)
{
    /* Containers seek by one time or the other, and some only roughly: aim early, then walk. */
    const int64_t time = key->dts == AV_NOPTS_VALUE ? key->pts : FFMIN(key->pts, key->dts);
    demuxer->has_jumped = true;
    start_waiting(demuxer);
    if (av_seek_frame(demuxer->format, demuxer->stream->index, time, AVSEEK_FLAG_BACKWARD) >= 0) {
        TRY(skip_to(demuxer, key, packet, error));
        if (packet->data)
            return YF_OK;
    }
    TRY(demux_rewind(demuxer, error));
    TRY(skip_to(demuxer, key, packet, error));
    return packet->data ? YF_OK : fail(error, YF_ERROR_IO, "it changed while it was being read");
}
