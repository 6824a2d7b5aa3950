/* The kinds of value that settings take, and reading them from text. */
#ifndef YF_SETTINGS_VALUES_H
#define YF_SETTINGS_VALUES_H

#include <stdbool.h>

#include <yuvfuse/settings.h>

enum { YF_FEW_NUMBERS = 12 };

/* A word is read as the value of its enum, and a size, a ratio or a rectangle as its parts. */
typedef struct yf_value {
    const char *text; /* NULL if the setting is not given */
    int count;
    double few[YF_FEW_NUMBERS];
    void *many; /* on the heap, in place of `few`: yf_point for points, int64_t for indices */
} yf_value;

/* The numbers of a slice of frames. */
enum { YF_SLICE_START, YF_SLICE_STOP, YF_SLICE_STEP };

typedef struct yf_value_kind yf_value_kind;
struct yf_value_kind {
    yf_setting_type type;
    /* False unless all of `text` is such a value. The caller frees `many`, after a failure too. */
    bool (*parse)(const yf_value_kind *kind, const char *text, yf_value *value);
    const char *form;
    const char *expected; /* it completes "fit takes ..."; NULL for a list of the words */
    double low, high;     /* of a number, or of how many there are; words count from `low` */

    /* A word's are in one of these two. */
    const char *const *words;
    const char *(*word)(int32_t value);
    const char *const *twins; /* pairs: another library's word, and ours for the same thing */
    bool is_secret;
};

/* Reads all of `text` as numbers with commas between. Returns how many that was, or 0. */
int yf_read_numbers(const char *text, double *numbers, int most);

/* NULL if the kind has none for this value. */
const char *yf_word_of(const yf_value_kind *kind, int32_t value);

/* The words that are ours alone. The others count as the API's enums do. */
typedef enum yf_tone_choice { YF_TONES_AUTO, YF_TONES_OFF, YF_TONES_ON } yf_tone_choice;
typedef enum yf_budget { YF_BUDGET_FRAME, YF_BUDGET_CLIP } yf_budget;
typedef enum yf_axes { YF_AXES_HWC, YF_AXES_CHW, YF_AXES_CTHW, YF_AXES_TCHW } yf_axes;
typedef enum yf_geometry {
    YF_GEOMETRY_PLAIN,
    YF_GEOMETRY_TRIM_PADDING,
    YF_GEOMETRY_ROUND_SIDES,
    YF_GEOMETRY_FACE,
    YF_GEOMETRY_TEXT,
} yf_geometry;

extern const yf_value_kind yf_switch, yf_name, yf_lens_text, yf_extension, yf_device_name,
    yf_ffmpeg_options, yf_secret_options, yf_side, yf_count, yf_row_count, yf_plane_number,
    yf_track_number, yf_thread_count, yf_file_count, yf_factor, yf_portion, yf_nits, yf_rate,
    yf_seconds, yf_time, yf_duration, yf_later_time, yf_triple, yf_divisors, yf_colour, yf_backdrop,
    yf_size, yf_loose_size, yf_shape, yf_exact_rate, yf_rectangle, yf_matrix_numbers, yf_turned_box,
    yf_corners, yf_points, yf_frames, yf_area, yf_patch_side, yf_small_count, yf_tile_count,
    yf_colour_matrix, yf_white_nits;

extern const yf_value_kind yf_anchor_word, yf_axes_word, yf_border_word, yf_budget_word,
    yf_channels_word, yf_chroma_word, yf_decoder_word, yf_deinterlace_word, yf_dtype_word,
    yf_fields_word, yf_filter_word, yf_fit_word, yf_flip_word, yf_format_word, yf_geometry_word,
    yf_keep_word, yf_layout_word, yf_matrix_word, yf_preset_word, yf_primaries_word, yf_range_word,
    yf_rotation_word, yf_siting_word, yf_tone_curve_word, yf_tonemap_word, yf_transfer_word;

#endif
