#include "video/read/feed.h"

#include <math.h>

#include <libavutil/cpu.h>

#include "video/log.h"
#include "video/read/describe.h"
#include "video/read/selection.h"
#include "video/source/raw.h"
#include "video/tags.h"

/* Frames that are wanted out of order are decoded in order, this many at a time. */
enum { REORDER_FRAMES = 256, REORDER_BYTES = 256 << 20 };

/* Counting reads a whole file, which is too much to ask of a server beyond this size. */
enum { LARGEST_REMOTE_COUNT = 64 << 20 };

typedef struct yf_player {
    const yf_feed *feed;
    const yf_selection *selection;
    yf_feed_progress *progress;
    yf_decoder_options decoder;
    yf_track track;
    yf_picture_maker maker;
    yf_sound *sound;
    bool is_opened; /* so the listener has the sound */
    yf_playlist playlist;
    yf_video_info info;
    yf_image last; /* to notice a change */
    uint32_t told; /* a bit for each yf_notice_kind that has been given */
} yf_player;

yf_status input_check(const yf_input *input, yf_error *error)
{
    if (!input || !input->name || !input->name[0])
        return reject(error, "the input has no name");
    if (!(input->timeout >= 0))
        return reject(error, "timeout is %g, but must be 0 or more seconds", input->timeout);
    if (input->track < 0)
        return reject(error, "track is %d, but must be 0 or more", input->track);
    const yf_raw *raw = &input->raw;
    int size;
    if (raw->format || raw->width || raw->height || raw->pitch || raw->coded_height)
        TRY(raw_frame_size(raw, &size, error));
    TRY(check_overrides(&input->overrides, error));
    return selection_check(&input->select, error);
}

yf_status input_copy(yf_input *copy, const yf_input *input, yf_error *error)
{
    const yf_selection *select = &input->select;
    *copy = *input;
    copy->name = av_strdup(input->name);
    copy->ffmpeg_options = av_strdup(input->ffmpeg_options);
    copy->select.indices =
        av_memdup(select->indices, (size_t)select->index_count * sizeof *select->indices);
    const bool is_whole = copy->name && !copy->ffmpeg_options == !input->ffmpeg_options &&
                          !copy->select.indices == !select->indices;
    return is_whole ? YF_OK : out_of_memory(error);
}

void input_free(yf_input *copy)
{
    av_free((void *)copy->name);
    av_free((void *)copy->ffmpeg_options);
    av_free((void *)copy->select.indices);
}

const char *input_label(const yf_input *input)
{
    return strcmp(input->name, "-") != 0 ? input->name : "standard input";
}

/* ---- Notices ---- */

__attribute__((format(printf, 3, 4))) static void tell(yf_player *player, yf_notice_kind kind,
                                                       const char *format, ...)
{
    if (!player->feed->notice || (player->told & 1U << kind && kind != YF_NOTICE_CHANGED))
        return;
    player->told |= 1U << kind;
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    player->feed->notice(player->feed->listener, kind, text);
}

static void tell_of_guesses(yf_player *player, const yf_image *image, uint32_t guessed)
{
    if (yf_format_describe(image->format)->model != YF_MODEL_YUV ||
        !(guessed & (YF_GUESSED_MATRIX | YF_GUESSED_RANGE)))
        return;
    char colour[96] = "";
    summarize_colour(image, guessed, colour, sizeof colour);
    tell(player, YF_NOTICE_GUESSED, "colour is untagged; guessing %s", colour);
}

static void tell_of_change(yf_player *player, const yf_frame *frame)
{
    const yf_image *now = &frame->src, *last = &player->last;
    if (last->format && (now->width != last->width || now->height != last->height ||
                         now->format != last->format || now->matrix != last->matrix ||
                         now->range != last->range || now->transfer != last->transfer)) {
        char before[96], after[96];
        summarize_image(last, before, sizeof before);
        summarize_image(now, after, sizeof after);
        tell(player, YF_NOTICE_CHANGED, "at frame %" PRId64 " it changes from %s to %s",
             frame->index, before, after);
    }
    player->last = *now;
}

static void tell_of_swscale(yf_player *player, const yf_image *image)
{
    char text[256];
    if (!player->feed->input->raw.format &&
        repack_explain(player->track.frame, image, text, sizeof text))
        tell(player, YF_NOTICE_SWSCALE, "%s", text);
}

/* Nobody expects a GPU to decode still pictures, or frames that are not compressed. */
static bool is_compressed_video(const yf_track *track)
{
    return track->demuxer && track_stream(track)->codecpar->codec_id != AV_CODEC_ID_RAWVIDEO &&
           !strstr(track->container, "image2") && !strstr(track->container, "_pipe");
}

