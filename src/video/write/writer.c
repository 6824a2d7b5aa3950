#include <math.h>

#include "video/write/colour.h"
#include "video/write/dubbing.h"
#include "video/write/encoder.h"
#include "video/write/npy.h"

struct yf_writer {
    const yf_output_kind *kind;
    yf_output output; /* with no text but its name, and no source */
    yf_image image;   /* what every frame is, apart from its planes */
    yf_staging staging;
    yf_encoder encoder; /* if the kind has a codec */
    FILE *spool;        /* holds an array for a pipe, since its header needs the count */
    yf_sequence sequence;
    yf_dubbing dubbing;
    int64_t frames;
    bool has_told_of_times;
    bool is_over; /* finished, or failed */
};

/* ---- Arrays and raw frames ---- */

static void put_bytes(yf_writer *writer, const uint8_t *bytes, int64_t count)
{
    if (writer->spool)
        fwrite(bytes, 1, (size_t)count, writer->spool);
    else
        avio_write(writer->staging.io, bytes, (int)count);
}

static yf_status put_frame(yf_writer *writer, const yf_image *image, yf_error *error)
{
    for (int i = 0; i < yf_format_describe(image->format)->planes; i++) {
        const int64_t bytes = yf_plane_row_bytes(image->format, i, image->width);
        const int32_t rows = yf_plane_rows(image->format, i, image->height);
        for (int32_t y = 0; y < rows; y++)
            put_bytes(writer, plane_start(image, i) + y * plane_pitch(image, i), bytes);
    }
    const bool is_spooled = !writer->spool || !(fflush(writer->spool) || ferror(writer->spool));
    return check_av(is_spooled ? 0 : AVERROR(errno), "write a temporary file", error);
}

static void put_npy_header(yf_writer *writer)
{
    uint8_t header[NPY_HEADER_SIZE];
    npy_header(&writer->image, writer->frames, header);
    avio_write(writer->staging.io, header, sizeof header);
}

static yf_status start_npy(yf_writer *writer, const yf_output *output, yf_error *error)
{
    if (yf_format_describe(writer->image.format)->dtype == YF_DTYPE_BF16)
        tell_of_output(output, "NumPy has no bf16, so the array holds its bits as uint16");
    if (writer->staging.io->seekable) {
        put_npy_header(writer);
        return YF_OK;
    }
    writer->spool = tmpfile();
    return check_av(writer->spool ? 0 : AVERROR(errno), "create a temporary file", error);
}

static yf_status finish_npy(yf_writer *writer, yf_error *error)
{
    AVIOContext *io = writer->staging.io;
    if (!writer->spool) {
        TRY(check_av((int)avio_seek(io, 0, SEEK_SET), "write its header", error));
        put_npy_header(writer);
        return YF_OK;
    }
    put_npy_header(writer);
    rewind(writer->spool);
    uint8_t block[1 << 14];
    for (size_t got; (got = fread(block, 1, sizeof block, writer->spool));)
        avio_write(io, block, (int)got);
    return check_av(ferror(writer->spool) ? AVERROR(errno) : 0, "read a temporary file", error);
}

/* ---- Any kind ---- */

static yf_status check_description(const yf_output *output, const yf_image *image, yf_error *error)
{
    if (!image)
        return reject(error, "image is NULL");
    if (output->rate_num < 0 || output->rate_den < 0)
        return reject(error, "the rate is %d/%d, but must be positive", output->rate_num,
                      output->rate_den);
    /* Whatever a job may read and write, a file may hold. */
    yf_transform unused;
    return yf_job_transform(&(yf_job){.src = *image, .dst = *image}, &unused, error);
}

