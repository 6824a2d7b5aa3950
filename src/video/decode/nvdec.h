/* Decodes on NVDEC, through libnvcuvid's parser. The calls are those of decoder.h. */
#ifndef YF_VIDEO_NVDEC_H
#define YF_VIDEO_NVDEC_H

#include "video/decode/backend.h"

typedef struct yf_nvdec yf_nvdec;

/* The most frames that a caller may hold, beside the two that it works with. */
enum { NVDEC_MOST_HELD = 24 };

/* Leaves `*opened` NULL, with the reason in `*refusal`, where NVDEC cannot be tried. `parameters`
 * must outlive it. It costs nothing on the GPU until a packet is sent. */
yf_status nvdec_open(yf_nvdec **opened, const AVCodecParameters *parameters,
                     const yf_decoder_options *options, const char **refusal, yf_error *error);
void nvdec_close(yf_nvdec **nvdec);

yf_status nvdec_restart(yf_nvdec *nvdec, const yf_packet *start, yf_error *error);
void nvdec_rest(yf_nvdec *nvdec);

/* After these have failed, nvdec_refusal tells whether NVDEC has given up on the stream. */
int nvdec_send(yf_nvdec *nvdec, const yf_packet *packet, int64_t number);
int nvdec_receive(yf_nvdec *nvdec, AVFrame *frame);
const char *nvdec_refusal(const yf_nvdec *nvdec);

yf_verdict nvdec_judge(yf_nvdec *nvdec, int64_t number);

#endif
