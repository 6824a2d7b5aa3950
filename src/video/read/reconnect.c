#include "video/read/reconnect.h"

#include <errno.h>

#include <libavutil/avstring.h>
#include <libavutil/time.h>

#include "video/source/pace.h"
#include "video/source/wait.h"
#include "video/tags.h"

/* In seconds. */
static const double default_reconnect = 60;
static const double first_delay = 0.25, longest_delay = 4;

/* A camera may refuse a good password while it starts, but locks an account that keeps failing. */
enum { REFUSALS_AFTER_SUCCESS = 3 };

typedef struct yf_session {
    const yf_feed *feed;
    yf_on_outage *on_outage;
    yf_resumption resumption;
    bool has_opened, is_live;
    bool is_down;              /* from a failure until a connection gives a frame */
    yf_feed_progress total;    /* over all connections */
    yf_feed_progress earlier;  /* to add to the present connection's */
    yf_sound *sound;           /* of the first connection, which the listener has */
    yf_sound *later_sound;     /* of the present connection, if that is another */
    double last_time, last_at; /* of the last frame, and of its arrival */
    yf_image last_image;
    uint32_t told; /* a bit for each yf_notice_kind that has been given */

    double lost_at, delay;
    int refusals;
} yf_session;

/* ---- From each connection to the listener ---- */

static const yf_feed_progress *add_up(yf_session *session, const yf_feed_progress *own)
{
    const yf_feed_progress *earlier = &session->earlier;
    yf_feed_progress *total = &session->total;
    *total = *own;
    total->decoded += earlier->decoded;
    total->losses.frames = FFMAX(own->losses.frames + earlier->losses.frames, 0);
    total->losses.may_be_more |= earlier->losses.may_be_more;
    total->losses.may_be_more &= !session->is_live || total->losses.frames;
    total->arrival.dropped += earlier->arrival.dropped;
    if (earlier->cause.status)
        total->cause = earlier->cause;
    return total;
}

static void on_connected(void *listener, bool is_live)
{
    const yf_feed *feed = ((yf_session *)listener)->feed;
    feed->connected(feed->listener, is_live);
}

static void on_notice(void *listener, yf_notice_kind kind, const char *text)
{
    yf_session *session = listener;
    if (kind == YF_NOTICE_CHANGED || !(session->told & 1U << kind))
        session->feed->notice(session->feed->listener, kind, text);
    session->told |= 1U << kind;
}

static void resume(yf_session *session, const yf_image *image, const yf_arrival *arrival)
{
    yf_resumption *resumption = &session->resumption;
    resumption->time = fmax(resumption->time, session->last_time + arrival->at - session->last_at);
    sound_carry_on(session->sound, session->later_sound, resumption->time);
    const yf_image *last = &session->last_image;
    if (image->width == last->width && image->height == last->height &&
        image->format == last->format)
        return;
    char before[96], after[96], text[256];
    summarize_image(last, before, sizeof before);
    summarize_image(image, after, sizeof after);
    snprintf(text, sizeof text, "it was %s, and is back as %s", before, after);
    on_notice(session, YF_NOTICE_CHANGED, text);
}

static bool on_opened(void *listener, const yf_video_info *info, yf_sound *sound,
                      const yf_feed_progress *progress)
{
    yf_session *session = listener;
    const yf_feed *feed = session->feed;
    const bool is_first = !session->has_opened;
    session->has_opened = true;
    session->is_live = progress->arrival.is_live;
    if (session->is_live) /* what comes before its first whole frame is no damage */
        session->earlier.losses.frames -= progress->losses.frames;
    *(is_first ? &session->sound : &session->later_sound) = sound;
    if (!is_first)
        resume(session, &info->image, &progress->arrival);
    session->last_time = session->resumption.time;
    session->last_at = progress->arrival.at;
    session->last_image = info->image;
    if (session->is_down)
        session->on_outage(feed->listener, NULL);
    session->is_down = false;

    yf_video_info own = *info;
    own.is_live = session->is_live;
    return !is_first || feed->opened(feed->listener, &own, sound, add_up(session, progress));
}

static void on_picture(void *listener, yf_picture *picture, const yf_feed_progress *progress)
{
    yf_session *session = listener;
    session->is_live |= progress->arrival.is_live;
    session->last_time = picture->frame.time;
    session->last_at = progress->arrival.at;
    session->last_image = picture->frame.src;
    session->feed->deliver(session->feed->listener, picture, add_up(session, progress));
}

static yf_status play_once(yf_session *session, yf_error *error)
{
    yf_feed feed = *session->feed;
    feed.resumption = &session->resumption;
    feed.listener = session;
    feed.connected = on_connected;
    feed.opened = on_opened;
    feed.deliver = on_picture;
    feed.notice = on_notice;
    yf_feed_progress progress = {0};
    const yf_status status = feed_play(&feed, &progress, error);
    if (!session->is_down)
        session->earlier = *add_up(session, &progress);
    sound_close(session->later_sound);
    session->later_sound = NULL;
    return status;
}

/* ---- Trying again ---- */

static double patience_of(const yf_input *input)
{
    return input->has_reconnect || input->reconnect > 0 ? input->reconnect : default_reconnect;
}

static bool may_come_back(yf_session *session, const yf_error *cause)
{
    const yf_input *input = session->feed->input;
    if (cause->status != YF_ERROR_IO || atomic_load(session->feed->stop) ||
        !(session->has_opened ? session->is_live : input_seems_live(input)))
        return false;
    session->refusals = cause->system_error == EACCES ? session->refusals + 1 : 0;
    return !session->refusals ||
           (session->has_opened && session->refusals < REFUSALS_AFTER_SUCCESS);
}

/* Cameras that were lost together are not all tried at the same moments. */
static void back_off(yf_session *session, double deadline)
{
    const double spread = 0.75 + fmod(now() * 1e5, 0.5);
    const double until = fmin(now() + session->delay * spread, deadline);
    while (now() < until && !atomic_load(session->feed->stop))
        av_usleep(20000);
    session->delay = fmin(2 * session->delay, longest_delay);
}

yf_status play_reconnecting(const yf_feed *feed, yf_input *input, yf_on_outage *on_outage,
                            yf_feed_progress *progress, yf_error *error)
{
    yf_session session = {feed, on_outage, .delay = first_delay};
    const double patience = patience_of(input);
    for (;;) {
        const double began = now();
        const yf_status status = play_once(&session, error);
        *progress = session.total;
        if (status == YF_OK || patience == 0 || !may_come_back(&session, error))
            return status;
        if (!session.is_down) {
            session.lost_at = now();
            if (session.lost_at - began > 4 * first_delay) /* and so it is not merely flapping */
                session.delay = first_delay;
        }
        if (now() >= session.lost_at + patience) {
            av_strlcatf(error->message, sizeof error->message, "; gave up after %g s", patience);
            return status;
        }
        input->reconnect = patience;
        session.is_down = true;
        on_outage(feed->listener, error);
        back_off(&session, session.lost_at + patience);
    }
}
