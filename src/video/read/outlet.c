#include "video/read/outlet.h"

yf_status outlet_take(yf_outlet *outlet, yf_cursor *cursor, yf_picture **picture, yf_error *error)
{
    const yf_audience audience = outlet_audience(outlet);
    const yf_frame_decoder *decoder = cursor->track.decoder;
    yf_status status = cursor_look(cursor, &outlet->feed->input->overrides, &outlet->first,
                                   &audience, picture, error);
    if (status == YF_OK)
        status = picture_make_ready(&cursor->maker, &outlet->copies,
                                    decoder ? decoder->spare_surfaces : 0, *picture, error);
    if (status != YF_OK) {
        picture_release(*picture);
        *picture = NULL;
    }
    return status;
}

yf_status outlet_deliver(yf_outlet *outlet, yf_picture *picture, const yf_feed_progress *progress,
                         yf_error *error)
{
    const yf_feed *feed = outlet->feed;
    char text[256];
    if (feed->notice && explain_change(&outlet->last, &picture->frame, text, sizeof text))
        feed->notice(feed->listener, YF_NOTICE_CHANGED, text);
    outlet->last = picture->frame.src;
    feed->deliver(feed->listener, picture, progress);
    return atomic_load(feed->stop) ? fail(error, YF_ERROR_IO, "stopped") : YF_OK;
}

void progress_follow(yf_feed_progress *progress, yf_cursor *cursor)
{
    const yf_track *track = &cursor->track;
    progress->decoded += cursor_report(cursor);
    /* One cursor of several knows of no more than it has come across. */
    if (!cursor->video || track->losses.frames + track->skipped > progress->losses.frames)
        progress->losses =
            (yf_losses){track->losses.frames + track->skipped, track->losses.may_be_more};
    if (track->cause.status)
        progress->cause = track->cause;
    if (track->decoder)
        progress->is_hardware = track->decoder->options.gpu && !track->decoder->refusal;
    progress->arrival = track->arrival;
}
