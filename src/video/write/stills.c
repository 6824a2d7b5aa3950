#include "video/write/stills.h"

#include "video/write/naming.h"

bool is_one_still(const char *name) { return !has_number(name) && !is_written_in_place(name); }

static void put_bytes(const yf_stills *stills, AVIOContext *io, const AVPacket *packet)
{
    if (stills->encoder->kind->codec == AV_CODEC_ID_PNG)
        write_tagged_png(io, stills->encoder->codec, packet);
    else
        avio_write(io, packet->data, packet->size);
}

static yf_status put_numbered(yf_stills *stills, const AVPacket *packet, yf_error *error)
{
    yf_staging *staging = stills->staging;
    char *name = next_numbered_name(staging->output->name, &stills->next_number,
                                    staging->is_recording && !staging->output->overwrites);
    yf_file file = {0};
    yf_status status = name ? staging_open(staging, &file, name, error) : out_of_memory(error);
    if (status == YF_OK) {
        put_bytes(stills, file.io, packet);
        status = staging_add(staging, &file, error);
    }
    file_close(&file);
    av_free(name);
    return status;
}

yf_status stills_put(void *user, AVPacket *packet, yf_error *error)
{
    yf_stills *stills = user;
    yf_staging *staging = stills->staging;
    const char *name = staging->output->name;
    if (has_number(name) && !is_written_in_place(name))
        return put_numbered(stills, packet, error);
    if (!staging->main.name)
        TRY(staging_open(staging, &staging->main, name, error));
    put_bytes(stills, staging->main.io, packet);
    return file_flush(&staging->main, error);
}
