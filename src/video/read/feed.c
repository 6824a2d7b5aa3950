#include "video/read/feed.h"

#include <libavutil/avstring.h>
#include <libavutil/pixdesc.h>

#include "video/avframe.h"
#include "video/log.h"
#include "video/read/selection.h"
#include "video/source/raw.h"
#include "video/tags.h"

/* Frames that are wanted out of order are decoded in order, this many at a time. */
enum { REORDER_FRAMES = 256, REORDER_BYTES = 256 << 20 };

typedef struct yf_player {
    const yf_feed *feed;
    const yf_selection *selection;
    yf_feed_progress *progress;
    yf_track track;
    yf_timeline timeline;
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
    const yf_raw *raw = &input->raw;
    int size;
    if (raw->format || raw->width || raw->height || raw->pitch || raw->coded_height)
        TRY(raw_frame_size(raw, &size, error));
    TRY(check_overrides(&input->overrides, error));
    return selection_check(&input->select, error);
}

const char *input_label(const yf_input *input)
{
    return strcmp(input->name, "-") != 0 ? input->name : "standard input";
}

/* ---- Notices ---- */

__attribute__((format(printf, 3, 4))) static void tell(yf_player *player, yf_notice_kind kind,
                                                       const char *format, ...)
{
    if (player->told & 1U << kind && kind != YF_NOTICE_CHANGED)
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
    if (!player->track.raw_size && repack_explain(player->track.frame, image, text, sizeof text))
        tell(player, YF_NOTICE_SWSCALE, "%s", text);
}

/* Nobody expects a GPU to decode still pictures, or frames that are not compressed. */
static bool is_compressed_video(const yf_track *track)
{
    if (track->raw_size || track->demuxer.stream->codecpar->codec_id == AV_CODEC_ID_RAWVIDEO)
        return false;
    const char *container = track->demuxer.format->iformat->name;
    return !strstr(container, "image2") && !strstr(container, "_pipe");
}

static yf_status check_hardware(yf_player *player, yf_error *error)
{
    const yf_track *track = &player->track;
    const yf_feed *feed = player->feed;
    if (track->frame->format == AV_PIX_FMT_CUDA || !feed->wants_hardware)
        return YF_OK;
    char cause[128] = "this FFmpeg has no NVDEC";
    if (feed->decoder.device || track->raw_size)
        snprintf(cause, sizeof cause, "NVDEC does not take this %s stream", player->info.codec);
    if (feed->needs_hardware)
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
    player->progress->damaged = FFMAX(player->progress->damaged, track_damage(track));
}

/* H.264 and HEVC may say once, with the first frame, what holds for all. */
static void inherit_from_first(const yf_player *player, yf_image *image, uint32_t guessed)
{
    const AVStream *stream = player->track.demuxer.stream;
    const enum AVCodecID codec = stream ? stream->codecpar->codec_id : AV_CODEC_ID_NONE;
    if (codec != AV_CODEC_ID_H264 && codec != AV_CODEC_ID_HEVC)
        return;
    if (guessed & YF_GUESSED_ORIENTATION)
        image->orientation = player->info.image.orientation;
    if (image->transfer == YF_TRANSFER_PQ && image->peak_nits == 0)
        image->peak_nits = player->info.image.peak_nits;
}

/* Describes the track's frame, and says what is of note about it. */
static yf_status inspect(yf_player *player, yf_picture *picture, uint32_t *guessed, yf_error *error)
{
    TRY(picture_describe(player->feed->maker, &player->track, picture, guessed, error));
    TRY(check_hardware(player, error));
    inherit_from_first(player, &picture->frame.src, *guessed);
    player->progress->is_hardware = player->track.frame->format == AV_PIX_FMT_CUDA;
    tell_of_swscale(player, &picture->frame.src);
    tell_of_guesses(player, &picture->frame.src, *guessed);
    tell_of_change(player, &picture->frame);
    return YF_OK;
}

