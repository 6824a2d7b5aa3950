/* The kinds of value that options take. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "request.h"

struct value_kind {
    /* False unless all of `text` is such a value. */
    bool (*parse)(const struct value_kind *kind, const char *text, void *field);

    /* Completes "--option takes ...". For a choice it is the words, with | between them. */
    const char *expected;

    /* The bounds of a number, or of how many there are. A choice counts from `low`. */
    double low, high;
};

/* Named with the type of the field that they fill. */
extern const struct value_kind switch_value;                  /* bool */
extern const struct value_kind text_value, output_kind_value; /* char * */
extern const struct value_kind format_value;                  /* yf_format */
extern const struct value_kind preset_value;                  /* yf_preset * */
extern const struct value_kind plane_value, rows_value, threads_value, track_value; /* int32_t */
extern const struct value_kind count_value;                                         /* int64_t */
extern const struct value_kind scale_value, nits_value, fraction_value;             /* float */
extern const struct value_kind positive_value, time_value, later_time_value;        /* double */
extern const struct value_kind colour_value, triple_value, divisors_value;          /* float[3] */
extern const struct value_kind size_value, loose_size_value, ratio_value;           /* pair */
extern const struct value_kind background_value;                                    /* yf_job */
extern const struct value_kind rect_value;                                          /* yf_rect */
extern const struct value_kind matrix_value, box_value, quad_value, points_value;   /* numbers */
extern const struct value_kind frames_value; /* yf_selection, whose `indices` are allocated */

/* Choices, which fill an int32_t or an enum. */
extern const struct value_kind anchor_choice, border_choice, channels_choice, chroma_choice,
    decoder_choice, dtype_choice, fields_choice, filter_choice, fit_choice, flip_choice,
    layout_choice, matrix_choice, primaries_choice, range_choice, rotation_choice, siting_choice,
    tonemap_choice, transfer_choice;

struct word {
    char text[16];
};

/* The word for a choice's value; empty if it has none. */
struct word choice_word(const struct value_kind *choice, int value);

#endif
