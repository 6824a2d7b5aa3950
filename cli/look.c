#include "look.h"

#include <math.h>
#include <stdlib.h>

#include "messages.h"

enum { MOST_KEPT_BYTES = 1 << 30 };

yf_showing showing_of(const struct request *request)
{
    yf_output output = {request->output};
    yf_settings_to_output(request->settings, &output);
    return yf_output_showing(&output, request->settings);
}

int choose_frames_to_show(const struct request *request)
{
    const yf_setting *setting;
    for (size_t i = 0; (setting = yf_setting_at(i)); i++)
        if (setting->scope == YF_SCOPE_FRAMES && yf_settings_get(request->settings, setting->name))
            return 0;
    if (list_name(request))
        return 0;
    notice("showing the first frame; --evenly 16 or the like gives a contact sheet, and %%d in the "
           "name a picture of each");
    yf_error error;
    return yf_settings_set(request->settings, "frames", ":1", &error) ? library_failure(&error) : 0;
}

int look_open(struct look *look, const struct request *request, const yf_output *output)
{
    yf_error error;
    look->is_sheet = showing_of(request) == YF_SHOW_SHEET;
    look->cpu = yf_open(&(yf_options){.device = "cpu"}, &error);
    look->settings =
        look->cpu ? yf_settings_new(YF_SCOPE_CONVERSION, YF_SPELL_OPTIONS, &error) : NULL;
    look->writer = look->settings ? yf_writer_open_with(output, look->settings, &error) : NULL;
    return look->writer ? 0 : library_failure(&error);
}

/* The caller frees the pixels of `image`, also after a failure. */
static int draw(const struct look *look, const yf_sheet *sheet, yf_image *image)
{
    yf_error error;
    if (yf_sheet_describe(sheet, image, &error) != YF_OK)
        return library_failure(&error);
    void *pixels = malloc(yf_image_size(image->format, image->width, image->height));
    if (!pixels)
        return failure("out of memory for a picture of %dx%d", image->width, image->height);
    image->planes[0].data = pixels;
    return yf_sheet_draw(look->cpu, sheet, pixels, NULL, &error) ? library_failure(&error) : 0;
}

static int write_sheet(const struct look *look, const yf_sheet *sheet, yf_frame frame)
{
    yf_error error;
    frame.src = (yf_image){0};
    int status = draw(look, sheet, &frame.src);
    frame.src.primaries = YF_PRIMARIES_BT709; /* so that it is not taken for the source's HDR */
    if (!status && yf_write_converted(look->writer, look->cpu, &frame, NULL, NULL, &error))
        status = library_failure(&error);
    free(frame.src.planes[0].data);
    return status;
}

static bool is_full(const struct look *look)
{
    return look->count == sizeof look->kept / sizeof *look->kept || look->bytes > MOST_KEPT_BYTES;
}

int look_add(struct look *look, const yf_frame *frame, const yf_job *made)
{
    const yf_sheet alone = {made, 1, .longest_side = YF_MAX_SIDE};
    if (!look->is_sheet)
        return write_sheet(look, &alone, *frame);
    if (is_full(look)) {
        look->has_left_out = true;
        return 0;
    }
    yf_image *picture = &look->kept[look->count++].dst;
    const int status = draw(look, &alone, picture);
    look->bytes += yf_image_size(picture->format, picture->width, picture->height);
    return status;
}

int look_end(struct look *look)
{
    if (look->has_left_out)
        failure("the sheet has room only for the first %zu pictures", look->count);
    const yf_sheet sheet = {look->kept, look->count};
    return look->count ? write_sheet(look, &sheet, (yf_frame){.time = NAN}) : 0;
}

void look_close(struct look *look)
{
    yf_settings_free(look->settings);
    yf_close(look->cpu);
    while (look->count)
        free(look->kept[--look->count].dst.planes[0].data);
}