static yf_status take_picture(yf_player *player, yf_picture *picture, yf_error *error)
{
    uint32_t guessed;
    yf_status status = inspect(player, picture, &guessed, error);
    if (status == YF_OK)
        status = picture_make_ready(player->feed->maker, player->track.decoder.spare_surfaces,
                                    picture, error);
    if (status != YF_OK)
        picture_release(picture);
    return status;
}

static yf_status deliver(yf_player *player, yf_picture *picture, yf_error *error)
{
    update_progress(player);
    player->feed->deliver(player->feed->listener, picture, player->progress);
    return atomic_load(player->feed->stop) ? fail(error, YF_ERROR_IO, "stopped") : YF_OK;
}

/* ---- Opening ---- */

static void copy_name(char name[32], const char *text)
{
    av_strlcpy(name, text ? text : "unknown", 32);
}

static void name_things(const yf_track *track, yf_video_info *info)
{
    const AVStream *stream = track->demuxer.stream;
    const yf_colour_tags tags = avframe_tags(track->frame, stream);
    copy_name(info->container, stream ? track->demuxer.format->iformat->name : "raw");
    copy_name(info->codec, stream ? avcodec_get_name(stream->codecpar->codec_id) : "rawvideo");
    copy_name(info->matrix, av_color_space_name(tags.matrix));
    copy_name(info->transfer, av_color_transfer_name(tags.transfer));
    copy_name(info->primaries, av_color_primaries_name(tags.primaries));
    if (!stream)
        copy_name(info->pixel_format, yf_format_describe(track->demuxer.input->raw.format)->name);
    else if (track->frame->format == AV_PIX_FMT_CUDA)
        copy_name(info->pixel_format, av_get_pix_fmt_name(track->decoder.codec->sw_pix_fmt));
    else
        copy_name(info->pixel_format, av_get_pix_fmt_name(track->frame->format));
}

static yf_status describe_input(yf_player *player, yf_error *error)
{
    const yf_track *track = &player->track;
    yf_video_info *info = &player->info;
    name_things(track, info);
    yf_picture first;
    const yf_status status = inspect(player, &first, &info->guessed, error);
    info->image = first.frame.src;
    picture_release(&first);
    memset(info->image.planes, 0, sizeof info->image.planes);
    info->image.memory = player->feed->maker->context ? YF_MEMORY_DEVICE : YF_MEMORY_HOST;

    const AVRational rate = selection_rate(player->selection, track->rate);
    info->rate_num = rate.num;
    info->rate_den = rate.den;
    info->duration = track_claimed_duration(track);
    return status;
}

static yf_status plan_by_decoding(yf_player *player, yf_error *error)
{
    TRY(timeline_decode(&player->timeline, &player->track, selection_horizon(player->selection),
                        error));
    update_progress(player);
    return selection_resolve(player->selection, &player->timeline, &player->playlist, error);
}

/* Makes a playlist if the selection needs one, or if one allows seeking. */
static yf_status plan(yf_player *player, yf_error *error)
{
    const yf_selection *selection = player->selection;
    const yf_track *track = &player->track;
    const bool is_needed = selection_needs_timeline(selection);
    if (is_needed && !track->demuxer.can_reread)
        return reject(error, "it can be read only once, but negative indices, frames out of order "
                             "and evenly spaced frames need to know its length");
    const bool may_pay = track->demuxer.can_reread && !input_is_live(player->feed->input->name) &&
                         selection_has_gaps(selection, track->rate);
    if (is_needed || may_pay)
        TRY(timeline_predict(&player->timeline, track, selection_horizon(selection), error));
    if (player->timeline.count)
        return selection_resolve(selection, &player->timeline, &player->playlist, error);
    return is_needed ? plan_by_decoding(player, error) : YF_OK;
}

/* ---- Playing ---- */

static yf_status play_in_one_pass(yf_player *player, yf_error *error)
{
    const yf_selection *selection = player->selection;
    yf_track *track = &player->track;
    yf_picker picker = {0};
    while (!track->has_ended) {
        for (int64_t n = picker_take(&picker, selection, track->index, track->time); n > 0; n--) {
            yf_picture picture;
            TRY(take_picture(player, &picture, error));
            TRY(deliver(player, &picture, error));
        }
        if (selection_ends_at(selection, track->index, track->time))
            return YF_OK;
        TRY(track_next(track, error));
    }
    return picker_finish(&picker, selection, track->index, error);
}

