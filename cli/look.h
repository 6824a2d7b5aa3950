/* Writing a model's input to a picture or a movie, as what the model sees. */
#ifndef CLI_LOOK_H
#define CLI_LOOK_H

#include <yuvfuse/sheet.h>

#include "request.h"

/* All zeros until it is opened. Its functions return an exit status. */
struct look {
    yf_writer *writer; /* which the caller finishes after look_end, and closes before look_close */
    yf_context *cpu;
    yf_settings *settings;
    bool is_sheet;
    bool has_left_out; /* the sheet is full, so nothing more need be read */
    yf_job kept[YF_SHEET_SIDE * YF_SHEET_SIDE]; /* each has a picture for the sheet as its dst */
    size_t count, bytes;
};

yf_showing showing_of(const struct request *request);

/* A single picture shows the frames that were asked for, and if none were, each input's first. */
int choose_frames_to_show(const struct request *request);

int look_open(struct look *look, const struct request *request, const yf_output *output);

/* Takes the result of `made`, which is on the host. `frame` tells its time and its input. */
int look_add(struct look *look, const yf_frame *frame, const yf_job *made);

/* Writes the sheet, if there is one. */
int look_end(struct look *look);

void look_close(struct look *look);

#endif