static yf_status start(yf_writer *writer, const yf_output *output, const yf_image *image,
                       yf_error *error)
{
    const yf_output_kind *kind = writer->kind;
    TRY(check_description(output, image, error));
    writer->image = *image;
    if (kind->codec)
        TRY(encoder_open(&writer->encoder, kind, output, image, error));
    else
        tell_of_lost_tags(output, kind, image);
    TRY(staging_init(&writer->staging, output->name, kind->family == FAMILY_PICTURE, error));
    TRY(staging_next(&writer->staging, error));
    writer->output = (yf_output){writer->staging.name,
                                 .rate_num = output->rate_num,
                                 .notify = output->notify,
                                 .user = output->user,
                                 .reader = output->reader,
                                 .drops_sound = output->drops_sound,
                                 .repeats_frames = output->repeats_frames};
    if (!kind->codec)
        return kind->family == FAMILY_NPY ? start_npy(writer, output, error) : YF_OK;

    yf_encoder *encoder = &writer->encoder;
    writer->sequence =
        (yf_sequence){output->reader, 1 / av_q2d(encoder->codec->framerate), output->rate_num > 0};
    writer->dubbing = (yf_dubbing){&writer->output, kind};
    TRY(encoder_start(encoder, &writer->staging, error));
    /* A reader's sound tracks are known only with its first frame. */
    return encoder->muxer && !output->reader ? encoder_write_header(encoder, error) : YF_OK;
}

yf_writer *yf_writer_open(const yf_output *output, const yf_image *image, yf_error *error)
{
    const yf_output_kind *kind;
    if (kind_of(output, &kind, error) != YF_OK)
        return NULL;
    yf_writer *writer = av_mallocz(sizeof *writer);
    if (!writer) {
        out_of_memory(error);
        return NULL;
    }
    writer->kind = kind;
    if (blame(start(writer, output, image, error), output_label(output), error) == YF_OK)
        return writer;
    yf_writer_close(writer);
    return NULL;
}

static yf_status check_writer(const yf_writer *writer, yf_error *error)
{
    if (!writer)
        return reject(error, "writer is NULL");
    return writer->is_over ? reject(error, "the writer has finished or failed") : YF_OK;
}

static yf_status check_frame(const yf_writer *writer, const yf_image *image, double time,
                             yf_error *error)
{
    const yf_image *like = &writer->image;
    if (!image)
        return reject(error, "image is NULL");
    if (image->format != like->format || image->width != like->width ||
        image->height != like->height)
        return reject(error, "frame %" PRId64 " is not %dx%d %s like the rest", writer->frames,
                      like->width, like->height, yf_format_describe(like->format)->name);
    if (image->memory > YF_MEMORY_HOST)
        return reject(error, "a frame must be in host memory to be written");
    for (int i = 0; i < yf_format_describe(like->format)->planes; i++) {
        const int64_t row = yf_plane_row_bytes(like->format, i, like->width);
        const int64_t pitch = plane_pitch(image, i);
        if (!image->planes[i].data || (pitch < row && pitch > -row))
            return reject(error, "plane %d needs data, and a pitch of %" PRId64 " or more", i, row);
    }
    if (!isfinite(time))
        return reject(error, "the time is %g, but must be finite", time);
    const yf_staging *staging = &writer->staging;
    if (writer->kind->family == FAMILY_PICTURE && writer->frames && !staging->number_length &&
        !staging->is_in_place)
        return reject(error, "it holds one picture, but there are more frames: select one, or put "
                             "%%d in the name");
    return YF_OK;
}

/* Nothing turns SDR into HDR, or one gamut into another but BT.709's. So a movie that is tagged for
 * its first input would show a later one of another kind in the wrong colours. */
static yf_status check_join(const yf_writer *writer, const yf_frame *frame, yf_error *error)
{
    const yf_frame *last = &writer->sequence.last;
    if (!writer->sequence.frames || frame->input == last->input || !is_hdr_or_wide(&writer->image))
        return YF_OK;
    const bool is_alike = frame->src.transfer == last->src.transfer &&
                          (frame->src.primaries == last->src.primaries || !frame->src.primaries ||
                           !last->src.primaries) &&
                          is_hdr_or_wide(&frame->src) == is_hdr_or_wide(&last->src);
    if (is_alike)
        return YF_OK;
    return reject(error,
                  "input %d has another transfer or gamut than input %d, and a movie has only one; "
                  "turn tone mapping on, to join them as SDR",
                  frame->input, last->input);
}