static yf_status check_hardware(yf_player *player, yf_error *error)
{
    const yf_track *track = &player->track;
    const yf_feed *feed = player->feed;
    if (track->frame->format == AV_PIX_FMT_CUDA || !player->decoder.gpu)
        return YF_OK;
    char cause[128];
    snprintf(cause, sizeof cause, "NVDEC does not take this %s stream", player->info.codec);
    if (feed->pool->options.decoder == YF_DECODER_HARDWARE)
        return fail(error, YF_ERROR_NO_DEVICE, "%s", cause);
    if (is_compressed_video(track))
        tell(player, YF_NOTICE_SOFTWARE, "%s, so it is decoded in software and uploaded", cause);
    return YF_OK;
}

/* ---- Pictures ---- */

static void update_progress(yf_player *player)
{
    const yf_track *track = &player->track;
    player->progress->decoded = track->decoded;
    player->progress->losses = track->losses;
    player->progress->losses.frames += track->skipped;
    player->progress->cause = track->cause;
}

/* H.264 and HEVC may say once, with the first frame, what holds for all. */
static void inherit_from_first(const yf_player *player, yf_image *image, uint32_t guessed)
{
    const AVStream *stream = track_stream(&player->track);
    const enum AVCodecID codec = stream ? stream->codecpar->codec_id : AV_CODEC_ID_NONE;
    if (codec != AV_CODEC_ID_H264 && codec != AV_CODEC_ID_HEVC)
        return;
    if (guessed & YF_GUESSED_ORIENTATION)
        image->orientation = player->info.image.orientation;
    if (image->transfer == YF_TRANSFER_PQ && image->peak_nits == 0)
        image->peak_nits = player->info.image.peak_nits;
}

/* Describes the track's frame, and says what is of note about it. */
static yf_status inspect(yf_player *player, yf_picture **picture, uint32_t *guessed,
                         yf_error *error)
{
    TRY(picture_describe(&player->maker, &player->track, picture, guessed, error));
    TRY(check_hardware(player, error));
    yf_frame *frame = &(*picture)->frame;
    inherit_from_first(player, &frame->src, *guessed);
    player->progress->is_hardware = player->track.frame->format == AV_PIX_FMT_CUDA;
    tell_of_swscale(player, &frame->src);
    tell_of_guesses(player, &frame->src, *guessed);
    tell_of_change(player, frame);
    return YF_OK;
}

/* `*picture` is NULL after a failure. */
static yf_status take_picture(yf_player *player, yf_picture **picture, yf_error *error)
{
    const yf_frame_decoder *decoder = player->track.decoder;
    uint32_t guessed;
    yf_status status = inspect(player, picture, &guessed, error);
    if (status == YF_OK)
        status = picture_make_ready(&player->maker, decoder ? decoder->spare_surfaces : 0, *picture,
                                    error);
    if (status == YF_OK)
        status = sound_follow_clock(player->sound, &player->track, error);
    if (status != YF_OK) {
        picture_release(*picture);
        *picture = NULL;
    }
    return status;
}

static yf_status deliver(yf_player *player, yf_picture *picture, bool is_last, yf_error *error)
{
    update_progress(player);
    player->progress->is_final = is_last;
    player->feed->deliver(player->feed->listener, picture, player->progress);
    return atomic_load(player->feed->stop) ? fail(error, YF_ERROR_IO, "stopped") : YF_OK;
}

/* ---- Opening ---- */

/* A server's file has a size, though it may not be seekable. So has a live playlist. */
static void tell_whether_live(const yf_player *player)
{
    const yf_track *track = &player->track;
    const bool has_size = track->source.io && avio_size(track->source.io) > 0 &&
                          !(track->demuxer && demux_has_parts(track->demuxer));
    if (player->feed->connected)
        player->feed->connected(player->feed->listener, !track->source.can_reread && !has_size);
}

static yf_status open_track(yf_player *player, yf_error *error)
{
    const yf_feed *feed = player->feed;
    yf_track *track = &player->track;
    TRY(track_connect(track, feed->input, feed->stop, error));
    tell_whether_live(player);
    TRY(track_open(track, &player->decoder, error));
    tell_whether_live(player);
    TRY(sound_open(&player->sound, track, feed->keeps_sound, error));
    return track_begin(track, error);
}

