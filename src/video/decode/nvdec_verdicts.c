#include "video/decode/nvdec_verdicts.h"

#include <libavutil/time.h>

static bool is_known(const yf_verdicts *verdicts, int64_t number)
{
    return verdicts->packets[number % CANVASES].is_present &&
           verdicts->packets[number % CANVASES].number == number;
}

void verdicts_add(yf_verdicts *verdicts, int64_t number)
{
    if (is_known(verdicts, number))
        return;
    verdicts->packets[number % CANVASES].number = number;
    verdicts->packets[number % CANVASES].is_present = true;
    verdicts->packets[number % CANVASES].is_partial = false;
}

void verdicts_await(yf_verdicts *verdicts, int64_t number, const yf_nvdec_session *session,
                    int surface)
{
    verdicts_add(verdicts, number);
    verdicts->surfaces[surface].session = session;
    verdicts->surfaces[surface].number = number;
}

/* Invalid where the driver cannot tell. */
static cuvidDecodeStatus final_status(const yf_nvdec_session *session, int surface)
{
    enum { PAUSE_MICROSECONDS = 50, MOST_PAUSES = 100000 };
    for (int i = 0; i < MOST_PAUSES; i++) {
        CUVIDGETDECODESTATUS status = {cuvidDecodeStatus_Invalid};
        if (CUVID(session->pool, cuvidGetDecodeStatus, session->handle, surface, &status) ||
            status.decodeStatus != cuvidDecodeStatus_InProgress)
            return status.decodeStatus;
        av_usleep(PAUSE_MICROSECONDS);
    }
    return cuvidDecodeStatus_Error;
}

void verdicts_collect(yf_verdicts *verdicts, int surface)
{
    const yf_nvdec_session *session = verdicts->surfaces[surface].session;
    const int64_t number = verdicts->surfaces[surface].number;
    verdicts->surfaces[surface].session = NULL;
    if (session && is_known(verdicts, number) &&
        final_status(session, surface) >= cuvidDecodeStatus_Error)
        verdicts->packets[number % CANVASES].is_partial = true;
}

yf_verdict verdicts_judge(yf_verdicts *verdicts, int64_t number)
{
    for (int i = 0; i < MOST_DECODE_SURFACES; i++)
        if (verdicts->surfaces[i].number == number)
            verdicts_collect(verdicts, i);
    if (!is_known(verdicts, number))
        return PICTURE_ABSENT;
    return verdicts->packets[number % CANVASES].is_partial ? PICTURE_PARTIAL : PICTURE_WHOLE;
}