/* Gives `frame` its time in a movie, and writes the sound that comes before it. */
static yf_status place(yf_writer *writer, const yf_frame *frame, yf_error *error)
{
    yf_encoder *encoder = &writer->encoder;
    yf_sequence *sequence = &writer->sequence;
    if (writer->output.reader && !reader_input(writer->output.reader, (size_t)frame->input))
        return reject(error, "the frame is of input %d, which the reader lacks", frame->input);
    TRY(check_join(writer, frame, error));
    if (!encoder->has_header) {
        TRY(dubbing_open(&writer->dubbing, encoder->muxer, frame->input, error));
        TRY(encoder_write_header(encoder, error));
    }
    const yf_step step = sequence_add(sequence, frame);
    const double drift = sequence->time / sequence->period - (double)writer->frames;
    if (writer->kind->family == FAMILY_Y4M && fabs(drift) > 1.5 && !writer->has_told_of_times) {
        writer->has_told_of_times = true;
        tell_of_output(
            &writer->output,
            ".y4m has one rate, so the frames play at %.5g a second and not at their own "
            "times; .mkv and .mp4 keep those",
            1 / sequence->period);
    }
    return dubbing_follow(&writer->dubbing, sequence, step, error);
}

/* `origin` is the reader's frame that `image` was made from, or NULL. */
static yf_status write_image(yf_writer *writer, const yf_image *image, double time,
                             const yf_frame *origin, yf_error *error)
{
    yf_encoder *encoder = &writer->encoder;
    TRY(check_frame(writer, image, time, error));
    double duration = 0;
    if (encoder->muxer && origin) {
        TRY(place(writer, origin, error));
        time = writer->sequence.time;
        duration = writer->sequence.end - time;
    } else if (encoder->muxer && !encoder->has_header) {
        TRY(encoder_write_header(encoder, error));
    }
    yf_image frame = writer->image;
    frame.memory = YF_MEMORY_HOST;
    memcpy(frame.planes, image->planes, sizeof frame.planes);
    TRY(writer->kind->codec ? encoder_write(encoder, &frame, time, duration, error)
                            : put_frame(writer, &frame, error));
    writer->frames++;
    return staging_flush(&writer->staging, error);
}

static yf_status end_write(yf_writer *writer, yf_status status, yf_error *error)
{
    writer->is_over = status != YF_OK && status != YF_ERROR_INVALID;
    return blame(status, output_label(&writer->output), error);
}

yf_status yf_write(yf_writer *writer, const yf_image *image, double time, yf_error *error)
{
    TRY(check_writer(writer, error));
    return end_write(writer, write_image(writer, image, time, NULL, error), error);
}

yf_status yf_write_frame(yf_writer *writer, const yf_frame *frame, yf_error *error)
{
    TRY(check_writer(writer, error));
    if (!frame)
        return reject(error, "frame is NULL");
    return end_write(writer, write_image(writer, &frame->dst, frame->time, frame, error), error);
}

static yf_status finish(yf_writer *writer, yf_error *error)
{
    if (!writer->frames)
        return reject(error, "there is no frame to write");
    TRY(dubbing_finish(&writer->dubbing, error));
    if (writer->kind->codec)
        TRY(encoder_finish(&writer->encoder, error));
    if (writer->kind->family == FAMILY_NPY)
        TRY(finish_npy(writer, error));
    return staging_commit(&writer->staging, error);
}

yf_status yf_writer_finish(yf_writer *writer, yf_error *error)
{
    TRY(check_writer(writer, error));
    writer->is_over = true;
    return blame(finish(writer, error), output_label(&writer->output), error);
}

void yf_writer_discard(yf_writer *writer)
{
    if (writer)
        staging_discard(&writer->staging);
}

void yf_writer_close(yf_writer *writer)
{
    if (!writer)
        return;
    staging_close(&writer->staging); /* first, since an encoder can take seconds to stop */
    dubbing_close(&writer->dubbing);
    encoder_close(&writer->encoder);
    if (writer->spool)
        fclose(writer->spool);
    av_free(writer);
}
