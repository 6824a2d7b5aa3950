#include "video/decode/decoder.h"

#include "video/decode/headers.h"

yf_status decoder_open(yf_frame_decoder *decoder, const AVStream *stream,
                       const yf_decoder_options *options, yf_error *error)
{
    AVCodecParameters *parameters = avcodec_parameters_alloc();
    *decoder = (yf_frame_decoder){
        parameters,
        *options,
        {parameters, options->threads, stream_has_alpha(stream), .canvases.lock = YF_MUTEX_INIT},
        .spare_surfaces = av_clip(options->surfaces, 0, NVDEC_MOST_HELD),
    };
    if (!parameters || avcodec_parameters_copy(parameters, stream->codecpar) < 0)
        return out_of_memory(error);
    yf_decoder_options own = *options;
    own.surfaces = decoder->spare_surfaces;
    if (options->gpu && decoder->software.has_alpha)
        decoder->refusal = "it has alpha";
    else if (options->gpu)
        TRY(nvdec_open(&decoder->nvdec, parameters, &own, &decoder->refusal, error));
    return decoder->nvdec ? YF_OK : software_check(&decoder->software, error);
}

void decoder_close(yf_frame_decoder *decoder)
{
    nvdec_close(&decoder->nvdec);
    software_close(&decoder->software);
    avcodec_parameters_free(&decoder->parameters);
}

bool decoder_is_hardware(const yf_frame_decoder *decoder)
{
    return decoder->nvdec && !decoder->is_careful;
}

yf_status decoder_restart(yf_frame_decoder *decoder, const yf_packet *start, bool is_careful,
                          yf_error *error)
{
    if (decoder->is_refused && !(start->role & ROLE_START))
        return fail(error, YF_ERROR_DEVICE,
                    "NVDEC gave up (%s), too far from a key frame for software to take over",
                    decoder->refusal);
    if (decoder->is_refused)
        nvdec_close(&decoder->nvdec);
    decoder->is_refused = false;
    decoder->is_careful = is_careful;
    if (decoder_is_hardware(decoder)) {
        software_close(&decoder->software);
        decoder->can_judge = true;
        return nvdec_restart(decoder->nvdec, start, error);
    }
    decoder_rest(decoder);
    TRY(software_restart(&decoder->software, start, is_careful, error));
    decoder->can_judge = decoder->software.can_judge;
    return YF_OK;
}

void decoder_rest(yf_frame_decoder *decoder)
{
    if (decoder->nvdec)
        nvdec_rest(decoder->nvdec);
}

static int note_refusal(yf_frame_decoder *decoder, int result)
{
    decoder->refusal = nvdec_refusal(decoder->nvdec);
    decoder->is_refused = decoder->refusal;
    return result;
}

int decoder_send(yf_frame_decoder *decoder, const yf_packet *packet, int64_t number, bool is_first)
{
    if (decoder_is_hardware(decoder))
        return note_refusal(decoder, nvdec_send(decoder->nvdec, packet, number));
    return software_send(&decoder->software, packet, number, is_first);
}

int decoder_receive(yf_frame_decoder *decoder, AVFrame *frame)
{
    if (decoder_is_hardware(decoder))
        return note_refusal(decoder, nvdec_receive(decoder->nvdec, frame));
    return software_receive(&decoder->software, frame);
}

yf_verdict decoder_judge(yf_frame_decoder *decoder, int64_t number)
{
    if (decoder_is_hardware(decoder))
        return nvdec_judge(decoder->nvdec, number);
    return decoder->can_judge ? canvas_judge(&decoder->software.canvases, number) : PICTURE_WHOLE;
}

void decoder_forget(yf_frame_decoder *decoder, int64_t number)
{
    canvas_release(&decoder->software.canvases, number);
}