static yf_status describe_first_frame(yf_player *player, yf_error *error)
{
    yf_video_info *info = &player->info;
    describe_track(&player->track, info);
    yf_picture *first;
    const yf_status status = inspect(player, &first, &info->guessed, error);
    if (status == YF_OK)
        info->image = first->frame.src;
    picture_release(first);
    memset(info->image.planes, 0, sizeof info->image.planes);
    info->image.memory = player->maker.context ? YF_MEMORY_DEVICE : YF_MEMORY_HOST;
    return status;
}

static bool is_cheap_to_count(const yf_track *track)
{
    const yf_source *source = &track->source;
    if (!track->demuxer || source->place == PLACE_FILE)
        return true;
    return source->io && !demux_has_parts(track->demuxer) &&
           avio_size(source->io) <= LARGEST_REMOTE_COUNT;
}

/* Makes a playlist if the selection needs one, if one allows seeking, or to count the frames. */
static yf_status plan(yf_player *player, yf_error *error)
{
    const yf_selection *selection = player->selection;
    yf_track *track = &player->track;
    const bool is_needed = selection_needs_timeline(selection);
    if (!track->source.can_reread)
        return is_needed
                   ? reject(error, "it can be read only once, but negative indices, frames out "
                                   "of order and evenly spaced frames need to know its length")
                   : YF_OK;
    const bool counts = player->feed->counts_frames && is_cheap_to_count(track);
    const bool may_pay =
        track->kind == &album_track ||
        (track->source.place == PLACE_FILE && selection_has_gaps(selection, track->claimed.rate));
    if (!is_needed && !counts && !may_pay)
        return YF_OK;
    const yf_horizon all = {INT64_MAX, INFINITY};
    TRY(track_survey(track, counts ? all : selection_horizon(selection), error));
    return selection_resolve(selection, &track->timeline, &player->playlist, error);
}

static void describe_extent(yf_player *player)
{
    const yf_track *track = &player->track;
    yf_video_info *info = &player->info;
    const bool counts = player->feed->counts_frames;
    /* Unless it is asked to count, a reader gives the same rate whatever the selection reads. */
    const yf_extent *extent =
        counts && track->timeline.is_whole ? &track->counted : &track->claimed;
    const AVRational rate = selection_rate(player->selection, extent->rate);
    info->rate_num = rate.num;
    info->rate_den = rate.den;
    info->duration = extent->duration;
    info->is_exact = player->playlist.indices != NULL;
    if (info->is_exact)
        info->frames = player->playlist.count;
    else if (!counts)
        info->frames = selection_estimate(player->selection, extent->frames, extent->rate);
}

/* ---- Playing ---- */

/* Delivers the frame at the cursor `count` times, and moves on. A file's next frame is decoded
 * first, so that its last picture can bring the news of any loss at the end. */
static yf_status pass_frame(yf_player *player, int64_t count, bool *is_over, yf_error *error)
{
    yf_track *track = &player->track;
    yf_picture *picture = NULL;
    *is_over = selection_ends_at(player->selection, track->index, track->time);
    if (count)
        TRY(take_picture(player, &picture, error));
    const bool looks_ahead = track->source.can_reread;
    yf_status moved =
        looks_ahead && !*is_over ? track_go_to(track, track->index + 1, error) : YF_OK;
    const bool is_last = looks_ahead && moved == YF_OK && !player->selection->indices &&
                         (*is_over || track->has_ended);
    yf_status status = YF_OK;
    while (count-- && status == YF_OK)
        status = deliver(player, picture_retain(picture), is_last && !count, error);
    picture_release(picture);
    if (!looks_ahead && !*is_over && status == YF_OK)
        moved = track_go_to(track, track->index + 1, error);
    return status ? status : moved;
}

static yf_status play_in_one_pass(yf_player *player, yf_error *error)
{
    const yf_selection *selection = player->selection;
    yf_track *track = &player->track;
    yf_picker picker = {0};
    for (bool is_over = false; !is_over && !track->has_ended;)
        TRY(pass_frame(player, picker_take(&picker, selection, track->index, track->time), &is_over,
                       error));
    TRY(sound_follow_clock(player->sound, track, error));
    TRY(sound_catch_up(player->sound, track, track->time + track->duration, error));
    return picker_finish(&picker, selection, track->index, error);
}

/* How many entries of the playlist to decode together, from `first` on. */
static int group_length(const yf_player *player, int64_t first)
{
    const yf_image *image = &player->last;
    const size_t bytes = yf_image_size(image->format, image->width, image->height) + 1;
    const int64_t room = av_clip64((int64_t)(REORDER_BYTES / bytes), 1, REORDER_FRAMES);
    const int64_t *indices = player->playlist.indices + first;
    int length = (int)FFMIN(room, player->playlist.count - first);
    /* Those at the end that are already in order need not be held. */
    while (length > 1 && indices[length - 2] <= indices[length - 1])
        length--;
    return length;
}