/* How many entries of the playlist to decode together, from `first` on. */
static int run_length(const yf_player *player, int64_t first)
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
static yf_status decode_run(yf_player *player, const int64_t *indices, int length,
                            yf_picture *pictures, bool *agrees, yf_error *error)
{
    for (int done = 0; done < length; done++) {
        int next = -1;
        for (int i = 0; i < length; i++)
            if (!pictures[i].frame.src.format && (next < 0 || indices[i] < indices[next]))
                next = i;
        TRY(timeline_go_to(&player->timeline, &player->track, indices[next], agrees, error));
        if (!*agrees)
            break;
        TRY(take_picture(player, &pictures[next], error));
    }
    return YF_OK;
}

static yf_status play_run(yf_player *player, int64_t first, int length, bool *agrees,
                          yf_error *error)
{
    yf_picture *pictures = av_calloc((size_t)length, sizeof *pictures);
    if (!pictures)
        return out_of_memory(error);
    yf_status status =
        decode_run(player, player->playlist.indices + first, length, pictures, agrees, error);
    for (int i = 0; i < length; i++) {
        if (status == YF_OK && *agrees)
            status = deliver(player, &pictures[i], error);
        else
            picture_release(&pictures[i]);
    }
    av_free(pictures);
    return status;
}

static yf_status play_list(yf_player *player, yf_error *error)
{
    for (int64_t played = 0; played < player->playlist.count;) {
        const int length = run_length(player, played);
        bool agrees = true;
        TRY(play_run(player, played, length, &agrees, error));
        if (agrees)
            played += length;
        else if (player->timeline.is_predicted)
            TRY(plan_by_decoding(player, error));
        else
            return fail(error, YF_ERROR_IO, "it gave other frames when it was read again");
    }
    return YF_OK;
}

static yf_status play(yf_player *player, yf_error *error)
{
    const yf_feed *feed = player->feed;
    yf_track *track = &player->track;
    explain_refused_size(YF_OK, NULL);
    const yf_status status = track_open(track, feed->input, feed->stop, &feed->decoder, error);
    TRY(explain_refused_size(status, error));
    TRY(describe_input(player, error));
    TRY(plan(player, error));
    const bool has_list = player->playlist.indices != NULL;
    player->info.is_exact = has_list;
    player->info.frames =
        has_list ? player->playlist.count
                 : selection_estimate(player->selection, track_claimed_frames(track), track->rate);
    if (!feed->opened(feed->listener, &player->info, player->progress))
        return YF_OK;
    return has_list ? play_list(player, error) : play_in_one_pass(player, error);
}

yf_status feed_play(const yf_feed *feed, yf_feed_progress *progress, yf_error *error)
{
    yf_player player = {feed, &feed->input->select, progress};
    const yf_status status = play(&player, error);
    update_progress(&player);
    av_free(player.playlist.indices);
    timeline_free(&player.timeline);
    track_close(&player.track);
    return blame(status, input_label(feed->input), error);
}

/* ---- Probing ---- */

static bool keep_info(void *kept, const yf_video_info *info, const yf_feed_progress *progress)
{
    (void)progress;
    *(yf_video_info *)kept = *info;
    return false;
}

static void ignore_notice(void *listener, yf_notice_kind kind, const char *text)
{
    (void)listener, (void)kind, (void)text;
}

yf_status yf_probe(const yf_input *input, yf_video_info *info, yf_error *error)
{
    if (!info)
        return reject(error, "info is NULL");
    TRY(input_check(input, error));
    const atomic_bool never = false;
    yf_picture_maker maker = {0};
    const yf_feed feed = {input,
                          &never,
                          &maker,
                          .decoder.threads = 1,
                          .listener = info,
                          .opened = keep_info,
                          .notice = ignore_notice};
    yf_feed_progress progress = {0};
    const yf_status status = feed_play(&feed, &progress, error);
    picture_maker_close(&maker);
    return status;
}