/* Fills `pictures` for `indices`, visiting the frames in rising order. */
static yf_status decode_together(yf_player *player, const int64_t *indices, int length,
                                 yf_picture **pictures, yf_error *error)
{
    for (int done = 0; done < length; done++) {
        int next = -1;
        for (int i = 0; i < length; i++)
            if (!pictures[i] && (next < 0 || indices[i] < indices[next]))
                next = i;
        TRY(track_go_to(&player->track, indices[next], error));
        TRY(take_picture(player, &pictures[next], error));
    }
    return YF_OK;
}

static yf_status play_list(yf_player *player, yf_error *error)
{
    const yf_playlist *playlist = &player->playlist;
    yf_status status = YF_OK;
    for (int64_t played = 0; played < playlist->count && status == YF_OK;) {
        yf_picture *pictures[REORDER_FRAMES] = {0};
        const int length = group_length(player, played);
        status = decode_together(player, playlist->indices + played, length, pictures, error);
        for (int i = 0; i < length; i++) {
            if (status == YF_OK)
                status = deliver(player, pictures[i], ++played == playlist->count, error);
            else
                picture_release(pictures[i]);
        }
    }
    return status;
}

static yf_status prepare_device(yf_player *player, yf_error *error)
{
    const yf_feed *feed = player->feed;
    const yf_decoder_pool *pool = feed->pool;
    yf_decoder_options *decoder = &player->decoder;
    decoder->threads = pool ? pool->options.threads : 1;
    if (!pool)
        return YF_OK;
    if (!decoder->threads && feed->side_by_side > 1)
        decoder->threads = FFMIN((av_cpu_count() - 1) / feed->side_by_side + 1, 16);
    decoder->surfaces = feed->holds_frames ? 0 : feed->side_by_side == 1 ? 20 : 8;
    decoder->gpu = pool->options.decoder == YF_DECODER_SOFTWARE ? NULL : pool->gpu;
    if (yf_context_device(pool->context)->memory == YF_MEMORY_DEVICE)
        player->maker.context = pool->context;
    if (pool->gpu) {
        gpu_spare_captures(pool->gpu);
        TRY(gpu_create_stream(pool->gpu, decoder->gpu, &decoder->stream, error));
    }
    player->maker.stream = decoder->stream;
    return YF_OK;
}

static yf_status play(yf_player *player, yf_error *error)
{
    const yf_feed *feed = player->feed;
    TRY(prepare_device(player, error));
    explain_refused_size(YF_OK, NULL);
    TRY(explain_refused_size(open_track(player, error), error));
    TRY(describe_first_frame(player, error));
    TRY(plan(player, error));
    describe_extent(player);
    update_progress(player);
    TRY(sound_follow_clock(player->sound, &player->track, error));
    player->is_opened = true;
    if (!feed->opened(feed->listener, &player->info, player->sound, player->progress))
        return YF_OK;
    return player->playlist.indices ? play_list(player, error) : play_in_one_pass(player, error);
}

yf_status feed_play(const yf_feed *feed, yf_feed_progress *progress, yf_error *error)
{
    yf_player player = {feed, &feed->input->select, progress};
    const yf_status status = play(&player, error);
    update_progress(&player);
    av_free(player.playlist.indices);
    track_close(&player.track);
    picture_maker_close(&player.maker);
    if (player.decoder.stream)
        gpu_destroy_stream(feed->pool->gpu, player.decoder.stream);
    if (!player.is_opened)
        sound_close(player.sound);
    return blame(status, input_label(feed->input), error);
}

/* ---- Probing ---- */

static bool keep_info(void *kept, const yf_video_info *info, yf_sound *sound,
                      const yf_feed_progress *progress)
{
    (void)progress;
    *(yf_video_info *)kept = *info;
    sound_close(sound);
    return false;
}

yf_status feed_probe(const yf_input *input, const atomic_bool *stop, bool counts_frames,
                     yf_video_info *info, yf_error *error)
{
    const yf_feed feed = {input, stop, .counts_frames = counts_frames, .listener = info,
                          .opened = keep_info};
    return feed_play(&feed, &(yf_feed_progress){0}, error);
}

yf_status yf_probe(const yf_input *input, yf_video_info *info, yf_error *error)
{
    if (!info)
        return reject(error, "info is NULL");
    TRY(input_check(input, error));
    const atomic_bool never = false;
    return feed_probe(input, &never, true, info, error);
}
